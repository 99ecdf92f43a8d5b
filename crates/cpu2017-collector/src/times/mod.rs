//! `--times`: the times and scores of runs, and how they compare with a baseline's.

mod baseline;
mod choose;
pub mod compare;
mod faults;
mod instructions;
pub mod score;
pub mod summary;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::base::{UsageError, Warnings};
use shared::experiment::{self, Filter, Incomplete, Kind, Params, Run};

use self::baseline::Baseline;
pub use self::choose::list;
use self::compare::Comparison;
use self::score::Scored;
use crate::model::catalog::{Choice, Workload};
use crate::model::query::{Number, Query, RunId};
use crate::model::timing::TimedRun;
use crate::read::results::Results;

pub struct Request<'a> {
    /// It may be a pattern.
    pub path: &'a Path,
    /// One for each label that was named, and never none.
    pub queries: &'a [Query],
    pub choice: &'a Choice,
    /// A path or pattern or, if there is no such path, a label.
    pub baseline: Option<&'a OsString>,
    pub instructions: bool,
}

/// One run, and how it compares.
pub struct Times {
    /// The pattern's parameters.
    pub params: Params,
    pub own: Scored,
    pub comparison: Option<Comparison>,
    /// Whether it is its own baseline.
    pub is_reference: bool,
}

pub struct Study {
    /// Never empty.
    pub runs: Vec<Times>,
    /// The parameters in which a run and its baseline agree; `None` without a baseline.
    pub baseline_params: Option<Vec<String>>,
    /// The files that were read.
    pub inputs: Vec<PathBuf>,
}

/// A run among the results at a path, and the workloads of its edition that the user wants.
struct Chosen<'a> {
    place: &'a Run<Results>,
    query: &'a Query,
    run: &'a TimedRun,
    wanted: Vec<Workload>,
}

/// `filter` drops paths by their parameters before they are read, and remembers which it has met.
pub fn gather(request: &Request<'_>, filter: &mut Filter, warnings: &mut Warnings) -> Result<Study> {
    let find = |path: &Path| experiment::find(&[path.to_owned()], Kind::FilesAndFolders);
    let is_path = |path: &&Path| *path == Path::new("-") || path.exists() || experiment::is_pattern(path);
    let baseline_path = request.baseline.map(Path::new).filter(is_path);
    let (mut paths, mut baseline_paths) =
        (find(request.path)?, baseline_path.map(find).transpose()?.unwrap_or_default());
    *filter = filter.keep_runs(&mut paths, &mut baseline_paths)?;
    let places = open(&paths, request.queries[0].number, warnings)?;
    let baseline = match baseline_path {
        Some(_) => Some(Baseline::Places(open(&baseline_paths, None, warnings)?)),
        None => request.baseline.map(Baseline::Label),
    };
    let is_many = places[0].is_from_pattern() || request.queries.len() > 1;
    let chosen = chosen(&places, request, baseline.as_ref().and_then(Baseline::label), warnings)?;
    choose::check_alike(chosen.iter().map(|chosen| chosen.run))?;

    let mut scorer = Scorer { instructions: request.instructions, warned: BTreeSet::new() };
    let (mut runs, mut unpaired) = (Vec::new(), Vec::new());
    for chosen in &chosen {
        let own = scorer.score(&chosen.place.data, chosen.run, &chosen.wanted, warnings);
        faults::warn_of_absent(&own, &chosen.wanted, request.choice, warnings);
        let partners = baseline.as_ref().map(|baseline| baseline.partners(chosen, &own.run, is_many));
        let partners = partners.transpose().unwrap_or_else(|error| {
            unpaired.push(error);
            None
        });
        let scored = partners
            .into_iter()
            .flatten()
            .map(|(results, run)| scorer.score(results, run, &chosen.wanted, warnings));
        let old = scored.reduce(Scored::joined);
        let is_reference = old.as_ref().is_some_and(|old| old.run.is_same_as(&own.run));
        if is_reference && !is_many {
            let message = "the baseline is this very run; choose with --label or --num, or name a file";
            warnings.add("runs compared with themselves", message);
        }
        let comparison = old.map(|old| Comparison::new(&own, old, warnings));
        runs.push(Times { params: chosen.place.params.clone(), own, comparison, is_reference });
    }
    if unpaired.len() == runs.len() {
        return Err(unpaired.remove(0));
    }
    unpaired.iter().for_each(|error| warnings.add("runs without a baseline", format_args!("{error:#}")));

    let baseline_places = baseline.as_ref().map_or(&[][..], Baseline::places);
    faults::warn_of_unused(baseline_places, &runs, warnings);
    let agreeing = if baseline_places.is_empty() { &places } else { baseline_places };
    Ok(Study {
        runs,
        baseline_params: baseline
            .is_some()
            .then(|| Params::names(agreeing.iter().map(|place| &place.params))),
        inputs: places.iter().chain(baseline_places).flat_map(|place| place.data.files.clone()).collect(),
    })
}

fn open(paths: &[Run<()>], number: Option<Number>, warnings: &mut Warnings) -> Result<Vec<Run<Results>>> {
    experiment::read_each(paths, Incomplete::Warn, warnings, |place, warnings| {
        Results::open(&place.path, number, warnings)
    })
}

/// Returns the newest run of each label at each place. The list is never empty.
fn chosen<'a>(
    places: &'a [Run<Results>],
    request: &Request<'a>,
    baseline_label: Option<&OsString>,
    warnings: &mut Warnings,
) -> Result<Vec<Chosen<'a>>> {
    let mut chosen: Vec<Chosen<'a>> = Vec::new();
    for (place, query) in
        places.iter().flat_map(|place| request.queries.iter().map(move |query| (place, query)))
    {
        match choose::newest(&place.data, query, request.choice, baseline_label) {
            // A pattern may match both a report and its `.rsf`.
            Ok((run, _))
                if chosen.iter().any(|known| {
                    known.place.params == place.params
                        && known.run.id == run.id
                        && known.run.sources() == run.sources()
                }) => {}
            Ok((run, wanted)) => chosen.push(Chosen { place, query, run, wanted }),
            Err(error) if places.len() == 1 || error.is::<UsageError>() => return Err(error),
            Err(error) => warnings.add("runs left out", format_args!("{error:#}")),
        }
    }
    if chosen.is_empty() {
        bail!("{}: no run matches at any of its {} paths", request.path.display(), places.len());
    }
    Ok(chosen)
}

/// Scores runs, and warns of each one's faults once, though many share it as their baseline.
struct Scorer {
    instructions: bool,
    warned: BTreeSet<(PathBuf, RunId)>,
}

impl Scorer {
    /// Returns the `wanted` part of a run, with its scores.
    fn score(
        &mut self,
        results: &Results,
        run: &TimedRun,
        wanted: &[Workload],
        warnings: &mut Warnings,
    ) -> Scored {
        let is_new = self.warned.insert((results.path.clone(), run.id.clone()));
        let warnings = if is_new { warnings } else { &mut Warnings::default() };
        results.warn_of_unreadable_since(run.id.number, warnings);
        let timings = wanted.iter().filter_map(|workload| run.timing(workload)).cloned().collect();
        let mut run = TimedRun { id: run.id.clone(), timings };
        if self.instructions {
            instructions::add(&mut run, results, warnings);
        }
        let scored = Scored::new(run);
        faults::warn(&scored, wanted, warnings);
        scored
    }
}
