//! Everything that is to be shown: each measurement with its comparison, and the summary of all.

use anyhow::{Result, bail};
use shared::base::{UsageError, Warnings};
use shared::experiment::{Experiment, Filter, Incomplete, Repeats, Run, Summary};

use crate::compute::compare::Comparison;
use crate::compute::measure::{Measured, Measurement};
use crate::compute::summary::Split;
use crate::model::field::Fields;
use crate::model::simulation::Extent;

pub struct Results<'a> {
    pub fields: &'a Fields,
    pub runs: &'a [Run<Measured>],
    pub baseline: &'a [Run<Measured>],
    /// For each window of each run, all cores together and then each chosen core.
    pub entries: Vec<Entry<'a>>,
    pub experiment: Experiment<'a, Measured>,
    /// Empty for a series, whose runs have no one value.
    pub summary: Summary,
    pub split: Split,
    pub is_series: bool,
}

/// What the summary is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outline {
    WholeRuns,
    ByCore,
    Series,
}

pub struct Entry<'a> {
    pub run: &'a Run<Measured>,
    pub extent: &'a Extent,
    pub measurement: &'a Measurement,
    /// `None` without a baseline that has this core.
    pub comparison: Option<Box<Comparison<'a>>>,
}

impl<'a> Results<'a> {
    pub fn new(
        fields: &'a Fields,
        runs: &'a [Run<Measured>],
        baseline: &'a [Run<Measured>],
        outline: Outline,
        mut filter: Filter,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let experiment = Experiment::new(runs, baseline, Repeats::EachNameApart, Incomplete::Warn, warnings)?;
        let split = if outline == Outline::ByCore { Split::by_core(runs) } else { Split::whole() };
        // A series has no summary, but only a summary can tell whether the filter's keys exist.
        let (is_series, mut unheard) = (outline == Outline::Series, Warnings::default());
        let warnings = if is_series { &mut unheard } else { warnings };
        let summary = filter.keep(split.summary(&experiment, fields, warnings), warnings)?;
        let summary = if is_series { Summary::default() } else { summary };
        let is_kept =
            |run: &&Run<Measured>| filter.keeps(&run.params.iter().chain([("dir", &*run.name())]).collect());
        let mut entries = Vec::new();
        for run in runs.iter().filter(is_kept) {
            let configuration = experiment.has_baseline.then(|| experiment.configuration_of(run)).flatten();
            entries
                .extend(Entry::all(run, configuration.map_or(&[], |configuration| &configuration.baseline)));
        }
        if entries.is_empty() {
            bail!(UsageError("--where leaves no run".to_owned()));
        }
        Ok(Self { fields, runs, baseline, entries, experiment, summary, split, is_series })
    }

    /// The entries of each window.
    pub fn windows(&self) -> impl Iterator<Item = &[Entry<'a>]> {
        self.entries.chunk_by(|_, next| next.measurement.core.is_some())
    }

    /// Whether `run` is its own baseline.
    pub fn is_reference(&self, run: &Run<Measured>) -> bool {
        self.experiment.configuration_of(run).is_some_and(|configuration| configuration.is_reference)
    }

    pub fn has_cores(&self) -> bool {
        self.entries.iter().any(|entry| entry.measurement.core.is_some())
    }
}

impl<'a> Entry<'a> {
    pub fn all(run: &'a Run<Measured>, baseline: &[&'a Run<Measured>]) -> Vec<Self> {
        let entry = |extent, measurement: &'a Measurement| {
            let repeats = baseline.iter().filter_map(|repeat| repeat.data.windows[0].on(measurement.core));
            let comparison = Comparison::new(measurement, &repeats.collect::<Vec<_>>()).map(Box::new);
            Self { run, extent, measurement, comparison }
        };
        let windows = run.data.windows.iter();
        windows.flat_map(|window| window.measurements().map(|one| entry(&window.extent, one))).collect()
    }
}
