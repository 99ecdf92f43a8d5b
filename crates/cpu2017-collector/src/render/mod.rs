//! Each kind of result, in each format.

mod commands;
mod runs;
mod times;

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::PossibleValue;
use shared::report::Layout;
use shared::table::{Cell, CsvWriter, Table};

pub use self::commands::Commands;
pub use self::runs::Runs;
pub use self::times::{StudyReport, TimesReport};

/// This tool has no format of its own: the original's layout is its CSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoLayout {}

impl ValueEnum for NoLayout {
    fn value_variants<'a>() -> &'a [Self] {
        &[]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match *self {}
    }
}

impl Layout for NoLayout {}

/// A column's name, whether it is shown, and one row's cell in it.
type Column = (&'static str, bool, Cell);

fn table<'a, T, const N: usize>(
    title: impl Into<String>,
    items: &'a [T],
    columns: impl Fn(&'a T) -> [Column; N],
) -> Table {
    let shown = |item| columns(item).into_iter().filter(|(_, is_shown, _)| *is_shown);
    let header = items.iter().take(1).flat_map(shown).map(|(name, ..)| name);
    Table::new(title, header).with_rows(items.iter().map(|item| shown(item).map(|(.., cell)| cell).collect()))
}

fn write_csv(out: &mut dyn Write, table: Table) -> Result<()> {
    let mut csv = CsvWriter::new(out, &table.header)?;
    table.rows.into_iter().try_for_each(|row| csv.row(row))?;
    csv.flush()
}
