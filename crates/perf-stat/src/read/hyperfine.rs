//! `{"results": [{"command": "./pack -j 4", "times": [0.75, 0.76], "exit_codes": [0, 0], "parameters": {"jobs": "4"}}]}`
//!
//! hyperfine's `--export-json`. Version 1 has the wall time of each run; version 2 has all its metrics.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::Value;
use shared::base::text::excerpt;

use crate::model::amount::Amount;
use crate::model::benchmark::{Benchmark, Column};
use crate::model::interval::Uncounted;

const MAX_RUNS: usize = 1_000_000;
const MAX_COMMANDS: usize = 20_000;

/// A metric of version 2: where it is, its unit there, our event and unit, and the factor between the units.
type Metric = (fn(&Measurement) -> Option<Quantity>, Option<Unit>, &'static str, &'static str, f64);

/// hyperfine counts hardware events in user mode only.
const METRICS: [Metric; 10] = [
    (|run| Some(run.time_wall_clock), Some(Unit::Second), "elapsed", "", 1.0),
    (|run| run.time_user, Some(Unit::Second), "user", "", 1.0),
    (|run| run.time_system, Some(Unit::Second), "sys", "", 1.0),
    (|run| run.time_cpu, Some(Unit::Second), "task-clock", "", 1000.0),
    (|run| run.memory_peak_resident, Some(Unit::Byte), "max-rss", "KiB", 1.0 / 1024.0),
    (|run| run.cpu_cycles, None, "cycles:u", "", 1.0),
    (|run| run.instructions, None, "instructions:u", "", 1.0),
    (|run| run.cache_references, None, "cache-references:u", "", 1.0),
    (|run| run.cache_misses, None, "cache-misses:u", "", 1.0),
    (|run| run.branch_misses, None, "branch-misses:u", "", 1.0),
];

#[derive(Deserialize)]
struct Version {
    /// A program that rewrites JSON may spell a whole number as `2.0`.
    schema_version: Option<f64>,
}

#[derive(Deserialize)]
struct Export {
    results: Vec<Command>,
}

#[derive(Deserialize)]
struct Command {
    command: String,
    name: Option<String>,
    #[serde(default)]
    parameters: BTreeMap<String, Value>,
    /// Before hyperfine 1.11, a command had at most this one.
    parameter: Option<Value>,
    #[serde(default)]
    times: Vec<f64>,
    exit_codes: Option<Vec<Option<f64>>>,
    user: Option<f64>,
    system: Option<f64>,
    #[serde(default)]
    measurements: Vec<Measurement>,
}

