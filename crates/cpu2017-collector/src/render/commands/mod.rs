//! The default output: each workload's program, error files and commands.

mod csv;
mod json;

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use shared::report::Report;
use shared::report::json::Object;
use shared::table::{Cell, Page};

use super::NoLayout;
use crate::collect::Extras;
use crate::model::command::Row;
use crate::model::status::Status;

pub struct Commands<'a> {
    pub rows: &'a [Row],
    pub extras: Extras,
}

impl Report for Commands<'_> {
    type Layout = NoLayout;

    /// Whole paths would not fit a screen, so the table names files within their run folder.
    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        let last_part = |path: Option<&Path>| {
            Cell::from(path.and_then(Path::file_name).map(|name| name.display().to_string()))
        };
        page.table(&super::table("", self.rows, |row| {
            [
                ("name", true, Cell::from(&row.workload.name)),
                ("class", self.extras.classes, row.workload.class().into()),
                ("status", self.extras.status, row.status.map(Status::name).into()),
                ("instructions", self.extras.instructions, row.instructions.into()),
                ("commands", true, row.dir.as_ref().map(|_| row.commands.len()).into()),
                ("folder", true, last_part(row.dir.as_deref())),
                ("exe", true, last_part(row.exe())),
            ]
        }))
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        csv::write(out, self.rows, self.extras)
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        object.list("workloads", self.rows.iter().map(json::workload))
    }

    fn own(&mut self, layout: NoLayout, _: &mut dyn Write) -> Result<()> {
        match layout {}
    }
}
