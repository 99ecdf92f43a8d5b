//! Each row beside the baseline's row for the same interval and part.

use std::collections::HashMap;

use indexmap::IndexMap;
use shared::experiment::Configuration;
use shared::number::statistics::{Moments, change_percent};

use super::recording::Recording;
use super::row::{Compared, Field, Number, Part, Row, Value};
use crate::model::label::Label;
use crate::model::spelling::Modes;

/// The rows of the files that one configuration is compared with, averaged once for all of its own.
pub struct Baseline<'a> {
    rows: HashMap<(Option<u64>, &'a Part), IndexMap<&'a str, Mean<'a>>>,
    /// What the rows of each file sum up, if that differs from one file to the next.
    sums: Vec<Sum<'a>>,
}

/// The commands that a row sums, with how many runs of each. It is empty for the row of one command.
type Sum<'a> = Vec<(Option<&'a str>, usize)>;

/// One field over the baseline's files.
struct Mean<'a> {
    field: &'a Field,
    /// The number of the first file that has one. It stays exact as long as no other has.
    first: Option<Number>,
    moments: Option<Moments>,
    files: usize,
    /// Each set of modes that a file counted.
    modes: Vec<Modes>,
}

/// Makes a file's rows hold the means of its runs, since a sum of two runs does not compare with one of three.
pub fn average_rows(recording: &mut Recording) {
    for row in recording.rows.iter_mut().filter(|row| row.interval.is_none()) {
        for value in &mut row.values {
            let Some(all) = Moments::pooled(recording.samples.runs(&row.part, &value.field.name)) else {
                continue;
            };
            value.runs = all.n();
            if value.to_f64() != Some(all.mean()) {
                value.number = Ok(Number::Real(all.mean()));
            }
        }
    }
}

impl<'a> Baseline<'a> {
    pub fn of(configuration: &'a Configuration<'a, Recording>) -> Self {
        let mut rows: HashMap<_, IndexMap<_, Mean<'_>>> = HashMap::new();
        for row in configuration.baseline.iter().flat_map(|run| &run.data.rows) {
            let means = rows.entry((row.interval, &row.part)).or_default();
            for value in row.values.iter().filter(|value| value.is_listed()) {
                means.entry(&*value.field.name).or_insert_with(|| Mean::of(&value.field)).add(value);
            }
        }
        let mut sums: Vec<_> = configuration.baseline.iter().map(|run| sum(&run.data)).collect();
        sums.dedup();
        Self { rows, sums }
    }

    /// Returns the fields of each of a file's rows, then those that only the baseline's row has.
    pub fn compare<'r>(&'r self, own: &'r Recording) -> impl Iterator<Item = Vec<Compared>> + 'r {
        let has_like_sums = self.sums == [sum(own)];
        own.rows.iter().map(move |row| {
            let is_like = has_like_sums || row.interval.is_some() || row.part.command.is_some();
            compare(row, self.rows.get(&(row.interval, &row.part)).filter(|_| is_like))
        })
    }
}

fn compare(row: &Row, theirs: Option<&IndexMap<&str, Mean<'_>>>) -> Vec<Compared> {
    let compared = |field: &Field, value: Option<&Value>| {
        let mean = theirs.and_then(|means| means.get(&*field.name));
        let before = mean.and_then(|mean| mean.number(value.and_then(Value::counted_modes)));
        let after = value.and_then(Value::known);
        let change_percent = before.zip(after).and_then(|(a, b)| change_percent(a.to_f64(), b.to_f64()));
        let is_listed = mean.is_some() || value.is_some_and(Value::is_listed);
        Compared { field: field.clone(), before, after, change_percent, is_listed }
    };
    let names: foldhash::HashSet<&Label> = row.values.iter().map(|value| &value.field.name).collect();
    let fields = theirs.into_iter().flat_map(IndexMap::values).map(|mean| mean.field);
    let mut only_theirs: Vec<&Field> = fields.filter(|field| !names.contains(&field.name)).collect();
    only_theirs.sort_by_key(|field| &*field.name);
    let ours = row.values.iter().map(|value| compared(&value.field, Some(value)));
    ours.chain(only_theirs.into_iter().map(|field| compared(field, None))).collect()
}

fn sum(recording: &Recording) -> Sum<'_> {
    let commands = recording.commands.iter().filter(|_| recording.has_several_commands());
    let mut sum: Sum<'_> = commands.map(|(command, runs)| (command.as_deref(), *runs)).collect();
    sum.sort_unstable();
    sum
}

impl<'a> Mean<'a> {
    fn of(field: &'a Field) -> Self {
        Self { field, first: None, moments: None, files: 0, modes: Vec::new() }
    }

    fn add(&mut self, value: &Value) {
        let Some(number) = value.known() else { return };
        let own = Moments::without_spread(value.runs, number.to_f64());
        self.first = self.first.or(Some(number));
        self.moments = Moments::pooled(self.moments.into_iter().chain([own]));
        self.files += 1;
        self.modes.extend(value.counted_modes().filter(|modes| !self.modes.contains(modes)));
    }

    /// Returns the mean, unless the files counted other modes than each other or than `own`.
    fn number(&self, own: Option<Modes>) -> Option<Number> {
        let expected = own.or(self.modes.first().copied());
        let mean =
            if self.files == 1 { self.first } else { self.moments.map(|all| Number::Real(all.mean())) };
        mean.filter(|_| self.modes.iter().all(|&modes| Some(modes) == expected))
    }
}
