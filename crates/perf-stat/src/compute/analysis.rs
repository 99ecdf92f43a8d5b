//! All runs together: their summary, their comparison with the baseline, and the gate's verdict.

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use shared::base::Warnings;
use shared::experiment::{
    self, Better, Experiment, Filter, Gate, Incomplete, Key, Params, Repeats, Run, Selection, Summary,
};
use shared::number::statistics::Observation;

use super::comparison::Baseline;
use super::gated::{COSTS, Gated, without_direction};
use super::metric::{BUILT_IN, HIGHER_IS_BETTER};
use super::recording::Recording;
use super::row::{Compared, Field, Kind, Part};
use super::samples::{Samples, Series};
use super::tally::{Rules, Split};
use super::{checks, footing, size};

#[derive(Clone, Debug, Default)]
pub struct Criteria {
    /// The threshold of `--fail-on-regression`.
    pub gate_percent: Option<f64>,
    pub selection: Selection,
    pub filter: Filter,
}

pub struct Analysis {
    pub runs: Vec<Run<Recording>>,
    pub summary: Summary,
    /// The summary's fields that are metrics, and not counts.
    pub metrics: Vec<String>,
    /// Whether there are parameters or repeats. If not, the summary says no more than the rows do.
    pub has_many_runs: bool,
    pub gate: Option<Gate>,
}

impl Criteria {
    pub fn incomplete(&self) -> Incomplete {
        Incomplete::under_gate(self.gate_percent.is_some())
    }
}

impl Analysis {
    pub fn new(
        mut runs: Vec<Run<Recording>>,
        mut baseline: Vec<Run<Recording>>,
        rules: &Rules,
        criteria: &Criteria,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut filter = criteria.filter.keep_runs(&mut runs, &mut baseline)?;
        let all = runs.iter().chain(&baseline).map(|run| &run.data);
        let gated = criteria.gate_percent.map(|_| Gated::new(&rules.fields, &criteria.selection, all));
        footing::prepare(&mut runs, &mut baseline, rules, gated.as_ref(), warnings)?;
        let baseline = &baseline;
        let experiment =
            Experiment::new(&runs, baseline, Repeats::EqualParams, criteria.incomplete(), warnings)?;
        let samples = || runs.iter().chain(baseline).map(|run| &run.data.samples);
        let fields = fields(samples());
        let parts: IndexSet<&Part, foldhash::fast::RandomState> =
            samples().flat_map(Samples::parts).collect();
        size::check(&experiment, parts.len(), fields.len())?;
        let params: Vec<Params> = parts.iter().map(|part| part.names().collect()).collect();
        let is_whole = Split { command: false, ..rules.split } == Split::default();
        let mut described = describe(&fields, criteria, is_whole)?;
        let recordings = runs.iter().chain(baseline).map(|run| &run.data);
        let undirected = without_direction(&rules.fields, &criteria.selection, recordings);
        described.iter_mut().for_each(|field| field.has_direction = !undirected.contains(&*field.name));
        let summary = Summary::in_parts(&experiment, &params, &described, warnings, |data, part, field| {
            data.samples
                .runs(parts[part], &field.name)
                .map(|moments| Observation { moments, round: data.round })
        });
        let summary = filter.keep(summary, warnings)?;
        for configuration in &experiment.configurations {
            checks::check(configuration, gated.as_ref(), &filter, warnings)?;
        }

        let gate = criteria
            .gate_percent
            .zip(gated)
            .map(|(percent, gated)| Gate::of(&summary, percent, |field| gated.gating(&field.name), warnings));
        let is_repeated =
            |row: &experiment::Row| row.sample.iter().chain(&row.baseline).any(|sample| sample.n() > 1);
        let has_many_runs = runs
            .iter()
            .any(|run| !run.params.is_empty() || (run.data.has_several_commands() && !rules.split.command))
            || summary.rows.iter().any(is_repeated);
        let metrics = fields
            .iter()
            .filter(|field| field.kind == Kind::Metric)
            .map(|field| field.name.to_string())
            .collect();

        let compared = if experiment.has_baseline { compare(&experiment, &runs) } else { Vec::new() };
        for (row, compared) in runs.iter_mut().flat_map(|run| &mut run.data.rows).zip(compared) {
            row.compared = Some(compared);
        }
        if !filter.0.is_empty() {
            runs.iter_mut().for_each(|run| keep_rows(run, &filter));
        }
        Ok(Self { runs, summary, metrics, has_many_runs, gate: gate.transpose()? })
    }
}

/// Leaves a run the rows and the values that `--where` keeps.
fn keep_rows(run: &mut Run<Recording>, filter: &Filter) {
    let is_kept = |field: &Field| filter.keeps(&Params::from_iter([(Key::Field.name(), &*field.name)]));
    run.data.rows.retain(|row| filter.keeps(&run.params.iter().chain(row.part.names()).collect()));
    for row in &mut run.data.rows {
        row.values.retain(|value| is_kept(&value.field));
        row.compared.iter_mut().for_each(|all| all.retain(|one| is_kept(&one.field)));
    }
}

/// The fields of any run, in order of appearance.
fn fields<'a>(samples: impl Iterator<Item = &'a Samples>) -> Vec<&'a Field> {
    let mut first: foldhash::HashMap<&str, (usize, &Series)> = foldhash::HashMap::default();
    for (file, samples) in samples.enumerate() {
        samples.series().for_each(|series| _ = first.entry(&series.field.name).or_insert((file, series)));
    }
    let mut first: Vec<_> = first.into_values().collect();
    first.sort_by_key(|(file, series)| (*file, series.rank, &*series.field.name));
    first.into_iter().map(|(_, series)| &series.field).collect()
}

/// `is_whole` says that the rows are whole runs, which should agree with their repeats.
fn describe(fields: &[&Field], criteria: &Criteria, is_whole: bool) -> Result<Vec<experiment::Field>> {
    let known = fields.iter().map(|field| &*field.name).chain(BUILT_IN.iter().map(|metric| metric.name));
    criteria.selection.check_directions(&Vec::from_iter(known.collect::<IndexSet<_>>()))?;
    let described = fields.iter().map(|field| {
        let name = &*field.name;
        let is_gain = criteria
            .selection
            .direction(name)
            .map_or(HIGHER_IS_BETTER.contains(&name), |better| better == Better::Higher);
        experiment::Field::new(name, &*field.unit)
            .higher_is_better(is_gain)
            .steady(is_whole && COSTS.contains(&name))
    });
    Ok(described.collect())
}

/// For each row of each run, in order.
fn compare(experiment: &Experiment<'_, Recording>, runs: &[Run<Recording>]) -> Vec<Vec<Compared>> {
    let mut baselines: IndexMap<&Params, Baseline<'_>> = IndexMap::new();
    for configuration in &experiment.configurations {
        baselines.entry(&configuration.params).or_insert_with(|| Baseline::of(configuration));
    }
    runs.iter().flat_map(|run| baselines[&run.params].compare(&run.data)).collect()
}
