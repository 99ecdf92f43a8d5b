//! The one way from a format to its writer. A tool makes a [`Report`], and a [`Destination`] writes it.

mod cells;
mod format;
mod gate;
pub mod json;
mod param_columns;
mod summary;
mod view;

use std::io::Write;

use anyhow::{Result, bail};

pub use self::format::{Format, Layout};
use self::json::Object;
pub use self::param_columns::ParamColumns;
pub use self::view::{Parts, Show, Shown, Side, View};
use crate::base::{Outcome, UsageError, Warnings};
use crate::chart::{Chart, Figure};
use crate::experiment::Gate;
use crate::io::held_back;
use crate::io::output::Output;
use crate::table::{Markup, Page};

/// A result that can show itself in every format. Only one of the writing methods is called, once,
/// so a long result may read its input while it is written.
pub trait Report {
    type Layout: Layout;

    /// For `table`, `markdown` and `latex`.
    fn tables(&mut self, page: &mut Page<'_>) -> Result<()>;

    fn csv(&mut self, out: &mut dyn Write) -> Result<()>;

    /// Every key but `warnings`.
    fn json(&mut self, object: &mut Object<'_>) -> Result<()>;

    fn chart(&mut self) -> Result<Chart> {
        Err(UsageError("this result has no chart; choose another format".to_owned()).into())
    }

    fn own(&mut self, layout: Self::Layout, out: &mut dyn Write) -> Result<()>;

    /// Hands over the warnings of input that was read while the result was written.
    fn late_warnings(&mut self) -> Warnings {
        Warnings::default()
    }

    /// The gate of `--fail-on-regression`. Its report is written for every verdict, also under `--strict`.
    fn gate(&self) -> Option<&Gate> {
        None
    }
}

/// Where a result goes, and in which format.
#[derive(Clone, Debug)]
pub struct Destination<Own> {
    pub format: Format<Own>,
    pub output: Output,
    pub figure: Figure,
    /// Whether LaTeX is for `\input` in a table of the user's own layout.
    is_bare: bool,
}

impl<Own: Layout> Destination<Own> {
    pub fn new(format: Format<Own>, output: Output) -> Self {
        Self { format, output, figure: Figure::default(), is_bare: false }
    }

    /// Adds the flags of a view, and fails if the format has no use for them.
    pub fn with_view(self, view: &View) -> Result<Self> {
        if view.shapes_a_chart() && self.format != Format::Svg {
            bail!(UsageError("--chart and --log are for charts; add --format svg".to_owned()));
        }
        if view.is_given() && matches!(self.format, Format::Own(_)) {
            bail!(UsageError("this format has a fixed layout; choose a table, csv or svg".to_owned()));
        }
        let is_picture = match self.format {
            Format::Own(layout) => layout.is_picture(),
            format => format == Format::Svg,
        };
        if view.figure.is_set() && !is_picture {
            bail!(UsageError("--width, --height and --title are for charts; add --format svg".to_owned()));
        }
        Ok(Self { figure: view.figure.clone(), is_bare: view.has_axes(), ..self })
    }

    /// Writes `report`. Under `--strict`, a run that fails writes nothing, even if it warns late.
    pub fn write(&self, report: &mut impl Report<Layout = Own>, warnings: &mut Warnings) -> Result<Outcome> {
        report.gate().inspect(|gate| gate.warn(warnings));
        self.check_strict(report, warnings)?;
        let is_held_back = self.output.replaced_file().is_none();
        let mut write = |out: &mut dyn Write| self.write_whole(out, report, warnings);
        self.output.write(&Warnings::default(), |out| match (is_held_back, self.output.strict) {
            (false, _) => write(out),
            (true, false) => held_back::at_first(out, write),
            (true, true) => held_back::wholly(out, write),
        })?;
        match report.gate().map_or(Ok(Outcome::Done), Gate::outcome)? {
            Outcome::Done => self.output.check_strict(warnings).map(|()| Outcome::Done),
            Outcome::Regression => Ok(Outcome::Regression),
        }
    }

    fn check_strict(&self, report: &impl Report, warnings: &Warnings) -> Result<()> {
        if report.gate().is_some() { Ok(()) } else { self.output.check_strict(warnings) }
    }

    /// Writes `report` to `out`, whatever the output is.
    pub fn write_whole(
        &self,
        out: &mut dyn Write,
        report: &mut impl Report<Layout = Own>,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let written = match self.format {
            Format::Table => {
                report.tables(&mut Page::new(out, Markup::Plain { width: self.output.terminal_width() }))
            }
            Format::Markdown => report.tables(&mut Page::new(out, Markup::Markdown)),
            Format::Latex if self.is_bare => report.tables(&mut Page::new(out, Markup::BareLatex)),
            Format::Latex => report.tables(&mut Page::new(out, Markup::Latex)),
            Format::Csv => report.csv(out),
            Format::Json => Object::begin(out).and_then(|mut object| {
                report.json(&mut object)?;
                warnings.append(report.late_warnings());
                object.finish(warnings)
            }),
            Format::Svg => report.chart().and_then(|chart| chart.write(out, &self.figure)),
            Format::Own(layout) => report.own(layout, out),
        };
        warnings.append(report.late_warnings());
        written.and_then(|()| self.check_strict(report, warnings))
    }
}
