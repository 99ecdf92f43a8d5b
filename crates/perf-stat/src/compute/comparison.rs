//! Each row beside the baseline's row for the same interval and part.

use std::collections::HashMap;

use indexmap::IndexMap;
use shared::experiment::{Configuration, Run};
use shared::number::statistics::{Moments, change_percent};

use super::recording::Recording;
use super::row::{Compared, Field, Number, Part, Row, Value};

/// The rows of the files that one configuration is compared with.
pub struct Baseline<'a> {
    files: &'a [&'a Run<Recording>],
    rows: HashMap<(Option<u64>, &'a Part), Vec<&'a Row>>,
    is_reference: bool,
}

impl<'a> Baseline<'a> {
    pub fn of(configuration: &'a Configuration<'a, Recording>) -> Self {
        let mut rows: HashMap<_, Vec<_>> = HashMap::new();
        for row in configuration.baseline.iter().flat_map(|run| &run.data.rows) {
            rows.entry((row.interval, &row.part)).or_default().push(row);
        }
        Self { files: &configuration.baseline, rows, is_reference: configuration.is_reference }
    }

    /// The fields of `row`, then those that only the baseline's rows have.
    pub fn compare(&self, own: &Recording, row: &Row) -> Vec<Compared> {
        let mut theirs: IndexMap<&str, Vec<&Value>> = IndexMap::new();
        for value in
            self.rows.get(&(row.interval, &row.part)).into_iter().flatten().flat_map(|row| &row.values)
        {
            theirs.entry(&value.field.name).or_default().push(value);
        }
        let compared = |field: &Field, value: Option<&Value>| {
            let others = theirs.get(&*field.name).map_or(&[][..], Vec::as_slice);
            let (before, after) = (mean(others), value.and_then(Value::known));
            let means = match row.interval {
                Some(_) => before.map(Number::to_f64).zip(after.map(Number::to_f64)),
                None => {
                    self.means_of_runs(own, &row.part, &field.name).filter(|_| before.and(after).is_some())
                }
            };
            let change_percent = means.and_then(|(before, after)| change_percent(before, after));
            let is_listed = others.iter().copied().chain(value).any(Value::is_listed);
            Compared { field: field.clone(), before, after, change_percent, is_listed }
        };
        let mut only_theirs = theirs.clone();
        row.values.iter().for_each(|value| _ = only_theirs.swap_remove(&*value.field.name));
        only_theirs.sort_keys();
        let ours = row.values.iter().map(|value| compared(&value.field, Some(value)));
        ours.chain(only_theirs.values().map(|values| compared(&values[0].field, None))).collect()
    }

    /// A row sums its file's runs, so the sum of two runs must not be held against that of three.
    fn means_of_runs(&self, own: &Recording, part: &Part, field: &str) -> Option<(f64, f64)> {
        let before =
            Moments::pooled(self.files.iter().flat_map(|run| run.data.samples.runs(part, field)))?.mean();
        let after = Moments::pooled(own.samples.runs(part, field))?.mean();
        Some((before, if self.is_reference { before } else { after }))
    }
}

/// Averages the baseline's files. The count of a single file stays exact.
fn mean(values: &[&Value]) -> Option<Number> {
    match values {
        [only] => only.known(),
        _ => {
            Moments::of(values.iter().filter_map(|value| value.to_f64())).map(|all| Number::Real(all.mean()))
        }
    }
}
