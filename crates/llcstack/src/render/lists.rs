//! The output of `--list` and `--show-counters`.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::Serialize;
use shared::experiment::{Params, Run};
use shared::report::json::Object;
use shared::report::{ParamColumns, Report};
use shared::table::{Cell, CsvWriter, Page, Table};

use super::Layout;
use crate::model::field::BUILT_IN;
use crate::model::simulation::Moment;

const SNAPSHOT_KEYS: [&str; 3] = ["dir", "snapshot", "time_ns"];
const NO_LAYOUT: &str = "the original has no layout for a list";

/// The snapshots of each run.
pub struct Timelines<'a>(pub &'a [Run<Vec<Moment>>]);

/// The names of the counters of all runs.
pub struct Counters<'a>(pub BTreeSet<&'a str>);

#[derive(Serialize)]
struct SnapshotEntry<'a> {
    #[serde(flatten)]
    cells: IndexMap<&'a str, Cell>,
    params: &'a Params,
}

impl Timelines<'_> {
    fn rows(&self) -> impl Iterator<Item = ([Cell; 3], &Params)> {
        self.0.iter().flat_map(|run| {
            let cells =
                |moment: &Moment| [run.name().into(), (&moment.name).into(), Cell::exact(moment.time_ns())];
            run.data.iter().map(move |moment| (cells(moment), &run.params))
        })
    }
}

impl Report for Timelines<'_> {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        let row = |moment: &Moment| vec![(&moment.name).into(), Cell::rounded(moment.time_ns(), 1)];
        let table = |run: &Run<Vec<Moment>>| {
            Table::new(run.name(), ["snapshot", "simulated time (ns)"]).with_rows(run.data.iter().map(row))
        };
        page.tables(&self.0.iter().map(table).collect::<Vec<_>>())
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        let columns = ParamColumns::of(self.0.iter().map(|run| &run.params));
        let mut csv = columns.csv(out, SNAPSHOT_KEYS)?;
        self.rows()
            .try_for_each(|(cells, params)| csv.row(cells.into_iter().chain(columns.cells(params))))?;
        csv.flush()
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        let entry = |(cells, params)| SnapshotEntry {
            cells: SNAPSHOT_KEYS.into_iter().zip::<[Cell; 3]>(cells).collect(),
            params,
        };
        object.list("snapshots", self.rows().map(entry))
    }

    fn own(&mut self, _: Layout, _: &mut dyn Write) -> Result<()> {
        bail!(NO_LAYOUT)
    }
}

impl Counters<'_> {
    fn rows(&self) -> impl Iterator<Item = Vec<Cell>> {
        let fields = BUILT_IN.into_iter().map(|(name, _)| vec![name.into(), "field".into()]);
        fields.chain(self.0.iter().map(|&name| vec![name.into(), "counter".into()]))
    }
}

impl Report for Counters<'_> {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        let row = |name: &str| vec![name.into()];
        page.tables(&[
            Table::new("", ["field"]).with_rows(BUILT_IN.map(|(name, _)| row(name))),
            Table::new("", ["counter"]).with_rows(self.0.iter().copied().map(row)),
        ])
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        let mut csv = CsvWriter::new(out, ["name", "kind"])?;
        self.rows().try_for_each(|row| csv.row(row))?;
        csv.flush()
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        object.list("fields", BUILT_IN.map(|(name, _)| name))?;
        object.list("counters", &self.0)
    }

    fn own(&mut self, _: Layout, _: &mut dyn Write) -> Result<()> {
        bail!(NO_LAYOUT)
    }
}
