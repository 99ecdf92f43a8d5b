//! `./bench: Segmentation fault`
//!
//! perf prints this line before its counts when a signal ended the command.

use bstr::ByteSlice;
use shared::base::scan::{is_digits, split_word};
use shared::base::signal::DESCRIPTIONS;
use shared::base::text::excerpt;

use crate::model::interval::Death;

/// Any other signal is a crash.
const STOPS: [&str; 2] = ["Interrupt", "Terminated"];
const MAX_SUSPECTS: usize = 16;

/// The lines since perf's last row that look like such a line. The workload may have printed them.
#[derive(Default)]
pub struct Suspects {
    lines: Vec<Suspect>,
    /// Whether no other output has followed the last of them.
    is_fresh: bool,
}

struct Suspect {
    program: Vec<u8>,
    signal: String,
}

impl Suspects {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Takes a line that is no row.
    pub fn note(&mut self, line: &[u8]) {
        let suspect = line.trim_ascii().rsplit_once_str(": ").filter(|(_, signal)| is_signal(signal));
        self.is_fresh = suspect.is_some();
        if let Some((program, signal)) = suspect {
            self.lines.truncate(MAX_SUSPECTS - 1);
            self.lines.push(Suspect { program: program.to_vec(), signal: signal.to_str_lossy().into() });
        }
    }

    /// Returns the death of the command that a heading names, and forgets all lines.
    pub fn of_command(&mut self, command: &[u8]) -> Option<Death> {
        if command.is_empty() {
            return self.of_any_command(true);
        }
        let program = split_word(command).0;
        worst(self.lines.drain(..).filter(|line| line.program.ends_with(program)))
    }

    /// Without a heading, a line is perf's if it names a path or, `before_counts`, comes right before them.
    pub fn of_any_command(&mut self, before_counts: bool) -> Option<Death> {
        let fresh = (before_counts && self.is_fresh).then(|| self.lines.len().saturating_sub(1));
        let is_perfs = |(position, line): &(usize, Suspect)| {
            !line.program.contains(&b' ') && (line.program.contains(&b'/') || fresh == Some(*position))
        };
        worst(self.lines.drain(..).enumerate().filter(is_perfs).map(|(_, line)| line))
    }
}

fn is_signal(text: &[u8]) -> bool {
    let number = text.strip_prefix(b"Unknown signal ").or_else(|| text.strip_prefix(b"Real-time signal "));
    number.is_some_and(is_digits) || DESCRIPTIONS.iter().any(|(name, _)| name.as_bytes() == text)
}

fn worst(lines: impl Iterator<Item = Suspect>) -> Option<Death> {
    let death = |Suspect { program, signal }| Death {
        message: format!("{}: {signal}", excerpt(program)),
        is_crash: !STOPS.contains(&&*signal),
    };
    lines.map(death).max_by_key(|death| death.is_crash)
}
