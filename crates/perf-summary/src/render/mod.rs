//! The output formats.

mod chart;
mod csv;
mod json;
mod original;
mod tables;

use anyhow::Result;
use shared::app::Format;
use shared::table::{self, Cell, Style};
use shared::warning::Warnings;

use crate::cli::Options;
use crate::compare::{Comparison, CostUnit};
use crate::profile::Name;
use crate::recording::Recording;

pub fn write(
    options: &Options,
    recording: &Recording,
    comparison: Option<&Comparison>,
    warnings: &mut Warnings,
) -> Result<()> {
    let top = options.top;
    if options.format.is_none() {
        original::explain_gaps(recording, warnings);
    }
    let plain = options.output.plain_style();
    options.output.write(warnings, |out| match (options.format, comparison) {
        (None, _) => original::write(out, recording, top),
        (Some(Format::Table), _) => table::write(out, &tables::all(recording, comparison, top), plain),
        (Some(Format::Markdown), _) => {
            table::write(out, &tables::all(recording, comparison, top), Style::Markdown)
        }
        (Some(Format::Csv), None) => csv::profile(out, recording, top),
        (Some(Format::Csv), Some(comparison)) => csv::changes(out, recording, comparison, top),
        (Some(Format::Json), _) => json::write(out, recording, comparison, top, warnings),
        (Some(Format::Svg), None) => chart::threads(recording, top).write(out),
        (Some(Format::Svg), Some(comparison)) => chart::changes(comparison, top).write(out),
    })
}

fn cell(name: &Name) -> Cell {
    name.as_deref().into()
}

/// A title that says so if only the first `top` of `count` are shown.
fn top_title(title: &str, top: usize, count: usize) -> String {
    if count > top { format!("{title} (top {top} of {count})") } else { title.to_owned() }
}

/// A unit of cost for people, and the factor that leads to it. Samples per operation are tiny numbers.
fn readable(unit: CostUnit) -> (&'static str, f64) {
    match unit {
        CostUnit::Samples => ("samples", 1.0),
        CostUnit::SamplesPerOp => ("samples per million operations", 1e6),
    }
}
