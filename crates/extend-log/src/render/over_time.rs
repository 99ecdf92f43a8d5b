//! The chart of recordings without a log: their load over the time of day.

use anyhow::Result;
use shared::chart::{Axis, Chart, Curve, LineChart, Palette, Point};
use shared::experiment::Run;

use super::{PARTS, TITLE, is_visible};
use crate::compute::repeats::{self, Repeats};
use crate::compute::series::{Series, date_time, day};
use crate::compute::summary::{self, CPUS};
use crate::model::load::Measure;
use crate::model::stamp::{DAY_SECONDS, Period};

/// What the level axis counts from.
#[derive(Clone, Copy)]
enum Origin {
    /// The midnight before the first of all recordings.
    Common(Period),
    /// Each recording's own first midnight, so that different days lie over each other.
    Own,
    /// Some stamps are no sure times.
    FirstSample,
}

/// One configuration has a line for each part of its load. Several have a line each, and a panel for each field.
pub fn chart(runs: &[Run<Series>], chosen: &[String]) -> Result<Chart> {
    let (configurations, groups) = (repeats::grouped(runs), repeats::means_and_peaks(runs));
    let mut measures: Vec<&Measure> =
        summary::columns(&groups, chosen)?.into_iter().map(|(measure, _)| measure).collect();
    if chosen.is_empty() && configurations.len() > 1 {
        measures = vec![&Measure::Busy];
    } else if chosen.is_empty() {
        let peak = |measure: &Measure| groups[1].values.get(measure).map_or(0.0, |peak| peak.mean());
        measures.retain(|measure| matches!(measure, Measure::Metric(name) if name != "idle"));
        let greatest = measures.iter().map(|measure| peak(measure)).fold(0.0, f64::max);
        measures.retain(|measure| is_visible(peak(measure), greatest));
        measures.sort_by_key(|measure| PARTS.iter().position(|&name| name == measure.name()));
        // A machine that did nothing gets a line at zero.
        measures.extend(measures.is_empty().then_some(&Measure::Busy));
    }

    let origin = origin(runs, configurations.len());
    let curve = |name: &str, repeats: &Repeats<'_>, measure| {
        Curve::new(name, repeats.series.iter().flat_map(|series| points(series, measure, origin)))
    };
    let chart = match &configurations[..] {
        [only] => {
            let curves = measures.iter().map(|measure| curve(measure.name(), only, measure));
            empty(origin).palette(Palette::of(PARTS)).panel(Axis::new("Load", CPUS), curves)
        }
        all => measures.iter().fold(empty(origin).legend_title(names(runs)), |chart, measure| {
            let curves = all.iter().map(|repeats| curve(&repeats.params.label(), repeats, measure));
            chart.panel(Axis::new(measure.name(), CPUS), curves)
        }),
    };
    Ok(chart.into())
}

fn names(runs: &[Run<Series>]) -> String {
    runs[0].params.iter().map(|(name, _)| name).collect::<Vec<_>>().join(" ")
}

fn origin(runs: &[Run<Series>], configurations: usize) -> Origin {
    let periods: Option<Vec<Period>> = runs.iter().map(|run| stamped(&run.data)).collect();
    let Some(whole) = periods.and_then(Period::around) else { return Origin::FirstSample };
    let is_one_story = configurations == 1 || whole.end - whole.start <= DAY_SECONDS;
    if is_one_story && runs.iter().all(|run| run.data.is_dated) { Origin::Common(whole) } else { Origin::Own }
}

/// From the first point to the last.
fn stamped(series: &Series) -> Option<Period> {
    Period::around(series.times.iter().flatten().map(|own| Period { start: own.end, end: own.end }))
}

fn empty(origin: Origin) -> LineChart {
    match origin {
        Origin::Common(Period { start, end }) => {
            let date = |day: i64, layout| date_time(day * DAY_SECONDS).strftime(layout).to_string();
            let days = (day(start)..=day(end) + 1).map(|day| date(day, "%b %-d")).collect();
            let since = if day(start) == day(end) { "on" } else { "from" };
            LineChart::over_clock(TITLE, format!("Time of day, {since} {}", date(day(start), "%F")), days)
        }
        Origin::Own => LineChart::over_clock(TITLE, "Time of day", Vec::new()),
        Origin::FirstSample => LineChart::over_time(TITLE, Axis::new("Sample", "")),
    }
}

/// A point at the end of each sample. The line breaks where time is missing, and after the last.
fn points(series: &Series, measure: &Measure, origin: Origin) -> Vec<Point> {
    let first = match origin {
        Origin::Common(whole) => Some(whole),
        Origin::Own => stamped(series),
        Origin::FirstSample => None,
    };
    let clock = series.times.as_ref().zip(first.map(|first| day(first.start) * DAY_SECONDS));
    let mut points = Vec::new();
    for (position, load) in series.loads.iter().enumerate() {
        let x = clock.map_or(load.index as f64, |(times, midnight)| (times[position].end - midnight) as f64);
        points.push(Point::new(x, load.get(measure)));
        let is_gap = clock.is_some_and(|(times, _)| {
            times.get(position + 1).is_none_or(|next| next.start.abs_diff(times[position].end) > 1)
        });
        points.extend((is_gap || position + 1 == series.loads.len()).then(|| Point::new(x, None)));
    }
    points
}
