//! The times and ratios of one run.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use shared::number::quantity::decimals_for;
use shared::number::statistics::Moments;

use super::catalog::{self, Workload};
use super::local_time::LocalTime;
use super::query::{ListedRun, RunId};
use super::run_name::Size;
use super::status::Status;

/// The workloads that one invocation of runcpu ran with one label, tune and size.
#[derive(Clone, Debug)]
pub struct TimedRun {
    pub id: RunId,
    pub timings: Vec<Timing>,
}

#[derive(Clone, Debug)]
pub struct Timing {
    pub workload: Workload,
    pub source: Rc<Source>,
    /// `None` if the source does not say how the workload ended.
    pub status: Option<Status>,
    pub copies: Option<u64>,
    /// `None` if the source does not say. Only CPU2006 needs it: later workloads have it in their names.
    pub mode: Option<Mode>,
    pub iterations: Vec<Iteration>,
    /// The number of its run folder, where a log says.
    pub folder: Option<u64>,
    /// When its invocation of runcpu ended, where a log says.
    pub ended: Option<LocalTime>,
    pub instructions: Option<u64>,
}

/// SPECrate and SPECspeed are different metrics, though CPU2006 runs the same workloads for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Rate,
    Speed,
}

/// A failed iteration has neither time nor ratio: a crash after 0.63 s is logged with a ratio of 144,084.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Iteration {
    pub status: Status,
    pub seconds: Option<f64>,
    /// Only reference runs have one.
    pub ratio: Option<f64>,
    pub is_selected: bool,
}

/// Where timings were read.
#[derive(Debug, PartialEq)]
pub struct Source {
    pub path: PathBuf,
    pub kind: SourceKind,
    pub validity: Option<Validity>,
    pub stated_score: Option<f64>,
    /// Whether a log lacks its end, and so perhaps some iterations.
    pub breaks_off: bool,
}

/// The most exact comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SourceKind {
    Rsf,
    CsvReport,
    /// Its ratios have two places.
    Log,
    /// Its numbers have three digits.
    TextReport,
    RunFolders,
}

/// Whether SPEC would accept the run. Of several, the greatest says most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Validity {
    Valid,
    Invalid,
    NotReportable,
}

impl Source {
    pub fn new(path: &Path, kind: SourceKind) -> Self {
        Self { path: path.to_owned(), kind, validity: None, stated_score: None, breaks_off: false }
    }

    pub fn is_report(&self) -> bool {
        matches!(self.kind, SourceKind::CsvReport | SourceKind::TextReport)
    }

    /// Returns the decimal places of a number, if this source rounds it to three digits.
    pub fn places_of(&self, value: f64) -> Option<usize> {
        (self.kind == SourceKind::TextReport).then(|| decimals_for(value, 3))
    }

    /// Returns what the last of those three digits is worth, and 0 for any other source.
    pub fn last_digit_of(&self, value: f64) -> f64 {
        if self.kind == SourceKind::TextReport { 10f64.powf(value.log10().floor() - 2.0) } else { 0.0 }
    }
}

impl Iteration {
    pub fn new(status: Status, seconds: Option<f64>, ratio: Option<f64>) -> Self {
        let usable = |value: &f64| status == Status::Ok && value.is_normal() && *value > 0.0;
        let seconds = seconds.filter(usable);
        // A ratio is worked out from the time, and is no better than it.
        Self { status, seconds, ratio: seconds.and(ratio).filter(usable), is_selected: false }
    }
}

impl Timing {
    /// Nothing is known of the workload yet.
    pub fn new(workload: Workload, source: Rc<Source>) -> Self {
        Self {
            workload,
            source,
            status: None,
            copies: None,
            mode: None,
            iterations: Vec::new(),
            folder: None,
            ended: None,
            instructions: None,
        }
    }

