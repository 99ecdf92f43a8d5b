//! Many runs as one summary, with a value for each workload: that of SPEC's selected iteration.

use std::collections::HashSet;

use anyhow::{Result, bail};
use clap::ValueEnum;
use shared::base::{UsageError, Warnings};
use shared::experiment::{Field, Params, Row, Summary};
use shared::number::statistics::Sample;

use super::{Study, Times};
use crate::model::timing::Timing;

/// The key that names the workload.
pub const NAME: &str = "name";
pub const CLASS: &str = "class";
const LABEL: &str = "label";
const FILE: &str = "file";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Measure {
    Ratio,
    Seconds,
    Instructions,
}

impl Measure {
    fn field(self) -> Field {
        match self {
            Self::Ratio => Field::new("ratio", "").higher_is_better(true),
            Self::Seconds => Field::new("seconds", "s"),
            Self::Instructions => Field::new("instructions", ""),
        }
    }

    fn of(self, timing: &Timing) -> Option<f64> {
        match self {
            Self::Ratio => timing.ratio(),
            Self::Seconds => timing.seconds(),
            Self::Instructions => timing.instructions.map(|count| count as f64),
        }
    }
}

impl Study {
    /// Adds to the pattern's parameters whatever else it takes to tell the runs apart. No two are ever averaged.
    pub fn name_runs(&mut self, has_several_labels: bool) -> Result<()> {
        let has_label = has_several_labels || self.runs[0].params.is_empty();
        let mut taken = [NAME, CLASS, FILE].into_iter().chain(has_label.then_some(LABEL));
        if let Some(key) = taken.find(|key| self.runs[0].params.get(key).is_some()) {
            bail!(UsageError(format!("the key {key} is taken; give the pattern's {{{key}}} another name")));
        }
        if has_label {
            self.add_key(LABEL, |times| times.own.run.id.experiment.label.display().to_string());
        }
        let mut seen = HashSet::new();
        let is_distinct = |times: &Times| {
            times
                .own
                .run
                .timings
                .iter()
                .all(|timing| seen.insert((times.params.clone(), timing.workload.name.clone())))
        };
        if !self.runs.iter().all(is_distinct) {
            self.add_key(FILE, |times| times.own.run.timings[0].source.path.display().to_string());
        }
        Ok(())
    }

    fn add_key(&mut self, key: &str, value: impl Fn(&Times) -> String) {
        for times in &mut self.runs {
            times.params = times.params.iter().chain([(key, &*value(times))]).collect();
        }
    }

    /// Returns ratios, unless a run has times without them, and any counts that were asked for.
    pub fn usual_measures(&self, has_instructions: bool) -> Vec<Measure> {
        let baselines = self.runs.iter().filter_map(|times| Some(&times.comparison.as_ref()?.baseline));
        let mut timings =
            self.runs.iter().map(|times| &times.own).chain(baselines).flat_map(|side| &side.run.timings);
        let lacks_ratio = timings.any(|timing| timing.seconds().is_some() && timing.ratio().is_none());
        let speed = if lacks_ratio { Measure::Seconds } else { Measure::Ratio };
        [speed].into_iter().chain(has_instructions.then_some(Measure::Instructions)).collect()
    }

    pub fn summary(&self, measures: &[Measure], has_classes: bool, warnings: &mut Warnings) -> Summary {
        let mut rows = Vec::new();
        for (times, own) in
            self.runs.iter().flat_map(|times| times.own.run.timings.iter().map(move |own| (times, own)))
        {
            let class = has_classes.then(|| (CLASS, own.workload.class().unwrap_or_default()));
            let params: Params =
                class.into_iter().chain([(NAME, &*own.workload.name)]).chain(times.params.iter()).collect();
            let old = times
                .comparison
                .as_ref()
                .and_then(|comparison| comparison.baseline.run.timing(&own.workload));
            for &measure in measures {
                let unequal_copies =
                    old.and_then(|old| own.unequal_copies(old)).filter(|_| measure == Measure::Seconds);
                if unequal_copies.is_some() && own.ratio().and(old.and_then(Timing::ratio)).is_some() {
                    warnings.add(
                        "unlike runs",
                        "seconds of different numbers of copies are not compared; ratios are",
                    );
                }
                let before = old.filter(|_| unequal_copies.is_none()).and_then(|old| measure.of(old));
                rows.push(Row::new(
                    params.clone(),
                    measure.field(),
                    Sample::of(measure.of(own)),
                    Sample::of(before),
                    times.is_reference,
                ));
            }
        }
        let of_workload = has_classes.then_some(CLASS).into_iter().chain([NAME]).map(str::to_owned);
        let baseline_params = self.baseline_params.clone().map(|params| of_workload.chain(params).collect());
        Summary::of_rows(
            rows,
            measures.iter().map(|measure| measure.field()).collect(),
            baseline_params,
            warnings,
        )
    }
}
