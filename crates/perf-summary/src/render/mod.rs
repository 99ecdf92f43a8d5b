//! The output formats.

mod chart;
mod comparison;
mod csv;
mod flame_graph;
mod folded;
mod headline;
mod json;
mod original;
mod tables;

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use shared::base::{Outcome, Warnings};
use shared::chart::{Chart, Figure};
use shared::experiment::Gate;
use shared::report::json::Object;
use shared::report::{Destination, Format, View};
use shared::table::{Cell, Page};

use crate::compare::Rules;
use crate::model::{Name, Profile};
use crate::study::Study;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    #[value(skip)]
    Original,
    Folded,
    Flamegraph,
}

impl shared::report::Layout for Layout {
    fn is_picture(self) -> bool {
        self == Self::Flamegraph
    }
}

#[derive(Clone, Debug)]
pub struct Presentation {
    pub top: usize,
    /// Whether tables, CSV and charts show the summary in place of the functions.
    pub summary: bool,
    pub view: View,
    pub rules: Rules,
}

pub fn write(
    study: &Study<'_>,
    presentation: &Presentation,
    destination: &Destination<Layout>,
    warnings: &mut Warnings,
) -> Result<Outcome> {
    if destination.format == Format::Own(Layout::Original) {
        original::explain_gaps(study, warnings);
    }
    destination.write(&mut Report { study, presentation, figure: &destination.figure }, warnings)
}

struct Report<'a> {
    study: &'a Study<'a>,
    presentation: &'a Presentation,
    figure: &'a Figure,
}

impl shared::report::Report for Report<'_> {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        if self.study.summary.has_baseline {
            comparison::write(page, self.study, self.presentation)
        } else {
            tables::write(page, self.study, self.presentation)
        }
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        csv::write(out, self.study, self.presentation)
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        json::write(object, self.study, self.presentation)
    }

    fn chart(&mut self) -> Result<Chart> {
        chart::of(self.study, self.presentation)
    }

    fn own(&mut self, layout: Layout, out: &mut dyn Write) -> Result<()> {
        match layout {
            Layout::Original => original::write(out, self.study, self.presentation.top),
            Layout::Folded => folded::write(out, self.study),
            Layout::Flamegraph => flame_graph::write(out, self.study, self.figure),
        }
    }

    fn gate(&self) -> Option<&Gate> {
        self.study.gate.as_ref().filter(|_| self.presentation.rules.is_enforced)
    }
}

fn cell(name: &Name) -> Cell {
    name.as_deref().into()
}

/// A title that says so if only the first `top` of `count` are shown.
fn top_title(title: &str, top: usize, count: usize) -> String {
    if count > top { format!("{title} (top {top} of {count})") } else { title.to_owned() }
}

/// How large a part `--only` has kept.
fn kept_part(profile: &Profile) -> Option<String> {
    let of = profile
        .samples(profile.whole?)
        .map_or("the profile".to_owned(), |samples| format!("{samples} samples"));
    Some(format!("--only keeps {:.2}% of {of}", profile.kept_percent()?))
}

/// A mean over runs. That of one run stays a whole number.
fn mean_samples(samples: Option<f64>, runs: usize) -> Cell {
    if runs == 1 { samples.map(|samples| samples as u64).into() } else { Cell::exact(samples) }
}
