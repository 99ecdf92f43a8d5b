//! Tables for people.

mod comparison;
mod overview;
mod single;

use anyhow::Result;
use shared::experiment::Field;
use shared::table::{Cell, Table};

use super::{Measurements, cells};
use crate::compute::latency::{TOTAL, used_parts};
use crate::compute::measure::Measurement;
use crate::compute::results::{Entry, Results};
use crate::model::field::{LATENCY, REQUESTS};

pub fn all(measurements: Measurements<'_>) -> Result<Vec<Table>> {
    let Measurements { results, presentation } = measurements;
    if presentation.leads_with_summary {
        let mut tables = measurements.summary(presentation.view.is_matrix())?.tables()?;
        // The summary has no place for the settings or the cores of each run.
        let has_cores = results.has_cores() && !presentation.view.is_given();
        if has_cores || !results.runs[0].data.settings.is_empty() {
            tables.extend(overview::tables(results)?);
        }
        Ok(tables)
    } else if results.experiment.has_baseline {
        Ok(comparison::tables(results))
    } else if results.runs.len() == 1 && !results.is_series {
        Ok(single::tables(results))
    } else {
        overview::tables(results)
    }
}

/// What a row or a column shows of each measurement.
#[derive(Clone, Copy)]
enum Item<'a> {
    Requests,
    Total,
    Part(&'a str),
    Share(&'a str),
    /// With its position among a measurement's values.
    Field(usize, &'a Field),
}

impl<'a> Item<'a> {
    fn name(self) -> &'a str {
        match self {
            Self::Requests => REQUESTS,
            Self::Total => TOTAL,
            Self::Part(name) | Self::Share(name) => name,
            Self::Field(_, field) => &field.name,
        }
    }

    fn cell(self, measurement: &Measurement) -> Cell {
        match self {
            Self::Requests => cells::requests(measurement.requests()),
            Self::Total => Cell::legible(measurement.total(), 2),
            Self::Part(name) => Cell::legible(measurement.part(name), 2),
            Self::Share(name) => Cell::rounded(measurement.share_percent(name), 1),
            Self::Field(position, field) => field_cell(field, measurement.value(position)),
        }
    }

    fn share(self, measurement: &Measurement) -> Cell {
        match self {
            Self::Part(name) => Self::Share(name).cell(measurement),
            Self::Total => Cell::rounded(measurement.total().map(|_| 100.0), 1),
            Self::Requests | Self::Share(_) | Self::Field(..) => Cell::Blank,
        }
    }
}

/// `None` unless the latency is one of the fields.
fn stack_parts<'a>(results: &Results<'a>) -> Option<Vec<&'a str>> {
    results.fields.position(LATENCY)?;
    Some(used_parts(results.entries.iter().flat_map(|entry| &entry.measurement.latency)))
}

/// Returns the fields that the table of the stack, if there is one, does not show.
fn other_fields<'a>(results: &Results<'a>) -> Vec<Item<'a>> {
    let has_stack = results.fields.position(LATENCY).is_some();
    let fields = results.fields.shown.iter().enumerate().map(|(at, shown)| Item::Field(at, &shown.field));
    fields.filter(|field| !(has_stack && [LATENCY, REQUESTS].contains(&field.name()))).collect()
}

fn field_cell(field: &Field, value: Option<f64>) -> Cell {
    match value {
        Some(_) if !field.unit.is_empty() => field.cell(value, None),
        value => cells::figure(value),
    }
}

/// `l3-2mb (L3, roi-begin to roi-end, core 1)`
fn title(Entry { run, extent, measurement, .. }: &Entry<'_>) -> String {
    let mut title = format!("{} ({}, {} to {}", run.name(), run.data.llc, extent.from.name, extent.to.name);
    title.extend((extent.passes > 1).then(|| format!(", {} passes", extent.passes)));
    title.extend(measurement.core.map(|core| format!(", core {core}")));
    title.extend(cells::settings(&run.data.settings).map(|(key, value)| format!(", {key} = {value}")));
    title + ")"
}
