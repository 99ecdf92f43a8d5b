//! The statistics of each configuration and field.

use std::collections::{HashMap, HashSet};

use super::{Experiment, Field, Geomean, Key, Params, Run};
use crate::base::Warnings;
use crate::number::quantity;
use crate::number::statistics::{self, Change, Observation, Sample};

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Configuration by configuration, with every field of each.
    pub rows: Vec<Row>,
    pub geomeans: Vec<Geomean>,
    pub fields: Vec<Field>,
    pub has_baseline: bool,
    /// The baseline's parameters, which as a rule name the benchmark.
    pub baseline_params: Vec<String>,
    /// The values that `--where` has named, in its order.
    pub(super) orders: HashMap<Key, Vec<String>>,
}

/// One field of one configuration.
#[derive(Clone, Debug)]
pub struct Row {
    pub params: Params,
    pub field: Field,
    /// `None` if no run has a value.
    pub sample: Option<Sample>,
    pub baseline: Option<Sample>,
    pub change: Change,
    pub is_reference: bool,
}

impl Summary {
    /// `measure` gives a field's value for each run that a file holds: as a rule one, and none without a value.
    pub fn new<T, Values: IntoIterator<Item: Into<Observation>>>(
        experiment: &Experiment<'_, T>,
        fields: &[Field],
        warnings: &mut Warnings,
        measure: impl Fn(&T, &Field) -> Values,
    ) -> Self {
        Self::in_parts(experiment, &[Params::default()], fields, warnings, |data, _, field| {
            measure(data, field)
        })
    }

    /// For runs that are split, as by CPU. `measure` gets a position in `parts`, whose parameters follow the
    /// configuration's. A part with no value at all in some configuration is left out there.
    pub fn in_parts<'a, T, Values: IntoIterator<Item: Into<Observation>>>(
        experiment: &Experiment<'a, T>,
        parts: &[Params],
        fields: &[Field],
        warnings: &mut Warnings,
        measure: impl Fn(&'a T, usize, &Field) -> Values,
    ) -> Self {
        let (mut rows, mut named) = (Vec::new(), HashSet::new());
        for configuration in &experiment.configurations {
            for (position, part) in parts.iter().enumerate() {
                let params: Params = configuration.params.iter().chain(part.iter()).collect();
                let mut row = |field: &Field| {
                    let mut side = |runs| {
                        let values = observed(runs, |data| measure(data, position, field));
                        // The runs of rounds are known to be whole.
                        if field.is_steady && values.iter().any(|observed| observed.value.round.is_none()) {
                            warn_of_outliers(&values, (field, part), &mut named, warnings);
                        }
                        Sample::of(values.into_iter().map(|observed| observed.value))
                    };
                    let (sample, baseline) = (side(&configuration.runs), side(&configuration.baseline));
                    Row::new(params.clone(), field.clone(), sample, baseline, configuration.is_reference)
                };
                let own: Vec<Row> = fields.iter().map(&mut row).collect();
                if part.is_empty() || own.iter().any(Row::has_value) {
                    rows.extend(own);
                }
            }
        }
        let baseline_params = experiment.has_baseline.then(|| experiment.baseline_params.clone());
        Self::of_rows(rows, fields.to_vec(), baseline_params, warnings)
    }

    /// For a tool that groups its values itself. `baseline_params` is `None` without a baseline.
    pub fn of_rows(
        rows: Vec<Row>,
        fields: Vec<Field>,
        baseline_params: Option<Vec<String>>,
        warnings: &mut Warnings,
    ) -> Self {
        let (has_baseline, baseline_params) =
            (baseline_params.is_some(), baseline_params.unwrap_or_default());
        let mut summary = Self { rows, fields, has_baseline, baseline_params, ..Self::default() };
        if !summary.baseline_params.is_empty() {
            summary.geomeans =
                summary.fields.iter().flat_map(|field| Geomean::all(&summary, field, warnings)).collect();
        }
        summary
    }

    pub fn param_names(&self) -> Vec<String> {
        Params::names(self.rows.iter().map(|row| &row.params))
    }

    pub fn rows_of<'a>(&'a self, field: &'a Field) -> impl Iterator<Item = &'a Row> + Clone {
        self.rows.iter().filter(|row| row.field.name == field.name)
    }

    pub fn geomeans_of<'a>(&'a self, field: &'a Field) -> impl Iterator<Item = &'a Geomean> {
        self.geomeans.iter().filter(|geomean| geomean.field.name == field.name)
    }
}

impl Row {
    pub fn new(
        params: Params,
        field: Field,
        sample: Option<Sample>,
        baseline: Option<Sample>,
        is_reference: bool,
    ) -> Self {
        let change = match (&baseline, &sample) {
            // The two sides of a reference are the same runs, so there is nothing to test.
            (Some(before), Some(after)) if !is_reference => Change::between(before, after),
            (before, after) => {
                Change::of_means(before.as_ref().map(Sample::mean), after.as_ref().map(Sample::mean))
            }
        };
        Self { params, field, sample, baseline, change, is_reference }
    }

    /// On either side.
    pub fn has_value(&self) -> bool {
        self.sample.is_some() || self.baseline.is_some()
    }

    pub fn mean(&self) -> Option<f64> {
        self.change.after
    }

    pub fn stddev(&self) -> Option<f64> {
        self.sample.as_ref()?.stddev()
    }

    /// `elapsed at threads=2`, for messages.
    pub fn name(&self) -> String {
        self.params.qualify(&self.field.name)
    }
}

struct Observed<'a, T> {
    run: &'a Run<T>,
    /// From 1, where the file holds several runs.
    number: Option<usize>,
    value: Observation,
}

fn observed<'a, T, Values: IntoIterator<Item: Into<Observation>>>(
    runs: &[&'a Run<T>],
    measure: impl Fn(&'a T) -> Values,
) -> Vec<Observed<'a, T>> {
    let mut all = Vec::with_capacity(runs.len());
    for &run in runs {
        let first = all.len();
        let own = measure(&run.data).into_iter().zip(1..);
        all.extend(own.map(|(value, number)| Observed { run, number: Some(number), value: value.into() }));
        if let [only] = &mut all[first..] {
            only.number = None;
        }
    }
    all
}

/// Names each outlier once, by the first field that shows it.
fn warn_of_outliers<T>(
    values: &[Observed<'_, T>],
    (field, part): (&Field, &Params),
    named: &mut HashSet<String>,
    warnings: &mut Warnings,
) {
    let means: Vec<f64> = values.iter().map(|observed| observed.value.moments.mean()).collect();
    let outliers = statistics::outliers(&means);
    let median = outliers.first().and_then(|_| statistics::median(means.iter().copied()));
    for position in outliers {
        let Observed { run, number, .. } = values[position];
        let name = number.map_or(run.name(), |number| format!("{}, run {number}", run.name()));
        // One file may hold several configurations.
        let name = if run.is_from_pattern() {
            part.qualify(&name)
        } else {
            Params::from_iter(run.params.iter().chain(part.iter())).qualify(&name)
        };
        if let Some(median) = median.filter(|_| named.insert(name.clone())) {
            let [own, median] =
                [means[position], median].map(|value| quantity::text(value, None, &field.unit));
            let message = format_args!(
                "{name}: {} is {own}, far from its repeats' median of {median}; was it cut short or disturbed?",
                field.name
            );
            warnings.add("runs far from their repeats", message);
        }
    }
}
