//! `result/CPU2017.NNN.log`, runcpu's account of one invocation.
//!
//! ` Success 505.mcf_r base refrate ratio=4.05, runtime=399.012346, copies=1, threads=1`
//!
//! A log holds the user's name and whole config, so no message quotes it.

mod line;
mod timings;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::io::input::{self, Ending, Input};

use self::line::{End, Line, Start};
use crate::model::catalog;
use crate::model::local_time::LocalTime;
use crate::model::run_name::{Experiment, Size, Tune};
use crate::model::status::{LoggedState, Status};
use crate::model::timing::{Iteration, Mode};

#[derive(Debug, Default)]
pub struct Log {
    /// By experiment, with `ref` for every reference size, and by workload.
    pub mentions: BTreeMap<Experiment, BTreeMap<String, Mention>>,
    /// Its action, such as `build`, runs nothing.
    pub only_prepares: bool,
    /// It has runcpu's first line, and not its last.
    pub breaks_off: bool,
    /// It has several first lines.
    pub is_joined: bool,
    pub ended: Option<LocalTime>,
    lacks_label: bool,
}

/// What a log says of a workload.
#[derive(Debug, Default)]
pub struct Mention {
    pub state: LoggedState,
    /// The numbers of the run folders that the log set up, where it says.
    pub folders: Vec<u64>,
    pub copies: Option<u64>,
    pub mode: Option<Mode>,
    pub iterations: Vec<Iteration>,
    is_selected: bool,
    is_running: bool,
}

/// A log whose header does not name the `wanted` label is read no further, and comes back empty.
pub fn read(mut input: Input<'_>, wanted: Option<&OsStr>) -> Result<Log> {
    scan(&mut input, wanted, |_, _| {})?.labelled(input.name())
}

