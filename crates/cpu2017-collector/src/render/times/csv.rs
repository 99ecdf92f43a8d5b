//! A row for each workload, which repeats its suite's score.

use std::io::Write;

use anyhow::Result;
use shared::number::statistics::Shift;
use shared::table::{Cell, CsvWriter};

use crate::collect::Extras;
use crate::model::catalog::Workload;
use crate::model::status::Status;
use crate::model::timing::Iteration;
use crate::times::Times;
use crate::times::compare::Comparison;
use crate::times::score::{Score, Scored};

pub fn write(out: &mut dyn Write, times: &Times, extras: Extras) -> Result<()> {
    let workloads = || times.own.run.timings.iter().map(|timing| &timing.workload);
    let columns = |workload: &Workload| {
        let mut columns: Vec<(String, Cell)> = Vec::new();
        let mut add = |prefix: &str, more: Vec<(&str, Cell)>| {
            let shown =
                more.into_iter().filter(|(name, _)| extras.instructions || !name.contains("instructions"));
            columns.extend(shown.map(|(name, cell)| (format!("{prefix}{name}"), cell)));
        };
        add("", vec![("name", (&workload.name).into()), ("class", workload.class().into())]);
        add("", side(&times.own, workload));
        if let Some(comparison) = &times.comparison {
            add("", change(comparison, workload));
            add("baseline_", side(&comparison.baseline, workload));
        }
        columns
    };
    let mut csv = CsvWriter::new(out, workloads().take(1).flat_map(columns).map(|(name, _)| name))?;
    for workload in workloads() {
        csv.row(columns(workload).into_iter().map(|(_, cell)| cell))?;
    }
    csv.flush()
}

fn side(scored: &Scored, workload: &Workload) -> Vec<(&'static str, Cell)> {
    let (timing, score) = (scored.run.timing(workload), scored.score(workload.suite));
    let experiment = &scored.run.id.experiment;
    let each = |value: fn(&Iteration) -> Option<f64>| {
        let values = timing.iter().flat_map(|timing| &timing.iterations).map(value);
        let text = values.clone().map(|value| Cell::exact(value).to_string()).collect::<Vec<_>>().join(" ");
        Cell::from(values.flatten().next().map(|_| text))
    };
    let flag = |flag: Option<bool>| Cell::from(flag.map(|flag| flag.to_string()));
    vec![
        ("status", timing.and_then(|timing| timing.status).map(Status::name).into()),
        ("copies", timing.and_then(|timing| timing.copies).into()),
        ("seconds", Cell::exact(timing.and_then(|timing| timing.seconds()))),
        ("ratio", Cell::exact(timing.and_then(|timing| timing.ratio()))),
        ("spread_percent", Cell::exact(timing.and_then(|timing| timing.spread_percent()))),
        ("iteration_seconds", each(|iteration| iteration.seconds)),
        ("iteration_ratios", each(|iteration| iteration.ratio)),
        ("instructions", timing.and_then(|timing| timing.instructions).into()),
        ("score", Cell::exact(score.and_then(|score| score.value))),
        ("estimate", flag(score.map(Score::is_estimate))),
        ("valid", flag(score.and_then(Score::is_valid))),
        ("missing", score.map(|score| score.missing.join(" ")).into()),
        ("label", experiment.label.display().to_string().into()),
        ("size", experiment.size.name().into()),
        ("tune", experiment.tune.name().into()),
        ("file", timing.map(|timing| timing.source.path.display().to_string()).into()),
    ]
}

fn change(comparison: &Comparison, workload: &Workload) -> Vec<(&'static str, Cell)> {
    let change = comparison.speedup(workload);
    let suite = workload.suite.map(|suite| comparison.suite_speedup(suite)).unwrap_or_default();
    vec![
        ("speedup", Cell::exact(change.factor)),
        ("p_value", Cell::exact(change.speed.p_value)),
        ("verdict", change.speed.shift().map(Shift::name).into()),
        ("instructions_change_percent", Cell::exact(change.instructions.percent)),
        ("suite_speedup", Cell::exact(suite.factor)),
        ("suite_compared", suite.compared.into()),
        ("suite_instructions_change_percent", Cell::exact(suite.instructions.percent)),
    ]
}
