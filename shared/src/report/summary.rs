//! The summary for programs: JSON and CSV.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::experiment::{Geomean, Params, Row, Summary};
use crate::number::statistics::{Change, Moments, Sample, Shift};
use crate::report::ParamColumns;
use crate::report::json::Object;
use crate::table::CsvWriter;

const COLUMNS: [&str; 13] = [
    "field",
    "unit",
    "n",
    "mean",
    "stddev",
    "min",
    "max",
    "baseline_n",
    "baseline_mean",
    "baseline_stddev",
    "change_percent",
    "p_value",
    "verdict",
];
/// These follow the parameters, so that every other column keeps its place.
const BOUNDS: [&str; 2] = ["change_low_percent", "change_high_percent"];

#[derive(Serialize)]
struct Figures {
    n: u64,
    mean: Option<f64>,
    stddev: Option<f64>,
}

#[derive(Serialize)]
struct RowEntry<'a> {
    params: &'a Params,
    field: &'a str,
    unit: &'a str,
    #[serde(flatten)]
    figures: Figures,
    min: Option<f64>,
    max: Option<f64>,
    baseline: Option<Figures>,
    change_percent: Option<f64>,
    p_value: Option<f64>,
    verdict: Option<&'static str>,
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Serialize)]
struct Bounds {
    change_low_percent: Option<f64>,
    change_high_percent: Option<f64>,
}

#[derive(Serialize)]
struct GeomeanEntry<'a> {
    params: &'a Params,
    field: &'a str,
    change_percent: Option<f64>,
    n: usize,
    missing: &'a [Params],
    #[serde(flatten)]
    bounds: Bounds,
}

impl Summary {
    /// Adds the keys `summary` and `geomeans`.
    pub fn write_json(&self, object: &mut Object<'_>) -> Result<()> {
        object.list("summary", self.rows.iter().map(RowEntry::of))?;
        object.list("geomeans", self.geomeans.iter().map(GeomeanEntry::of))
    }

    /// What `--summary` makes of the CSV: a row for each configuration and field.
    /// Names go through `label`, and the measured values get `decimals` places.
    pub(super) fn write_csv(
        &self,
        out: &mut dyn Write,
        label: impl Fn(&str) -> String,
        decimals: Option<usize>,
    ) -> Result<()> {
        let names = self.param_names();
        let params = ParamColumns { names: names.iter().map(|name| label(name)).collect() };
        let mut csv = CsvWriter::new(out, params.after(COLUMNS).into_iter().chain(BOUNDS.map(String::from)))?;
        for RowEntry {
            params,
            field,
            unit,
            figures,
            min,
            max,
            baseline,
            change_percent,
            p_value,
            verdict,
            bounds,
        } in self.rows.iter().map(RowEntry::of)
        {
            csv.row_with(|line| {
                line.text(&label(field)).text(unit).integer(figures.n);
                for value in [figures.mean, figures.stddev, min, max] {
                    line.rounded(value, decimals);
                }
                line.cell(&baseline.as_ref().map(|figures| figures.n).into());
                let (mean, stddev) = baseline.map_or((None, None), |figures| (figures.mean, figures.stddev));
                line.rounded(mean, decimals).rounded(stddev, decimals);
                line.real(change_percent).real(p_value).text(verdict.unwrap_or_default());
                for name in &names {
                    line.param(&params.get(name).map(&label).unwrap_or_default());
                }
                line.real(bounds.change_low_percent).real(bounds.change_high_percent);
            })?;
        }
        csv.flush()
    }
}

impl Bounds {
    fn of(Change { interval, .. }: Change) -> Self {
        Self {
            change_low_percent: interval.map(|interval| interval.low),
            change_high_percent: interval.map(|interval| interval.high),
        }
    }
}

impl Figures {
    fn of(sample: Option<Moments>) -> Self {
        Self {
            n: sample.map_or(0, Moments::n),
            mean: sample.map(Moments::mean),
            stddev: sample.and_then(Moments::stddev),
        }
    }
}

impl<'a> RowEntry<'a> {
    fn of(row: &'a Row) -> Self {
        let moments = row.sample.as_ref().map(Sample::moments);
        Self {
            params: &row.params,
            field: &row.field.name,
            unit: &row.field.unit,
            figures: Figures::of(moments),
            min: moments.and_then(Moments::min),
            max: moments.and_then(Moments::max),
            baseline: row.baseline.as_ref().map(|sample| Figures::of(Some(sample.moments()))),
            change_percent: row.change.percent,
            p_value: row.change.p_value,
            verdict: row.change.shift().map(Shift::name),
            bounds: Bounds::of(row.change),
        }
    }
}

impl<'a> GeomeanEntry<'a> {
    fn of(geomean: &'a Geomean) -> Self {
        Self {
            params: &geomean.params,
            field: &geomean.field.name,
            change_percent: geomean.change.percent,
            n: geomean.n,
            missing: &geomean.missing,
            bounds: Bounds::of(geomean.change),
        }
    }
}
