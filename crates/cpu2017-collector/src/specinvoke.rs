//! `speccmds.out`, specinvoke's account of the commands that it ran.

use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;
use shared::input::Input;
use shared::scan::{integer, split_digits, split_while};

#[derive(Debug, Default)]
pub struct Outcome {
    /// Since 1970.
    pub started: Option<Duration>,
    children_started: usize,
    pub children_finished: usize,
    /// Commands that had not finished where the account breaks off.
    still_due: usize,
    /// The first wait status that is not zero. specinvoke's own `rc=0` says nothing about its children.
    failed_status: Option<u64>,
}

impl Outcome {
    /// `commands` is how many there were to run.
    pub fn read(mut input: Input<'_>, commands: usize) -> Result<Self> {
        let mut outcome = Self { still_due: commands, ..Self::default() };
        while let Some(line) = input.next_line()? {
            let text = line.text.trim_ascii();
            if let Some(rest) = text.strip_prefix(b"runs started at") {
                outcome.started = outcome.started.or(time(rest));
            } else if text.starts_with(b"runs finished at") || text.starts_with(b"specinvoke exit") {
                outcome.still_due = 0;
            } else if let Some(rest) = text.strip_prefix(b"child started:") {
                outcome.children_started += 1;
                outcome.started = outcome.started.or_else(|| time(rest.split_once_str(",")?.1));
            } else if let Some((_, status)) =
                text.strip_prefix(b"child finished:").and_then(|rest| rest.rsplit_once_str("rc="))
            {
                // Windows can report a negative status.
                let Some(status) = integer(split_digits(status.strip_prefix(b"-").unwrap_or(status)).0)
                else {
                    continue;
                };
                outcome.children_finished += 1;
                outcome.still_due = outcome.still_due.saturating_sub(1);
                outcome.failed_status = outcome.failed_status.or((status != 0).then_some(status));
            }
        }
        Ok(outcome)
    }

    /// What went wrong, if anything did.
    pub fn failure(&self) -> Option<String> {
        match self.failed_status {
            Some(status) if status & 0x7f != 0 => Some(format!("a command died of signal {}", status & 0x7f)),
            Some(status) => Some(format!("a command exited with status {}", status >> 8)),
            None if self.children_started > self.children_finished
                || (self.children_started > 0 && self.still_due > 0) =>
            {
                Some("a command has not finished".to_owned())
            }
            None => None,
        }
    }
}

/// `1677069587, 189291000, ...`: seconds and nanoseconds.
fn time(text: &[u8]) -> Option<Duration> {
    let next_number = |text| split_digits(split_while(text, |byte| !byte.is_ascii_digit()).1);
    let (seconds, rest) = next_number(text);
    Duration::from_secs(integer(seconds)?).checked_add(Duration::from_nanos(integer(next_number(rest).0)?))
}
