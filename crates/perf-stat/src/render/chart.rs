//! Fields over time or, with a baseline, their changes.

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};
use shared::chart::{Bar, Bars, Direction, Lines, Panel, Series};

use super::comparison::Baseline;
use super::part_name;
use crate::row::{Row, Value};
use crate::tally::Tally;

/// How many fields are drawn when none were chosen.
const DEFAULT_PANELS: usize = 6;

/// A panel for each field. Unless `are_chosen`, those are the ratios, or failing them the counts.
pub fn over_time(tally: &Tally, rows: &[Row<'_>], are_chosen: bool) -> Result<Lines> {
    let mut fields: IndexMap<&str, &Value<'_>> = IndexMap::new();
    for value in rows.iter().flat_map(|row| &row.values).filter(|value| value.number.is_some()) {
        fields.entry(value.field).or_insert(value);
    }
    if !are_chosen {
        let has_ratios = fields.values().any(|value| value.is_ratio);
        fields.retain(|_, value| value.is_ratio == has_ratios);
        fields.truncate(DEFAULT_PANELS);
    }
    if fields.is_empty() {
        bail!("{}: no field has a value, so there is nothing to draw", tally.source);
    }

    // Several runs in a file each start their clock anew.
    let has_clock = rows.iter().all(|row| row.time_s.is_some()) && rows.is_sorted_by_key(|row| row.time_s);
    let time =
        |row: &Row<'_>| row.time_s.filter(|_| has_clock).unwrap_or(row.interval.unwrap_or_default() as f64);
    let mut names = IndexSet::new();
    let series_of_row: Vec<usize> = rows.iter().map(|row| names.insert_full(part_name(row)).0).collect();
    let panel = |field: &&Value<'_>| {
        let mut series: Vec<Series> =
            names.iter().map(|name| Series { name: name.clone(), points: Vec::new() }).collect();
        for (row, &index) in rows.iter().zip(&series_of_row) {
            let value = row.values.iter().find(|value| value.field == field.field);
            series[index].points.push((time(row), value.and_then(|value| value.number)));
        }
        let unit = if field.unit.is_empty() { "events" } else { field.unit };
        let per = if field.is_ratio { "" } else { " in each interval" };
        Panel { value_axis: format!("{} ({unit}{per})", field.field), series }
    };
    Ok(Lines {
        title: tally.source.clone(),
        time_axis: if has_clock { "Time (s)" } else { "Run or interval (number)" }.to_owned(),
        panels: fields.values().map(panel).collect(),
    })
}

pub fn changes(tally: &Tally, rows: &[Row<'_>], baseline: &Baseline<'_>) -> Bars {
    let mut bars = Vec::new();
    for row in rows {
        let interval = row.interval.map(|interval| format!("interval {interval}")).unwrap_or_default();
        for compared in baseline.compare(row).into_iter().filter(|compared| compared.is_relevant) {
            let kind = if compared.field.is_ratio { "ratio" } else { "count" };
            let label = format!("{interval} {} {}", part_name(row), compared.field.field).trim().to_owned();
            bars.push(Bar {
                label,
                parts: compared.change_percent.map(|change| (kind.to_owned(), change)).into_iter().collect(),
            });
        }
    }
    Bars {
        title: format!("{} against {}", tally.source, baseline.source),
        value_axis: "Change (%)".to_owned(),
        direction: Direction::Rows,
        bars,
    }
}
