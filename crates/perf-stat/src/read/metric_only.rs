//! ```text
//! #           time      %  tma_retiring %  tma_backend_bound
//!      1.001141351                 11.5                 34.9
//! ```
//!
//! `--metric-only` and `--topdown`: a header of names, and rows that have values but no counts.

use bstr::ByteSlice;
use shared::base::scan::is_digits;

use super::json;
use super::number::real;
use super::reading::{Place, place_kind, timestamp};
use super::remark::{Metric, json_place};
use super::text::after_time;

/// The headings of the columns that say where a row was counted.
const PLACE_COLUMNS: [&str; 13] = [
    "time", "cpu", "CPU", "cpus", "ctrs", "core", "die", "socket", "node", "cluster", "cache", "comm-pid",
    "cgroup",
];
/// The last words of perf's standard names, such as `insn per cycle` and `branch-misses of all branches`.
const LAST_WORDS: [&str; 16] = [
    "GHz",
    "cycle",
    "branches",
    "refs",
    "accesses",
    "hits",
    "idle",
    "utilized",
    "retiring",
    "speculation",
    "bound",
    "operations",
    "mispredict",
    "clears",
    "latency",
    "bandwidth",
];

/// No name is longer, and a long line of prose must not be searched again for each of its words.
const MAX_LABEL_BYTES: usize = 256;

/// The labels of the columns, each `NAME` or `UNIT  NAME`.
pub struct Header {
    labels: Vec<Vec<u8>>,
    /// `None` for text.
    separator: Option<u8>,
}

pub struct Values<'a> {
    pub time_ns: Option<u64>,
    pub place: Vec<u8>,
    /// `None` if the row has blanks, so that it is not clear which column a value is in.
    pub metrics: Option<Vec<Metric<'a>>>,
}

impl Header {
    /// A name that fills its 20 columns is only one space from the next, so the words have to tell.
    pub fn in_text(line: &[u8]) -> Option<Self> {
        let mut labels: Vec<Vec<u8>> = Vec::new();
        let mut gap = 0;
        for word in line.split(|&byte| byte == b' ') {
            gap += 1;
            if word.is_empty() || (labels.is_empty() && is_among(word, &PLACE_COLUMNS)) {
                continue;
            }
            match labels.last_mut().filter(|label| continues(label, gap, word)) {
                Some(label) => label.extend([&b"  "[..gap], word].concat()),
                None => labels.push(word.to_vec()),
            }
            gap = 0;
        }
        Self::new(labels, None)
    }

    /// ` time,cpu,GHz,%  tma_retiring,`. Only a separator at its end tells it from a workload's own table.
    pub fn in_csv(line: &[u8]) -> Option<Self> {
        let (&separator, fields) = line.split_last().filter(|(last, _)| b",;|\t".contains(last))?;
        // perf always separates the first headings by commas.
        let fields = fields.split(|&byte| byte == separator || byte == b',').map(<[u8]>::trim_ascii);
        let labels = fields.skip_while(|field| is_among(field, &PLACE_COLUMNS)).map(<[u8]>::to_vec).collect();
        Self::new(labels, Some(separator))
    }

    fn new(labels: Vec<Vec<u8>>, separator: Option<u8>) -> Option<Self> {
        let is_label = |label: &Vec<u8>| {
            label.iter().any(u8::is_ascii_alphabetic) && !label[0].is_ascii_digit() && !label.contains(&b'<')
        };
        (!labels.is_empty() && labels.iter().all(is_label)).then_some(Self { labels, separator })
    }

    /// Whether one of the names is surely perf's.
    pub fn is_familiar(&self) -> bool {
        self.labels.iter().any(|label| is_familiar(label))
    }

    pub fn row(&self, line: &[u8]) -> Option<Values<'_>> {
        let (time_ns, rest) = after_time(line);
        let mut cells: Vec<&[u8]> = match self.separator {
            Some(separator) => {
                let fields = rest.strip_suffix(&[separator])?.split(|&byte| byte == separator);
                fields.skip(time_ns.is_some().into()).map(<[u8]>::trim_ascii).collect()
            }
            None => rest.fields_with(char::is_whitespace).collect(),
        };
        let kind = cells.first().and_then(|first| place_kind(first));
        let place = if kind.is_some() { cells.remove(0).to_vec() } else { Vec::new() };
        if kind == Some(Place::Cpus) && cells.first().is_some_and(|cpus| is_digits(cpus)) {
            cells.remove(0);
        }
        let value = |cell: &[u8]| real(cell.strip_suffix(b"%").unwrap_or(cell));
        let is_value = |cell: &&[u8]| value(cell).is_some() || matches!(*cell, b"" | b"nan" | b"-nan");
        if cells.is_empty() || !cells.iter().all(is_value) {
            return None;
        }
        // Where the decimal mark is a comma, `-x` cuts the decimals off.
        let is_clear = cells.len() == self.labels.len() && !cells.iter().any(|cell| is_digits(cell));
        let columns = self.labels.iter().zip(cells);
        let metrics = columns.filter_map(|(label, cell)| Some(Metric::labelled(label, value(cell)?)));
        Some(Values { time_ns, place, metrics: is_clear.then(|| metrics.collect()) })
    }
}

/// `{"interval" : 1.001141351, "%  tma_retiring" : "11.5"}`
pub fn json_row(line: &[u8]) -> Option<Values<'_>> {
    if !line.starts_with(b"{\"") || !line.ends_with(b"}") || !line.contains_str("\" : ") {
        return None;
    }
    let (mut time_ns, mut place, mut metrics, mut is_perfs) = (None, Vec::new(), Vec::new(), false);
    for (key, value) in json::members(line) {
        match (key, json_place((key, value))) {
            (_, Some(name)) => place = name,
            (b"interval", _) => time_ns = timestamp(value).map(|(time, _)| time),
            (b"aggregate-number" | b"counters" | b"cgroup", _) => {}
            (b"counter-value" | b"metric-value", _) => return None,
            _ => {
                is_perfs |= is_familiar(key);
                metrics.extend(real(value.trim_ascii()).map(|value| Metric::labelled(key, value)));
            }
        }
    }
    (is_perfs || time_ns.is_some()).then_some(Values { time_ns, place, metrics: Some(metrics) })
}

/// Whether `word`, after `gap` spaces, belongs to the label before it.
fn continues(label: &[u8], gap: usize, word: &[u8]) -> bool {
    if label.len() > MAX_LABEL_BYTES {
        return false;
    }
    let is_prose = |text: &[u8]| !text.contains(&b'_') && !text.contains(&b'%') && !text.contains_str("  ");
    let is_complete = is_among(last_word(label), &LAST_WORDS) || label.ends_with(b"per insn");
    match gap {
        1 => is_prose(label) && is_prose(word) && !is_complete,
        2 => !label.contains(&b'_') && !label.contains(&b' ') && !is_complete && word != b"%",
        _ => false,
    }
}

fn is_familiar(label: &[u8]) -> bool {
    label.contains_str("  ")
        || label.starts_with(b"tma_")
        || is_among(last_word(label), &LAST_WORDS) && (label.contains(&b' ') || label == b"GHz")
}

fn last_word(label: &[u8]) -> &[u8] {
    label.rsplit_once_str(" ").map_or(label, |(_, word)| word)
}

fn is_among(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| known.as_bytes() == word)
}
