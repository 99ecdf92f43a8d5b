//! Bars: horizontal or vertical, plain or stacked, alone or in groups.

use super::palette::{Colour, LIGHT_GREY};
use super::panels::Panels;
use super::{Axis, Palette, drawable};

/// How many horizontal bars a chart shows.
pub(super) const MAX_ROWS: usize = 150;

/// Each panel has a stack for each label. Horizontal panels stand side by side, vertical ones under each other.
pub type BarChart = Panels<Arrangement, Stack>;

#[derive(Clone, Debug)]
pub enum Arrangement {
    Horizontal(Vec<String>),
    Vertical(Groups),
}

#[derive(Clone, Debug)]
pub struct Groups {
    pub axis: String,
    pub names: Vec<String>,
    /// The labels of the bars in each group.
    pub bars: Vec<String>,
}

/// One bar. Negative parts stack on the other side of zero, and a bar without parts is marked `n/a`.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    pub(super) parts: Vec<(String, f64)>,
    pub(super) spread: Option<f64>,
    pub(super) caption: Option<String>,
}

/// One row of [`BarChart::changes`].
#[derive(Clone, Debug)]
pub struct ChangeBar {
    label: String,
    value: Option<f64>,
    judgement: Judgement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    Worse,
    Better,
    WithinNoise,
}

impl BarChart {
    /// Horizontal bars, for things with long names. If there are too many, the first are drawn.
    pub fn horizontal(title: impl Into<String>, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::laid_out(title, Arrangement::Horizontal(labels.into_iter().map(Into::into).collect()))
    }

    /// Vertical bars along the named axis, for a sequence. If there are too many, the tallest of each stretch is drawn.
    pub fn vertical(
        title: impl Into<String>,
        axis: impl Into<String>,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self::grouped(title, axis, labels, [""])
    }

    /// Vertical bars in groups, such as benchmarks, that each have the same `bars`. The stacks of a panel go group
    /// by group. Plain bars are told apart by colours and a legend, and bars with parts by labels.
    /// A last group called `geomean` stands apart.
    pub fn grouped(
        title: impl Into<String>,
        axis: impl Into<String>,
        groups: impl IntoIterator<Item = impl Into<String>>,
        bars: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let (names, bars) =
            (groups.into_iter().map(Into::into).collect(), bars.into_iter().map(Into::into).collect());
        Self::laid_out(title, Arrangement::Vertical(Groups { axis: axis.into(), names, bars }))
    }

    /// A comparison: from the largest rise to the largest fall, each with its value and its judgement's colour.
    pub fn changes(
        title: impl Into<String>,
        axis: Axis,
        changes: impl IntoIterator<Item = ChangeBar>,
    ) -> Self {
        let mut changes: Vec<ChangeBar> = changes.into_iter().collect();
        let descending =
            |a: Option<f64>, b: Option<f64>| b.unwrap_or(f64::MIN).total_cmp(&a.unwrap_or(f64::MIN));
        // Rows past the limit are left out, and those must be the smallest, not the greatest falls.
        changes.sort_by(|a, b| descending(a.value.map(f64::abs), b.value.map(f64::abs)));
        let shown = changes.len().min(MAX_ROWS);
        changes[..shown].sort_by(|a, b| descending(a.value, b.value));
        let stack = |change: &ChangeBar| {
            let Some(value) = change.value else { return Stack::default() };
            let caption = match axis.unit.as_str() {
                "%" => format!("{value:+.1}%"),
                _ => format!("{}{}", if value > 0.0 { "+" } else { "" }, axis.text(value, None)),
            };
            Stack::of([(change.judgement.name(), value)]).with_caption(caption)
        };
        let stacks: Vec<Stack> = changes.iter().map(stack).collect();
        let judgements = [Judgement::Worse, Judgement::Better, Judgement::WithinNoise];
        let palette =
            judgements.into_iter().fold(Palette::default(), |all, one| all.with(one.name(), one.colour()));
        Self::horizontal(title, changes.into_iter().map(|change| change.label))
            .panel(axis, stacks)
            .palette(palette)
    }
}

impl Groups {
    pub fn has_labelled_bars(&self) -> bool {
        self.bars.iter().any(|label| !label.is_empty())
    }
}

impl Stack {
    /// Parts of the same name have the same colour in every bar.
    pub fn of(parts: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Self {
        let parts = parts.into_iter().filter_map(|(name, value)| Some((name.into(), drawable(value)?)));
        Self { parts: parts.collect(), ..Self::default() }
    }

    /// A bar of one piece, which the legend does not name. Among stacked bars it is grey.
    pub fn plain(value: Option<f64>) -> Self {
        Self::of(value.map(|value| ("", value)))
    }

    /// Adds an error bar of one standard deviation to each side.
    pub fn with_spread(self, stddev: Option<f64>) -> Self {
        Self { spread: stddev.and_then(drawable), ..self }
    }

    /// Adds text after the end of a horizontal bar, such as its value.
    pub fn with_caption(self, caption: impl Into<String>) -> Self {
        Self { caption: Some(caption.into()), ..self }
    }

    pub(super) fn is_missing(&self) -> bool {
        self.parts.is_empty()
    }

    pub(super) fn total(&self) -> f64 {
        self.parts.iter().map(|(_, value)| value).sum()
    }

    /// Where the negative parts end, and where the positive ones do.
    pub(super) fn ends(&self) -> [f64; 2] {
        [f64::min, f64::max].map(|side| self.parts.iter().map(|(_, value)| side(*value, 0.0)).sum())
    }

    /// The least and the greatest value that the bar or its error bar reaches.
    pub(super) fn extent(&self) -> [f64; 2] {
        let ([low, high], spread) = (self.ends(), self.spread.unwrap_or(0.0));
        [low.min(self.total() - spread), high.max(self.total() + spread)]
    }
}

impl ChangeBar {
    pub fn new(label: impl Into<String>, value: Option<f64>, judgement: Judgement) -> Self {
        Self { label: label.into(), value: value.and_then(drawable), judgement }
    }
}

impl Judgement {
    fn name(self) -> &'static str {
        match self {
            Self::Worse => "worse",
            Self::Better => "better",
            Self::WithinNoise => "within noise",
        }
    }

    fn colour(self) -> Colour {
        match self {
            Self::Worse => Colour(0x9c2a10),
            Self::Better => Colour(0x3d9bd8),
            Self::WithinNoise => LIGHT_GREY,
        }
    }
}
