//! The values of the fields, as Sniper's `gen_simout.py` defines them for `sim.out`.

use std::collections::BTreeSet;

use shared::experiment::Params;
use shared::number::expression::NoValue;

use crate::compute::gaps::Gap;
use crate::compute::latency::Latency;
use crate::model::counters::{CLOCK, CounterId};
use crate::model::field::Formula;
use crate::model::simulation::{FS_PER_NS, Simulation, Window};

const TIMED_INSTRUCTIONS: &str = "performance_model.instruction_count";
const EXECUTED_INSTRUCTIONS: &str = "core.instructions";
const MISPREDICTIONS: &str = "branch_predictor.num-incorrect";
const KEPT_BY_THREAD: [&str; 2] = ["thread.", "futex."];

pub type Value = Result<f64, Gap>;

/// The counters that `formulas` are made of, beside the uncore's and the clock.
pub fn counters(formulas: &[Formula]) -> BTreeSet<String> {
    let instructions = || [TIMED_INSTRUCTIONS, EXECUTED_INSTRUCTIONS].map(String::from).into_iter();
    let mut names = BTreeSet::new();
    for formula in formulas {
        match formula {
            Formula::Latency | Formula::Requests | Formula::Time | Formula::Cycles | Formula::Metric(..) => {}
            Formula::Instructions | Formula::Ipc => names.extend(instructions()),
            Formula::BranchMpki => names.extend(instructions().chain([MISPREDICTIONS.to_owned()])),
            Formula::CacheMpki(cache) => names.extend(instructions().chain(miss_counters(cache))),
            Formula::Counter(name) => names.extend([name.clone()]),
        }
    }
    names
}

fn miss_counters(cache: &str) -> [String; 3] {
    ["load-misses", "store-misses-I", "store-misses"].map(|metric| format!("{cache}.{metric}"))
}

/// A window of a run, on one core or on all together.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub run: &'a Simulation,
    pub params: &'a Params,
    pub window: &'a Window,
    pub core: Option<usize>,
}

impl Scope<'_> {
    /// A value for each formula. `latency` is this scope's.
    pub fn evaluate(self, formulas: &[Formula], latency: Option<&Latency>) -> Vec<Value> {
        let latency = || latency.ok_or(Gap::NoUncore);
        let mut values: Vec<Value> = Vec::with_capacity(formulas.len());
        for formula in formulas {
            values.push(match formula {
                Formula::Latency => latency().and_then(Latency::value),
                Formula::Requests => self
                    .run
                    .uncore
                    .as_ref()
                    .ok_or(Gap::NoUncore)
                    .and_then(|uncore| self.rise(uncore.requests)),
                Formula::Time => self.time_fs().map(|fs| fs / FS_PER_NS),
                Formula::Instructions => self.instructions(),
                Formula::Cycles => self.sum_over_cores(|core| Ok(self.cycles(core)?.trunc())),
                Formula::Ipc => self.ipc(),
                Formula::BranchMpki => self.per_kilo_instruction(self.count(MISPREDICTIONS)),
                Formula::CacheMpki(cache) => self.per_kilo_instruction(self.misses(cache)),
                Formula::Counter(name) if self.params.get(name).is_some() => {
                    self.params.number(name).ok_or_else(|| Gap::NoNumber(name.clone()))
                }
                Formula::Counter(name) => self.count(name),
                Formula::Metric(expression, operands) => {
                    let operand = |index: usize| values[operands[index]].clone();
                    expression.evaluate(|index| operand(index).ok()).or_else(|reason| match reason {
                        NoValue::Missing(index) => operand(index),
                        NoValue::DivisionByZero => Err(Gap::DivisionByZero),
                        _ => Err(Gap::Overflow),
                    })
                }
            });
        }
        values
    }

    fn on(self, core: Option<usize>) -> Self {
        Self { core, ..self }
    }

    fn count(self, name: &str) -> Value {
        let counter = self.run.catalog.id(name).ok_or_else(|| Gap::NoCounter(name.to_owned()))?;
        if self.core.is_some() && KEPT_BY_THREAD.iter().any(|object| name.starts_with(object)) {
            return Err(Gap::KeptByThread(name.to_owned()));
        }
        self.rise(counter)
    }

    fn rise(self, counter: CounterId) -> Value {
        let rise = self.window.counts(self.core).get(counter);
        rise.map(|rise| rise as f64).ok_or_else(|| Gap::Falls(self.run.catalog.name(counter).to_owned()))
    }

    /// The same for every core, idle or not.
    fn time_fs(self) -> Value {
        self.on(Some(0)).count(CLOCK)
    }

    /// In Sniper's order of operations, which decides where the count is truncated.
    fn cycles(self, core: usize) -> Value {
        let ghz = self.run.frequency_ghz(self.window, core).ok_or(Gap::ChangedFrequency)?;
        Ok(self.time_fs()? * (1e9 * ghz / 1e15))
    }

    /// A cache-only run times no instructions, and has only the less exact count of the core.
    fn instructions(self) -> Value {
        let is_cache_only = self.on(None).count(TIMED_INSTRUCTIONS) == Ok(0.0);
        self.count(if is_cache_only { EXECUTED_INSTRUCTIONS } else { TIMED_INSTRUCTIONS })
    }

    fn ipc(self) -> Value {
        if self.time_fs()? <= 0.0 {
            return Err(Gap::NoTime);
        }
        self.sum_over_cores(|core| Ok(self.on(Some(core)).instructions()? / self.cycles(core)?))
    }

    /// `store-misses` includes the upgrades of lines that the cache holds; `store-misses-I` does not.
    fn misses(self, cache: &str) -> Value {
        let [loads, stores_to_invalid_lines, stores] = miss_counters(cache);
        let has_both = self.run.catalog.id(&stores_to_invalid_lines).is_some();
        Ok(self.count(&loads)? + self.count(if has_both { &stores_to_invalid_lines } else { &stores })?)
    }

    fn per_kilo_instruction(self, count: Value) -> Value {
        let (count, instructions) = (count?, self.instructions()?);
        if instructions > 0.0 { Ok(1000.0 * count / instructions) } else { Err(Gap::NoInstructions) }
    }

    fn sum_over_cores(self, value: impl Fn(usize) -> Value) -> Value {
        self.core.map_or(0..self.run.cores, |core| core..core + 1).map(value).sum()
    }
}
