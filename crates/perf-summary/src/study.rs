//! All runs together: each configuration's profile, its comparison and verdict, and the summary.

use std::collections::HashMap;

use anyhow::{Context, Result};
use shared::base::Warnings;
use shared::experiment::{
    Experiment, Filter, Gate, Incomplete, Item, Params, Repeats, Row, Run, Summary, Verdict,
};
use shared::number::statistics::{Moments, Observation};

use crate::compare::gate::{Compared, FUNCTIONS, TOTAL, item_name};
use crate::compare::{self, Comparison, Operations, Rules, ScaledRecording, fields};
use crate::model::{Company, Profile, Recording, Weighting};

#[derive(Clone, Debug)]
pub struct Method {
    pub operations: Option<Operations>,
    pub weighting: Weighting,
    pub ignores_modules: bool,
    /// `--where`
    pub filter: Filter,
    pub rules: Rules,
}

pub struct Study<'a> {
    pub configurations: Vec<Configuration<'a>>,
    /// As far as `--where` keeps it.
    pub summary: Summary,
    /// `None` without a baseline, or if something could not be judged.
    pub gate: Option<Gate>,
}

pub struct Configuration<'a> {
    pub params: Params,
    /// Empty for a baseline that has no partner.
    pub runs: Vec<ScaledRecording<'a>>,
    /// The runs that were only timed, beside the pairs of `--together`.
    pub timed_alone: Vec<&'a Recording>,
    /// The samples of several runs together.
    pooled: Option<Profile>,
    pub comparison: Option<Comparison<'a>>,
    /// Its part of the summary, with cost first.
    pub rows: Vec<Row>,
    /// Its part of the gate.
    pub items: Vec<Item>,
    pub verdict: Option<Verdict>,
}

impl<'a> Study<'a> {
    pub fn new(
        runs: &'a [Run<Recording>],
        baseline: &'a [Run<Recording>],
        method: &Method,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let [runs, baseline] = compare::scaled([runs, baseline], method.operations, method.weighting);
        let incomplete = Incomplete::under_gate(method.rules.is_enforced);
        let experiment = Experiment::new(&runs, &baseline, Repeats::EqualParams, incomplete, warnings)?;
        let summary = summary(&experiment, warnings);
        let comparisons = experiment.configurations.iter().filter(|one| !one.is_reference).count().max(1);

        let mut configurations = Vec::new();
        for (paired, rows) in experiment.configurations.iter().zip(summary.rows.chunks(summary.fields.len()))
        {
            let [(runs, alone), (baseline, _)]: [(Vec<_>, Vec<_>); 2] = [&paired.runs, &paired.baseline]
                .map(|side| side.iter().map(|run| run.data).partition(|run| run.company() != Company::Alone));
            let comparison = (!runs.is_empty() && !baseline.is_empty()).then(|| {
                Comparison::new(runs.clone(), baseline, method.ignores_modules, comparisons, warnings)
            });
            let recordings: Vec<&Recording> = runs.iter().map(|run| run.recording).collect();
            let pooled =
                (runs.len() > 1).then(|| Profile::pooled(&recordings).with_context(|| paired.name()));
            configurations.push(Configuration {
                params: paired.params.clone(),
                runs,
                timed_alone: alone.iter().map(|run| run.recording).collect(),
                comparison: comparison.transpose()?,
                pooled: pooled.transpose()?.flatten(),
                rows: rows.to_vec(),
                items: Vec::new(),
                verdict: None,
            });
        }
        let summary = method.filter.clone().keep(summary, warnings)?;
        let places: HashMap<&Params, usize> = summary.rows.iter().map(|row| &row.params).zip(0..).collect();
        configurations.sort_by_key(|one| places.get(&one.params).copied());
        let mut study = Self { configurations, summary, gate: None };
        if study.summary.has_baseline {
            study.judge(&method.rules, warnings)?;
        }
        Ok(study)
    }

