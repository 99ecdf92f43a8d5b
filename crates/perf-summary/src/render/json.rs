//! Everything, as one object.

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use shared::experiment::Verdict;
use shared::report::json::Object;
use shared::table::Cell;

use super::{Presentation, mean_samples};
use crate::compare::{Comparison, FunctionChange, Rules};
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
    cost_unit: &'static str,
    baseline_cost: f64,
    cost: f64,
    change_percent: Option<f64>,
    limit_percent: f64,
    regression: bool,
    functions_change_percent: f64,
    common_change_percent: f64,
    tripped: Vec<&'a str>,
    verdict: Option<&'static str>,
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
    adjusted_low_percent: Option<f64>,
    adjusted_high_percent: Option<f64>,
}

pub fn write(object: &mut Object<'_>, study: &Study<'_>, presentation: &Presentation) -> Result<()> {
    match study.single() {
        Some(only) => {
            Keys::of(only, presentation)?.0.into_iter().try_for_each(|(key, value)| match value {
                Value::One(value) => object.field(key, value),
                Value::List(items) => object.list(key, items),
            })?
        }
        None => object.list_with("configurations", |list| {
            study.configurations.iter().try_for_each(|one| list.push(Keys::of(one, presentation)?))
        })?,
    }
    study.gate.iter().try_for_each(|gate| object.field("gate", gate))?;
    study.summary.write_json(object)
}

impl Keys {
    fn of(configuration: &Configuration<'_>, presentation: &Presentation) -> Result<Self> {
        let top = presentation.top;
        let (mut keys, recordings) = (Self::default(), || configuration.recordings());
        keys.field("params", &configuration.params)?;
        keys.field("report", recordings().next().map(|recording| &recording.name))?;
        keys.field("reports", recordings().map(|recording| &recording.name).collect::<Vec<_>>())?;
        keys.field("event", configuration.event())?;
        if let Some(profile) = configuration.profile() {
            keys.add_profile(profile, top)?;
        }
        let logs = || recordings().chain(configuration.timed_alone.iter().copied()).map(|run| &run.timing);
        keys.list("timings", logs().flat_map(|log| &log.timings))?;
        keys.list("benchmarks", logs().flat_map(|log| &log.benchmarks))?;
        if let Some(comparison) = &configuration.comparison {
            keys.field("comparison", ComparisonEntry::of(configuration, comparison, &presentation.rules))?;
            let changes = comparison.changes.all.iter().take(top);
            keys.list("changes", changes.map(|change| ChangeEntry::of(change, comparison)))?;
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
    fn of(configuration: &'a Configuration<'_>, comparison: &Comparison<'a>, rules: &Rules) -> Self {
        Self {
            baselines: comparison.baseline.iter().map(|run| run.recording.name.as_str()).collect(),
            cost_unit: comparison.unit.name(),
            baseline_cost: comparison.baseline_cost,
            cost: comparison.cost,
            change_percent: configuration.rows[0].change.percent,
            limit_percent: rules.threshold_percent_of(comparison),
            regression: configuration.verdict == Some(Verdict::Regression),
            functions_change_percent: comparison.changes.net.percent,
            common_change_percent: comparison.common_change_percent(),
            tripped: configuration.tripped(),
            verdict: configuration.verdict.map(Verdict::name),
        }
    }
}

impl<'a> ChangeEntry<'a> {
    fn of(change: &'a FunctionChange, comparison: &Comparison<'_>) -> Self {
        let interval = comparison.changes.interval(change);
        Self {
            module: change.function.module.as_deref(),
            function: change.function.name.as_deref(),
            baseline_samples: change.baseline_samples,
            samples: mean_samples(change.samples, comparison.runs.len()),
            baseline_cost: change.baseline_cost,
            cost: change.cost,
            significant: change.stands_out(),
            adjusted_change_percent: change.adjusted.change_percent,
            adjusted_low_percent: interval.map(|interval| interval.low),
            adjusted_high_percent: interval.map(|interval| interval.high),
        }
    }
}
