//! `[::] fillrandom | threads=1 value_size=100 | ops_per_s=93662`
//!
//! One pass over the benchmark's log.

use std::path::PathBuf;

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::base::text::{excerpt, list};
use shared::io::input::{Ending, Input, Line, Location};
use shared::io::logfile::{self, Malformed, RecordText};

use super::configurations::{Configurations, Found};
use super::source::Source;
use super::time_keys::TimeKeys;
use crate::model::stamp::Period;
use crate::model::sweep::{Entry, LoggedRecord, Sweep};

#[derive(Debug)]
pub struct Request {
    pub source: Source,
    /// Records of these names get no load.
    pub skipped_names: Vec<String>,
    pub time_keys: Option<TimeKeys>,
    /// Whether the values at the ends of the lines are used, so that a cut one matters.
    pub needs_whole_lines: bool,
    /// As in the original, a file's load goes to its first record even if later ones differ in a parameter.
    pub first_record_wins: bool,
}

/// Returns the configurations, as yet without recordings. `on_recording` gets the possible paths of
/// each recording, in the order of their ids.
pub fn scan(
    input: &mut Input<'_>,
    request: &Request,
    warnings: &mut Warnings,
    on_recording: impl FnMut(Vec<PathBuf>),
    mut on_entry: impl FnMut(Entry<'_>) -> Result<()>,
) -> Result<Sweep> {
    let mut scanner = Scanner {
        request,
        configurations: Configurations::new(
            &request.source,
            request.time_keys.as_ref(),
            request.first_record_wins,
            on_recording,
        ),
        has_absolute_times: false,
        unmatched: Warnings::default(),
        first_mismatch: None,
    };
    while let Some((line, ending)) = input.next_line_and_ending()? {
        let may_be_cut = ending == Ending::EndOfInput && request.needs_whole_lines;
        match scanner.entry(line, may_be_cut, warnings) {
            Ok(None) => {}
            Ok(Some(entry)) => {
                scanner.configurations.check_limits(line.at)?;
                on_entry(entry)?;
            }
            Err(cause) => {
                let message =
                    format_args!("{}: {cause}; the line is cut or malformed, and is skipped", line.at);
                warnings.add("malformed lines", message);
            }
        }
    }
    if scanner.configurations.list.is_empty() {
        let no_record = "no usable record of the form '[::] name | params | attributes'; \
                         if this is a recording, give it alone, or several as one quoted pattern, as in 'runs/*.txt'";
        bail!("{}: {}", input.name(), scanner.first_mismatch.as_deref().unwrap_or(no_record));
    }
    warnings.append(scanner.unmatched);
    Ok(Sweep {
        log_name: input.name().to_owned(),
        time_keys: request.time_keys.iter().flat_map(TimeKeys::names).map(Vec::from).collect(),
        key_params: scanner.configurations.key_params(),
        configurations: scanner.configurations.list,
        recordings: Vec::new(),
        has_absolute_times: scanner.has_absolute_times,
    })
}

struct Scanner<'a, F> {
    request: &'a Request,
    configurations: Configurations<'a, F>,
    has_absolute_times: bool,
    /// Of records without the keys that are asked for. If no record has them, `first_mismatch` says it better.
    unmatched: Warnings,
    first_mismatch: Option<String>,
}

impl<F: FnMut(Vec<PathBuf>)> Scanner<'_, F> {
    /// `None` for a line of other text.
    fn entry<'l>(
        &mut self,
        line: Line<'l>,
        may_be_cut: bool,
        warnings: &mut Warnings,
    ) -> Result<Option<Entry<'l>>, Malformed> {
        let Some(mut text) = RecordText::find(line.text)? else {
            return Ok(logfile::is_trace_line(line.text).then_some(Entry::Trace(line.text)));
        };
        let check = |list| logfile::pairs(list).try_for_each(|pair| pair.map(drop));
        check(text.attributes)?;
        if may_be_cut {
            text.attributes = without_last_value(text.attributes, line.at, warnings);
        }
        let mut record = LoggedRecord { text, line: line.at.line, configuration: None, window: None };
        if self.request.skipped_names.iter().any(|name| name.as_bytes() == text.name) {
            check(text.params)?;
            return Ok(Some(Entry::Record(record)));
        }
        if let Some(time_keys) = &self.request.time_keys {
            check(text.params)?;
            record.window = self.window(time_keys, text, line.at);
            if record.window.is_none() {
                return Ok(Some(Entry::Record(record)));
            }
        }
        match self.configurations.find(text.params, line.at, warnings)? {
            Found::Configuration(id) => {
                let period = &mut self.configurations.list[id.0].period;
                *period = Period::around(period.iter().copied().chain(record.window));
                record.configuration = Some(id);
            }
            Found::Lacking(name) => self.note_lacking(name, text, line.at),
        }
        Ok(Some(Entry::Record(record)))
    }

    fn window(&mut self, time_keys: &TimeKeys, record: RecordText<'_>, at: Location<'_>) -> Option<Period> {
        match time_keys.window(record) {
            Ok(window) => {
                self.has_absolute_times |= window.is_absolute;
                Some(window.period)
            }
            Err(cause) => {
                let message = format_args!("{at}: the record gets no load: {cause:#}");
                self.unmatched.add("records without usable times", message);
                self.first_mismatch.get_or_insert_with(|| {
                    format!("no record has the times that --window asks for; in line {}, {cause:#}", at.line)
                });
                None
            }
        }
    }

    fn note_lacking(&mut self, name: &str, record: RecordText<'_>, at: Location<'_>) {
        let message = format_args!("{at}: the record has no parameter {name}, so it gets no load");
        self.unmatched.add("records without the template's parameters", message);
        self.first_mismatch.get_or_insert_with(|| {
            let own = list(logfile::pairs(record.params).flatten().map(|(key, _)| excerpt(key)));
            format!(
                "no record has the parameters {}; the first has {}. Say how the files are named with --mpstat-file",
                list(self.request.source.params()),
                if own.is_empty() { "none" } else { &own },
            )
        });
    }
}

/// At the very end of a file, `ops=12` may be what is left of `ops=1234`.
fn without_last_value<'a>(attributes: &'a [u8], at: Location<'_>, warnings: &mut Warnings) -> &'a [u8] {
    let last = logfile::pairs(attributes).flatten().last().map(|(key, value)| [key, value].join(&b'='));
    let others = last.as_ref().and_then(|last| attributes.strip_suffix(&last[..]));
    let outcome = match last.filter(|_| others.is_some()) {
        Some(last) => format!("{} may be cut, and is left out", excerpt(last)),
        None => "the record may lack attributes".to_owned(),
    };
    let message =
        format_args!("{at}: the last line has no newline, so {outcome}; if it is whole, add the newline");
    warnings.add("cut logs", message);
    others.unwrap_or(attributes)
}
