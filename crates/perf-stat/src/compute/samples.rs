//! The value of each field in each run of a file, which is what statistics are made of.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use shared::number::statistics::Moments;

use super::row::{Field, Gap, Part, Value};
use crate::model::interval::Uncounted;
use crate::model::label::Label;
use crate::model::spelling::Modes;

/// Each part's series are sorted by the name of their field.
#[derive(Debug, Default)]
pub struct Samples {
    parts: IndexMap<Part, Vec<Series>, RandomState>,
}

/// One field's values, run by run. Runs that counted other modes, as `cycles:u` does, have another series.
#[derive(Debug)]
pub struct Series {
    pub field: Field,
    /// Its position in the order in which the fields appeared.
    pub rank: usize,
    pub runs: Vec<Moments>,
    pub modes: Option<Modes>,
    /// Whether a run lacks its value because the run or its row is broken.
    pub has_broken_run: bool,
}

impl Samples {
    /// Adds the values of one run or, with `perf stat -r`, their means over `repeats` runs.
    pub fn add(&mut self, part: Part, values: &[Value], repeats: u32) {
        if self.parts.is_empty() {
            self.parts.reserve_exact(1);
        }
        let listed = values.iter().filter(|value| value.is_listed());
        let all = self.parts.entry(part).or_insert_with(|| Vec::with_capacity(listed.clone().count()));
        let sorted = all.len();
        for value in listed {
            let modes = value.counted_modes();
            let mut known = named(&all[..sorted], &value.field.name);
            let at = known.find(|&at| all[at].modes.zip(modes).is_none_or(|(own, other)| own == other));
            let at = at.unwrap_or_else(|| {
                let (field, rank, runs) = (value.field.clone(), all.len(), Vec::with_capacity(1));
                all.push(Series { field, rank, runs, modes, has_broken_run: false });
                rank
            });
            let series = &mut all[at];
            series.runs.extend(sample(value, repeats));
            series.modes = series.modes.or(modes);
            series.has_broken_run |= matches!(
                value.number,
                Err((Gap::Uncounted(Uncounted::NoTime | Uncounted::Unreadable | Uncounted::Unmatched), _))
            );
        }
        if all.len() > sorted {
            sort(all);
        }
    }

    /// Adds those of `values` that no single run has, such as a ratio of events from separate runs.
    pub fn complete(&mut self, part: Part, values: &[Value], repeats: u32) {
        let missing = values.iter().filter(|value| !self.has(&part, &value.field.name));
        let missing: Vec<Value> = missing.cloned().collect();
        self.add(part, &missing, repeats);
    }

    /// Adds samples of other parts.
    pub fn extend(&mut self, other: Self) {
        if self.parts.is_empty() { *self = other } else { self.parts.extend(other.parts) }
    }

    /// Gives each part the command that `new` returns for the one that it has.
    pub fn set_commands(&mut self, new: impl Fn(Option<Label>) -> Option<Label>) {
        let parts =
            self.parts.drain(..).map(|(part, all)| (Part { command: new(part.command), ..part }, all));
        self.parts = parts.collect();
    }

    /// Names the series of the chosen fields after their modes, as in `cycles:u`.
    pub fn name_modes(&mut self, is_chosen: impl Fn(&Label) -> bool) {
        for all in self.parts.values_mut() {
            for series in all.iter_mut().filter(|series| is_chosen(&series.field.name)) {
                series.field.name =
                    format!("{}{}", series.field.name, series.modes.map_or("", Modes::suffix)).into();
            }
            sort(all);
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.keys()
    }

    pub fn series(&self) -> impl Iterator<Item = &Series> {
        self.parts.values().flatten()
    }

    /// Returns a field's series, unless it has several.
    pub fn get(&self, part: &Part, field: &str) -> Option<&Series> {
        let all = self.parts.get(part)?;
        if let [only] = &all[named(all, field)] { Some(only) } else { None }
    }

    /// Whether some run has a value for a field.
    pub fn has(&self, part: &Part, field: &str) -> bool {
        self.parts.get(part).is_some_and(|all| named(all, field).any(|at| !all[at].runs.is_empty()))
    }

    pub fn runs(&self, part: &Part, field: &str) -> impl Iterator<Item = Moments> + use<'_> {
        self.get(part, field).map_or(&[][..], |series| &series.runs).iter().copied()
    }
}

/// Returns the positions of a field's series.
fn named(all: &[Series], field: &str) -> std::ops::Range<usize> {
    let start = all.partition_point(|series| *series.field.name < *field);
    start..start + all[start..].iter().take_while(|series| *series.field.name == *field).count()
}

/// A field that is there twice, as with `--fields cycles,cycles`, keeps one series.
fn sort(all: &mut Vec<Series>) {
    all.sort_by(|a, b| (*a.field.name).cmp(&b.field.name));
    all.dedup_by(|a, b| a.field.name == b.field.name && a.modes == b.modes);
}

fn sample(value: &Value, repeats: u32) -> Option<Moments> {
    let (mean, n) = (value.to_f64()?, if value.is_of_last_run { 1 } else { u64::from(repeats) });
    Some(match value.spread_percent {
        // perf prints the standard error of the mean, which is the deviation over the root of n.
        Some(percent) => Moments::reported(n, mean, mean * percent / 100.0 * (n as f64).sqrt()),
        None => Moments::without_spread(n, mean),
    })
}
