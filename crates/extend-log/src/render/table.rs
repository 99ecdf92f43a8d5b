//! A table with a row of means for each configuration.

use anyhow::Result;
use shared::number::quantity::decimals_for;
use shared::table::{Cell, Table, check_size};

use super::csv::cell;
use crate::summary::{Field, Row, Summary};

pub fn means(summary: &Summary) -> Result<Table> {
    let params = summary.telling_params();
    let has_names = summary.rows.iter().any(|row| row.name.is_some());
    let keys = params.iter().map(|&param| summary.params[param].as_str()).chain(has_names.then_some("name"));
    let header = keys.chain(summary.columns.iter().map(|column| column.heading.as_str()));
    let mut table = Table::new("Means by configuration, with load in CPUs", header);
    table.key_columns = params.len() + usize::from(has_names);
    check_size(summary.rows.len(), table.header.len())?;
    let decimals: Vec<usize> =
        summary.columns.iter().map(|column| decimals(summary, &column.field)).collect();
    let cells = |row: &Row| {
        let params = params.iter().map(|&param| row.params[param].as_ref().map_or(Cell::Missing, cell));
        let means = summary.columns.iter().zip(&decimals).map(|(column, &decimals)| match column.field {
            Field::Samples => Cell::rounded(row.mean(&column.field), 0),
            _ => Cell::legible(row.mean(&column.field), decimals),
        });
        params.chain(row.name.as_ref().map(Cell::from)).chain(means).collect()
    };
    Ok(table.with_rows(summary.rows.iter().map(cells)))
}

/// The same throughout a column, so that its points line up. Only a tiny value takes more.
fn decimals(summary: &Summary, field: &Field) -> usize {
    let needed = summary.rows.iter().filter_map(|row| row.mean(field)).map(|mean| decimals_for(mean, 2));
    needed.max().unwrap_or(0).clamp(2, 4)
}
