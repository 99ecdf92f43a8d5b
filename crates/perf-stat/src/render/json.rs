//! An element of the `rows` list.

use indexmap::IndexMap;
use serde::Serialize;
use shared::table::Cell;

use super::comparison::Baseline;
use crate::row::{Row, Value};

type ByField<'a, T> = IndexMap<&'a str, T>;

#[derive(Serialize)]
pub struct Entry<'a> {
    interval: Option<usize>,
    time_s: Option<f64>,
    place: Option<&'a str>,
    pmu: Option<&'a str>,
    cgroup: Option<&'a str>,
    #[serde(flatten)]
    values: Values<'a>,
    coverage_percent: ByField<'a, Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Values<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change_percent: Option<ByField<'a, Option<f64>>>,
}

#[derive(Default, Serialize)]
struct Values<'a> {
    counts: ByField<'a, Cell>,
    metrics: ByField<'a, Cell>,
}

impl<'a> Values<'a> {
    fn new(cells: impl Iterator<Item = (&'a Value<'a>, Cell)>) -> Self {
        let mut values = Self::default();
        for (value, cell) in cells {
            if value.is_ratio { &mut values.metrics } else { &mut values.counts }.insert(value.field, cell);
        }
        values
    }
}

pub fn entry<'a>(row: &'a Row<'a>, baseline: Option<&'a Baseline<'a>>) -> Entry<'a> {
    let compared = baseline.map(|baseline| baseline.compare(row));
    Entry {
        interval: row.interval,
        time_s: row.time_s,
        place: row.place.as_deref(),
        pmu: row.pmu,
        cgroup: row.cgroup.as_deref(),
        values: Values::new(row.values.iter().map(|value| (value, value.cell.clone()))),
        coverage_percent: row.values.iter().map(|value| (value.field, value.coverage_percent)).collect(),
        baseline: compared
            .as_ref()
            .map(|all| Values::new(all.iter().map(|one| (one.field, one.before.clone())))),
        change_percent: compared
            .map(|all| all.iter().map(|one| (one.field.field, one.change_percent)).collect()),
    }
}
