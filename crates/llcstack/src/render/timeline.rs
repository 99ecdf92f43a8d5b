//! The output of `--list`.

use anyhow::Result;
use indexmap::IndexMap;
use shared::app::Format;
use shared::json::Object;
use shared::table::{self, Cell, CsvWriter, Style, Table};
use shared::warning::Warnings;

use super::nanoseconds;
use crate::cli::Options;
use crate::simulation::Timeline;

const KEYS: [&str; 3] = ["dir", "snapshot", "time_ns"];

pub fn write(options: &Options, timelines: &[Timeline], warnings: &mut Warnings) -> Result<()> {
    for timeline in
        timelines.iter().filter(|timeline| timeline.snapshots.iter().any(|(_, time)| time.is_none()))
    {
        let message =
            format_args!("{}: no barrier.global_time, so the snapshots have no times", timeline.dir);
        warnings.add("runs without a global clock", message);
    }
    let mut rows = timelines.iter().flat_map(rows);
    let tables = || -> Vec<Table> {
        let table = |timeline: &Timeline| {
            let rows = self::rows(timeline).map(|[_, name, time]| vec![name, time]);
            Table::new(&timeline.dir, ["snapshot", "simulated time (ns)"]).with_rows(rows)
        };
        timelines.iter().map(table).collect()
    };
    options.output.write(warnings, |out| match options.format {
        Some(Format::Csv) => {
            let mut csv = CsvWriter::new(out, KEYS)?;
            rows.try_for_each(|row| csv.row(row))?;
            csv.flush()
        }
        Some(Format::Json) => {
            let mut object = Object::begin(out)?;
            object
                .list("snapshots", rows.map(|row| KEYS.into_iter().zip(row).collect::<IndexMap<_, _>>()))?;
            object.finish(warnings)
        }
        Some(Format::Markdown) => table::write(out, &tables(), Style::Markdown),
        _ => table::write(out, &tables(), options.output.plain_style()),
    })
}

fn rows(timeline: &Timeline) -> impl Iterator<Item = [Cell; 3]> {
    let row = |(name, time): &(String, _)| {
        [(&timeline.dir).into(), name.into(), Cell::rounded(nanoseconds(*time), 1)]
    };
    timeline.snapshots.iter().map(row)
}
