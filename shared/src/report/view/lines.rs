//! A summary as lines.

use std::collections::HashSet;

use super::Parts;
use super::chart::{Mark, Plot, Series};
use super::flags::LogAxes;
use crate::chart::{Curve, LineChart, Point};
use crate::experiment::{Row, number};

/// The curve that the parts add up to.
const TOTAL: &str = "total";

impl Plot<'_> {
    pub(super) fn lines(&self) -> LineChart {
        let Self { shown, matrix, series, .. } = self;
        // A geometric mean has no place along a line.
        let mut labels = matrix.rows.labels(shown);
        labels.truncate(matrix.rows.first_geomean);
        let numbers: Option<Vec<f64>> = labels.iter().map(|label| number(label)).collect();
        // The versions 1.1 and 1.10 are names.
        let numbers = numbers
            .filter(|all| HashSet::<u64>::from_iter(all.iter().map(|x| x.to_bits())).len() == all.len());
        let axis = shown.labels.of_keys(&matrix.rows.keys);
        let mut places: Vec<(usize, f64)> =
            (0..labels.len()).map(|row| (row, numbers.as_ref().map_or(row as f64, |all| all[row]))).collect();
        places.sort_by(|a, b| a.1.total_cmp(&b.1));
        let chart = match numbers {
            Some(_) => LineChart::sweep(&self.title, axis).x_spacing(shown.spacing(LogAxes::X)),
            None => LineChart::categories(&self.title, axis, labels),
        };
        let add = |chart: LineChart, panel: usize| {
            let curves = match (self.parts(panel), &series[..]) {
                (Some(parts), [only]) => self.curves_of_parts(panel, only, parts, &places),
                _ => series.iter().map(|one| self.curve(panel, one, &places)).collect(),
            };
            chart.headed_panel(self.heading(panel), self.axis(panel), curves)
        };
        let palette = shown
            .parts
            .as_ref()
            .filter(|_| series.len() == 1)
            .map(|parts| parts.palette.clone().with_grey(TOTAL));
        let chart = chart
            .legend_title(self.legend_title())
            .palette(palette.unwrap_or_default())
            .shared_scale(self.shares_scale());
        self.reference().into_iter().fold(matrix.used_panels().fold(chart, add), LineChart::reference)
    }

    /// Beside its baseline alone, a curve says at each point how much it changed.
    fn curve(&self, panel: usize, series: &Series, places: &[(usize, f64)]) -> Curve {
        let marks = self.marks(panel, series, places);
        let is_captioned = matches!(&self.series[..], [first, _] if first.is_baseline) && !series.is_baseline;
        let caption =
            |(_, mark): &(f64, Option<Mark<'_>>)| mark.and_then(|mark| mark.row).map(Row::brief_change_cell);
        let captions = marks
            .iter()
            .filter(|_| is_captioned)
            .map(|one| caption(one).map(|cell| cell.to_string()).unwrap_or_default());
        Curve::new(&series.name, marks.iter().map(point)).with_captions(captions)
    }

    fn curves_of_parts(
        &self,
        panel: usize,
        series: &Series,
        parts: &Parts<'_>,
        places: &[(usize, f64)],
    ) -> Vec<Curve> {
        let marks = self.marks(panel, series, places);
        let stacks: Vec<_> = marks.iter().map(|(_, mark)| self.parts_of(parts, (*mark)?, series)).collect();
        let mut names: Vec<&str> = Vec::new();
        for (name, value) in stacks.iter().flatten().flatten() {
            names.extend((*value != 0.0 && !names.contains(&name.as_str())).then_some(name.as_str()));
        }
        let curve = |name: &str| {
            let share = |stack: &Vec<(String, f64)>| {
                stack.iter().find(|(own, _)| own == name).map_or(0.0, |part| part.1)
            };
            Curve::new(
                name,
                marks.iter().zip(&stacks).map(|((x, _), stack)| Point::new(*x, stack.as_ref().map(share))),
            )
        };
        [Curve::new(TOTAL, marks.iter().map(point))].into_iter().chain(names.into_iter().map(curve)).collect()
    }

    /// A configuration that was not run breaks no line; one without a value does.
    fn marks(&self, panel: usize, series: &Series, places: &[(usize, f64)]) -> Vec<(f64, Option<Mark<'_>>)> {
        let marks = places.iter().map(|&(row, x)| (row, x, self.mark(panel, row, series)));
        let run = marks.filter(|(row, _, mark)| {
            mark.is_some() || self.matrix.get([panel, *row, series.column]).is_some()
        });
        run.map(|(_, x, mark)| (x, mark)).collect()
    }
}

fn point((x, mark): &(f64, Option<Mark<'_>>)) -> Point {
    Point::new(*x, mark.map(|mark| mark.value)).with_spread(mark.and_then(|mark| mark.spread))
}
