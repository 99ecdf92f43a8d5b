//! Sniper's `sim.cfg`: `[perf_model/core]`, then `frequency = 2.66` and, for each core, `frequency[] = ,2,`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use shared::base::text::excerpt;
use shared::io::input::{Ending, Input};

use super::cut_short;
use crate::model::counters::MAX_CORES;
use crate::model::simulation::{Fingerprint, Setting};

pub const TOTAL_CORES: &str = "general/total_cores";
pub const FREQUENCY: &str = "perf_model/core/frequency";
/// Every setting repeats the name of its section.
const MAX_SECTION_BYTES: usize = 1024;

/// The settings by full name, in lower case. A per-core list is under `name[]`.
pub struct Config {
    file: String,
    settings: HashMap<String, String>,
    /// The line and key of a last setting whose value may be short.
    cut: Option<(u64, String)>,
}

impl Config {
    pub fn read(mut input: Input<'_>) -> Result<Self> {
        let (mut settings, mut section, mut cut) = (HashMap::new(), String::new(), None);
        while let Some((line, ending)) = input.next_line_and_ending()? {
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
                let key = format!("{section}/{}", key.trim().replace('"', "").to_lowercase());
                if ending == Ending::EndOfInput && (key.ends_with("[]") || !is_closed_text(value)) {
                    cut = Some((line.at.line, key.trim_end_matches("[]").to_owned()));
                }
                settings.insert(key, value.trim().to_owned());
            }
        }
        Ok(Self { file: input.name().to_owned(), settings, cut })
    }

    /// `frequency = 2` at the very end of the file may have been 2.66.
    pub fn refuse_if_cut<'a>(&self, mut used: impl Iterator<Item = &'a str>) -> Result<()> {
        match &self.cut {
            Some((line, cut)) if used.any(|key| normal_key(key) == *cut) => {
                Err(cut_short(format_args!("{}:{line}", self.file), cut))
            }
            _ => Ok(()),
        }
    }

    /// Runs with the same fingerprint have the same settings. Others may differ only in spelling, or in a folder.
    pub fn fingerprint(&self) -> Fingerprint {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let telling = self.settings.iter().filter(|(key, _)| is_telling(key));
        Fingerprint(telling.fold(0, |all, (key, value)| all ^ hasher.hash_one((key, without_folders(value)))))
    }

    /// Returns the keys of the settings that repeats must agree in.
    pub fn telling_keys(&self) -> impl Iterator<Item = &str> {
        self.settings.keys().filter(|key| is_telling(key)).map(|key| key.trim_end_matches("[]"))
    }

    /// Returns a setting as text that is equal for repeats, even if they were run in other folders.
    pub fn comparable(&self, key: &str) -> String {
        match self.setting(key) {
            Some(Setting::Integer(integer)) => integer.to_string(),
            Some(Setting::Real(real)) => real.to_string(),
            Some(Setting::Text(text)) if !without_folders(&text).is_empty() => {
                without_folders(&text).into_owned()
            }
            _ => "unset".to_owned(),
        }
    }

    /// Returns how many neighbouring cores always have the same frequency.
    pub fn cores_per_clock(&self) -> usize {
        self.whole_number("dvfs/simple/cores_per_socket", 1..=usize::MAX).unwrap_or(1)
    }

    pub fn cores(&self) -> Result<usize> {
        self.whole_number(TOTAL_CORES, 1..=MAX_CORES)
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
                    "{}: {FREQUENCY} gives no frequency for core {core}, so cycles cannot be counted",
                    self.file
                )
            })
        };
        self.per_core(FREQUENCY).take(cores).enumerate().map(parse).collect()
    }

    /// Values that differ between cores are listed with commas.
    pub fn setting(&self, key: &str) -> Option<Setting> {
        let key = normal_key(key);
        let listed = self.settings.get(&format!("{key}[]")).map_or(1, |list| values(list).len());
        let cores = self.cores().unwrap_or(0);
        let mut texts: Vec<String> = self.per_core(&key).take(listed.max(cores)).flatten().collect();
        if texts.windows(2).all(|pair| pair[0] == pair[1]) {
            texts.truncate(1);
        }
        let text = texts.join(",");
        match (text.parse(), text.parse::<f64>()) {
            _ if texts.is_empty() => None,
            (Ok(integer), _) => Some(Setting::Integer(integer)),
            (_, Ok(real)) if real.is_finite() => Some(Setting::Real(real)),
            _ => Some(Setting::Text(text)),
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

/// `"lru"`, but not `"lr` or `"a \"`.
fn is_closed_text(value: &str) -> bool {
    let inside = value.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.is_some_and(|text| !text.ends_with('\\'))
}

/// `run-sniper` makes up the folders anew for each run, and repeats are meant to differ in their seeds.
fn is_telling(key: &str) -> bool {
    !(matches!(key, "general/output_dir" | "traceinput/trace_prefix")
        || key.trim_end_matches("[]").ends_with("seed"))
}

/// `/tmp/a/x.py,/tmp/b/y.py` becomes `x.py,y.py`.
fn without_folders(value: &str) -> Cow<'_, str> {
    if !value.contains('/') {
        return value.into();
    }
    value.split(',').filter_map(|path| path.rsplit('/').next()).collect::<Vec<_>>().join(",").into()
}

fn normal_key(key: &str) -> String {
    key.trim_start_matches('/').to_lowercase()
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
