//! Everything, as one object.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use shared::json::Object;
use shared::warning::Warnings;

use crate::compare::{Change, Comparison};
use crate::profile::{Name, Profile};
use crate::recording::Recording;
use crate::tally::Weight;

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
}

#[derive(Serialize)]
struct ChangeEntry<'a> {
    module: Option<&'a str>,
    function: Option<&'a str>,
    baseline_samples: f64,
    samples: u64,
    baseline_cost: f64,
    cost: f64,
    significant: bool,
}

pub fn write(
    out: &mut dyn Write,
    recording: &Recording,
    comparison: Option<&Comparison>,
    top: usize,
    warnings: &Warnings,
) -> Result<()> {
    let profile = &recording.profile;
    let threads = profile.threads.iter().map(|thread| ThreadEntry {
        thread: thread.name.as_deref(),
        amount: amount(profile, thread.weight),
        modules: modules(profile, &thread.modules),
    });
    let functions = profile.named_functions().take(top).map(|((module, function), weight)| FunctionEntry {
        module: module.as_deref(),
        function: function.as_deref(),
        amount: amount(profile, *weight),
    });

    let mut object = Object::begin(out)?;
    object.field("report", &recording.name)?;
    object.field("event", &profile.event)?;
    object.field("total_samples", profile.samples(profile.total))?;
    object.list("threads", threads)?;
    object.list("modules", modules(profile, &profile.modules))?;
    object.list("functions", functions)?;
    object.list("timings", &recording.timing.timings)?;
    object.list("benchmarks", &recording.timing.benchmarks)?;
    if let Some(comparison) = comparison {
        object.field("comparison", &comparison.total)?;
        object.list("changes", comparison.changes.iter().take(top).map(change))?;
    }
    object.finish(warnings)
}

fn amount(profile: &Profile, weight: Weight) -> Amount {
    Amount { samples: profile.samples(weight), percent: profile.percent(weight) }
}

fn modules<'a>(profile: &Profile, modules: &'a [(Name, Weight)]) -> Vec<ModuleEntry<'a>> {
    let entry = |(module, weight): &'a (Name, Weight)| ModuleEntry {
        module: module.as_deref(),
        amount: amount(profile, *weight),
    };
    modules.iter().filter(|_| profile.columns.module).map(entry).collect()
}

fn change(change: &Change) -> ChangeEntry<'_> {
    let &Change { baseline_samples, samples, baseline_cost, cost, significant, .. } = change;
    let (module, function) = (change.module.as_deref(), change.function.as_deref());
    ChangeEntry { module, function, baseline_samples, samples, baseline_cost, cost, significant }
}
