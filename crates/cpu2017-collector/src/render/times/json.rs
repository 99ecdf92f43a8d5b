//! `run`, `workloads` and `scores`; with a baseline, each of the last two holds that side's too.

use anyhow::Result;
use serde::Serialize;
use shared::number::statistics::Shift;
use shared::report::json::Object;

use crate::model::status::Status;
use crate::model::timing::{Iteration, Timing};
use crate::render::runs::RunEntry;
use crate::times::Times;
use crate::times::score::Score;

#[derive(Serialize)]
struct WorkloadEntry<'a> {
    name: &'a str,
    class: Option<&'a str>,
    #[serde(flatten)]
    own: TimingEntry,
    baseline: Option<TimingEntry>,
    speedup: Option<f64>,
    p_value: Option<f64>,
    verdict: Option<&'a str>,
    instructions_change_percent: Option<f64>,
}

#[derive(Serialize)]
struct TimingEntry {
    status: Option<&'static str>,
    copies: Option<u64>,
    seconds: Option<f64>,
    ratio: Option<f64>,
    spread_percent: Option<f64>,
    instructions: Option<u64>,
    iterations: Vec<IterationEntry>,
}

#[derive(Serialize)]
struct IterationEntry {
    status: &'static str,
    seconds: Option<f64>,
    ratio: Option<f64>,
    selected: bool,
}

#[derive(Serialize)]
struct SuiteEntry<'a> {
    class: &'a str,
    #[serde(flatten)]
    own: ScoreEntry<'a>,
    baseline: Option<ScoreEntry<'a>>,
    speedup: Option<f64>,
    compared: Option<usize>,
    instructions_change_percent: Option<f64>,
}

#[derive(Serialize)]
struct ScoreEntry<'a> {
    score: Option<f64>,
    estimate: bool,
    valid: Option<bool>,
    missing: &'a [&'a str],
}

#[derive(Serialize)]
pub struct TimesEntry<'a> {
    run: RunEntry,
    baseline: Option<RunEntry>,
    workloads: Vec<WorkloadEntry<'a>>,
    scores: Vec<SuiteEntry<'a>>,
}

pub fn write(object: &mut Object<'_>, times: &Times) -> Result<()> {
    let TimesEntry { run, baseline, workloads, scores } = entry(times);
    object.field("run", run)?;
    object.field("baseline", baseline)?;
    object.list("workloads", workloads)?;
    object.list("scores", scores)
}

pub fn entry(Times { own, comparison, .. }: &Times) -> TimesEntry<'_> {
    let (comparison, baseline) =
        (comparison.as_ref(), comparison.as_ref().map(|comparison| &comparison.baseline));
    let workloads = own.run.timings.iter().map(|own| {
        let change = comparison.map(|comparison| comparison.speedup(&own.workload)).unwrap_or_default();
        WorkloadEntry {
            name: &own.workload.name,
            class: own.workload.class(),
            own: timing(own),
            baseline: baseline.and_then(|baseline| baseline.run.timing(&own.workload)).map(timing),
            speedup: change.factor,
            p_value: change.speed.p_value,
            verdict: change.speed.shift().map(Shift::name),
            instructions_change_percent: change.instructions.percent,
        }
    });
    let suites = own.scores.iter().map(|own| {
        let change = comparison.map(|comparison| comparison.suite_speedup(own.suite));
        SuiteEntry {
            class: own.suite.class,
            own: score(own),
            baseline: baseline.and_then(|baseline| baseline.score(Some(own.suite))).map(score),
            speedup: change.and_then(|change| change.factor),
            compared: change.map(|change| change.compared),
            instructions_change_percent: change.and_then(|change| change.instructions.percent),
        }
    });
    TimesEntry {
        run: own.run.listed().into(),
        baseline: baseline.map(|baseline| baseline.run.listed().into()),
        workloads: workloads.collect(),
        scores: suites.collect(),
    }
}

fn timing(timing: &Timing) -> TimingEntry {
    let iteration = |&Iteration { status, seconds, ratio, is_selected }| IterationEntry {
        status: status.name(),
        seconds,
        ratio,
        selected: is_selected,
    };
    TimingEntry {
        status: timing.status.map(Status::name),
        copies: timing.copies,
        seconds: timing.seconds(),
        ratio: timing.ratio(),
        spread_percent: timing.spread_percent(),
        instructions: timing.instructions,
        iterations: timing.iterations.iter().map(iteration).collect(),
    }
}

fn score(score: &Score) -> ScoreEntry<'_> {
    ScoreEntry {
        score: score.value,
        estimate: score.is_estimate(),
        valid: score.is_valid(),
        missing: &score.missing,
    }
}
