//! GNU time (default, `-v` and `-p`) and bash's `time`.

use serde::Serialize;
use shared::input::Location;
use shared::warning::Warnings;

use super::decimal;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Timing {
    pub wall_s: Option<f64>,
    pub user_s: Option<f64>,
    pub system_s: Option<f64>,
    pub cpu_percent: Option<f64>,
    pub max_rss_kb: Option<u64>,
    pub exit_status: Option<u32>,
    pub signal: Option<u32>,
    /// The wall time and CPU share as GNU time's default format prints them, which the original copies.
    #[serde(skip)]
    pub printed: Option<(String, String)>,
}

#[derive(Default)]
pub struct Reader {
    pub timings: Vec<Timing>,
    /// How the command ended, which GNU time says before the times.
    next: Timing,
}

impl Reader {
    pub fn line(&mut self, words: &[&str], at: Location<'_>, warnings: &mut Warnings) {
        let mut failed = |how: &str, number: &str| {
            let number = number.parse().ok()?;
            warnings.add(
                "failed commands",
                format_args!("{at}: the timed command {how} {number}; the run may be incomplete"),
            );
            Some(number)
        };
        match *words {
            [.., "exited", "with", "non-zero", "status", status] => {
                self.next.exit_status = failed("exited with status", status)
            }
            [.., "terminated", "by", "signal", signal] => self.next.signal = failed("died of signal", signal),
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
                    timing.continue_with(words);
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

impl Timing {
    fn continue_with(&mut self, words: &[&str]) {
        match *words {
            ["user", user] => self.user_s = self.user_s.or(duration(user)),
            ["sys", system] | ["System", "time", "(seconds):", system] => {
                self.system_s = self.system_s.or(duration(system))
            }
            ["Elapsed", "(wall", .., wall] => self.wall_s = duration(wall),
            ["Percent", "of", "CPU", .., share] => self.cpu_percent = decimal(share.trim_end_matches('%')),
            ["Maximum", "resident", "set", "size", _, size] => self.max_rss_kb = size.parse().ok(),
            ["Exit", "status:", status] if self.signal.is_none() => self.exit_status = status.parse().ok(),
            _ => {}
        }
    }
}

/// `0.03user 0.02system 0:00.20elapsed 30%CPU (0avgtext+0avgdata 16172maxresident)k`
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
    let mut parts = text.strip_suffix('s').unwrap_or(text).split([':', 'm']);
    let seconds = parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + decimal(part)?))?;
    // Adding minutes must not turn 64.31 into 64.31000000000002.
    Some((seconds * 1e6).round() / 1e6).filter(|seconds| seconds.is_finite())
}
