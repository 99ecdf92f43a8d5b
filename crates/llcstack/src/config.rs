//! Sniper's `sim.cfg`.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use shared::input::Input;
use shared::table::Cell;
use shared::text::excerpt;

use crate::stats::MAX_CORES;

const FREQUENCY: &str = "perf_model/core/frequency";
/// Every setting repeats the name of its section.
const MAX_SECTION_BYTES: usize = 1024;

/// The settings by full name, in lower case. A per-core list is under `name[]`.
pub struct Config {
    file: String,
    settings: HashMap<String, String>,
}

impl Config {
    pub fn read(mut input: Input<'_>) -> Result<Self> {
        let (mut settings, mut section) = (HashMap::new(), String::new());
        while let Some(line) = input.next_line()? {
            let text = line.text.trim_ascii().to_str_lossy();
            if text.starts_with(['#', ';']) {
                continue;
            }
            if let Some((name, _)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                if name.len() > MAX_SECTION_BYTES {
                    bail!(
                        "{}: a section name is longer than the limit of {MAX_SECTION_BYTES} bytes",
                        line.at
                    );
                }
                section = name.trim().to_lowercase();
            } else if let Some((key, value)) = text.split_once(['=', ':']) {
                let key = key.trim().replace('"', "").to_lowercase();
                settings.insert(format!("{section}/{key}"), value.trim().to_owned());
            }
        }
        Ok(Self { file: input.name().to_owned(), settings })
    }

    pub fn cores(&self) -> Result<usize> {
        self.whole_number("general/total_cores", 1..=MAX_CORES)
    }

    /// The name under which the last-level cache keeps its statistics.
    pub fn llc(&self) -> Result<String> {
        Ok(format!("L{}", self.whole_number("perf_model/cache/levels", 1..=9)?))
    }

    /// The configured frequency of each core, in GHz.
    pub fn frequencies(&self, cores: usize) -> Result<Vec<f64>> {
        let parse = |(core, text): (usize, Option<String>)| {
            let value = text.and_then(|text| text.parse().ok());
            value.filter(|ghz| (1e-6..1e6).contains(ghz)).with_context(|| {
                format!(
                    "{}: {FREQUENCY} gives no frequency for core {core}, which --unit cycles needs",
                    self.file
                )
            })
        };
        self.per_core(FREQUENCY).take(cores).enumerate().map(parse).collect()
    }

    /// A setting for a column. Values that differ between cores are listed with commas.
    pub fn cell(&self, key: &str) -> Cell {
        let key = key.trim_start_matches('/').to_lowercase();
        let listed = self.settings.get(&format!("{key}[]")).map_or(1, |list| values(list).len());
        let cores = self.cores().unwrap_or(0);
        let mut texts: Vec<String> = self.per_core(&key).take(listed.max(cores)).flatten().collect();
        if texts.windows(2).all(|pair| pair[0] == pair[1]) {
            texts.truncate(1);
        }
        let text = texts.join(",");
        match (text.parse(), text.parse::<f64>()) {
            _ if texts.is_empty() => Cell::Missing,
            (Ok(integer), _) => Cell::Integer(integer),
            (_, Ok(real)) if real.is_finite() => Cell::exact(real),
            _ => Cell::Text(text),
        }
    }

    /// The value for core 0, 1, and so on without end: the list's, or where that has none, the plain one.
    fn per_core(&self, key: &str) -> impl Iterator<Item = Option<String>> + use<> {
        let plain = self.plain(key);
        let listed = self.settings.get(&format!("{key}[]")).map(|list| values(list)).unwrap_or_default();
        let slots = listed.into_iter().chain(std::iter::repeat(String::new()));
        slots.map(move |slot| if slot.is_empty() { plain.clone() } else { Some(slot) })
    }

    fn plain(&self, key: &str) -> Option<String> {
        Some(values(self.settings.get(key)?).join(","))
    }

    fn whole_number(&self, key: &str, allowed: RangeInclusive<usize>) -> Result<usize> {
        let text = self.plain(key).with_context(|| format!("{}: {key} is not set", self.file))?;
        match text.parse() {
            Ok(number) if allowed.contains(&number) => Ok(number),
            _ => bail!(
                "{}: {key} is '{}', but must be a whole number from 1 to the limit of {}",
                self.file,
                excerpt(text),
                allowed.end()
            ),
        }
    }
}

/// The comma-separated values of a setting, unquoted, without a trailing comma or comment.
fn values(text: &str) -> Vec<String> {
    let (mut values, mut value, mut quoted) = (Vec::new(), String::new(), false);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' => quoted = !quoted,
            '\\' if quoted => value.extend(chars.next()),
            '#' | ';' if !quoted => break,
            ',' if !quoted => values.push(std::mem::take(&mut value).trim().to_owned()),
            _ => value.push(c),
        }
    }
    if values.is_empty() || !value.trim().is_empty() {
        values.push(value.trim().to_owned());
    }
    values
}
