//! Everything, as one object.

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use shared::report::json::Object;
use shared::table::Cell;

use super::mean_samples;
use crate::compare::{Change, Comparison, CostUnit, Verdict};
use crate::model::{Function, Name, Profile, Weight};
use crate::study::{Configuration, Study};

/// The keys of a configuration, which stand at the top or in an element of `configurations`.
#[derive(Default, Serialize)]
struct Keys(IndexMap<&'static str, Value>);

#[derive(Serialize)]
#[serde(untagged)]
enum Value {
    One(Box<RawValue>),
    /// At the top, each element gets a line.
    List(Vec<Box<RawValue>>),
}

#[derive(Serialize)]
struct Amount {
    samples: Option<u64>,
    percent: f64,
}

#[derive(Serialize)]
struct ThreadEntry<'a> {
    thread: Option<&'a str>,
    #[serde(flatten)]
    amount: Amount,
    modules: Vec<ModuleEntry<'a>>,
}

#[derive(Serialize)]
struct ModuleEntry<'a> {
    module: Option<&'a str>,
    #[serde(flatten)]
    amount: Amount,
}

#[derive(Serialize)]
struct FunctionEntry<'a> {
    module: Option<&'a str>,
    function: Option<&'a str>,
    #[serde(flatten)]
    amount: Amount,
    #[serde(flatten)]
    total: Option<TotalEntry>,
}

#[derive(Serialize)]
struct TotalEntry {
    total_samples: Option<u64>,
    total_percent: Option<f64>,
}

#[derive(Serialize)]
struct ComparisonEntry<'a> {
    baselines: Vec<&'a str>,
    cost_unit: CostUnit,
    baseline_cost: f64,
    cost: f64,
    change_percent: f64,
    limit_percent: f64,
    regression: bool,
    functions_change_percent: f64,
    common_change_percent: f64,
    tripped: Vec<&'static str>,
}

#[derive(Serialize)]
struct ChangeEntry<'a> {
    module: Option<&'a str>,
    function: Option<&'a str>,
    baseline_samples: Option<f64>,
    samples: Cell,
    baseline_cost: f64,
    cost: f64,
    significant: bool,
    adjusted_change_percent: f64,
}

pub fn write(object: &mut Object<'_>, study: &Study<'_>, top: usize) -> Result<()> {
    match study.single() {
        Some(only) => Keys::of(only, top)?.0.into_iter().try_for_each(|(key, value)| match value {
            Value::One(value) => object.field(key, value),
            Value::List(items) => object.list(key, items),
        })?,
        None => object.list_with("configurations", |list| {
            study.configurations.iter().try_for_each(|one| list.push(Keys::of(one, top)?))
        })?,
    }
    study.summary.write_json(object)
}

impl Keys {
    fn of(configuration: &Configuration<'_>, top: usize) -> Result<Self> {
        let (mut keys, recordings) = (Self::default(), || configuration.recordings());
        keys.field("params", &configuration.params)?;
        keys.field("report", recordings().next().map(|recording| &recording.name))?;
        keys.field("reports", recordings().map(|recording| &recording.name).collect::<Vec<_>>())?;
        keys.field("event", configuration.event())?;
        if let Some(profile) = configuration.profile() {
            keys.add_profile(profile, top)?;
        }
        keys.list("timings", recordings().flat_map(|recording| &recording.timing.timings))?;
        keys.list("benchmarks", recordings().flat_map(|recording| &recording.timing.benchmarks))?;
        if let Some((comparison, verdict)) = &configuration.judged {
            keys.field("comparison", ComparisonEntry::of(comparison, verdict))?;
            let changes = comparison.changes.all.iter().take(top);
            keys.list("changes", changes.map(|change| ChangeEntry::of(change, comparison.runs.len())))?;
        }
        Ok(keys)
    }

    fn add_profile(&mut self, profile: &Profile, top: usize) -> Result<()> {
        self.field("total_samples", profile.samples(profile.total))?;
        if let Some(percent) = profile.kept_percent() {
            self.field("kept_percent", percent)?;
        }
        let threads = profile.threads();
        let threads = threads.iter().map(|thread| ThreadEntry {
            thread: thread.name.as_deref(),
            amount: Amount::of(profile, thread.weight),
            modules: modules(profile, &thread.modules),
        });
        self.list("threads", threads)?;
        self.list("modules", modules(profile, &profile.modules()))?;

        let figures = profile.total_figures();
        let functions = profile.functions().into_iter().take(top).map(|(function, weight)| {
            let total =
                profile.inclusive.as_ref().map(|inclusive| figures(inclusive.functions.get(function)));
            let total =
                total.map(|(total_samples, total_percent)| TotalEntry { total_samples, total_percent });
            FunctionEntry { total, ..FunctionEntry::of(profile, function, weight) }
        });
        self.list("functions", functions)?;
        let Some(callers) = profile.callers() else { return Ok(()) };
        self.list(
            "callers",
            callers.iter().take(top).map(|(caller, weight)| FunctionEntry::of(profile, caller, *weight)),
        )
    }

    fn field(&mut self, key: &'static str, value: impl Serialize) -> Result<()> {
        self.0.insert(key, Value::One(to_raw_value(&value)?));
        Ok(())
    }

    fn list(&mut self, key: &'static str, items: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
        let items = items.into_iter().map(|item| to_raw_value(&item));
        self.0.insert(key, Value::List(items.collect::<Result<_, _>>()?));
        Ok(())
    }
}

impl Amount {
    fn of(profile: &Profile, weight: Weight) -> Self {
        Self { samples: profile.samples(weight), percent: profile.percent(weight) }
    }
}

fn modules<'a>(profile: &Profile, modules: &'a [(Name, Weight)]) -> Vec<ModuleEntry<'a>> {
    let entry = |(module, weight): &'a (Name, Weight)| ModuleEntry {
        module: module.as_deref(),
        amount: Amount::of(profile, *weight),
    };
    modules.iter().filter(|_| profile.columns.module).map(entry).collect()
}

impl<'a> FunctionEntry<'a> {
    fn of(profile: &Profile, Function { module, name }: &'a Function, weight: Weight) -> Self {
        Self {
            module: module.as_deref(),
            function: name.as_deref(),
            amount: Amount::of(profile, weight),
            total: None,
        }
    }
}

impl<'a> ComparisonEntry<'a> {
    fn of(comparison: &Comparison<'a>, verdict: &Verdict) -> Self {
        Self {
            baselines: comparison.baseline.iter().map(|run| run.recording.name.as_str()).collect(),
            cost_unit: comparison.unit,
            baseline_cost: comparison.baseline_cost,
            cost: comparison.cost,
            change_percent: comparison.change_percent(),
            limit_percent: verdict.limit_percent,
            regression: verdict.is_regression(),
            functions_change_percent: comparison.changes.net_percent(),
            common_change_percent: comparison.common_change_percent(),
            tripped: verdict.tripped.iter().map(|check| check.name()).collect(),
        }
    }
}

impl<'a> ChangeEntry<'a> {
    fn of(change: &'a Change, runs: usize) -> Self {
        Self {
            module: change.function.module.as_deref(),
            function: change.function.name.as_deref(),
            baseline_samples: change.baseline_samples,
            samples: mean_samples(change.samples, runs),
            baseline_cost: change.baseline_cost,
            cost: change.cost,
            significant: change.adjusted.stands_out,
            adjusted_change_percent: change.adjusted.change_percent,
        }
    }
}
