//! The value of each field in each run of a file, which is what statistics are made of.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use shared::number::statistics::Moments;

use super::row::{Field, Part, Value};
use crate::model::spelling::Modes;

/// Each part's series are sorted by the name of their field.
#[derive(Debug, Default)]
pub struct Samples {
    parts: IndexMap<Part, Vec<Series>, RandomState>,
    /// If the file's runs are of different commands, how many of them its one sample sums up.
    pub summed_runs: Option<usize>,
}

/// One field's values, run by run.
#[derive(Debug)]
pub struct Series {
    pub field: Field,
    /// In the order in which the fields appeared.
    pub rank: usize,
    pub runs: Vec<Moments>,
    /// Those that its first run counted.
    pub modes: Option<Modes>,
    /// A later run counted some of those, and not the same: `cycles`, then `cycles:u`.
    pub has_other_modes: bool,
}

impl Samples {
    pub fn for_sum_of(runs: usize) -> Self {
        Self { summed_runs: Some(runs), ..Self::default() }
    }

    /// Adds the values of one run or, with `perf stat -r`, their means over `repeats` runs.
    pub fn add(&mut self, part: Part, values: &[Value], repeats: u32) {
        if self.parts.is_empty() {
            self.parts.reserve_exact(1);
        }
        let listed = values.iter().filter(|value| value.is_listed());
        let all = self.parts.entry(part).or_insert_with(|| Vec::with_capacity(listed.clone().count()));
        for value in listed {
            let at = position(all, &value.field.name).unwrap_or_else(|at| {
                let runs = Vec::with_capacity(1);
                all.insert(
                    at,
                    Series {
                        field: value.field.clone(),
                        rank: all.len(),
                        runs,
                        modes: None,
                        has_other_modes: false,
                    },
                );
                at
            });
            let series = &mut all[at];
            series.runs.extend(sample(value, repeats));
            if let Some(modes) = value.modes.map(Modes::user_and_kernel) {
                let first = *series.modes.get_or_insert(modes);
                series.has_other_modes |= modes != first && modes.overlaps(first);
            }
        }
    }

    /// Adds those of a file's values that no single run has, such as a ratio of events from separate runs.
    pub fn complete(&mut self, part: Part, values: &[Value]) {
        let is_missing =
            |value: &&Value| self.get(&part, &value.field.name).is_none_or(|series| series.runs.is_empty());
        let missing: Vec<Value> = values.iter().filter(is_missing).cloned().collect();
        self.add(part, &missing, 1);
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.keys()
    }

    pub fn series(&self) -> impl Iterator<Item = &Series> {
        self.parts.values().flatten()
    }

    pub fn get(&self, part: &Part, field: &str) -> Option<&Series> {
        let all = self.parts.get(part)?;
        position(all, field).ok().map(|at| &all[at])
    }

    pub fn runs(&self, part: &Part, field: &str) -> impl Iterator<Item = Moments> + use<'_> {
        self.get(part, field).map_or(&[][..], |series| &series.runs).iter().copied()
    }
}

fn position(all: &[Series], field: &str) -> Result<usize, usize> {
    all.binary_search_by(|series| (*series.field.name).cmp(field))
}

fn sample(value: &Value, repeats: u32) -> Option<Moments> {
    let (mean, n) = (value.to_f64()?, u64::from(repeats));
    Some(match value.spread_percent {
        // perf prints the standard error of the mean, which is the deviation over the root of n.
        Some(percent) => Moments::reported(n, mean, mean * percent / 100.0 * (n as f64).sqrt()),
        None => Moments::without_spread(n, mean),
    })
}
