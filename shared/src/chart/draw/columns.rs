//! Laying out vertical bars.

use super::parts::Legend;
use super::plots::Grid;
use super::ruler::Ruler;
use super::sheet::{NOT_POSITIVE, Plot, Sheet, THIN};
use super::svg::{Anchor, HAIRLINE};
use super::{categories, labels};
use crate::base::text::list;
use crate::chart::bars::Groups;
use crate::chart::panels::Panel;
use crate::chart::{BarChart, GEOMEAN, Spacing, Stack};

/// For the bars of all panels together. A bar takes as many bytes as four of its parts.
const MAX_PIECES: usize = 6000;
/// In pixels.
const NARROWEST_BAR: f64 = 1.5;
/// These are in units of the font's size.
const WIDEST_BAR: f64 = 4.0;
const NARROWEST_PLOT: f64 = 12.0;
/// In widths of a bar.
const GROUP_GAP: f64 = 0.7;

/// Where the bars that are drawn stand.
struct Places {
    /// Each group's position among the names, and its middle.
    groups: Vec<(usize, f64)>,
    group_pitch: f64,
    bars: usize,
    bar_pitch: f64,
}

pub fn draw(sheet: &mut Sheet, chart: &BarChart, groups: &Groups, legend: &Legend<'_>) {
    let bar_width = if groups.has_labelled_bars() { 1.05 } else { 0.6 };
    let group_width = (bar_width * (groups.bars.len() as f64 + GROUP_GAP)).max(1.1);
    let grid = Grid::new(sheet, chart, NARROWEST_PLOT.max(group_width * groups.names.len() as f64));
    let parts = grid.panels.iter().flat_map(|panel| &panel.items).map(|stack| stack.parts.len()).max();
    let most_bars = MAX_PIECES / (4 + parts.unwrap_or(0).min(legend.0.len() + 1)) / grid.panels.len().max(1);
    let ruler = |panel: &Panel<Stack>, ticks| {
        let values =
            chart.on_scale_of(panel).flat_map(|stack| stack.extent().into_iter().chain([stack.total()]));
        Ruler::from_zero(&panel.axis, values.chain(chart.reference), ticks)
    };
    grid.draw(sheet, ruler, |sheet, index, plot, ruler| {
        let Panel { axis, items: stacks, .. } = &grid.panels[index];
        // The first panel chooses the groups for all, so that bars under each other belong together.
        let places = Places::new(sheet, plot, groups, &grid.panels[0].items, most_bars);
        places.draw(sheet, |group, bar| &stacks[group * groups.bars.len() + bar], legend, (plot, ruler));
        sheet.svg.lines([plot.level_line(ruler, 0.0)], THIN);
        if axis.spacing == Spacing::Logarithmic && stacks.iter().any(|stack| stack.ends()[0] < 0.0) {
            sheet.note(NOT_POSITIVE.to_owned());
        }
        let has_labels = grid.abreast > 1 || index + 1 == grid.panels.len();
        if has_labels { places.label(sheet, groups, &chart.legend_title, plot) } else { String::new() }
    });
}

