//! The summary as a chart: a sweep, a comparison, or a paper's normalised bars.

use std::collections::HashSet;

use crate::chart::{
    Axis, BarChart, ChangeBar, Chart, Curve, GEOMEAN, Judgement, LineChart, Palette, Point, Stack,
};
use crate::experiment::{Field, Grid, Params, Row, Summary};
use crate::number::statistics::{self, Sample};

impl Summary {
    /// The chart that suits the experiment, with a panel for each of `fields`:
    /// - benchmarks by configurations, with a baseline for each benchmark: normalised bars;
    /// - a parameter that is a number: lines against it, with error bars;
    /// - any other comparison: the changes, sorted;
    /// - or else the means, with error bars.
    pub fn chart(&self, title: &str, fields: &[Field]) -> Chart {
        if fields.first().is_some_and(|field| self.is_grid(&self.grid(field))) {
            self.normalised(title, fields).into()
        } else if let Some(parameter) = self.swept_parameter() {
            self.sweep(title, fields, &parameter).into()
        } else if self.has_baseline {
            self.changes(title, fields).into()
        } else {
            self.means(title, fields).into()
        }
    }

    /// The paper's figure for one field, with the bars that `stack` makes of its rows, as multiples of the
    /// baseline. Each is labelled with its configuration, and the geometric means follow in grey.
    /// If no configuration is the reference, each group begins with its baseline: `stack` gets a row of the
    /// group that is marked as the reference.
    pub fn normalised_stacks(&self, title: &str, field: &Field, stack: impl Fn(&Row) -> Stack) -> BarChart {
        let grid = self.grid(field);
        let adds_baseline = !self.rows.iter().any(|row| row.is_reference);
        let mut stacks = Vec::new();
        for benchmark in 0..grid.benchmarks.len() {
            let rows = (0..grid.variants.len()).map(|variant| grid.row(benchmark, variant));
            let reference = |row: &Row| {
                stack(&Row {
                    sample: row.baseline.clone(),
                    change: statistics::Change::of_means(row.change.before, row.change.before),
                    is_reference: true,
                    ..row.clone()
                })
            };
            stacks.extend(
                adds_baseline.then(|| rows.clone().flatten().next().map(reference).unwrap_or_default()),
            );
            stacks.extend(rows.map(|row| row.map(&stack).unwrap_or_default()));
        }
        let geomeans = self.geomeans_of(field).map(|geomean| geomean.change.ratio());
        stacks.extend(adds_baseline.then_some(Some(1.0)).into_iter().chain(geomeans).map(Stack::plain));

        let label =
            |variant: &Params| if variant.is_empty() { "this run".to_owned() } else { variant.label() };
        let labels =
            adds_baseline.then(|| "baseline".to_owned()).into_iter().chain(grid.variants.iter().map(label));
        let axis = [Params::names(&grid.variants).join(" "), self.baseline_params.join(" ")];
        let axis = if axis.iter().any(String::is_empty) { axis[0].clone() } else { axis.join(" for each ") };
        BarChart::grouped(title, axis, self.group_names(&grid), labels)
            .panel(self.normalised_axis(field), stacks)
            .reference(1.0)
    }

    /// The same figure unstacked, with a colour for each configuration and a panel for each of `fields`.
    pub fn normalised(&self, title: &str, fields: &[Field]) -> BarChart {
        let grid = fields.first().map(|field| self.grid(field)).unwrap_or_default();
        let names: Vec<String> = grid.variants.iter().map(Params::to_string).collect();
        // Past the last colour, bars need their labels.
        let labels = grid
            .variants
            .iter()
            .map(|variant| if names.len() > Palette::SIZE { variant.label() } else { String::new() });
        let chart =
            BarChart::grouped(title, "", self.group_names(&grid), labels).palette(Palette::of(&names));
        fields.iter().fold(chart.reference(1.0), |chart, field| {
            let spread = |row: &Row| Some(row.stddev()? / row.change.before?.abs());
            let grid = self.grid(field);
            let rows = grid.cells().map(|row| (row.and_then(|row| row.change.ratio()), row.and_then(spread)));
            let bars = rows
                .chain(self.geomeans_of(field).map(|geomean| (geomean.change.ratio(), None)))
                .zip(names.iter().cycle());
            let stack = |((ratio, spread), name): ((Option<f64>, _), &String)| {
                let name = if names.len() > Palette::SIZE { "" } else { name };
                Stack::of(ratio.map(|ratio| (name, ratio))).with_spread(ratio.and(spread))
            };
            chart.panel(self.normalised_axis(field), bars.map(stack))
        })
    }

    fn group_names(&self, grid: &Grid<'_>) -> Vec<String> {
        let geomean = (!self.baseline_params.is_empty()).then(|| GEOMEAN.to_owned());
        grid.benchmarks.iter().map(Params::label).chain(geomean).collect()
    }

