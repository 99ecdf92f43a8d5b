//! A row for each component, or for each field, so that every run has the same columns.

use std::io::Write;

use anyhow::Result;
use shared::number::statistics::Change;
use shared::report::ParamColumns;
use shared::table::Cell;

use super::cells;
use crate::compute::latency::UNACCOUNTED;
use crate::compute::results::{Entry, Results};
use crate::model::field::TIME;

pub fn components(out: &mut dyn Write, results: &Results<'_>) -> Result<()> {
    let (unit, has_baseline) = (results.fields.unit.name(), results.experiment.has_baseline);
    let mut columns = vec!["requests".to_owned(), format!("total_{unit}"), "component".to_owned()];
    columns.extend([format!("latency_{unit}"), "share_percent".to_owned()]);
    if has_baseline {
        columns.extend([format!("baseline_{unit}"), format!("change_{unit}")]);
        columns.extend(["baseline_requests", "time_ns", "baseline_time_ns"].map(String::from));
    }
    let time = results.fields.position(TIME);
    write(out, results, columns, |Entry { measurement, comparison, .. }| {
        let row = |name: &str, change: Option<&Change>| {
            let mut row =
                vec![cells::requests(measurement.requests()), Cell::exact(measurement.total()), name.into()];
            row.extend([measurement.part(name), measurement.share_percent(name)].map(Cell::exact));
            if has_baseline {
                row.extend([
                    Cell::exact(change.and_then(|change| change.before)),
                    Cell::exact(change.and_then(|change| change.difference())),
                    cells::number(comparison.as_ref().and_then(|comparison| comparison.requests.before)),
                    Cell::exact(time.and_then(|time| measurement.value(time))),
                    Cell::exact(time.and_then(|time| comparison.as_ref()?.fields[time].before)),
                ]);
            }
            row
        };
        match comparison {
            Some(comparison) => {
                let parts =
                    comparison.components.iter().copied().chain([(UNACCOUNTED, comparison.unaccounted)]);
                parts.map(|(name, change)| row(name, Some(&change))).collect()
            }
            None => measurement
                .latency
                .iter()
                .flat_map(|stack| stack.part_names())
                .map(|name| row(name, None))
                .collect(),
        }
    })
}

pub fn fields(out: &mut dyn Write, results: &Results<'_>) -> Result<()> {
    let has_baseline = results.experiment.has_baseline;
    let mut columns = vec!["field", "unit", "value"];
    columns.extend(["baseline", "change_percent"].into_iter().filter(|_| has_baseline));
    write(out, results, columns.into_iter().map(String::from).collect(), |entry| {
        let fields = results.fields.shown.iter().map(|shown| &shown.field).enumerate();
        let kept = fields.filter(|(_, field)| {
            results.is_series || results.summary.fields.iter().any(|kept| kept.name == field.name)
        });
        let rows = kept.map(|(position, field)| {
            let mut row = vec![
                (&field.name).into(),
                (&field.unit).into(),
                cells::number(entry.measurement.value(position)),
            ];
            if has_baseline {
                let change = entry.comparison.as_ref().map(|comparison| comparison.fields[position]);
                row.push(cells::number(change.and_then(|change| change.before)));
                row.push(Cell::exact(change.and_then(|change| change.percent)));
            }
            row
        });
        rows.collect()
    })
}

/// Each entry's `rows` of `columns`, between the columns that say which entry it is and its run's parameters.
fn write(
    out: &mut dyn Write,
    results: &Results<'_>,
    columns: Vec<String>,
    rows: impl Fn(&Entry<'_>) -> Vec<Vec<Cell>>,
) -> Result<()> {
    let params = ParamColumns::of(results.runs.iter().map(|run| &run.params));
    let mut header = vec!["dir".to_owned()];
    header.extend(results.runs[0].data.settings.keys().cloned());
    header.extend(["from", "to", "from_time_ns", "to_time_ns", "llc", "core"].map(String::from));
    let mut csv = params.csv(out, header.into_iter().chain(columns))?;
    for entry @ Entry { run, extent, measurement, .. } in &results.entries {
        let mut keys = vec![Cell::from(run.name())];
        keys.extend(cells::settings(&run.data.settings).map(|(_, cell)| cell));
        keys.extend([&extent.from.name, &extent.to.name].map(Cell::from));
        keys.extend([extent.from.time_ns(), extent.to.time_ns()].map(Cell::exact));
        keys.extend([(&run.data.llc).into(), cells::core(measurement.core)]);
        for row in rows(entry) {
            csv.row(keys.iter().cloned().chain(row).chain(params.cells(&run.params)))?;
        }
    }
    csv.flush()
}
