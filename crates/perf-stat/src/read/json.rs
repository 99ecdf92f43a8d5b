//! `{"counter-value" : "37.000000", "unit" : "", "event" : "cs", "event-runtime" : 400818521, ...}`
//!
//! `perf stat -j`: an object on each line, and not always a valid one.

use bstr::ByteSlice;
use serde::Deserialize;

use super::number::Number;
use super::reading::{Layout, Reading, Trust, uncounted};
use crate::model::interval::{ALWAYS, Share};

const ARABIC_DECIMAL_MARK: char = '\u{66b}';
/// perf forgets the comma after the core of a `percore` event.
const AFTER_PERCORE: &str = "\"\"counter-value";

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Object {
    #[serde(alias = "timestamp")]
    interval: Option<f64>,
    cpu: Option<String>,
    #[serde(alias = "core", alias = "die", alias = "socket", alias = "node")]
    #[serde(alias = "cluster", alias = "cache", alias = "thread")]
    place: Option<String>,
    counter_value: String,
    #[serde(default)]
    unit: String,
    event: String,
    #[serde(default)]
    cgroup: String,
    event_runtime: Option<f64>,
    pcnt_running: Option<f64>,
}

impl Object {
    pub fn parse(line: &[u8]) -> Option<Self> {
        // perf's own metric comes last and is read apart. It can be a bare `nan`, or lack its closing brace.
        let members = line.find("\"metric-value\"").map_or(line, |at| &line[..at]);
        let is_whole = members.len() < line.len() || members.trim_ascii_end().ends_with(b"}");
        let mut json = members.trim_end_with(|c| c.is_ascii_whitespace() || c == ',' || c == '}').to_vec();
        json.extend(is_whole.then_some(b'}'));
        if memchr::memchr_iter(b',', &json).any(|at| json.get(at + 1).is_some_and(u8::is_ascii_digit)) {
            mend_decimal_commas(&mut json);
        }
        let mut json = json.to_str_lossy().replace(ARABIC_DECIMAL_MARK, ".");
        if json.contains(AFTER_PERCORE) {
            json = json.replace(AFTER_PERCORE, "\", \"counter-value");
        }
        let mut object: Self = serde_json::from_str(&json).ok()?;
        object.place = object.place.or(object.cpu.take().map(|number| format!("CPU{number}")));
        Some(object)
    }

    pub fn reading<'a>(&'a self, line: &'a [u8]) -> Option<Reading<'a>> {
        let value = match uncounted(self.counter_value.as_bytes()) {
            Some((why, _)) => Err(why),
            // Here every count has six decimals, so only their value tells a clock's unit.
            None => {
                let amount = Number::plain(self.counter_value.as_bytes())?.amount;
                Ok(Number { amount, has_decimals: amount.to_integer().is_none() })
            }
        };
        Some(Reading {
            time_ns: self.interval.map(|seconds| (seconds * 1e9).round() as u64),
            place: self.place.as_deref().unwrap_or_default().as_bytes(),
            value,
            unit: self.unit.as_bytes(),
            event: self.event.as_bytes(),
            cgroup: self.cgroup.as_bytes(),
            running: self.pcnt_running.map(|percent| ((percent * 100.0).round() as Share).min(ALWAYS)),
            runtime_ns: self.event_runtime.map(|ns| ns as u64),
            trust: Trust::Certain,
            layout: Layout::Json,
            columns: None,
            tail: line,
        })
    }
}

/// The keys and values of a line as they stand, where it is no valid JSON and no row.
pub fn members(line: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let (key, after) = rest.split_once_str("\"")?.1.split_once_str("\"")?;
        let after = after.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
        let value;
        (value, rest) = match after.strip_prefix(b"\"") {
            Some(text) => text.split_once_str("\"")?,
            None => after.split_at(after.find_byteset(b"\"}").unwrap_or(after.len())),
        };
        Some((key, value.trim_end_with(|c| c == ' ' || c == ',')))
    })
}

/// Returns the event, which may be empty, of a line that is no row but has the key of a count.
pub fn damaged_event(line: &[u8]) -> Option<&[u8]> {
    let event = || members(line).find(|(key, _)| *key == b"event").map_or(&b""[..], |(_, event)| event);
    line.contains_str("\"counter-value\"").then(event)
}

/// Turns `100,00` into `100.00` outside strings, since perf prints JSON numbers in the user's locale.
fn mend_decimal_commas(json: &mut [u8]) {
    let (mut in_string, mut at) = (false, 0);
    while at + 1 < json.len() {
        match json[at] {
            b'\\' if in_string => at += 1,
            b'"' => in_string = !in_string,
            b',' if !in_string
                && at > 0
                && json[at - 1].is_ascii_digit()
                && json[at + 1].is_ascii_digit() =>
            {
                json[at] = b'.';
            }
            _ => {}
        }
        at += 1;
    }
}
