//! The flags with which a user lays a summary out.

use clap::ValueEnum;

use crate::chart::Figure;
use crate::experiment::{Condition, Filter};

const VIEWS: &str = Figure::HEADING;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct View {
    /// Keep these values of a key, in this order, or leave them out with KEY!=A,B; repeatable.
    /// A key is a parameter, or `field`
    #[arg(long = "where", value_name = "KEY=A,B", help_heading = VIEWS)]
    conditions: Vec<Condition>,

    /// The keys down a table, or along a chart's x axis
    #[arg(long, value_name = "KEYS", value_delimiter = ',', help_heading = VIEWS)]
    pub(super) rows: Vec<String>,

    /// The keys across a table, or in a chart's legend
    #[arg(long, value_name = "KEYS", value_delimiter = ',', help_heading = VIEWS)]
    pub(super) columns: Vec<String>,

    /// The keys whose values each get a table or a panel
    #[arg(long, value_name = "KEYS", value_delimiter = ',', help_heading = VIEWS)]
    pub(super) panels: Vec<String>,

    /// The one number in each cell; a speed-up is above 1 where the run is better
    #[arg(long, value_name = "WHAT", help_heading = VIEWS)]
    pub(super) show: Option<Show>,

    /// Another name for a key, a value or a field; repeatable
    #[arg(long, value_name = "OLD=NEW", value_parser = renaming, allow_hyphen_values = true, help_heading = VIEWS)]
    pub(super) rename: Vec<(String, String)>,

    /// Plain numbers in the field's unit, with N places
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=17), help_heading = VIEWS)]
    pub(super) decimals: Option<u8>,

    /// The kind of chart [default: lines along a number, and else bars]
    #[arg(long, value_name = "KIND", help_heading = VIEWS)]
    pub(super) chart: Option<ChartKind>,

    /// The logarithmic axes [default: x, if its values are spaced like powers]
    #[arg(long, value_name = "AXES", help_heading = VIEWS)]
    pub(super) log: Option<LogAxes>,

    #[command(flatten)]
    pub figure: Figure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Show {
    Value,
    Change,
    Ratio,
    Speedup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ChartKind {
    Bars,
    Lines,
    Heatmap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum LogAxes {
    None,
    X,
    Y,
    Xy,
}

impl View {
    pub fn filter(&self) -> Filter {
        Filter(self.conditions.clone())
    }

    /// Whether the user has shaped the summary. A tool then shows that in place of its runs.
    pub fn is_given(&self) -> bool {
        self.is_matrix() || self.shapes_a_chart() || self.decimals.is_some() || !self.rename.is_empty()
    }

    /// Whether the user has said what goes where, or asked for one number a cell.
    pub fn is_matrix(&self) -> bool {
        self.has_axes() || !self.panels.is_empty() || self.show.is_some()
    }

    pub(crate) fn has_axes(&self) -> bool {
        !(self.rows.is_empty() && self.columns.is_empty())
    }

    pub(crate) fn shapes_a_chart(&self) -> bool {
        self.chart.is_some() || self.log.is_some()
    }
}

fn renaming(text: &str) -> Result<(String, String), &'static str> {
    let (old, new) = text.split_once('=').ok_or("expected OLD=NEW")?;
    Ok((old.to_owned(), new.to_owned()))
}
