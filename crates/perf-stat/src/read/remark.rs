//! `        TopdownL1 (cpu_core)     #     30.0 %  tma_backend_bound        (20.00%)`
//!
//! What perf works out itself and prints after a count, or on a line without one.

use bstr::ByteSlice;
use shared::base::scan::{is_digits, split_word};

use super::json;
use super::number::real;
use super::reading::{Layout, is_event, place_kind};
use super::text::{after_time, skip_blanks};

/// Single words of perf's standard comments. They name no metric, and the counts give their values.
const STANDARD_COMMENTS: [&[u8]; 4] = [b"GHz", b"Ghz", b"CPUs", b"retiring"];
const JSON_PLACES: [&[u8]; 7] = [b"core", b"die", b"socket", b"node", b"cluster", b"cache", b"thread"];

/// A value with perf's name for it.
#[derive(Clone, Copy)]
pub struct Metric<'a> {
    pub name: &'a [u8],
    pub unit: &'a [u8],
    pub value: f64,
}

/// A line without a count.
pub struct Remark<'a> {
    pub time_ns: Option<u64>,
    /// `None` for that of the row before.
    pub place: Option<Vec<u8>>,
    /// For a line that begins a group of metrics, and so does not belong to the row before: its PMU, if any.
    pub group: Option<&'a [u8]>,
    pub metric: Option<Metric<'a>>,
}

impl<'a> Metric<'a> {
    /// A label is `NAME`, or `UNIT  NAME` with two spaces.
    pub fn labelled(label: &'a [u8], value: f64) -> Self {
        let (unit, name) = label.split_at(label.windows(2).rposition(|gap| gap == b"  ").unwrap_or(0));
        Self { name: name.trim_ascii(), unit: unit.trim_ascii(), value }
    }

    /// `None` for a standard comment, such as `insn per cycle` or `K/sec`.
    fn named(value: &[u8], label: &'a [u8]) -> Option<Self> {
        let metric = Self::labelled(label.trim_ascii(), 0.0);
        let is_name = metric.name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte))
            && is_event(metric.name)
            && !STANDARD_COMMENTS.contains(&metric.name);
        // In a locale with a decimal comma, `-x` cuts the decimals off.
        (is_name && !is_digits(value)).then(|| Some(Self { value: real(value)?, ..metric }))?
    }

    /// The one that follows a row's count.
    pub fn in_tail(tail: &'a [u8], layout: Layout, separator: &[u8]) -> Option<Self> {
        match layout {
            Layout::Text => Self::in_comment(tail.strip_prefix(b"#")?),
            Layout::Csv => Self::in_fields(tail, separator),
            Layout::Json => Self::in_object(tail),
        }
    }

    /// `  64.0 MB/s  umc_mem_read_bandwidth   ( +- 0.10% )  (46.00%)`
    fn in_comment(comment: &'a [u8]) -> Option<Self> {
        let (value, label) = split_word(skip_blanks(comment));
        Self::named(value, &label[..memchr::memchr2(b'(', b'[', label).unwrap_or(label.len())])
    }

    /// `,,,,51.0,%  tma_frontend_bound,bad`
    fn in_fields(fields: &'a [u8], separator: &[u8]) -> Option<Self> {
        let fields = || {
            fields.split(|byte| separator.contains(byte) && *byte != b' ').filter(|field| !field.is_empty())
        };
        let mut pairs = fields().zip(fields().skip(1));
        pairs.find_map(|(value, label)| Self::named(value.trim_ascii(), label))
    }

    fn in_object(line: &'a [u8]) -> Option<Self> {
        let mut members = json::members(&line[line.find("\"metric-value\"")?..]);
        Self::named(members.next()?.1, members.next()?.1)
    }
}

impl<'a> Remark<'a> {
    pub fn parse(line: &'a [u8], layout: Layout, separator: &[u8]) -> Option<Self> {
        match layout {
            Layout::Text => Self::in_text(line),
            Layout::Csv => Self::in_csv(line, separator),
            Layout::Json => Self::in_json(line),
        }
    }

    fn in_text(line: &'a [u8]) -> Option<Self> {
        let (before, comment) = line.split_once_str("#").filter(|(before, _)| !before.is_empty())?;
        let (time_ns, before) = after_time(before);
        let before = before.trim_ascii();
        let (first, after_first) = split_word(before);
        let (place, group) = match place_kind(first) {
            _ if place_kind(before).is_some() => (before, &b""[..]),
            Some(_) => (first, after_first.trim_start_with(|c| c.is_ascii_digit() || c == ' ')),
            None => (&b""[..], before),
        };
        let (name, pmu) = split_word(group);
        let pmu = pmu.trim_ascii();
        let is_group =
            name.first().is_some_and(u8::is_ascii_uppercase) && matches!(pmu, [] | [b'(', .., b')']);
        (group.is_empty() || is_group).then(|| Self {
            time_ns,
            place: (!place.is_empty()).then(|| place.to_vec()),
            group: is_group.then(|| pmu_in_brackets(group)),
            metric: Metric::in_comment(comment),
        })
    }

    fn in_csv(line: &'a [u8], separator: &[u8]) -> Option<Self> {
        let (time_ns, rest) = after_time(line);
        let rest = if time_ns.is_some() { rest.strip_prefix(separator)? } else { rest };
        let first = rest.split_str(separator).next()?.trim_ascii();
        let has_empty_fields = !separator.is_empty() && rest.contains_str(separator.repeat(3));
        let has_no_count = first.is_empty() || first == b"summary" || place_kind(first).is_some();
        let pmu = pmu_in_brackets(rest);
        (has_empty_fields && has_no_count).then(|| Self {
            time_ns,
            place: place_kind(first).map(|_| first.to_vec()),
            group: (!pmu.is_empty()).then_some(pmu),
            metric: Metric::in_fields(rest, separator),
        })
    }

    fn in_json(line: &'a [u8]) -> Option<Self> {
        if line.contains_str("\"counter-value\"") || !line.contains_str("\"metric") {
            return None;
        }
        let group = json::members(line).find(|(key, _)| *key == b"metricgroup");
        Some(Self {
            time_ns: None,
            place: json::members(line).find_map(json_place),
            group: group.map(|(_, group)| pmu_in_brackets(group)),
            metric: Metric::in_object(line),
        })
    }
}

/// The place that a member of a JSON line names, as text and `-x` spell it.
pub fn json_place((key, value): (&[u8], &[u8])) -> Option<Vec<u8>> {
    match key {
        b"cpu" => Some([b"CPU", value].concat()),
        _ => JSON_PLACES.contains(&key).then(|| value.to_vec()),
    }
}

/// The PMU of `TopdownL1 (cpu_core)`, or nothing.
fn pmu_in_brackets(group: &[u8]) -> &[u8] {
    group.strip_suffix(b")").and_then(|rest| rest.rsplit_once_str(" (")).map_or(b"", |(_, pmu)| pmu)
}
