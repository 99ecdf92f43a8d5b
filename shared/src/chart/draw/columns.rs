//! Laying out vertical bars.

use super::labels;
use super::parts::Legend;
use super::ruler::Ruler;
use super::sheet::{Plot, REFERENCE, Sheet, THIN};
use super::svg::{Anchor, HAIRLINE};
use crate::base::text::list;
use crate::chart::bars::Groups;
use crate::chart::{BarChart, GEOMEAN, Stack};

/// For all panels together.
const MAX_BARS: usize = 400;
/// In pixels.
const NARROWEST_BAR: f64 = 1.5;
/// These are in units of the font's size.
const WIDEST_BAR: f64 = 4.0;
const LONGEST_TURNED_LABEL: f64 = 9.0;

/// Where the bars that are drawn stand.
struct Places {
    /// Each group's position among the names, and its middle.
    groups: Vec<(usize, f64)>,
    group_pitch: f64,
    bars: usize,
    bar_pitch: f64,
}

pub fn draw(sheet: &mut Sheet, chart: &BarChart, groups: &Groups, legend: &Legend<'_>) {
    let (em, panels) = (sheet.em, sheet.some_panels(&chart.panels));
    let height = sheet.plot_height(panels.len());
    let ruler = |(axis, stacks): &(_, Vec<Stack>)| {
        Ruler::from_zero(
            axis,
            stacks.iter().flat_map(Stack::extent).chain(chart.reference),
            height / em / 2.5,
        )
    };
    let rulers: Vec<Ruler> = panels.iter().map(ruler).collect();
    let tick_room = rulers.iter().map(Ruler::widest_tick).fold(0.0, f64::max);
    let mut layout = None;
    for ((_, stacks), ruler) in panels.iter().zip(&rulers) {
        let plot = sheet.upright_plot(ruler, tick_room, height);
        let (places, _) =
            layout.get_or_insert_with(|| (Places::new(sheet, plot, groups, stacks, panels.len()), plot));
        // Narrow bars overlap: gaps of less than a pixel would show as stripes.
        let is_narrow = places.bar_pitch < 4.0;
        let half = if is_narrow { places.bar_pitch / 2.0 + 0.2 } else { 0.45 * places.bar_pitch };
        let y = |value| plot.y(ruler, value);
        for (group, bar, x) in places.all() {
            let stack = &stacks[group * groups.bars.len() + bar];
            for (span, fill) in legend.segments(stack) {
                sheet.svg.rectangle((x - half, y(span.start)), (x + half, y(span.end)), fill);
            }
            let [low, high] = stack.ends().map(y);
            match is_narrow {
                true => sheet.svg.lines([[(x - half, high), (x + half, high)]], HAIRLINE),
                false => sheet.svg.outline((x - half, low), (x + half, high)),
            }
            if let Some(spread) = stack.spread {
                sheet.error_bar((x, y(stack.total() - spread)), (x, y(stack.total() + spread)), half.min(em));
            }
            if stack.is_missing() && places.bar_pitch > 0.5 * em {
                sheet.svg.turned_text("n/a", (x, y(0.0) - 0.3 * em), Anchor::Start, 90);
            }
        }
        let across = |value| [(plot.left, y(value)), (plot.right, y(value))];
        sheet.svg.lines([across(0.0)], THIN);
        sheet.svg.lines(chart.reference.map(across), REFERENCE);
    }
    if let Some((places, plot)) = layout {
        places.label(sheet, groups, plot);
    }
}

impl Places {
    fn new(sheet: &mut Sheet, plot: Plot, groups: &Groups, stacks: &[Stack], panels: usize) -> Self {
        let width = plot.right - plot.left;
        let room = ((width / NARROWEST_BAR) as usize).min(MAX_BARS / panels).max(2);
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
        let gap = if bars > 1 { 0.7 } else { 0.0 };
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

    fn label(&self, sheet: &mut Sheet, groups: &Groups, plot: Plot) {
        let mut axis = groups.axis.as_str();
        if groups.bars.iter().any(|label| !label.is_empty()) {
            if self.bar_pitch >= 0.9 * sheet.em {
                let labels: Vec<_> = self.all().map(|(_, bar, x)| (groups.bars[bar].as_str(), x)).collect();
                label_row(sheet, &labels, self.bar_pitch, 90);
            } else {
                let what = Some(std::mem::take(&mut axis)).filter(|axis| !axis.is_empty()).unwrap_or("Bars");
                sheet.note(format!("{what}, from the left: {}.", list(&groups.bars)));
            }
        }
        let labels: Vec<_> =
            self.groups.iter().map(|&(group, x)| (groups.names[group].as_str(), x)).collect();
        // A slanted label reaches to the left, where the first has only the numbers' room.
        let reach =
            |(name, x): &(&str, f64)| x - 0.71 * labels::width(name).min(LONGEST_TURNED_LABEL) * sheet.em;
        let may_slant = self.group_pitch >= 1.5 * sheet.em && labels.iter().all(|label| reach(label) >= 0.0);
        label_row(sheet, &labels, self.group_pitch, if may_slant { 45 } else { 90 });
        sheet.caption(axis, plot);
    }
}

/// Labels under places that are `pitch` apart: level if they fit, or else turned, or else only some.
fn label_row(sheet: &mut Sheet, labels: &[(&str, f64)], pitch: f64, degrees: u8) {
    let (em, names): (f64, Vec<&str>) = (sheet.em, labels.iter().map(|(name, _)| *name).collect());
    let names = labels::fitted_apart(&names, LONGEST_TURNED_LABEL.max(pitch / em - 0.3));
    let widest = labels::widest(&names) * em;
    let are_numbers = labels.iter().all(|(name, _)| name.parse::<f64>().is_ok());
    // Of a long sequence of numbers, some are enough.
    let is_level = widest <= pitch - 0.1 * em || (are_numbers && degrees != 90) || pitch < 0.9 * em;
    let step = if is_level && widest > pitch { ((widest + em) / pitch).ceil() as usize } else { 1 };
    let y = if is_level { sheet.next_line() } else { sheet.y + 0.4 * em };
    for (name, &(_, x)) in names.iter().zip(labels).step_by(step) {
        match is_level {
            true if x + labels::width(name) * em / 2.0 > sheet.right + sheet.left + 0.3 * em => {}
            true => sheet.svg.text(name, (x, y), Anchor::Middle),
            false => sheet.svg.turned_text(name, (x, y), Anchor::End, degrees),
        }
    }
    if !is_level {
        sheet.y = y + widest * f64::from(degrees).to_radians().sin() + 0.2 * em;
    }
}
