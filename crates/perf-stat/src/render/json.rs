//! An element of the `rows` list, and the gate's verdict.

use indexmap::IndexSet;
use serde::{Serialize, Serializer};
use shared::experiment::{Gate, Params};

use super::{Source, exact};
use crate::compute::row::{Field, Kind, Number, Row};

#[derive(Serialize)]
struct Entry<'a, Cells, Coverages, Baseline, Changes> {
    source: &'a str,
    params: &'a Params,
    interval: Option<u64>,
    time_s: Option<f64>,
    place: Option<&'a str>,
    pmu: Option<&'a str>,
    cgroup: Option<&'a str>,
    command: Option<&'a str>,
    counts: Cells,
    metrics: Cells,
    coverage_percent: Coverages,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Values<Baseline>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change_percent: Option<Changes>,
}

#[derive(Serialize)]
struct Values<Cells> {
    counts: Cells,
    metrics: Cells,
}

/// An object of these keys and values.
struct Map<Pairs>(Pairs);

impl<Key: Serialize, Value: Serialize, Pairs: Iterator<Item = (Key, Value)> + Clone> Serialize
    for Map<Pairs>
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

pub fn entry<'a>(source: Source<'a>, row: &'a Row) -> impl Serialize + use<'a> {
    let Values { counts, metrics } = by_kind(row.values.iter().map(|value| (&value.field, value.known())));
    let compared = row.compared.as_ref().map(|compared| compared.iter());
    Entry {
        source: source.name,
        params: source.params,
        interval: row.interval,
        time_s: row.time_s,
        place: row.part.place.as_deref(),
        pmu: row.part.pmu.as_deref(),
        cgroup: row.part.cgroup.as_deref(),
        command: row.part.command.as_deref(),
        counts,
        metrics,
        coverage_percent: Map(row.values.iter().map(|value| (&*value.field.name, value.coverage_percent()))),
        baseline: compared.clone().map(|all| by_kind(all.map(|one| (&one.field, one.before)))),
        change_percent: compared.map(|all| Map(all.map(|one| (&*one.field.name, one.change_percent)))),
    }
}

fn by_kind<'a>(numbers: impl Iterator<Item = (&'a Field, Option<Number>)> + Clone) -> Values<impl Serialize> {
    let of = |kind: Kind| {
        let own = numbers.clone().filter(move |(field, _)| field.kind == kind);
        Map(own.map(|(field, number)| (&*field.name, exact(number))))
    };
    Values { counts: of(Kind::Count), metrics: of(Kind::Metric) }
}

#[derive(Serialize)]
pub struct GateEntry<'a> {
    #[serde(flatten)]
    gate: &'a Gate,
    fields: IndexSet<&'a str>,
    regressions: Vec<Regression<'a>>,
}

#[derive(Serialize)]
struct Regression<'a> {
    params: &'a Params,
    field: &'a str,
    change_percent: Option<f64>,
}

pub fn gate(gate: &Gate) -> GateEntry<'_> {
    let regressions = gate.regressions().map(|item| Regression {
        params: &item.params,
        field: &item.field.name,
        change_percent: item.change.percent,
    });
    let fields = gate.items().iter().map(|item| item.field.name.as_str()).collect();
    GateEntry { gate, fields, regressions: regressions.collect() }
}
