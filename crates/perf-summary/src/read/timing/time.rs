//! GNU time (default, `-v` and `-p`) and bash's `time`.
//!
//! ```text
//! 0.03user 0.02system 0:00.20elapsed 30%CPU (0avgtext+0avgdata 16172maxresident)k
//! ```

use shared::base::Warnings;
use shared::io::input::Location;

use super::decimal;
use crate::model::Timing;

#[derive(Default)]
pub struct Reader {
    pub timings: Vec<Timing>,
    /// How the command ended, which GNU time says before the times.
    next: Timing,
}

impl Reader {
    pub fn line(&mut self, words: &[&str], at: Location<'_>, warnings: &mut Warnings) {
        match *words {
            [.., "exited", "with", "non-zero", "status", status] if status.parse::<u32>().is_ok() => {
                self.next.exit_status = status.parse().ok();
                let message = format_args!(
                    "{at}: the timed command exited with status {status}; the run may be incomplete"
                );
                warnings.add("failed commands", message);
            }
            [.., "terminated", "by", "signal", signal] => self.next.signal = signal.parse().ok(),
            [.., memory] if memory.contains("maxresident") => match default_format(words) {
                Some(timing) => self.begin(timing, true),
                None => warnings.add(
                    "unreadable lines of time",
                    format_args!("{at}: cannot read this line of GNU time; skipped"),
                ),
            },
            ["User", "time", "(seconds):", user] => {
                self.begin(Timing { user_s: decimal(user), ..Timing::default() }, true)
            }
            ["real", wall] if duration(wall).is_some() => {
                self.begin(Timing { wall_s: duration(wall), ..Timing::default() }, false)
            }
            _ => {
                if let Some(timing) = self.timings.last_mut().filter(|timing| timing.printed.is_none()) {
                    continue_with(timing, words);
                }
            }
        }
    }

    /// With `reports_failure`, silence about the exit status means 0.
    fn begin(&mut self, timing: Timing, reports_failure: bool) {
        let Timing { exit_status, signal, .. } = std::mem::take(&mut self.next);
        let exit_status = exit_status.or((reports_failure && signal.is_none()).then_some(0));
        self.timings.push(Timing { exit_status, signal, ..timing });
    }
}

/// Takes in a further line of `time -v`, `time -p` or bash.
fn continue_with(timing: &mut Timing, words: &[&str]) {
    match *words {
        ["user", user] => timing.user_s = timing.user_s.or(duration(user)),
        ["sys", system] | ["System", "time", "(seconds):", system] => {
            timing.system_s = timing.system_s.or(duration(system))
        }
        ["Elapsed", "(wall", .., wall] => timing.wall_s = duration(wall),
        ["Percent", "of", "CPU", .., share] => timing.cpu_percent = decimal(share.trim_end_matches('%')),
        ["Maximum", "resident", "set", "size", _, size] => timing.max_rss_kb = size.parse().ok(),
        ["Exit", "status:", status] if timing.signal.is_none() => timing.exit_status = status.parse().ok(),
        _ => {}
    }
}

fn default_format(words: &[&str]) -> Option<Timing> {
    let [.., user, system, wall, cpu, _, memory] = *words else { return None };
    // Output that lacked a newline can run into the first number.
    let user = user.strip_suffix("user")?.rsplit(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let (wall, cpu) = (wall.strip_suffix("elapsed")?, cpu.strip_suffix("CPU")?);
    Some(Timing {
        wall_s: Some(duration(wall)?),
        user_s: Some(decimal(user.trim_start_matches('.'))?),
        system_s: Some(decimal(system.strip_suffix("system")?)?),
        cpu_percent: decimal(cpu.trim_end_matches('%')),
        max_rss_kb: memory.split_once("maxresident")?.0.parse().ok(),
        printed: Some((wall.to_owned(), cpu.to_owned())),
        ..Timing::default()
    })
}

/// `0.22`, `0:00.20`, `1:02:03` or `0m0.172s`, in seconds.
fn duration(text: &str) -> Option<f64> {
    // Where rounding carries, bash 5.3 prints ten tenths as the character after 9: `7.:0` is 8.00.
    if let Some((whole, fraction)) = text.split_once(".:").or(text.split_once(",:")) {
        return Some(duration(&format!("{whole}.0{fraction}"))? + 1.0);
    }
    let mut parts = text.strip_suffix('s').unwrap_or(text).split([':', 'm']);
    let seconds = parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + decimal(part)?))?;
    // Adding minutes must not turn 64.31 into 64.31000000000002.
    Some((seconds * 1e6).round() / 1e6).filter(|seconds| seconds.is_finite())
}
