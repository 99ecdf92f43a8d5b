//! Warnings of what a run lacks, and of why its numbers are not SPEC's.

use shared::base::Warnings;
use shared::base::text::{counted, list};
use shared::experiment::{Params, Run};

use super::Times;
use super::score::{Score, Scored};
use crate::model::catalog::{Choice, Workload};
use crate::model::status::Status;
use crate::model::timing::{Source, SourceKind, Timing, Validity};
use crate::read::results::Results;

pub fn warn(scored: &Scored, wanted: &[Workload], warnings: &mut Warnings) {
    let mut add = |kind, source: &Source, fault: Option<String>| {
        if let Some(fault) = fault {
            warnings.add(kind, format_args!("{}: {fault}", source.path.display()));
        }
    };
    for source in scored.run.sources() {
        add("doubtful results", source, of_source(source));
    }
    for timing in &scored.run.timings {
        add("workloads without a time", &timing.source, of_timing(timing));
    }
    // Test and train runs have no score to miss.
    for score in scored.scores.iter().filter(|_| scored.run.id.experiment.size.has_ratios()) {
        add("doubtful scores", &score.source, of_score(score, wanted));
    }
    if scored.run.sources().iter().any(|source| source.kind == SourceKind::TextReport) {
        let message =
            "a text report rounds times, ratios and scores to three digits; its .csv or .rsf has them all";
        warnings.add("rounded results", message);
    }
}

/// Of workloads that were asked for by name.
pub fn warn_of_absent(scored: &Scored, wanted: &[Workload], choice: &Choice, warnings: &mut Warnings) {
    let absent: Vec<_> = wanted.iter().filter(|workload| scored.run.timing(workload).is_none()).collect();
    if !choice.names.is_empty() && !absent.is_empty() {
        let (count, names) =
            (counted(absent.len(), "workload"), list(absent.iter().map(|absent| &absent.name)));
        warnings.add("missing runs", format_args!("the newest run that fits lacks {count}: {names}"));
    }
}

/// Warns of what a baseline's pattern matched, and no run is compared with.
pub fn warn_of_unused(places: &[Run<Results>], runs: &[Times], warnings: &mut Warnings) {
    let is_used = |place: &Params| runs.iter().any(|times| times.params.includes(place));
    for place in places.iter().filter(|place| !is_used(&place.params)) {
        let message = format_args!("the baseline {} has no run to be compared with", place.name());
        warnings.add("baselines without a run", message);
    }
}

fn of_source(source: &Source) -> Option<String> {
    let fault = match source.validity {
        Some(Validity::NotReportable) => {
            "SPEC marks this run as not valid: for one thing, it was not --reportable"
        }
        Some(Validity::Invalid) => "SPEC marks this run as not valid, so its numbers are estimates",
        _ if source.breaks_off => "the log breaks off, so iterations may be missing and there is no score",
        _ => return None,
    };
    Some(fault.to_owned())
}

fn of_timing(timing: &Timing) -> Option<String> {
    let fault = match timing.status {
        Some(Status::Ok) if timing.seconds().is_some() => return None,
        Some(status) => status.fault().unwrap_or("has no selected iteration with a time"),
        None => "has no record of how it ended",
    };
    Some(format!("{} {fault}, so it has no time or ratio", timing.workload.name))
}

fn of_score(score: &Score, wanted: &[Workload]) -> Option<String> {
    let class = score.suite.class;
    // Whoever chooses a part of a suite expects no score.
    let is_wanted = |name| wanted.iter().any(|workload| workload.name == name);
    Some(match (score.value, score.source.kind) {
        _ if !score.suite.names().all(is_wanted) => return None,
        (_, SourceKind::RunFolders) => {
            format!("{class} has no ratios or score: no result file of this run was found")
        }
        _ if !score.missing.is_empty() => {
            format!("{class} has no score without {}", score.missing.join(", "))
        }
        (Some(_), SourceKind::Log) => {
            format!(
                "the score of {class} is an estimate: a log's ratios have two places, and only the .rsf has six"
            )
        }
        (Some(_), _) => return None,
        _ if score.source.breaks_off => return None,
        _ if score.contradiction.is_some() => {
            let (mean, stated) = score.contradiction?;
            format!("{class} has no score: its ratios give {mean}, but the file states {stated}")
        }
        (None, _) => format!("{class} has no score: not every workload has a ratio"),
    })
}
