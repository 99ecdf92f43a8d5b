//! The summary as a table and as a chart.

use shared::chart::Chart;
use shared::experiment::{Field, Row, Summary};
use shared::number::quantity::decimals_for;
use shared::table::{Cell, Table};

use super::is_visible;
use crate::compute::summary::CPUS;

pub fn table(summary: &Summary, title: &str) -> Table {
    let params = summary.param_columns();
    let names = summary.fields.iter().map(|field| field.name.as_str());
    let decimals: Vec<usize> = summary.fields.iter().map(|field| decimals(summary, field)).collect();
    let cells = |rows: &[Row]| {
        let means = rows.iter().zip(&decimals).map(|(row, &decimals)| match &*row.field.name {
            "samples" => Cell::rounded(row.mean(), 0),
            _ => Cell::legible(row.mean(), decimals),
        });
        params.cells(&rows[0].params).chain(means).collect()
    };
    let rows = summary.rows.chunks(summary.fields.len().max(1)).map(cells);
    params.table(title, names).with_rows(rows)
}

/// The same throughout a column, so that its points line up. Only a tiny value takes more.
fn decimals(summary: &Summary, field: &Field) -> usize {
    let needed = summary.rows_of(field).filter_map(Row::mean).map(|mean| decimals_for(mean, 2));
    needed.max().unwrap_or(0).clamp(2, 4)
}

pub fn chart(summary: &Summary, is_chosen: bool) -> Chart {
    let peak = |field: &Field| summary.rows_of(field).filter_map(Row::mean).fold(0.0, f64::max);
    // Idle time would dwarf the rest on a large machine.
    let is_left_out = |name: &str| ["idle", "busy", "samples"].contains(&name) || name.starts_with("nle");
    let mut fields = summary.fields.clone();
    fields.retain(|field| is_chosen || !is_left_out(&field.name));
    let greatest = fields.iter().filter(|field| field.unit == CPUS).map(peak).fold(0.0, f64::max);
    fields.retain(|field| is_chosen || field.unit != CPUS || is_visible(peak(field), greatest));
    summary.chart("CPU load", &fields)
}
