//! What the table of a measurement shows, and what it says of how the runs were made.

use std::collections::HashSet;

use shared::experiment::Summary;
use shared::number::quantity;

use crate::compute::metric::BUILT_IN;
use crate::model::measurement::{MAX_RSS, MeasuredRun, Measurement};

/// Time, CPU and memory come first, in this order.
const LEADING: [&str; 5] = ["elapsed", "task-clock", "user", "sys", MAX_RSS];
const MINOR: [&str; 3] = ["page-faults", "context-switches", "cpu-migrations"];

/// Unless fields are chosen, a table has few rows. JSON and CSV have all.
pub fn keep_main_fields(summary: &mut Summary, measurement: &Measurement) {
    // The kernel divides CPU time by sampling, so the two parts are too noisy to compare.
    let is_compared = summary.has_baseline || !summary.param_names().is_empty();
    let is_main = |name: &str| match name {
        "user" | "sys" => !is_compared,
        "IPC" => true,
        MAX_RSS => !is_compared || !measurement.runs.iter().all(|run| is_at_floor(run, measurement)),
        _ => !MINOR.contains(&name) && BUILT_IN.iter().all(|metric| metric.name != name),
    };
    let rank = |name: &str| LEADING.iter().position(|leading| *leading == name).unwrap_or(LEADING.len());
    summary.fields.retain(|field| is_main(&field.name));
    summary.fields.sort_by_key(|field| rank(&field.name));
    summary.rows.retain(|row| is_main(&row.field.name));
    summary
        .rows
        .chunk_by_mut(|a, b| a.params == b.params)
        .for_each(|rows| rows.sort_by_key(|row| rank(&row.field.name)));
}

/// `shows_memory` says that the table has `max-rss`. A gate tells by itself what the budget left open.
pub fn sentences(measurement: &Measurement, shows_memory: bool, has_gate: bool) -> Option<String> {
    let (setup, mut sentences) = (&measurement.setup, Vec::new());
    let rounds = |together: bool| {
        let runs = measurement.runs.iter().filter(|run| run.together == together);
        runs.map(|run| run.round).collect::<HashSet<_>>().len()
    };
    if measurement.has_pairs() {
        sentences.push(format!(
            "CPU costs are from {} pairs that shared one CPU, the rest from {} rounds alone.",
            rounds(true),
            rounds(false)
        ));
    }
    if setup.gave_up && !has_gate {
        let hint = if setup.against.is_some() && !measurement.has_pairs() {
            "; --together needs fewer rounds"
        } else {
            ""
        };
        sentences.push(format!("The budget ran out before the result was known to 1%{hint}."));
    }
    if shows_memory && measurement.runs.iter().any(|run| is_at_floor(run, measurement)) {
        let floor = quantity::text(setup.max_rss_floor_kib as f64, None, "KiB");
        sentences.push(format!("{MAX_RSS} cannot see below perf-stat's own {floor}."));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn is_at_floor(run: &MeasuredRun, measurement: &Measurement) -> bool {
    run.usage.max_rss_kib <= measurement.setup.max_rss_floor_kib
}