#[derive(Deserialize)]
struct Measurement {
    time_wall_clock: Quantity,
    time_cpu: Option<Quantity>,
    time_user: Option<Quantity>,
    time_system: Option<Quantity>,
    memory_peak_resident: Option<Quantity>,
    cpu_cycles: Option<Quantity>,
    instructions: Option<Quantity>,
    cache_references: Option<Quantity>,
    cache_misses: Option<Quantity>,
    branch_misses: Option<Quantity>,
    exit_code: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
struct Quantity {
    value: f64,
    unit: Option<Unit>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    Second,
    Byte,
}

pub fn read(text: &[u8]) -> Result<Vec<Benchmark>> {
    const OTHER: &str = "this JSON is not what hyperfine --export-json writes";
    let Version { schema_version } = serde_json::from_slice(text).context(OTHER)?;
    if let Some(version) = schema_version.filter(|&version| version > 2.0) {
        bail!("this is version {version} of hyperfine's JSON, and only 1 and 2 are known; update perf-stat");
    }
    let Export { results } = serde_json::from_slice(text).context(OTHER)?;
    ensure!(!results.is_empty(), "hyperfine's export has no results");
    let runs: usize = results.iter().map(|command| command.times.len() + command.measurements.len()).sum();
    ensure!(
        runs <= MAX_RUNS && results.len() <= MAX_COMMANDS,
        "more than the limit of {MAX_RUNS} runs or {MAX_COMMANDS} commands"
    );
    let benchmark =
        |command: &Command| command.benchmark().with_context(|| format!("'{}'", excerpt(&command.command)));
    let mut benchmarks: Vec<Benchmark> = results.iter().map(benchmark).collect::<Result<_>>()?;
    name_commands(&mut benchmarks);
    Ok(benchmarks)
}

impl Command {
    fn benchmark(&self) -> Result<Benchmark> {
        let codes: Vec<Option<f64>> = match &self.exit_codes {
            _ if !self.measurements.is_empty() => self.measurements.iter().map(|run| run.exit_code).collect(),
            _ if self.times.is_empty() => bail!("it has no runs, neither as times nor as measurements"),
            Some(codes) if codes.len() != self.times.len() => {
                bail!("its times and exit_codes differ in number")
            }
            Some(codes) => codes.clone(),
            None => vec![Some(0.0); self.times.len()],
        };
        let succeeded: Vec<usize> = (0..codes.len()).filter(|&run| codes[run] == Some(0.0)).collect();
        let failures = codes.iter().find(|&&code| code != Some(0.0)).map(|code| {
            let ending = code.map_or("no exit status".to_owned(), |code| format!("exit status {code}"));
            (ending, codes.len() - succeeded.len())
        });
        let mut columns = Vec::new();
        if self.measurements.is_empty() {
            columns.extend(column(
                "elapsed",
                "",
                succeeded.iter().map(|&run| Some(self.times[run])).collect(),
            )?);
            // These two means include the runs that failed.
            for (event, mean) in [("user", self.user), ("sys", self.system)] {
                if let Some(mean) = mean.filter(|_| failures.is_none()) {
                    columns.push(Column { event, unit: "", mean: Ok(amount(mean)?), values: Vec::new() });
                }
            }
        } else {
            for (quantity, their_unit, event, unit, factor) in METRICS {
                let quantities = succeeded.iter().map(|&run| quantity(&self.measurements[run]));
                ensure!(
                    quantities.clone().flatten().all(|one| one.unit == their_unit),
                    "{event} has another unit"
                );
                columns.extend(column(
                    event,
                    unit,
                    quantities.map(|one| Some(one?.value * factor)).collect(),
                )?);
            }
        }
        let params = self.parameters.iter().map(|(name, value)| (name.as_str(), value));
        let params = params.chain(self.parameter.as_ref().map(|value| ("parameter", value)));
        Ok(Benchmark {
            command: self.name.as_ref().unwrap_or(&self.command).clone(),
            params: params.map(|(name, value)| (name.to_owned(), text_of(value))).collect(),
            needs_command: false,
            runs: succeeded.len(),
            columns,
            failures,
        })
    }
}

/// Returns `None` if no run has a value.
fn column(event: &'static str, unit: &'static str, values: Vec<Option<f64>>) -> Result<Option<Column>> {
    let known = || values.iter().flatten();
    if known().next().is_none() {
        return Ok(None);
    }
    // hyperfine takes the shell's start off each time, and cuts what is left at 0. No mean of those is true.
    if event == "elapsed" && known().any(|&seconds| seconds == 0.0) {
        return Ok(Some(Column { event, unit, mean: Err(Uncounted::NoTime), values: Vec::new() }));
    }
    let mean = known().sum::<f64>() / known().count() as f64;
    let values = values.iter().map(|value| value.map(amount).transpose()).collect::<Result<_>>()?;
    Ok(Some(Column { event, unit, mean: Ok(amount(mean)?), values }))
}

fn amount(value: f64) -> Result<Amount> {
    Ok(Duration::try_from_secs_f64(value)
        .ok()
        .with_context(|| format!("{value:?} is no time or count"))?
        .into())
}

/// Version 2 wraps a parameter's text in `{"value": ...}`.
fn text_of(value: &Value) -> String {
    let value = value.get("value").unwrap_or(value);
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Gives each command one name throughout a sweep, and tells apart those that have the same parameters.
fn name_commands(benchmarks: &mut [Benchmark]) {
    let mut of_params: HashMap<&[(String, String)], usize> = HashMap::default();
    benchmarks.iter().for_each(|benchmark| *of_params.entry(&benchmark.params).or_default() += 1);
    let commands = of_params.into_values().max().unwrap_or(0);
    // A value may also stand in a command by chance, as 1 does in `./v1 -j 1`. Then there are too many templates.
    let templates: Vec<String> = benchmarks.iter().map(template).collect();
    let are_templates_true = templates.iter().collect::<HashSet<_>>().len() <= commands;
    let mut seen: HashMap<_, usize> = HashMap::default();
    for (benchmark, template) in benchmarks.iter_mut().zip(templates) {
        benchmark.needs_command = commands > 1;
        if are_templates_true {
            benchmark.command = template;
        }
        // One command may be there twice, with another `--prepare`.
        let times = seen.entry((benchmark.command.clone(), benchmark.params.clone())).or_default();
        *times += 1;
        if *times > 1 {
            benchmark.command += &format!(" ({times})");
        }
    }
}

/// Returns the command with `{NAME}` in place of each parameter's value, unless that is implausibly long.
fn template(benchmark: &Benchmark) -> String {
    const MAX_BYTES: usize = 1024;
    const MAX_PARAMS: usize = 16;
    let mut template = benchmark.command.clone();
    for (name, value) in benchmark.params.iter().take(MAX_PARAMS) {
        if !value.is_empty() && template.len().max(name.len()) <= MAX_BYTES {
            template = template.replace(value, &format!("{{{name}}}"));
        }
    }
    if template.len() <= MAX_BYTES { template } else { benchmark.command.clone() }
}