    fn normalised_axis(&self, field: &Field) -> Axis {
        let reference = self
            .rows
            .iter()
            .find(|row| row.is_reference)
            .map(|row| row.params.without(&self.baseline_params));
        let baseline = reference
            .filter(|params| !params.is_empty())
            .map_or("the baseline".to_owned(), |params| params.to_string());
        let is_partial = self.geomeans_of(field).any(|geomean| !geomean.missing.is_empty());
        Axis::new(
            format!("{}, normalised to {baseline}", field.name),
            if is_partial { "geomean of only some" } else { "" },
        )
    }

    /// Of the parameters whose values are all numbers, the one that has the most.
    pub fn swept_parameter(&self) -> Option<String> {
        let values = |name: &String| -> Option<usize> {
            let numbers = self.rows.iter().map(|row| Some(number(row, name)?.to_bits()));
            Some(numbers.collect::<Option<HashSet<u64>>>()?.len()).filter(|&count| count > 1)
        };
        self.param_names()
            .into_iter()
            .filter_map(|name| Some((values(&name)?, name)))
            .max_by_key(|(count, _)| *count)
            .map(|(_, name)| name)
    }

    fn sweep(&self, title: &str, fields: &[Field], parameter: &str) -> LineChart {
        fields.iter().fold(LineChart::sweep(title, parameter), |chart, field| {
            let others = |row: &Row| row.params.without(&[parameter.to_owned()]);
            let x = |row: &Row| number(row, parameter).unwrap_or_default();
            let mut rows: Vec<(Params, &Row)> = self.rows_of(field).map(|row| (others(row), row)).collect();
            rows.sort_by(|a, b| a.0.sort_key().cmp(&b.0.sort_key()).then(x(a.1).total_cmp(&x(b.1))));
            let series: Vec<_> = rows.chunk_by(|a, b| a.0 == b.0).collect();
            let mut curves = Vec::new();
            for rows in &series {
                let curve = |side: &str, sample: fn(&Row) -> Option<&Sample>| {
                    let point = |row| {
                        Point::new(x(row), sample(row).map(Sample::mean))
                            .with_spread(sample(row).and_then(Sample::stddev))
                    };
                    Curve::new(format!("{} {side}", rows[0].0).trim(), rows.iter().map(|(_, row)| point(row)))
                };
                if !self.has_baseline {
                    curves.push(curve("", |row| row.sample.as_ref()));
                    continue;
                }
                let captions = rows
                    .iter()
                    .filter(|_| series.len() == 1)
                    .map(|(_, row)| row.brief_change_cell().to_string());
                curves.push(curve("this run", |row| row.sample.as_ref()).with_captions(captions));
                curves.push(curve("baseline", |row| row.baseline.as_ref()));
            }
            chart.panel(Axis::new(&field.name, &field.unit), curves)
        })
    }

    fn changes(&self, title: &str, fields: &[Field]) -> BarChart {
        let label = |params: &str, field: &Field| match (params, fields) {
            ("", _) => field.name.clone(),
            (_, [_]) => params.to_owned(),
            _ => format!("{params}: {}", field.name),
        };
        let mut changes = Vec::new();
        for field in fields {
            for row in self.rows_of(field).filter(|row| !row.is_reference && row.has_value()) {
                let is_noise = row.change.is_within_noise();
                let judgement = judgement(field, row.change.percent.filter(|_| !is_noise));
                changes.push(ChangeBar::new(
                    label(&row.params.label(), field),
                    row.change.percent,
                    judgement,
                ));
            }
        }
        let axis = match fields {
            [field] => format!("Change in {}", field.name),
            _ => "Change".to_owned(),
        };
        BarChart::changes(title, Axis::new(axis, "%"), changes)
    }

    fn means(&self, title: &str, fields: &[Field]) -> BarChart {
        let labels =
            fields.iter().take(1).flat_map(|field| self.rows_of(field)).map(|row| row.params.label());
        let stack = |row: &Row| {
            let Some(sample) = &row.sample else { return Stack::default() };
            let caption = Axis::new("", &row.field.unit).text(sample.mean(), None);
            Stack::plain(Some(sample.mean())).with_spread(sample.stddev()).with_caption(caption)
        };
        fields.iter().fold(BarChart::horizontal(title, labels), |chart, field| {
            chart.panel(Axis::new(&field.name, &field.unit), self.rows_of(field).map(stack))
        })
    }
}

fn number(row: &Row, parameter: &str) -> Option<f64> {
    row.params.get(parameter)?.parse().ok().filter(|number: &f64| number.is_finite())
}

fn judgement(field: &Field, change: Option<f64>) -> Judgement {
    match change {
        None | Some(0.0) => Judgement::WithinNoise,
        Some(change) if field.worsens(0.0, change) => Judgement::Worse,
        Some(_) => Judgement::Better,
    }
}
