//! The fields of the summary, and their values in a run.

use shared::experiment::{Field, Row};

use super::ScaledRecording;
use crate::model::{Benchmark, Company, Timing, TimingLog};

pub const COST: &str = "cost";
pub const WALL: &str = "wall_s";
pub const MICROS_PER_OP: &str = "micros_per_op";
pub const OPS_PER_SEC: &str = "ops_per_sec";

enum Source {
    Profile,
    Time(fn(&Timing) -> Option<f64>),
    DbBench(fn(&Benchmark) -> Option<f64>),
}

/// Each name with its unit. That of cost differs by workload.
const FIELDS: [(&str, &str, Source); 8] = [
    (COST, "", Source::Profile),
    (WALL, "s", Source::Time(|timing| timing.wall_s)),
    ("user_s", "s", Source::Time(|timing| timing.user_s)),
    ("system_s", "s", Source::Time(|timing| timing.system_s)),
    ("max_rss_kb", "kB", Source::Time(|timing| timing.max_rss_kb.map(|size| size as f64))),
    (MICROS_PER_OP, "us", Source::DbBench(|benchmark| Some(benchmark.micros_per_op))),
    (OPS_PER_SEC, "ops/s", Source::DbBench(|benchmark| benchmark.ops_per_sec)),
    ("p99_us", "us", Source::DbBench(Benchmark::p99_us)),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    FIELDS.iter().map(|(name, ..)| *name)
}

pub fn is_throughput(name: &str) -> bool {
    [MICROS_PER_OP, OPS_PER_SEC].contains(&name)
}

/// `rows` are those of one configuration, in the order of [`all`].
pub fn row<'a>(rows: &'a [Row], name: &str) -> &'a Row {
    &rows[names().position(|known| known == name).unwrap_or_default()]
}

/// Cost comes first.
pub fn all(cost_unit: &str) -> Vec<Field> {
    let field = |&(name, unit, _): &(&str, &str, _)| match name {
        COST => Field::new(name, cost_unit).steady(true),
        _ => Field::new(name, unit)
            .higher_is_better(name == OPS_PER_SEC)
            .steady(name == WALL || is_throughput(name)),
    };
    FIELDS.iter().map(field).collect()
}

/// A timing file may hold several runs.
pub fn values(run: &ScaledRecording<'_>, field: &str) -> Vec<f64> {
    values_in(&run.recording.timing, run.total(), field)
}

pub fn values_in(log: &TimingLog, cost: Option<f64>, field: &str) -> Vec<f64> {
    let source = FIELDS.iter().find(|(name, ..)| *name == field).map(|(.., source)| source);
    // Pairs show what a run costs, and the rounds beside them how long it takes.
    let is_duration = field == WALL || matches!(source, Some(Source::DbBench(_)));
    match source {
        _ if log.company() == if is_duration { Company::Together } else { Company::Alone } => Vec::new(),
        Some(Source::Profile) => cost.into_iter().collect(),
        Some(Source::Time(value)) => log.timings.iter().filter_map(value).collect(),
        Some(Source::DbBench(value)) => log.repeats().iter().filter_map(value).collect(),
        None => Vec::new(),
    }
}
