//! `speccmds.out`, specinvoke's account of the commands that it ran.
//!
//! `child finished: 0, 1610000009, 3000, sec=9, nsec=0, pid=700, rc=0`

use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;
use shared::base::scan::{integer, split_digits, split_while};
use shared::io::input::Input;

use crate::model::local_time::LocalTime;
use crate::model::status::{Exit, Outcome};

/// `due` is how many commands there were to run.
pub fn read(mut input: Input<'_>, mut due: usize) -> Result<Outcome> {
    let (mut started, mut first_child_started, mut last_child_finished, mut elapsed) =
        (None, None, None, None);
    let (mut children_started, mut children_finished, mut failure, mut began) = (0, 0, None, None);
    while let Some(line) = input.next_line()? {
        let text = line.text.trim_ascii();
        if let Some(rest) = text.strip_prefix(b"runs started at") {
            started = started.or(time(rest));
            began = began.or_else(|| LocalTime::parse(rest.rsplit_once_str(",")?.1));
        } else if let Some(rest) = text.strip_prefix(b"run 1 elapsed time:") {
            elapsed = time(rest);
        } else if text.starts_with(b"runs finished at") || text.starts_with(b"specinvoke exit") {
            due = 0;
        } else if let Some(rest) = text.strip_prefix(b"child started:") {
            children_started += 1;
            first_child_started = first_child_started.or_else(|| time_after_copy(rest));
        } else if let Some(rest) = text.strip_prefix(b"child finished:")
            && let Some(exit) = exit(rest)
        {
            children_finished += 1;
            last_child_finished = time_after_copy(rest);
            // specinvoke's own `rc=0` at the end says nothing about its children.
            failure = failure.or((exit != Exit::Clean).then_some(exit));
        }
    }
    let exit = match (children_started, children_finished) {
        (0, 0) => None,
        (1.., finished) if finished < children_started.max(due) => failure.or(Some(Exit::Unfinished)),
        _ => failure.or(Some(Exit::Clean)),
    };
    let whole = elapsed.or_else(|| last_child_finished?.checked_sub(first_child_started?));
    let seconds = whole.filter(|_| exit == Some(Exit::Clean)).map(|whole| whole.as_nanos() as f64 / 1e9);
    Ok(Outcome { started: started.or(first_child_started), began, exit, seconds })
}

/// From the wait status that ends a `child finished` line.
fn exit(line: &[u8]) -> Option<Exit> {
    let (_, status) = line.rsplit_once_str("rc=")?;
    // Windows can report a negative status.
    Some(match integer(split_digits(status.strip_prefix(b"-").unwrap_or(status)).0)? {
        0 => Exit::Clean,
        status if status & 0x7f != 0 => Exit::Signal(status & 0x7f),
        status => Exit::Status(status >> 8),
    })
}

fn time_after_copy(text: &[u8]) -> Option<Duration> {
    time(text.split_once_str(",")?.1)
}

/// `1677069587, 189291000, ...`: seconds and nanoseconds. Without the second comma they may be cut short.
fn time(text: &[u8]) -> Option<Duration> {
    let next_number = |text| split_digits(split_while(text, |byte| !byte.is_ascii_digit()).1);
    let (seconds, rest) = next_number(text);
    let (nanoseconds, [b',', ..]) = next_number(rest) else { return None };
    Duration::from_secs(integer(seconds)?).checked_add(Duration::from_nanos(integer(nanoseconds)?))
}
