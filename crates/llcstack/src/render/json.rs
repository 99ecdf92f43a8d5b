//! A `windows` list, and the summary.

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use shared::experiment::Params;
use shared::report::json::Object;
use shared::table::Cell;

use super::{Measurements, cells};
use crate::compute::compare::Comparison;
use crate::compute::latency::{Latency, UNACCOUNTED};
use crate::compute::measure::Measurement;
use crate::compute::results::Entry;
use crate::model::field::{Fields, Unit};

#[derive(Serialize)]
struct WindowEntry<'a> {
    dir: String,
    from: &'a str,
    to: &'a str,
    from_time_ns: Option<f64>,
    to_time_ns: Option<f64>,
    llc: &'a str,
    #[serde(flatten)]
    stack: StackEntry<'a>,
    share_percent: IndexMap<&'a str, Option<f64>>,
    cores: Vec<StackEntry<'a>>,
    config: IndexMap<&'a str, Cell>,
    change: Option<StackEntry<'a>>,
    params: &'a Params,
}

/// A measurement, or its difference from the baseline's.
#[derive(Serialize)]
struct StackEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    core: Option<usize>,
    requests: Cell,
    total_ns: Option<f64>,
    #[serde(flatten)]
    in_unit: InUnit,
    components: IndexMap<&'a str, Option<f64>>,
    fields: IndexMap<&'a str, Cell>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum InUnit {
    Ns { unaccounted_ns: Option<f64> },
    Cycles { total_cycles: Option<f64>, unaccounted_cycles: Option<f64> },
}

pub fn write(
    object: &mut Object<'_>,
    Measurements { results, presentation }: Measurements<'_>,
) -> Result<()> {
    object.field("unit", results.fields.unit.name())?;
    object.field("baseline", results.experiment.has_baseline.then(|| presentation.baseline.join(", ")))?;
    object.list("windows", results.windows().map(|entries| WindowEntry::new(entries, results.fields)))?;
    results.summary.write_json(object)
}

impl<'a> WindowEntry<'a> {
    fn new(entries: &'a [Entry<'_>], fields: &'a Fields) -> Self {
        let Entry { run, extent, measurement, comparison } = &entries[0];
        let parts = measurement.latency.iter().flat_map(Latency::part_names);
        Self {
            dir: run.name(),
            from: &extent.from.name,
            to: &extent.to.name,
            from_time_ns: extent.from.time_ns(),
            to_time_ns: extent.to.time_ns(),
            llc: &run.data.llc,
            stack: StackEntry::measured(measurement, fields),
            share_percent: parts.map(|name| (name, measurement.share_percent(name))).collect(),
            cores: entries[1..].iter().map(|core| StackEntry::measured(core.measurement, fields)).collect(),
            config: cells::settings(&run.data.settings).collect(),
            change: comparison.as_ref().map(|comparison| StackEntry::changed(comparison, fields)),
            params: &run.params,
        }
    }
}

impl<'a> StackEntry<'a> {
    fn measured(measurement: &'a Measurement, fields: &'a Fields) -> Self {
        let components = measurement.latency.iter().flat_map(|latency| &latency.components);
        Self {
            core: measurement.core,
            requests: cells::requests(measurement.requests()),
            total_ns: measurement.latency.as_ref().and_then(|latency| latency.total_ns),
            in_unit: InUnit::new(fields.unit, measurement.total(), measurement.part(UNACCOUNTED)),
            components: components.map(|(name, part)| (&**name, part.mean)).collect(),
            fields: by_field(fields, |position| measurement.value(position)),
        }
    }

    fn changed(comparison: &Comparison<'a>, fields: &'a Fields) -> Self {
        Self {
            core: None,
            requests: cells::number(comparison.requests.difference()),
            total_ns: comparison.total_ns.difference(),
            in_unit: InUnit::new(
                fields.unit,
                comparison.total.difference(),
                comparison.unaccounted.difference(),
            ),
            components: comparison
                .components
                .iter()
                .map(|(name, change)| (*name, change.difference()))
                .collect(),
            fields: by_field(fields, |position| comparison.fields[position].difference()),
        }
    }
}

impl InUnit {
    fn new(unit: Unit, total: Option<f64>, unaccounted: Option<f64>) -> Self {
        match unit {
            Unit::Ns => Self::Ns { unaccounted_ns: unaccounted },
            Unit::Cycles => Self::Cycles { total_cycles: total, unaccounted_cycles: unaccounted },
        }
    }
}

fn by_field(fields: &Fields, value: impl Fn(usize) -> Option<f64>) -> IndexMap<&str, Cell> {
    let names = fields.shown.iter().map(|shown| shown.field.name.as_str());
    names.enumerate().map(|(position, name)| (name, cells::number(value(position)))).collect()
}
