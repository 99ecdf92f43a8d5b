//! Many runs, as the shared views lay them out, and their suites' scores.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use shared::chart::Chart;
use shared::experiment::{Params, Summary};
use shared::report::json::Object;
use shared::report::{ParamColumns, Report, Show, Shown, View};
use shared::table::{Cell, Page};

use super::{json, tables};
use crate::render::NoLayout;
use crate::times::Times;
use crate::times::summary::{CLASS, NAME};

pub struct StudyReport<'a> {
    pub runs: &'a [Times],
    pub summary: &'a Summary,
    pub view: &'a View,
}

#[derive(Serialize)]
struct RunEntry<'a> {
    params: &'a Params,
    #[serde(flatten)]
    times: json::TimesEntry<'a>,
}

impl StudyReport<'_> {
    fn shown(&self) -> Result<Shown<'_>> {
        let mut shown = self.view.of(self.summary)?;
        shown.usual_rows = vec![CLASS.to_owned(), NAME.to_owned()];
        shown.usual_show = Some(if self.summary.has_baseline { Show::Speedup } else { Show::Value });
        shown.is_matrix = true;
        // One run has no legend to name it.
        if let [Times { params, own, comparison, .. }] = self.runs {
            let title = comparison
                .as_ref()
                .map(|comparison| tables::speedup_title(&own.run, &comparison.baseline.run));
            shown.title = title.unwrap_or_else(|| params.label());
        }
        Ok(shown)
    }
}

impl Report for StudyReport<'_> {
    type Layout = NoLayout;

    /// The scores follow, unless the user has laid the table out.
    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        self.shown()?.tables()?.iter().try_for_each(|table| page.table(table))?;
        let scores =
            self.runs.iter().flat_map(|times| times.own.scores.iter().map(move |score| (times, score)));
        if self.view.is_given() || scores.clone().all(|(_, score)| score.value.is_none()) {
            return Ok(());
        }
        let columns = ParamColumns::of(self.runs.iter().map(|times| &times.params));
        let rows = scores.map(|(times, score)| {
            let own: [Cell; 3] = tables::score_columns(score).map(|(.., cell)| cell);
            columns.cells(&times.params).chain(own).collect()
        });
        page.table(&columns.table("", ["suite", "score", "note"]).with_rows(rows).without_blank_columns())
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        self.shown()?.write_csv(out)
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        self.shown()?;
        self.summary.write_json(object)?;
        object.list(
            "runs",
            self.runs.iter().map(|times| RunEntry { params: &times.params, times: json::entry(times) }),
        )
    }

    fn chart(&mut self) -> Result<Chart> {
        self.shown()?.chart()
    }

    fn own(&mut self, layout: NoLayout, _: &mut dyn Write) -> Result<()> {
        match layout {}
    }
}