/// Reads what may be a log, and shows each line to `also`.
pub fn scan(
    input: &mut Input<'_>,
    wanted: Option<&OsStr>,
    mut also: impl FnMut(input::Line<'_>, Ending),
) -> Result<Log> {
    let mut reader = Reader::default();
    while let Some((line, ending)) = input.next_line_and_ending()? {
        also(line, ending);
        match Line::parse(&line::words(line.text, ending)) {
            // A --fake run logs successes without running anything.
            Some(Line::Fake) => return Ok(Log::default()),
            Some(Line::Header(b"Label" | b"Ext", labels))
                if reader.labels.is_empty()
                    && wanted.is_some_and(|label| !labels.contains(&label.as_bytes())) =>
            {
                return Ok(Log::default());
            }
            Some(line) => reader.take(line, ending),
            None => {}
        }
    }
    Ok(reader.finish())
}

impl Log {
    /// Fails if it speaks of workloads before it names a label.
    pub fn labelled(self, name: &str) -> Result<Self> {
        if self.lacks_label {
            bail!("{name}: no Label line says which run this is about");
        }
        Ok(self)
    }

    pub fn has_iterations(&self) -> bool {
        self.mentions.values().flat_map(BTreeMap::values).any(|mention| !mention.iterations.is_empty())
    }
}

#[derive(Default)]
struct Reader {
    log: Log,
    /// From the header, for lines that do not name their own. No tune or size means any.
    labels: Vec<Vec<u8>>,
    tunes: Vec<Tune>,
    sizes: Vec<Size>,
    /// If not, each `Setting up` or `Running` line says which label is at work.
    header_has_one_label: bool,
    is_past_header: bool,
    /// A setup error names no tune or size; it belongs to the `Setting up` line before it.
    setting_up: Option<(Tune, Size)>,
    /// What went wrong in the iteration under way.
    cause: Option<LoggedState>,
    has_started: bool,
    has_finished: bool,
}

impl Reader {
    fn take(&mut self, line: Line<'_>, ending: Ending) {
        match line {
            Line::Started => self.log.is_joined |= std::mem::replace(&mut self.has_started, true),
            Line::Finished(time) => (self.has_finished, self.log.ended) = (true, self.log.ended.max(time)),
            Line::Fake => {}
            Line::Header(key, values) => self.header(key, values),
            Line::Selected(workloads) => {
                self.has_finished = false;
                for workload in workloads {
                    self.note(workload, None, None, LoggedState::Built, |mention| mention.is_selected = true);
                }
            }
            Line::SettingUp(start) => {
                self.setting_up = Some((start.tune, start.size));
                self.start(&start, |mention| mention.folders.extend(&start.folders));
            }
            Line::Running(start) => self.start(&start, |mention| {
                (mention.is_running, mention.copies) = (true, start.copies.or(Some(1)));
                mention.mode = Some(if start.copies.is_some() { Mode::Rate } else { Mode::Speed });
            }),
            Line::Cause(cause) => self.cause = self.cause.max(Some(cause)),
            Line::Ended(end) => self.end(&end, ending),
            Line::BuildError(workload, tune) => {
                self.note(workload, tune, None, LoggedState::BuildError, |_| {})
            }
            Line::SetupError(workload) => {
                let (tune, size) = self.setting_up.unzip();
                self.note(workload, tune, size, LoggedState::SetupError, |_| {});
            }
            Line::Summary(state, list) => {
                for (workload, rest) in list.iter().filter_map(|item| item.split_once_str("(")) {
                    if let Some(tune) = Tune::parse(rest.trim_end_with(|c| c == ';' || c == ')')) {
                        self.note(workload, Some(tune), None, state, |_| {});
                    }
                }
            }
        }
    }

    fn header(&mut self, key: &[u8], values: &[&[u8]]) {
        match key {
            // Each configuration of one invocation has a header of its own.
            b"Verbosity" => self.is_past_header = false,
            // A compiler's or a benchmark's output can look like one.
            _ if self.is_past_header => {}
            b"Action" => {
                self.log.only_prepares = !matches!(values, [b"validate" | b"run" | b"onlyrun" | b"only_run"]);
            }
            b"Tune" => self.tunes = values.iter().filter_map(|word| Tune::parse(word)).collect(),
            b"Size" => self.sizes = values.iter().filter_map(|word| Size::parse(word)).collect(),
            _ => {
                self.labels = values.iter().map(|label| label.to_vec()).collect();
                self.header_has_one_label = values.len() == 1;
            }
        }
    }

    fn start(&mut self, start: &Start<'_>, change: impl Fn(&mut Mention)) {
        (self.has_finished, self.cause) = (false, None);
        if let Some(label) = start.label.filter(|_| !self.header_has_one_label) {
            self.labels = vec![label.to_vec()];
        }
        self.note(start.workload, Some(start.tune), Some(start.size), LoggedState::SetUp, change);
    }

    fn end(&mut self, end: &End<'_>, ending: Ending) {
        let (tune, size, cause) = (Some(end.tune), Some(end.size), self.cause.take());
        let (state, status) = match (end.status, cause) {
            (Some(Status::Ok), _) if ending == Ending::EndOfInput && end.seconds.is_none() => {
                return self.note(end.workload, tune, size, LoggedState::Running, |_| {});
            }
            (Some(Status::Ok), _) => (LoggedState::Success, Status::Ok),
            (Some(Status::BuildError), _) => (LoggedState::BuildError, Status::BuildError),
            (Some(Status::Invalid), _) | (None, Some(LoggedState::Invalid)) => {
                (LoggedState::Invalid, Status::Invalid)
            }
            (None, None) => (LoggedState::Error, Status::RunError),
            _ => (LoggedState::RunError, Status::RunError),
        };
        self.note(end.workload, tune, size, state, |mention| {
            mention.is_running = false;
            mention.copies = end.copies.or(mention.copies);
            mention.iterations.push(Iteration::new(status, end.seconds, end.ratio));
        });
    }

    /// Adds to the workload's mention in each experiment that a line can mean.
    fn note(
        &mut self,
        workload: &[u8],
        tune: Option<Tune>,
        size: Option<Size>,
        state: LoggedState,
        change: impl Fn(&mut Mention),
    ) {
        let Some(workload) = workload.to_str().ok().filter(|name| catalog::is_workload(name)) else { return };
        self.is_past_header = true;
        self.log.lacks_label |= self.labels.is_empty();
        let tunes = meant(tune, &self.tunes, &[Tune::Base, Tune::Peak]);
        let sizes = meant(size, &self.sizes, &[Size::Test, Size::Train, Size::Ref]);
        for label in self.labels.iter().map(|label| OsStr::from_bytes(label)) {
            for (tune, size) in
                tunes.iter().flat_map(|&tune| sizes.iter().map(move |size| (tune, size.family())))
            {
                let mentions = self.log.mentions.entry(Experiment { label: label.to_owned(), tune, size });
                let mention = mentions.or_default().entry(workload.to_owned()).or_default();
                mention.state = mention.state.max(state);
                change(mention);
            }
        }
    }

    /// Gives a state to each workload whose end was never logged.
    fn finish(mut self) -> Log {
        let more_was_due = !self.has_finished && !self.log.only_prepares;
        for mention in self.log.mentions.values_mut().flat_map(BTreeMap::values_mut) {
            mention.state = match mention.state {
                state if mention.is_running => state.max(LoggedState::Running),
                LoggedState::SetUp if more_was_due => LoggedState::Due,
                LoggedState::Built if more_was_due && mention.is_selected => LoggedState::Selected,
                state => state,
            };
        }
        let ended = self.log.ended.filter(|_| self.has_finished);
        Log { breaks_off: self.has_started && !self.has_finished, ended, ..self.log }
    }
}

/// What the line names, or else the header, or else `all`.
fn meant<T: Copy + Ord>(named: Option<T>, header: &[T], all: &[T]) -> BTreeSet<T> {
    match (named, header) {
        (Some(named), _) => [named].into(),
        (None, []) => all.iter().copied().collect(),
        (None, header) => header.iter().copied().collect(),
    }
}
