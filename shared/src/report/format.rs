//! The output formats, and choosing one.

use std::fmt::Debug;
use std::path::Path;

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::base::UsageError;
use crate::io::output::Output;

/// An enum of the formats that only one tool has, such as perf-stat's `raw`.
/// A variant marked `#[value(skip)]` has no name: the original's layout, as a rule.
pub trait Layout: ValueEnum + Copy + Debug + Eq + Send + Sync + 'static {
    /// Whether this layout heeds `--width` and `--title`, as a flame graph does.
    fn is_picture(self) -> bool {
        false
    }
}

/// The formats of every tool, and one tool's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format<Own> {
    Table,
    Markdown,
    Latex,
    Csv,
    Json,
    Svg,
    Own(Own),
}

impl<Own: Layout> Format<Own> {
    /// The format that `--format` names or, without it, the output's name: its ending, before any `.xz`.
    /// `None` leaves the choice to the tool.
    pub fn chosen(flag: Option<Self>, output: &Output) -> Result<Option<Self>> {
        let path = output.path.as_deref().unwrap_or(Path::new(""));
        let name = path.to_string_lossy().to_ascii_lowercase();
        let extension = Path::new(name.strip_suffix(".xz").unwrap_or(&name)).extension().unwrap_or_default();
        let extension = extension.to_string_lossy();
        match (flag, &*extension) {
            (None | Some(Self::Svg), "pdf" | "png") => {
                let (svg, path) = (path.with_extension("svg"), path.display());
                let svg = svg.display();
                bail!(UsageError(format!(
                    "charts are SVG; write {svg}, and convert it with: \
                     rsvg-convert -f {extension} -o '{path}' '{svg}'"
                )))
            }
            (None, "svg") => Ok(Some(Self::Svg)),
            (None, "tex") => Ok(Some(Self::Latex)),
            (None, "md") => Ok(Some(Self::Markdown)),
            (None, "csv") => Ok(Some(Self::Csv)),
            (None, "json") => Ok(Some(Self::Json)),
            (flag, _) => Ok(flag),
        }
    }

    /// Whether this is a table for people, in whichever markup.
    pub fn is_table(self) -> bool {
        match self {
            Self::Table | Self::Markdown | Self::Latex => true,
            Self::Csv | Self::Json | Self::Svg | Self::Own(_) => false,
        }
    }
}

impl<Own: Layout> ValueEnum for Format<Own> {
    fn value_variants<'a>() -> &'a [Self] {
        let common = [Self::Table, Self::Markdown, Self::Latex, Self::Csv, Self::Json, Self::Svg];
        let own = Own::value_variants().iter().copied().map(Self::Own);
        // A generic function cannot have a static, and clap asks only a few times.
        common.into_iter().chain(own).collect::<Vec<_>>().leak()
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Table => "table",
            Self::Markdown => "markdown",
            Self::Latex => "latex",
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Svg => "svg",
            Self::Own(layout) => return layout.to_possible_value(),
        }))
    }
}