impl Places {
    fn draw<'a>(
        &self,
        sheet: &mut Sheet,
        stack: impl Fn(usize, usize) -> &'a Stack,
        legend: &Legend<'_>,
        (plot, ruler): (Plot, &Ruler),
    ) {
        let (em, y) = (sheet.em, |value| plot.y(ruler, value));
        // Narrow bars overlap: gaps of less than a pixel would show as stripes.
        let is_narrow = self.bar_pitch < 4.0;
        let half = if is_narrow { self.bar_pitch / 2.0 + 0.2 } else { 0.45 * self.bar_pitch };
        for (group, bar, x) in self.all() {
            let stack = stack(group, bar);
            for (span, fill) in legend.segments(stack) {
                sheet.svg.rectangle((x - half, y(span.start)), (x + half, y(span.end)), fill);
            }
            let [low, high] = stack.ends().map(y);
            match is_narrow {
                true => sheet.svg.lines([[(x - half, high), (x + half, high)]], HAIRLINE),
                false => sheet.svg.outline((x - half, low), (x + half, high)),
            }
            if let Some(spread) = stack.spread {
                sheet.error_bar(
                    (x, y(stack.total() - spread)),
                    (x, y(stack.total() + spread)),
                    half.min(em),
                    THIN.colour,
                );
            }
            if stack.is_missing() && self.bar_pitch >= 0.9 * em {
                sheet.svg.turned_text(
                    "n/a",
                    (x, (y(0.0) - 0.3 * em).max(plot.top + 2.0 * em)),
                    Anchor::Start,
                    90,
                );
            } else if stack.is_missing() && !is_narrow {
                let (y, arm) = (y(0.0) - 0.5 * em, 0.6 * half);
                sheet.svg.lines([-arm, arm].map(|rise| [(x - arm, y - rise), (x + arm, y + rise)]), THIN);
                sheet.note("× marks a bar without a value.".to_owned());
            }
        }
    }

    fn new(sheet: &mut Sheet, plot: Plot, groups: &Groups, stacks: &[Stack], most_bars: usize) -> Self {
        let width = plot.right - plot.left;
        let room = ((width / NARROWEST_BAR) as usize).min(most_bars).max(2);
        let bars = groups.bars.len().min(room / 2).max(1);
        let has_geomean = groups.names.last().is_some_and(|name| name == GEOMEAN);
        let ordinary: Vec<usize> = (0..groups.names.len() - usize::from(has_geomean)).collect();
        let stretch = ordinary.len().div_ceil(room / bars - usize::from(has_geomean)).max(1);
        let peak = |&group: &usize| {
            let own = stacks.iter().skip(group * groups.bars.len()).take(groups.bars.len());
            own.flat_map(Stack::extent).map(f64::abs).fold(0.0, f64::max)
        };
        let tallest = |stretch: &[usize]| stretch.iter().copied().max_by(|a, b| peak(a).total_cmp(&peak(b)));
        let mut shown: Vec<usize> = ordinary.chunks(stretch).filter_map(tallest).collect();
        if stretch > 1 {
            let (shown, all) = (shown.len(), ordinary.len());
            sheet.note(format!(
                "Shown: {shown} of {all}, the tallest of every {stretch}. The rest are left out."
            ));
        }
        if bars < groups.bars.len() {
            sheet.note(format!("Left out: {} of the bars in each group.", groups.bars.len() - bars));
        }
        shown.extend(has_geomean.then_some(ordinary.len()));

        let apart = if has_geomean { 0.3 } else { 0.0 };
        let group_pitch = width / (shown.len().max(1) as f64 + apart);
        let gap = if bars > 1 { GROUP_GAP } else { 0.0 };
        let middle = |(position, group): (usize, usize)| {
            let shift = if group == ordinary.len() { apart } else { 0.0 };
            (group, plot.left + (position as f64 + 0.5 + shift) * group_pitch)
        };
        Self {
            groups: shown.into_iter().enumerate().map(middle).filter(|_| !groups.bars.is_empty()).collect(),
            group_pitch,
            bars,
            bar_pitch: (group_pitch / (bars as f64 + gap)).min(WIDEST_BAR * sheet.em),
        }
    }

    /// Each bar's group, its position there, and its middle.
    fn all(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let offset = |bar: usize| (bar as f64 - (self.bars - 1) as f64 / 2.0) * self.bar_pitch;
        self.groups
            .iter()
            .flat_map(move |&(group, x)| (0..self.bars).map(move |bar| (group, bar, x + offset(bar))))
    }

    /// Labels the bars and their groups, and returns the name of the axis. `series` says what tells bars apart.
    fn label(&self, sheet: &mut Sheet, groups: &Groups, series: &str, plot: Plot) -> String {
        let mut axis = vec![groups.axis.as_str()];
        if groups.has_labelled_bars() {
            let bars = labels::without_leading_zeros(groups.bars.iter().map(AsRef::as_ref));
            if self.bar_pitch >= categories::turned_pitch(bars.iter().copied()) * sheet.em {
                let labels: Vec<_> = self.all().map(|(_, bar, x)| (bars[bar], x)).collect();
                categories::draw(sheet, plot, &labels, self.bar_pitch, false);
                axis.insert(0, series);
            } else {
                let series = if series.is_empty() { "Bars" } else { series };
                sheet.note(format!("{series}, from the left: {}.", list(bars)));
            }
        }
        let labels: Vec<_> =
            self.groups.iter().map(|&(group, x)| (groups.names[group].as_str(), x)).collect();
        categories::draw(sheet, plot, &labels, self.group_pitch, true);
        axis.retain(|name| !name.is_empty());
        axis.join(" by ")
    }
}
