//! Bars: lying or standing, plain or stacked, alone or in groups.

use std::collections::HashMap;
use std::ops::Range;

use super::palette::{COLOURS, DARK_GREY, LIGHT_GREY, SKY_BLUE};
use super::sheet::{ERROR_BARS, Sheet};
use super::svg::{Colour, Fill};
use super::{Axis, Figure, Palette, columns, drawable, rows};

const OTHERS: &str = "all others";

/// One or more panels of bars with the same labels.
#[derive(Clone, Debug)]
pub struct BarChart {
    title: String,
    arrangement: Arrangement,
    pub(super) panels: Vec<(Axis, Vec<Stack>)>,
    palette: Palette,
    pub(super) reference: Option<f64>,
}

#[derive(Clone, Debug)]
enum Arrangement {
    Lying(Vec<String>),
    Standing(columns::Groups),
}

/// One bar. Negative parts stack on the other side of zero, and a bar without parts is marked `n/a`.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    parts: Vec<(String, f64)>,
    pub(super) spread: Option<f64>,
    pub(super) caption: Option<String>,
}

/// One row of [`BarChart::changes`].
#[derive(Clone, Debug)]
pub struct Change {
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
    /// Lying bars, for things with long names. If there are too many, the first are drawn.
    pub fn lying(title: impl Into<String>, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(title, Arrangement::Lying(labels.into_iter().map(Into::into).collect()))
    }

    /// Standing bars along the named axis, for a sequence. If there are too many, the tallest of each stretch is drawn.
    pub fn standing(
        title: impl Into<String>,
        axis: impl Into<String>,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self::grouped(title, axis, labels, [""])
    }

    /// Standing bars in groups, such as benchmarks, that each have the same `bars`. The stacks of a panel go group
    /// by group. Where the parts' colours tell the bars apart, their labels may be empty. A last group called
    /// `geomean` stands apart.
    pub fn grouped(
        title: impl Into<String>,
        axis: impl Into<String>,
        groups: impl IntoIterator<Item = impl Into<String>>,
        bars: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let (names, bars) =
            (groups.into_iter().map(Into::into).collect(), bars.into_iter().map(Into::into).collect());
        Self::new(title, Arrangement::Standing(columns::Groups { axis: axis.into(), names, bars }))
    }

    /// A comparison: from the largest rise to the largest fall, each with its value and its judgement's colour.
    pub fn changes(title: impl Into<String>, axis: Axis, changes: impl IntoIterator<Item = Change>) -> Self {
        let mut changes: Vec<Change> = changes.into_iter().collect();
        let descending =
            |a: Option<f64>, b: Option<f64>| b.unwrap_or(f64::MIN).total_cmp(&a.unwrap_or(f64::MIN));
        // Rows past the limit are left out, and those must be the smallest, not the greatest falls.
        changes.sort_by(|a, b| descending(a.value.map(f64::abs), b.value.map(f64::abs)));
        let shown = changes.len().min(rows::MAX_ROWS);
        changes[..shown].sort_by(|a, b| descending(a.value, b.value));
        let stack = |change: &Change| {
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
        Self::lying(title, changes.into_iter().map(|change| change.label))
            .panel(axis, stacks)
            .palette(palette)
    }

    fn new(title: impl Into<String>, arrangement: Arrangement) -> Self {
        Self {
            title: title.into(),
            arrangement,
            panels: Vec::new(),
            palette: Palette::default(),
            reference: None,
        }
    }

    /// Adds a panel with a stack for each label. Lying panels stand side by side, standing ones under each other.
    pub fn panel(mut self, axis: Axis, stacks: impl IntoIterator<Item = Stack>) -> Self {
        let bars = match &self.arrangement {
            Arrangement::Lying(labels) => labels.len(),
            Arrangement::Standing(groups) => groups.names.len() * groups.bars.len(),
        };
        let stacks = stacks.into_iter().chain(std::iter::repeat_with(Stack::default)).take(bars);
        self.panels.push((axis, stacks.collect()));
        self
    }

    pub fn palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    /// A line across the bars, as at 1 where they are normalised.
    pub fn reference(self, value: f64) -> Self {
        Self { reference: drawable(value), ..self }
    }

    pub(super) fn draw(&self, figure: &Figure) -> String {
        let mut sheet = Sheet::new(figure, &self.title);
        let legend = Legend::of(self);
        let (names, side): (Vec<&str>, f64) =
            (legend.0.iter().map(|(name, _)| *name).collect(), 0.45 * sheet.em);
        sheet.legend(&names, 2.0 * side, |svg, index, (x, y)| {
            svg.rectangle((x - side, y - side), (x + side, y + side), legend.0[index].1);
            svg.outline((x - side, y - side), (x + side, y + side));
        });
        match &self.arrangement {
            Arrangement::Lying(labels) => rows::draw(&mut sheet, self, labels, &legend),
            Arrangement::Standing(groups) => columns::draw(&mut sheet, self, groups, &legend),
        }
        if self.panels.iter().flat_map(|(_, stacks)| stacks).any(|stack| stack.spread.is_some()) {
            sheet.note(ERROR_BARS.to_owned());
        }
        sheet.finish()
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

    /// Adds text after the end of a lying bar, such as its value.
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

impl Change {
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

/// The named parts, in the order of the stack.
pub(super) struct Legend<'a>(Vec<(&'a str, Fill)>);

impl<'a> Legend<'a> {
    /// Past the last colour, the smallest parts become one.
    fn of(chart: &'a BarChart) -> Self {
        let mut sizes: HashMap<&str, (usize, f64)> = HashMap::new();
        let parts = chart.panels.iter().flat_map(|(_, stacks)| stacks).flat_map(|stack| &stack.parts);
        for (name, value) in parts.filter(|(name, value)| !name.is_empty() && *value != 0.0) {
            let order = sizes.len();
            sizes.entry(name).or_insert((order, 0.0)).1 += value.abs();
        }
        let mut parts: Vec<_> = sizes.into_iter().collect();
        parts.sort_by(|(_, a), (_, b)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let others =
            (parts.len() > COLOURS.len()).then_some((OTHERS, Fill { colour: LIGHT_GREY, is_hatched: true }));
        parts.truncate(COLOURS.len());
        parts.sort_by_key(|(_, (order, _))| *order);
        let mut fills = chart.palette.fills(parts.into_iter().map(|(name, _)| name).collect());
        fills.extend(others);
        Self(fills)
    }

    /// The pieces of a bar, from zero outwards.
    pub fn segments(&self, stack: &Stack) -> Vec<(Range<f64>, Fill)> {
        let plain = Fill::from(if self.0.is_empty() { SKY_BLUE } else { DARK_GREY });
        let mut pieces: Vec<(f64, Fill)> =
            self.0.iter().map(|(_, fill)| *fill).chain([plain]).map(|fill| (0.0, fill)).collect();
        for (name, value) in stack.parts.iter().filter(|(_, value)| *value != 0.0) {
            let unlisted = self.0.len() - usize::from(!name.is_empty());
            pieces[self.0.iter().position(|(known, _)| known == name).unwrap_or(unlisted)].0 += value;
        }
        let (mut top, mut bottom) = (0.0, 0.0);
        let segment = |(value, fill): (f64, Fill)| {
            let end = if value > 0.0 { &mut top } else { &mut bottom };
            *end += value;
            (*end - value..*end, fill)
        };
        pieces.into_iter().filter(|(value, _)| *value != 0.0).map(segment).collect()
    }
}
