//! A `windows` list.

use std::io::Write;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use shared::json::Object;
use shared::table::Cell;
use shared::warning::Warnings;

use super::{Results, nanoseconds};
use crate::cli::Unit;
use crate::latency::Latency;
use crate::simulation::Run;
use crate::stack::Window;

#[derive(Serialize)]
struct WindowEntry<'a> {
    dir: &'a str,
    from: &'a str,
    to: &'a str,
    from_time_ns: Option<f64>,
    to_time_ns: Option<f64>,
    llc: &'a str,
    #[serde(flatten)]
    stack: StackEntry<'a>,
    share_percent: IndexMap<&'a str, Option<f64>>,
    cores: Vec<StackEntry<'a>>,
    config: &'a IndexMap<String, Cell>,
    change: Option<StackEntry<'a>>,
}

#[derive(Serialize)]
struct StackEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    core: Option<usize>,
    requests: Cell,
    /// Named by their unit.
    #[serde(flatten)]
    totals: IndexMap<&'static str, Option<f64>>,
    components: IndexMap<&'a str, Option<f64>>,
}

pub fn write(out: &mut dyn Write, results: Results<'_>, warnings: &Warnings) -> Result<()> {
    let windows = results.runs.iter().flat_map(|run| run.windows.iter().map(move |window| (run, window)));
    let mut object = Object::begin(out)?;
    object.field("unit", results.unit.name())?;
    object.field("baseline", results.baseline.map(|run| &run.dir))?;
    object.list("windows", windows.map(|(run, window)| window_entry(results, run, window)))?;
    object.finish(warnings)
}

fn window_entry<'a>(results: Results<'a>, run: &'a Run, window: &'a Window) -> WindowEntry<'a> {
    let entry = |core, latency| stack_entry(results.unit, core, latency);
    let latency = Latency::new(run, window, None);
    WindowEntry {
        dir: &run.dir,
        from: &window.from,
        to: &window.to,
        from_time_ns: nanoseconds(window.from_fs),
        to_time_ns: nanoseconds(window.to_fs),
        llc: &run.llc,
        share_percent: latency.parts().map(|(name, _)| (name, latency.share_percent(name))).collect(),
        cores: run
            .shown_cores
            .iter()
            .map(|&core| entry(Some(core), Latency::new(run, window, Some(core))))
            .collect(),
        config: &run.settings,
        change: results.baseline(None).map(|before| entry(None, latency.change_from(&before))),
        stack: entry(None, latency),
    }
}

fn stack_entry(unit: Unit, core: Option<usize>, latency: Latency<'_>) -> StackEntry<'_> {
    let mut totals = IndexMap::from([("total_ns", latency.total_ns)]);
    match unit {
        Unit::Ns => totals.extend([("unaccounted_ns", latency.unaccounted)]),
        Unit::Cycles => {
            totals.extend([("total_cycles", latency.total), ("unaccounted_cycles", latency.unaccounted)])
        }
    }
    StackEntry { core, requests: Cell::Integer(latency.requests), totals, components: latency.components }
}
