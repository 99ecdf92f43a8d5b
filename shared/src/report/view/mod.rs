//! A summary as a table, CSV or a chart, laid out as the user says or else as suits it.

mod bars;
mod chart;
mod entry;
mod figures;
mod flags;
mod heat_map;
mod labels;
mod lines;
mod list;
mod matrix;
mod placement;
mod tables;

use anyhow::{Result, bail};

pub use self::flags::{Show, View};
use self::labels::Labels;
use crate::base::UsageError;
use crate::chart::Palette;
use crate::experiment::{Field, Params, Row, Summary};

/// A summary that is ready to be written. A tool may set the public fields to say what suits its data.
pub struct Shown<'a> {
    summary: &'a Summary,
    view: &'a View,
    labels: Labels<'a>,
    /// For a table of fields, and for a chart that the user has not laid out.
    pub title: String,
    /// All that have a value, unless the tool chooses.
    pub fields: Vec<&'a Field>,
    /// The parameters that make the rows unless the user says otherwise; the others then make the columns.
    pub usual_rows: Vec<String>,
    pub usual_show: Option<Show>,
    /// Whether a table is a matrix even unasked. Without a baseline or usual rows, its columns are the fields.
    pub is_matrix: bool,
    pub parts: Option<Parts<'a>>,
}

/// The parts of one field, which charts stack.
pub struct Parts<'a> {
    pub field: &'a str,
    pub palette: Palette,
    /// Gives their means, in the field's unit, over a configuration's runs or over its baseline's.
    pub of: &'a dyn Fn(&Params, Side) -> NamedValues,
}

type NamedValues = Vec<(String, f64)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Runs,
    Baseline,
}

impl View {
    /// Fails if the flags name what the summary does not have.
    pub fn of<'a>(&'a self, summary: &'a Summary) -> Result<Shown<'a>> {
        if self.show.is_some_and(|show| show != Show::Value) && !summary.has_baseline {
            bail!(UsageError("--show change, ratio and speedup need a baseline to compare with".to_owned()));
        }
        if let Some(Field { name, .. }) = summary.fields.iter().find(|field| !field.has_direction)
            && self.show == Some(Show::Speedup)
        {
            bail!(UsageError(format!(
                "{name} may be a speed or a cost, so its speed-up needs --higher-is-better {name} or --lower-is-better {name}"
            )));
        }
        Ok(Shown {
            summary,
            view: self,
            labels: Labels::new(summary, &self.rename)?,
            title: String::new(),
            fields: summary
                .fields
                .iter()
                .filter(|field| summary.rows_of(field).any(Row::has_value))
                .collect(),
            usual_rows: Vec::new(),
            usual_show: None,
            is_matrix: false,
            parts: None,
        })
    }
}

impl<'a> Shown<'a> {
    /// `None` leaves room for a value with its spread and its change.
    fn show(&self) -> Option<Show> {
        self.view.show.or(self.usual_show)
    }

    fn rows(&self) -> impl Iterator<Item = &'a Row> + Clone {
        self.summary.rows.iter().filter(|row| self.fields.iter().any(|field| field.name == row.field.name))
    }
}
