//! `     1.000917254,CPU1,200,,cyc`
//!
//! A last line without its newline. An editor may have dropped only that, or perf was killed in mid-row.

use bstr::ByteSlice;
use shared::base::scan::is_digits;

use super::reading::{Layout, Reading};
use super::text;
use crate::model::count::{self, COUNTS};
use crate::model::event::Names;
use crate::model::spelling::Spelling;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Row {
    Whole,
    /// The count is whole, but its share or a value of perf's may be lost.
    WithoutTail,
    /// It is not clear what the count is of.
    Unusable,
}

/// What the rows before say about the tail that one may have.
#[derive(Default)]
pub struct Precedent {
    pub is_multiplexed: bool,
    pub has_hardware_count: bool,
    pub has_spread_or_metric: bool,
}

pub fn judge(line: &[u8], reading: &Reading<'_>, names: &Names<'_>, before: &Precedent) -> Row {
    let is_finished = match reading.layout {
        Layout::Json => line.ends_with(b"}"),
        Layout::Text => text::running(reading.tail).is_some(),
        // `46.5` may be the start of `46.57`.
        Layout::Csv => {
            let ends_in_two_decimals =
                matches!(line, [.., b'.' | b',', tenths, last] if is_digits(&[*tenths, *last]));
            let is_past_share = !reading.tail.is_empty() || !line.last().is_some_and(u8::is_ascii_digit);
            reading.running.is_some()
                && (ends_in_two_decimals || is_past_share)
                && !before.has_spread_or_metric
        }
    };
    if is_finished {
        return Row::Whole;
    }
    let event = reading.event.to_str_lossy();
    let fixed = count::of_event(&Spelling::printed(&event).name);
    let is_known = fixed.is_some() || names.has_spelling(reading.event);
    let ends_in_name = reading.tail.is_empty() && line.ends_with(reading.event);
    if ends_in_name && is_start_of_longer_name(reading.event, names) && !names.has_spelling(reading.event) {
        return Row::Unusable;
    }
    let has_no_share = match reading.layout {
        Layout::Text if reading.value.is_err() || fixed.is_some_and(|count| count.is_software()) => true,
        Layout::Text => {
            !before.is_multiplexed && (before.has_hardware_count || names.has_spelling(reading.event))
        }
        // Very old rows end with the event.
        Layout::Csv => names.spellings().next().is_none() && reading.time_ns.is_none(),
        Layout::Json => false,
    };
    let is_in_brackets = reading.tail.rfind_byteset(b"([") > reading.tail.rfind_byteset(b")]");
    let is_in_cgroup = !reading.cgroup.is_empty() && line.ends_with(reading.cgroup);
    match has_no_share && (is_known || !ends_in_name) {
        true if !(is_in_brackets || is_in_cgroup || before.has_spread_or_metric) => Row::Whole,
        _ => Row::WithoutTail,
    }
}

/// Whether more must have followed `event`: `cyc`, `cpu_core/cycles`, or the unit `mse`.
fn is_start_of_longer_name(event: &[u8], names: &Names<'_>) -> bool {
    let is_fixed = count::of_event(&Spelling::printed(&event.to_str_lossy()).name).is_some();
    let fixed = COUNTS.iter().flat_map(|(name, aliases)| [name].into_iter().chain(*aliases));
    let others = fixed.chain(&["msec ", "Joules ", "MiB ", "ns "]).map(|name| name.as_bytes());
    let mut longer = names.spellings().chain(others.filter(|_| !is_fixed));
    event.find_iter("/").count() % 2 == 1
        || event.ends_with(b":")
        || longer.any(|name| name.len() > event.len() && name.starts_with(event))
}

/// Whether a line that is no row may be the start of one.
pub fn may_begin_row(line: &[u8], is_in_block: bool, separator: &[u8]) -> bool {
    let line = line.trim_ascii();
    let has_fields = !separator.is_empty() && line.contains_str(separator);
    let has_time = super::reading::timestamp(line).is_some();
    !line.is_empty() && (is_in_block || has_fields || has_time || line.starts_with(b"{\""))
}
