//! A line for each value, so that the columns are the same whatever was counted.

use std::io::Write;

use anyhow::Result;
use shared::report::ParamColumns;
use shared::table::{CsvFields, CsvWriter};

use super::{Source, exact};
use crate::compute::row::{Field, Row};
use crate::compute::tally::Split;

const COLUMNS: [&str; 9] =
    ["source", "interval", "time_s", "place", "pmu", "cgroup", "field", "unit", "value"];

pub struct Writer<'a> {
    csv: CsvWriter<'a>,
    has_command: bool,
    params: ParamColumns,
    /// The source and interval that `first` is spelt for.
    spelt_for: Option<(String, Option<u64>)>,
    /// The columns that all rows of an interval begin with.
    first: CsvFields,
}

impl<'a> Writer<'a> {
    pub fn new(
        out: &'a mut dyn Write,
        has_baseline: bool,
        split: Split,
        params: ParamColumns,
    ) -> Result<Self> {
        let figures: &[&str] =
            if has_baseline { &["baseline", "change_percent"] } else { &["coverage_percent"] };
        let columns = COLUMNS.iter().chain(figures).copied().chain(split.command.then_some("command"));
        let csv = params.csv(out, columns)?;
        Ok(Self { csv, has_command: split.command, params, spelt_for: None, first: CsvFields::default() })
    }

    pub fn row(&mut self, source: Source<'_>, row: &Row) -> Result<()> {
        if self
            .spelt_for
            .as_ref()
            .is_none_or(|(name, interval)| *interval != row.interval || name != source.name)
        {
            self.spelt_for = Some((source.name.to_owned(), row.interval));
            self.first.clear();
            self.first.text(source.name).cell(&row.interval.into()).real(row.time_s);
        }
        match &row.compared {
            Some(compared) => compared.iter().filter(|one| one.is_listed).try_for_each(|one| {
                self.line(source, row, &one.field, |line| {
                    line.cell(&exact(one.after)).cell(&exact(one.before)).real(one.change_percent);
                })
            }),
            None => row.values.iter().filter(|value| value.is_listed()).try_for_each(|value| {
                self.line(source, row, &value.field, |line| {
                    line.cell(&exact(value.known())).hundredths(value.coverage.map(u64::from));
                })
            }),
        }
    }

    fn line(
        &mut self,
        source: Source<'_>,
        row: &Row,
        field: &Field,
        figures: impl FnOnce(&mut CsvFields),
    ) -> Result<()> {
        self.csv.row_with(|line| {
            line.fields(&self.first);
            for name in [&row.part.place, &row.part.pmu, &row.part.cgroup] {
                line.text(name.as_deref().unwrap_or_default());
            }
            figures(line.text(&field.name).text(&field.unit));
            if self.has_command {
                line.text(row.part.command.as_deref().unwrap_or_default());
            }
            for name in &self.params.names {
                line.param(source.params.get(name).unwrap_or_default());
            }
        })
    }

    pub fn flush(&mut self) -> Result<()> {
        self.csv.flush()
    }
}
