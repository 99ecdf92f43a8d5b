//! The statistics of each configuration, over all cores or core by core.

use std::collections::{BTreeSet, HashMap};

use shared::base::Warnings;
use shared::experiment::{Experiment, Field, Params, Run, Summary};

use crate::compute::compare::mean;
use crate::compute::latency::used_parts;
use crate::compute::measure::{Measured, Measurement};
use crate::model::field::Fields;

/// What the rows of a configuration are of: all cores together, or else each chosen core, with `core` as a parameter.
pub struct Split(Vec<(Option<usize>, Params)>);

impl Split {
    pub fn whole() -> Self {
        Self(vec![(None, Params::default())])
    }

    pub fn by_core(runs: &[Run<Measured>]) -> Self {
        let key = if runs.iter().any(|run| run.params.get("core").is_some()) { "core_id" } else { "core" };
        let measurements = runs.iter().flat_map(|run| &run.data.windows[0].cores);
        let cores: BTreeSet<usize> = measurements.filter_map(|measurement| measurement.core).collect();
        Self(
            cores
                .into_iter()
                .map(|core| (Some(core), Params::from_iter([(key, core.to_string())])))
                .collect(),
        )
    }

    pub fn summary(
        &self,
        experiment: &Experiment<'_, Measured>,
        fields: &Fields,
        warnings: &mut Warnings,
    ) -> Summary {
        let runs =
            || experiment.configurations.iter().flat_map(|one| one.runs.iter().chain(&one.baseline).copied());
        let field = |position: usize| match self.0[..] {
            [(None, _)] => over_all_cores(fields, position, runs()),
            [(Some(core), _)] => {
                Field { scope: format!("core {core}"), ..fields.shown[position].field.clone() }
            }
            _ => fields.shown[position].field.clone(),
        };
        let shown: Vec<Field> = (0..fields.shown.len()).map(field).collect();
        let parts: Vec<Params> = self.0.iter().map(|(_, params)| params.clone()).collect();
        Summary::in_parts(experiment, &parts, &shown, warnings, |run, part, field| {
            run.windows[0].on(self.0[part].0)?.value(fields.position(&field.name)?)
        })
    }

    /// Returns, by the parameters of each row of the summary, the mean stacks of its runs and of its baseline.
    pub fn stacks(&self, experiment: &Experiment<'_, Measured>) -> HashMap<Params, [Vec<(String, f64)>; 2]> {
        let mut stacks = HashMap::new();
        for one in &experiment.configurations {
            for (core, params) in &self.0 {
                let sides = [&one.runs, &one.baseline].map(|runs| mean_stack(runs, *core));
                stacks.insert(one.params.iter().chain(params.iter()).collect(), sides);
            }
        }
        stacks
    }
}

/// Returns the field at `position`. If it adds several cores up, it says so.
pub fn over_all_cores<'a>(
    fields: &Fields,
    position: usize,
    runs: impl Iterator<Item = &'a Run<Measured>>,
) -> Field {
    let shown = &fields.shown[position];
    let counts: BTreeSet<usize> = runs.map(|run| run.data.core_count).collect();
    let scope = match (fields.is_sum(shown.formula), &Vec::from_iter(counts)[..]) {
        (false, _) | (_, [1]) => String::new(),
        (true, [count]) => format!("sum over {count} cores"),
        (true, _) => "sum over cores".to_owned(),
    };
    Field { scope, ..shown.field.clone() }
}

/// The parts add up to the mean of the total.
fn mean_stack(repeats: &[&Run<Measured>], core: Option<usize>) -> Vec<(String, f64)> {
    let measurements: Vec<&Measurement> =
        repeats.iter().filter_map(|run| run.data.windows[0].on(core)).collect();
    let names = used_parts(measurements.iter().flat_map(|one| &one.latency));
    let part = |name: &str| Some((name.to_owned(), mean(measurements.iter().map(|one| one.part(name)))?));
    names.into_iter().filter_map(part).collect()
}
