//! The output formats.

mod json;
mod original;
mod runs;

use std::path::Path;

use anyhow::Result;
use shared::table::{self, Cell, Style, Table};
use shared::warning::Warnings;

pub use self::runs::write as runs;
use crate::cli::{Format, Options};
use crate::collect::Row;
use crate::status::Status;

pub fn rows(options: &Options, rows: &[Row], warnings: &mut Warnings) -> Result<()> {
    match options.format {
        Format::Csv => original::warn_of_commas(rows, warnings),
        Format::Json => json::warn_of_lost_bytes(rows, warnings),
        Format::Table | Format::Markdown => {}
    }
    options.output.write(warnings, |out| match options.format {
        Format::Csv => original::write(out, rows, options),
        Format::Json => json::write(out, rows, warnings),
        Format::Table | Format::Markdown => table::write(out, &[summary(rows, options)], style(options)),
    })
}

fn style(options: &Options) -> Style {
    match options.format {
        Format::Markdown => Style::Markdown,
        _ => options.output.plain_style(),
    }
}

/// Whole paths would not fit a screen, so the table names files within their run folder.
fn summary(rows: &[Row], options: &Options) -> Table {
    let last_part = |path: Option<&Path>| {
        Cell::from(path.and_then(Path::file_name).map(|name| name.display().to_string()))
    };
    let columns = |row: &Row| {
        let columns = [
            ("name", true, Cell::from(&row.workload.name)),
            ("class", options.classes, row.workload.class.into()),
            ("status", options.status, row.status.map(Status::name).into()),
            ("instructions", options.instructions, row.instructions.into()),
            ("commands", true, row.dir.as_ref().map(|_| row.commands.len()).into()),
            ("folder", true, last_part(row.dir.as_deref())),
            ("exe", true, last_part(row.exe())),
        ];
        columns.into_iter().filter(|(_, is_shown, _)| *is_shown)
    };
    let header = rows.iter().take(1).flat_map(columns).map(|(name, ..)| name);
    Table::new("", header).with_rows(rows.iter().map(|row| columns(row).map(|(.., cell)| cell).collect()))
}