    /// Marks the iteration that SPEC would select: the median of three, the slower of two.
    pub fn with_median_selected(mut self) -> Self {
        let mut by_time: Vec<&mut Iteration> = self.iterations.iter_mut().collect();
        if self.status == Some(Status::Ok) && !by_time.is_empty() {
            by_time.sort_by(|a, b| a.seconds.unwrap_or(0.0).total_cmp(&b.seconds.unwrap_or(0.0)));
            let middle = by_time.len() / 2;
            by_time[middle].is_selected = true;
        }
        self
    }

    /// No score rests on the choice among test or train runs, so it can be made here if SPEC made none.
    pub fn with_a_selection_unless_scored(self, size: Size) -> Self {
        let has_selection = self.iterations.iter().any(|iteration| iteration.is_selected);
        if size.has_ratios() || has_selection { self } else { self.with_median_selected() }
    }

    /// Returns both counts if they differ. A ratio allows for that, and a plain time does not.
    pub fn unequal_copies(&self, other: &Self) -> Option<(u64, u64)> {
        self.copies.zip(other.copies).filter(|(own, other)| own != other)
    }

    pub fn has_failed(&self) -> bool {
        self.status.is_some_and(|status| status != Status::Ok)
    }

    pub fn seconds(&self) -> Option<f64> {
        self.selected()?.seconds
    }

    pub fn ratio(&self) -> Option<f64> {
        self.selected()?.ratio
    }

    /// The range of the iterations' times, as a share of the selected one's.
    pub fn spread_percent(&self) -> Option<f64> {
        let times = Moments::of(self.times()).filter(|times| times.n() > 1)?;
        Some((times.max()? - times.min()?) / self.seconds()? * 100.0)
    }

    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.iterations.iter().filter_map(|iteration| iteration.seconds)
    }

    /// Whether `other`, from a lesser source, is not needed. One score never mixes two files,
    /// but a workload that could not be set up is only in the log.
    pub fn supersedes(&self, other: &Self) -> bool {
        let shares_score = self.workload.suite.is_some() && self.workload.suite == other.workload.suite;
        self.workload == other.workload || (shares_score && other.status != Some(Status::SetupError))
    }

    fn selected(&self) -> Option<&Iteration> {
        let selected = self.iterations.iter().find(|iteration| iteration.is_selected);
        selected.filter(|_| self.status == Some(Status::Ok))
    }
}

impl TimedRun {
    pub fn timing(&self, workload: &Workload) -> Option<&Timing> {
        self.timings.iter().find(|timing| timing.workload == *workload)
    }

    /// All the workloads of its edition, whether they ran or not.
    pub fn edition(&self) -> Vec<Workload> {
        catalog::editions_of(self.timings.iter().map(|timing| &*timing.workload.name))
    }

    pub fn shares_a_workload_with(&self, other: &Self) -> bool {
        self.timings.iter().any(|timing| other.timing(&timing.workload).is_some())
    }

    /// Whether the two are one run, perhaps read from two copies of its files.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_in_other = |own: &Timing| {
            other.timing(&own.workload).is_some_and(|other| other.iterations == own.iterations)
        };
        self.id == other.id && self.timings.iter().all(is_in_other)
    }

    /// Whether one of the two ran a workload for rate that the other ran for speed.
    pub fn has_other_mode_than(&self, other: &Self) -> bool {
        let modes = |own: &Timing| own.mode.zip(other.timing(&own.workload)?.mode);
        let of_cpu2006 = self.timings.iter().filter(|timing| timing.workload.is_of_cpu2006());
        of_cpu2006.filter_map(modes).any(|(own, other)| own != other)
    }

    /// Each source once.
    pub fn sources(&self) -> Vec<&Source> {
        let mut sources: Vec<&Source> = Vec::new();
        for timing in &self.timings {
            if !sources.contains(&&*timing.source) {
                sources.push(&timing.source);
            }
        }
        sources
    }

    pub fn listed(&self) -> ListedRun {
        ListedRun {
            id: self.id.clone(),
            workloads: self.timings.iter().map(|timing| timing.workload.name.clone()).collect(),
            files: self.sources().into_iter().map(|source| source.path.clone()).collect(),
        }
    }
}
