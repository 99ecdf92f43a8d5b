//! A summary as bars.

use super::chart::{Mark, Plot, Series};
use super::{Parts, Show, Shown, Side};
use crate::chart::{Axis, BarChart, ChangeBar, Judgement, Stack};
use crate::experiment::{Key, Row};
use crate::number::quantity::seconds_in;

impl Plot<'_> {
    /// One series that the user has not laid out lies down, for the sake of long names.
    pub(super) fn bars(&self) -> BarChart {
        let Self { shown, matrix, series, .. } = self;
        let is_horizontal = series.len() == 1 && !shown.view.has_axes();
        let (groups, legend) = (matrix.rows.labels(shown), self.legend_title());
        let chart = match is_horizontal {
            true => BarChart::horizontal(&self.title, groups),
            false => {
                // Names speak for themselves. Numbers do not, and nor do the two lines of labels under stacks.
                let is_named = shown.view.has_axes()
                    || shown.parts.is_some()
                    || shown.swept(&matrix.rows.keys).is_some();
                let axis = if is_named { shown.labels.of_keys(&matrix.rows.keys) } else { String::new() };
                BarChart::grouped(&self.title, axis, groups, series.iter().map(|one| &one.name))
                    .legend_title(legend)
            }
        };
        let all_figures = self.figures();
        let add = |chart: BarChart, panel: usize| {
            let figures = all_figures[&*self.field(panel).name];
            // Any other unit may be a phrase, and the axis has it.
            let unit = match figures.unit() {
                "%" => "%".to_owned(),
                unit if unit != self.field(panel).unit || seconds_in(unit).is_some() => format!(" {unit}"),
                _ => String::new(),
            };
            let stack = |(series, mark): (&Series, Option<Mark<'_>>)| {
                let Some(mark) = mark else { return Stack::default() };
                let stack = match self.parts(panel).and_then(|parts| self.parts_of(parts, mark, series)) {
                    Some(parts) => Stack::of(parts),
                    None => Stack::plain(Some(mark.value)),
                };
                stack.with_spread(mark.spread).with_caption(figures.text(mark.value) + unit.trim_end())
            };
            chart.headed_panel(self.heading(panel), self.axis(panel), self.marks_of(panel).map(stack))
        };
        let palette = shown.parts.as_ref().map(|parts| parts.palette.clone()).unwrap_or_default();
        let chart = matrix.used_panels().fold(chart.palette(palette).shared_scale(self.shares_scale()), add);
        self.reference().into_iter().fold(chart, BarChart::reference)
    }

    pub(super) fn legend_title(&self) -> String {
        let keys: Vec<Key> =
            self.matrix.columns.keys.iter().filter(|key| **key != Key::Field).cloned().collect();
        self.shown.labels.of_keys(&keys)
    }

    /// On the scale of the mark. A geometric mean has none.
    pub(super) fn parts_of(
        &self,
        parts: &Parts<'_>,
        mark: Mark<'_>,
        series: &Series,
    ) -> Option<Vec<(String, f64)>> {
        let (row, side) = (mark.row?, if series.is_baseline { Side::Baseline } else { Side::Runs });
        let whole =
            if series.is_baseline { row.change.before } else { row.mean() }.filter(|&whole| whole != 0.0)?;
        let scaled = |(name, value): (String, f64)| (name, value * mark.value / whole);
        Some(Vec::from_iter((parts.of)(&row.params, side).into_iter().map(scaled)))
            .filter(|parts| !parts.is_empty())
    }
}

impl Shown<'_> {
    /// Every change from the baseline, sorted, in the colour of its direction.
    pub(super) fn changes(&self) -> BarChart {
        let bar = |row: &Row| {
            let (params, field) =
                (self.labels.of_params(&row.params).label(), self.labels.of(&row.field.name));
            let label = match self.fields[..] {
                _ if params.is_empty() => field.to_owned(),
                [_] => params,
                _ => format!("{params}: {field}"),
            };
            let judgement = match row.change.percent.filter(|_| !row.change.is_within_noise()) {
                None | Some(0.0) => Judgement::WithinNoise,
                Some(change) if row.field.worsens(0.0, change) => Judgement::Worse,
                Some(_) => Judgement::Better,
            };
            ChangeBar::new(label, row.change.percent, judgement)
        };
        let axis = match self.fields[..] {
            [field] => self.subject(field, Some(Show::Change)),
            _ => self.comparison(Show::Change),
        };
        let rows = self.rows().filter(|row| !row.is_reference && row.has_value());
        BarChart::changes(&self.title, Axis::new(axis, "%"), rows.map(bar))
    }
}