    fn judge(&mut self, rules: &Rules, warnings: &mut Warnings) -> Result<()> {
        let compared = self.configurations.iter().filter(|one| !one.is_reference());
        let compared: Vec<Compared<'_>> = compared
            .filter_map(|one| Some(Compared { comparison: one.comparison.as_ref()?, rows: &one.rows }))
            .collect();
        let gate = match rules.judge(&self.summary, &compared, warnings) {
            Ok(gate) => gate,
            Err(error) if rules.is_enforced => return Err(error),
            Err(error) => {
                warnings.add("comparisons without a verdict", format_args!("{error:#}"));
                return Ok(());
            }
        };
        let mut items: HashMap<&Params, Vec<Item>> = HashMap::new();
        gate.items().iter().for_each(|item| items.entry(&item.params).or_default().push(item.clone()));
        for one in &mut self.configurations {
            (one.items, one.verdict) =
                (items.remove(&one.params).unwrap_or_default(), gate.verdict_at(&one.params));
            // With the gate's intervals, a table does not seem to contradict the verdict.
            for row in &mut one.rows {
                let item = one.items.iter().find(|item| item.field.name == item_name(&row.field.name));
                let item = item.filter(|item| item.change.interval.is_some() && !item.is_without_strays);
                row.change = item.map_or(row.change, |item| item.change);
            }
        }
        self.gate = Some(gate);
        Ok(())
    }

    /// Whether more rounds would tell no more: the verdict is sure, and a rise has its functions or can have none.
    pub fn is_settled(&self) -> bool {
        self.configurations.iter().all(|one| match (one.verdict, &one.comparison) {
            (Some(Verdict::Inconclusive), _) => {
                one.items.iter().any(|item| item.doubt.is_some() && item.field.name != FUNCTIONS)
            }
            (Some(Verdict::Regression), Some(comparison)) if one.tripped().contains(&TOTAL) => {
                comparison.changes.net.explains(one.rows[0].change.percent.unwrap_or_default())
            }
            _ => true,
        })
    }

    /// The one configuration, unless there are parameters.
    pub fn single(&self) -> Option<&Configuration<'a>> {
        self.configurations.first().filter(|only| self.configurations.len() == 1 && only.params.is_empty())
    }
}

impl<'a> Configuration<'a> {
    pub fn profile(&self) -> Option<&Profile> {
        self.pooled.as_ref().or(self.runs.first().map(|run| &run.recording.profile))
    }

    pub fn recordings(&self) -> impl Iterator<Item = &'a Recording> + Clone {
        self.runs.iter().map(|run| run.recording)
    }

    pub fn event(&self) -> Option<&'a str> {
        self.recordings().find_map(|run| run.sampling.event.as_deref())
    }

    /// Whether the runs are exactly their own baseline.
    pub fn is_reference(&self) -> bool {
        self.rows[0].is_reference
    }

    pub fn item(&self, name: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.field.name == name)
    }

    /// The names of the items that are regressions.
    pub fn tripped(&self) -> Vec<&str> {
        let tripped = self.items.iter().filter(|item| item.verdict == Verdict::Regression);
        tripped.map(|item| item.field.name.as_str()).collect()
    }
}

fn summary(experiment: &Experiment<'_, ScaledRecording<'_>>, warnings: &mut Warnings) -> Summary {
    let first_runs =
        experiment.configurations.iter().filter_map(|one| one.runs.iter().chain(&one.baseline).next());
    let units: Vec<&str> = first_runs.map(|run| run.data.unit.symbol()).collect();
    let common_unit = if units.iter().all(|unit| *unit == units[0]) { units[0] } else { "" };
    let mut summary = Summary::new(experiment, &fields::all(common_unit), warnings, |run, field| {
        let round = run.recording.timing.round.map(|round| round.id);
        fields::values(run, &field.name)
            .into_iter()
            .map(move |value| Observation { moments: Moments::one(value), round })
    });
    for (row, unit) in summary.rows.iter_mut().filter(|row| row.field.name == fields::COST).zip(units) {
        unit.clone_into(&mut row.field.unit);
    }
    summary
}
