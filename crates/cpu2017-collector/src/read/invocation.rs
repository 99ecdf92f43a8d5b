//! The files that one invocation of runcpu leaves: reading each, and joining what they say.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;
use shared::io::input::Input;

use super::result_file::{Kind, ResultFile};
use super::{report, result_log, rsf};
use crate::model::query::RunId;
use crate::model::run_name::{Experiment, Size};
use crate::model::timing::{Source, TimedRun, Timing};

/// Enough of a file's start to tell an `.rsf`, whatever a user has put above its first key.
const SNIFFED_BYTES: usize = 4096;

/// What one file says of one label, tune and size.
pub type Part = (Experiment, Vec<Timing>);

/// Reads an `.rsf`, a log or a report, which are told apart by their lines.
pub fn read_file(mut input: Input<'_>, path: &Path) -> Result<Vec<Part>> {
    while input.buffered().len() < SNIFFED_BYTES && input.read_more()? {}
    if input.buffered().lines().any(|line| line.trim_ascii_start().starts_with(rsf::PREFIX)) {
        return rsf::read(input, path);
    }
    let mut report = report::Reader::default();
    let log = result_log::scan(&mut input, None, |line, ending| report.take(line, ending))?;
    // A log may hold a copy of the report, which has fewer digits.
    if log.has_iterations() || report.is_empty() {
        log.labelled(input.name())?.into_timings(path)
    } else {
        report.into_timings(path)
    }
}

pub(super) fn read_path(path: &Path) -> Result<Vec<Part>> {
    read_file(Input::open(path)?, path)
}

/// Whether the file is one of SPEC's results. A report may have any name, so it is read.
pub fn is_result(file: &ResultFile) -> bool {
    match file.kind {
        Kind::Report => file.path.is_file() && read_path(&file.path).is_ok_and(|parts| !parts.is_empty()),
        Kind::Rsf | Kind::Log => file.is_surely_specs(),
    }
}

pub(super) fn source((_, timings): &Part) -> Option<&Source> {
    timings.first().map(|timing| &*timing.source)
}

pub(super) fn is_report(part: &Part) -> bool {
    source(part).is_some_and(Source::is_report)
}

/// Gives each report the label that the other files have for its run. If they have several, it is dropped.
fn label_reports(parts: &mut Vec<Part>) {
    let labelled: BTreeSet<Experiment> =
        parts.iter().filter(|part| !is_report(part)).map(|(own, _)| own.clone()).collect();
    parts.retain_mut(|part| {
        let Experiment { tune, size, .. } = part.0;
        let is_its_size = |other: Size| other == size || (size == Size::Unknown && !other.has_ratios());
        let mut fitting =
            labelled.iter().filter(|other| is_report(part) && other.tune == tune && is_its_size(other.size));
        let (first, second) = (fitting.next().cloned(), fitting.next());
        let is_kept = second.is_none();
        if let Some(experiment) = first {
            part.0 = experiment;
        }
        is_kept
    });
}

/// Joins what the files of one invocation say. Where two speak of one suite, the more exact wins.
pub fn runs_of_invocation(mut parts: Vec<Part>, number: Option<u64>, expid: Option<&OsStr>) -> Vec<TimedRun> {
    label_reports(&mut parts);
    parts.sort_by_key(|part| source(part).map(|source| source.kind));
    let mut joined: BTreeMap<Experiment, Vec<Timing>> = BTreeMap::new();
    for (experiment, mut timings) in parts {
        let known = joined.entry(experiment).or_default();
        for known in known.iter_mut() {
            let same = timings.iter().find(|timing| timing.workload == known.workload);
            known.folder = known.folder.or(same.and_then(|timing| timing.folder));
            known.ended = known.ended.or(same.and_then(|timing| timing.ended));
        }
        timings.retain(|timing| !known.iter().any(|known| known.supersedes(timing)));
        known.extend(timings);
    }
    let run = |(experiment, timings)| TimedRun {
        id: RunId { expid: expid.map(OsString::from), experiment, number },
        timings,
    };
    let mut runs: Vec<TimedRun> = joined.into_iter().map(run).collect();
    // A reportable run begins with test and train, but the largest size that it got to is what it is for.
    runs.sort_by_key(|run| {
        Reverse((run.timings.iter().any(|timing| !timing.iterations.is_empty()), run.id.experiment.size))
    });
    runs
}

/// Two files disagree when, say, two machines' results were copied into one folder.
pub(super) fn has_other_times(known: &[Part], new: &[Part]) -> bool {
    let differ = |a: &Timing, b: &Timing| {
        a.workload == b.workload && a.source.kind == b.source.kind && a.iterations != b.iterations
    };
    known.iter().any(|(experiment, known)| {
        let mut new = new.iter().filter(|(other, _)| other == experiment).flat_map(|(_, timings)| timings);
        new.any(|new| known.iter().any(|known| differ(known, new)))
    })
}
