//! All runs together: each configuration's profile, its comparison and verdict, and the summary.

use anyhow::{Context, Result};
use shared::base::Warnings;
use shared::experiment::{Experiment, Incomplete, Params, Repeats, Row, Run, Summary};
use shared::number::quantity;
use shared::number::statistics::{Moments, median, outliers};

use crate::compare::{
    self, Comparison, FAR_APART, Matching, Operations, Rules, ScaledRecording, Verdict, fields,
};
use crate::model::{Profile, Recording, Weighting};

#[derive(Clone, Debug)]
pub struct Method {
    pub operations: Option<Operations>,
    pub weighting: Weighting,
    pub ignores_modules: bool,
    pub rules: Rules,
}

pub struct Study<'a> {
    pub configurations: Vec<Configuration<'a>>,
    pub summary: Summary,
}

pub struct Configuration<'a> {
    pub params: Params,
    /// Empty for a baseline that has no partner.
    pub runs: Vec<ScaledRecording<'a>>,
    /// The samples of several runs together.
    pooled: Option<Profile>,
    pub judged: Option<(Comparison<'a>, Verdict)>,
    /// Its part of the summary, with cost first.
    pub rows: Vec<Row>,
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
        let mut experiment = Experiment::new(&runs, &baseline, Repeats::EqualParams, incomplete, warnings)?;
        for configuration in experiment.configurations.iter_mut().filter(|one| !one.is_reference) {
            leave_out_outliers(&mut configuration.baseline, warnings);
        }
        let summary = summary(&experiment, warnings);
        let worse_rows =
            if baseline.is_empty() { Vec::new() } else { method.rules.worse_rows(&summary, warnings)? };
        let comparisons = experiment.configurations.iter().filter(|one| !one.is_reference).count().max(1);
        let matching = Matching { ignores_modules: method.ignores_modules, comparisons };

        let mut configurations = Vec::new();
        for (paired, rows) in experiment.configurations.iter().zip(summary.rows.chunks(summary.fields.len()))
        {
            let [runs, baseline]: [Vec<ScaledRecording<'a>>; 2] =
                [&paired.runs, &paired.baseline].map(|side| side.iter().map(|run| run.data).collect());
            let mut judged = None;
            if !runs.is_empty() && !baseline.is_empty() {
                let comparison = Comparison::new(runs.clone(), baseline, matching, warnings)?;
                let verdict = method.rules.judge(&comparison, &paired.params, &worse_rows, warnings)?;
                judged = Some((comparison, verdict));
            }
            let recordings: Vec<&Recording> = runs.iter().map(|run| run.recording).collect();
            let pooled = if runs.len() > 1 {
                Profile::pooled(&recordings).with_context(|| paired.name())?
            } else {
                None
            };
            configurations.push(Configuration {
                params: paired.params.clone(),
                runs,
                pooled,
                judged,
                rows: rows.to_vec(),
            });
        }
        Ok(Self { configurations, summary })
    }

    /// The one configuration, unless there are parameters.
    pub fn single(&self) -> Option<&Configuration<'a>> {
        self.configurations.first().filter(|only| self.configurations.len() == 1 && only.params.is_empty())
    }

    pub fn has_regression(&self) -> bool {
        self.configurations.iter().any(Configuration::is_regression)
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
        self.recordings().next()?.sampling.event.as_deref()
    }

    pub fn is_regression(&self) -> bool {
        self.judged.as_ref().is_some_and(|(_, verdict)| verdict.is_regression())
    }
}

fn summary(experiment: &Experiment<'_, ScaledRecording<'_>>, warnings: &mut Warnings) -> Summary {
    let first_runs =
        experiment.configurations.iter().filter_map(|one| one.runs.iter().chain(&one.baseline).next());
    let units: Vec<&str> = first_runs.map(|run| run.data.unit.symbol()).collect();
    let common_unit = if units.iter().all(|unit| *unit == units[0]) { units[0] } else { "" };
    let mut summary = Summary::new(experiment, &fields::all(common_unit), warnings, |run, field| {
        fields::values(run, &field.name).into_iter().map(Moments::one)
    });
    for (row, unit) in summary.rows.iter_mut().filter(|row| row.field.name == fields::COST).zip(units) {
        unit.clone_into(&mut row.field.unit);
    }
    summary
}

/// One baseline that was cut short would widen the spread until nothing trips the gate.
fn leave_out_outliers(baseline: &mut Vec<&Run<ScaledRecording<'_>>>, warnings: &mut Warnings) {
    const KIND: &str = "baselines far from their fellows";
    let Some(costs) = baseline.iter().map(|run| run.data.total()).collect::<Option<Vec<f64>>>() else {
        return;
    };
    if let [first, second] = costs[..]
        && first.max(second) > FAR_APART * first.min(second)
    {
        let [first, second] = [0, 1].map(|position| baseline[position].name());
        let advice = "which hides changes in the total; was one cut short? Add a third baseline";
        warnings.add(KIND, format_args!("{first} and {second} differ over threefold in cost, {advice}"));
    }
    let usual = median(costs.iter().copied()).unwrap_or_default();
    for position in outliers(&costs).into_iter().rev() {
        let run = baseline.remove(position);
        let [own, usual] =
            [costs[position], usual].map(|cost| quantity::text(cost, None, run.data.unit.symbol()));
        let message = format_args!(
            "{}: its cost is {own}, far from its fellows' {usual}; it is left out of the baseline",
            run.name()
        );
        warnings.add(KIND, message);
    }
}
