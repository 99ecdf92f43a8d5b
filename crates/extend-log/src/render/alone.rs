//! Recordings without a log: the mean and the peak for people, and a row for each sample for programs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use anyhow::{Result, bail};
use serde::Serialize;
use shared::chart::Chart;
use shared::experiment::{Filter, Params, Run};
use shared::report::json::Object;
use shared::report::{ParamColumns, Report};
use shared::table::{Cell, Page};

use super::csv::MAX_COLUMNS;
use super::summary::Means;
use super::{Layout, TITLE, over_time};
use crate::Common;
use crate::compute::repeats;
use crate::compute::series::Series;
use crate::model::load::Measure;

pub struct Recordings<'a> {
    pub runs: &'a [Run<Series>],
    pub filter: Filter,
    pub common: &'a Common,
}

#[derive(Serialize)]
struct JsonRecord<'a> {
    name: &'a str,
    param: &'a Params,
    attribute: BTreeMap<&'a str, Cell>,
    sample: usize,
    timestamp: Option<String>,
    length_s: Option<u32>,
    file: &'a str,
}

impl<'a> Recordings<'a> {
    pub fn means(&mut self) -> Result<Means<'a>> {
        Means::new(repeats::means_and_peaks(self.runs), &mut self.filter, self.common)
    }

    /// `Load in CPUs, 2026-03-14 10:00:00 to 10:00:04`
    fn title(&self) -> String {
        let span = |series: &Series| {
            let [start, end] =
                series.period().map(|all| [all.start, all.end].map(|time| series.text(time)))?;
            let date = start.split_inclusive(' ').next().filter(|_| series.is_dated).unwrap_or_default();
            Some(format!(", {start} to {}", end.strip_prefix(date).unwrap_or(&end)))
        };
        let span = if let [only] = self.runs { span(&only.data) } else { None };
        format!("Load in CPUs{}", span.unwrap_or_default())
    }
}

impl Report for Recordings<'_> {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        self.means()?.tables(page, &self.title())
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        if self.common.view.is_given() {
            return self.means()?.csv(out);
        }
        let mut measures = BTreeSet::new();
        for run in self.runs {
            measures.extend(run.data.loads.iter().flat_map(|load| load.known()).map(|(measure, _)| measure));
        }
        if measures.len() > MAX_COLUMNS {
            bail!(
                "the samples have more than the limit of {MAX_COLUMNS} different columns; use --format json"
            );
        }
        let params = ParamColumns::of(self.runs.iter().map(|run| &run.params));
        let names = measures.iter().map(|measure| measure.name());
        let mut csv =
            params.csv(out, ["file", "sample", "timestamp", "length_s"].into_iter().chain(names))?;
        for run in self.runs {
            let file = run.name();
            for (position, load) in run.data.loads.iter().enumerate() {
                let (timestamp, length) = (run.data.timestamp(position), load.length.map(u64::from));
                let origin = [Cell::from(&file), load.index.into(), timestamp.into(), length.into()];
                let values =
                    measures.iter().map(|measure| load.get(measure).map(|value| cell(measure, value)).into());
                csv.row(origin.into_iter().chain(values).chain(params.cells(&run.params)))?;
            }
        }
        csv.flush()
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        let name = self.common.record_name.as_deref().unwrap_or(TITLE);
        object.list_with("records", |list| {
            for run in self.runs {
                let file = run.name();
                for (position, load) in run.data.loads.iter().enumerate() {
                    list.push(JsonRecord {
                        name,
                        param: &run.params,
                        attribute: load.known().map(|(own, value)| (own.name(), cell(own, value))).collect(),
                        sample: load.index,
                        timestamp: run.data.timestamp(position),
                        length_s: load.length,
                        file: &file,
                    })?;
                }
            }
            Ok(())
        })
    }

    fn chart(&mut self) -> Result<Chart> {
        if self.common.view.is_given() {
            self.means()?.chart()
        } else {
            over_time::chart(self.runs, &self.common.fields)
        }
    }

    fn own(&mut self, Layout::Log: Layout, _: &mut dyn Write) -> Result<()> {
        bail!("only a log gives a log")
    }
}

fn cell(measure: &Measure, value: f64) -> Cell {
    if let Measure::Count(_) = measure { Cell::from(value as u64) } else { Cell::exact(value) }
}
