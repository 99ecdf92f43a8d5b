//! The output of `--list`.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use shared::report::Report;
use shared::report::json::Object;
use shared::table::{Cell, Page};

use super::{Column, NoLayout};
use crate::model::query::ListedRun;

pub struct Runs(Vec<RunEntry>);

#[derive(Serialize)]
pub struct RunEntry {
    pub label: String,
    pub size: &'static str,
    pub tune: &'static str,
    pub num: Option<String>,
    expid: Option<String>,
    workloads: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

impl From<ListedRun> for RunEntry {
    fn from(ListedRun { id, workloads, files }: ListedRun) -> Self {
        // As in the names of run folders and of result files.
        let digits = if files.is_empty() { 4 } else { 3 };
        Self {
            label: id.experiment.label.display().to_string(),
            size: id.experiment.size.name(),
            tune: id.experiment.tune.name(),
            num: id.number.map(|number| format!("{number:0digits$}")),
            expid: id.expid.map(|expid| expid.display().to_string()),
            workloads,
            files: files.iter().map(|file| file.display().to_string()).collect(),
        }
    }
}

impl RunEntry {
    fn columns(&self, workloads: Column, files: String) -> [Column; 7] {
        [
            ("label", true, (&self.label).into()),
            ("size", true, self.size.into()),
            ("tune", true, self.tune.into()),
            ("num", true, self.num.as_ref().into()),
            ("expid", true, self.expid.as_ref().into()),
            workloads,
            ("files", !self.files.is_empty(), files.into()),
        ]
    }

    /// Without their folder, which is the one that the user named.
    pub fn file_names(&self) -> String {
        let names = self.files.iter().map(|file| file.rsplit('/').next().unwrap_or(file));
        names.collect::<Vec<_>>().join(" ")
    }
}

impl Runs {
    pub fn new(runs: Vec<ListedRun>) -> Self {
        Self(runs.into_iter().map(RunEntry::from).collect())
    }
}

impl Report for Runs {
    type Layout = NoLayout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        let count = |run: &RunEntry| ("workloads", true, Cell::from(run.workloads.len()));
        page.table(
            &super::table("", &self.0, |run| run.columns(count(run), run.file_names()))
                .without_empty_columns(),
        )
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        let rows: Vec<_> =
            self.0.iter().flat_map(|run| run.workloads.iter().map(move |name| (run, name))).collect();
        let table = super::table("", &rows, |&(run, name)| {
            run.columns(("workload", true, name.into()), run.files.join(" "))
        });
        super::write_csv(out, table)
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        object.list("runs", &self.0)
    }

    fn own(&mut self, layout: NoLayout, _: &mut dyn Write) -> Result<()> {
        match layout {}
    }
}
