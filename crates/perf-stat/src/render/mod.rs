//! The output formats.

mod chart;
mod comparison;
mod csv;
mod json;
mod original;
mod tables;

use std::io::Write;

use anyhow::Result;
use shared::json::Object;
use shared::table::{self, Cell, Style};
use shared::warning::Warnings;

use self::comparison::Baseline;
use crate::cli::{Format, Options};
use crate::row::Row;
use crate::tally::{Split, Tally};

#[derive(Clone, Copy)]
pub struct Results<'a> {
    pub tally: &'a Tally,
    pub baseline: Option<&'a Tally>,
}

/// Writes finished results.
pub fn write(
    out: &mut dyn Write,
    options: &Options,
    results: Results<'_>,
    warnings: &Warnings,
) -> Result<()> {
    let Results { tally, baseline } = results;
    let fields = options.fields.as_deref();
    let baseline = baseline.map(|tally| Baseline::new(tally, fields));
    let (mut rows, baseline) = (tally.rows(fields), baseline.as_ref());
    match options.format {
        Format::Raw => rows.try_for_each(|row| original::raw(out, &row, tally.split != Split::default())),
        Format::Data => rows.try_for_each(|row| original::data(out, &row)),
        Format::Table | Format::Markdown => {
            table::write(out, &tables::all(tally, rows.collect(), baseline), style(options))
        }
        Format::Csv => {
            let mut writer = csv::writer(out, baseline.is_some())?;
            rows.try_for_each(|row| csv::write(&mut writer, &tally.source, &row, baseline))?;
            writer.flush()
        }
        Format::Json => {
            let mut object = Object::begin(out)?;
            object
                .list_with("rows", |list| rows.try_for_each(|row| list.push(json::entry(&row, baseline))))?;
            object.finish(warnings)
        }
        Format::Svg => match baseline {
            Some(baseline) => chart::changes(tally, &rows.collect::<Vec<_>>(), baseline).write(out),
            None => chart::over_time(tally, &rows.collect::<Vec<_>>(), fields.is_some())?.write(out),
        },
    }
}

/// Takes a row and the name of its source.
pub type Emit<'a> = &'a mut dyn FnMut(&str, &Row<'_>) -> Result<()>;

/// Writes each row as soon as `produce` emits it.
pub fn stream(
    out: &mut dyn Write,
    options: &Options,
    warnings: &mut Warnings,
    produce: impl FnOnce(Emit<'_>, &mut Warnings) -> Result<()>,
) -> Result<()> {
    match options.format {
        Format::Csv => {
            let mut writer = csv::writer(out, false)?;
            produce(
                &mut |source, row| csv::write(&mut writer, source, row, None).and_then(|()| writer.flush()),
                warnings,
            )
        }
        Format::Json => {
            let mut object = Object::begin(out)?;
            object.list_with("rows", |list| {
                produce(&mut |_, row| list.push(json::entry(row, None)).and_then(|()| list.flush()), warnings)
            })?;
            object.finish(warnings)
        }
        format => {
            let mut emit = |source: &str, row: &Row<'_>| {
                match format {
                    Format::Raw => original::raw(out, row, true)?,
                    Format::Data => original::data(out, row)?,
                    _ => {
                        table::write(out, &[tables::single(source, row)], style(options))?;
                        writeln!(out)?;
                    }
                }
                Ok(out.flush()?)
            };
            produce(&mut emit, warnings)
        }
    }
}

fn style(options: &Options) -> Style {
    match options.format {
        Format::Markdown => Style::Markdown,
        _ => options.output.plain_style(),
    }
}

const KEY_NAMES: [&str; 5] = ["interval", "time_s", "place", "pmu", "cgroup"];

/// What says which row this is, as in [`KEY_NAMES`].
fn keys(row: &Row<'_>) -> [Cell; 5] {
    [
        row.interval.into(),
        Cell::rounded(row.time_s, 3),
        row.place.as_deref().into(),
        row.pmu.into(),
        row.cgroup.as_deref().into(),
    ]
}

/// The row's place, PMU and cgroup, where it has them.
fn part_name(row: &Row<'_>) -> String {
    [row.place.as_deref(), row.pmu, row.cgroup.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" ")
}
