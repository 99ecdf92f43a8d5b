//! A suite's score: the geometric mean of the selected ratios of all its workloads.

use std::rc::Rc;

use shared::number::statistics::geometric_mean;

use crate::model::catalog::Suite;
use crate::model::timing::{Source, SourceKind, TimedRun, Timing, Validity};

/// Two roundings to six places can differ by one in the last.
const TOLERANCE: f64 = 1.5e-6;

pub struct Scored {
    pub run: TimedRun,
    /// One for each suite of which the run has a workload.
    pub scores: Vec<Score>,
}

pub struct Score {
    pub suite: Suite,
    pub source: Rc<Source>,
    /// Rounded to six places, as SPEC does, or to a text report's three digits.
    pub value: Option<f64>,
    /// The suite's workloads that have no time.
    pub missing: Vec<&'static str>,
    /// The ratios' mean and the stated score, if they differ. Then neither can be trusted.
    pub contradiction: Option<(f64, f64)>,
}

impl Scored {
    pub fn new(run: TimedRun) -> Self {
        let mut scores: Vec<Score> = Vec::new();
        for suite in run.timings.iter().filter_map(|timing| timing.workload.suite) {
            if scores.iter().all(|score| score.suite != suite) {
                scores.extend(Score::new(suite, &run.timings));
            }
        }
        Self { run, scores }
    }

    /// Adds the workloads of another file, such as the other suite's.
    pub fn joined(mut self, other: Self) -> Self {
        self.run.timings.extend(other.run.timings);
        self.scores.extend(other.scores);
        self
    }

    pub fn score(&self, suite: Option<Suite>) -> Option<&Score> {
        self.scores.iter().find(|score| Some(score.suite) == suite)
    }
}

impl Score {
    fn new(suite: Suite, timings: &[Timing]) -> Option<Self> {
        let timing = |name: &str| timings.iter().find(|timing| timing.workload.name == name);
        let source = suite
            .names()
            .filter_map(timing)
            .min_by_key(|timing| timing.iterations.is_empty())?
            .source
            .clone();
        let ratios: Option<Vec<f64>> = suite.names().map(|name| timing(name)?.ratio()).collect();
        let ratios = ratios.filter(|_| !source.breaks_off).unwrap_or_default();
        // Rounding has moved each number by up to half of its last digit.
        let slack = |value: f64| source.last_digit_of(value) / 2.0 / value;
        let slack_of_mean = ratios.iter().copied().map(slack).sum::<f64>() / ratios.len() as f64;
        let exact = geometric_mean(ratios);
        let mean = exact.map(|mean| {
            let scale = 10f64.powi(source.places_of(mean).unwrap_or(6) as i32);
            (mean * scale).round() / scale
        });
        let is_far = |stated: f64| {
            exact.is_some_and(|exact| {
                (exact - stated).abs() > stated * (slack(stated) + slack_of_mean) + TOLERANCE
            })
        };
        let contradiction = mean.zip(source.stated_score.filter(|&stated| is_far(stated)));
        // SPEC worked a text report's score out before it rounded the ratios.
        let stated = source.stated_score.filter(|_| source.kind == SourceKind::TextReport);
        let value = mean.filter(|_| contradiction.is_none()).map(|mean| stated.unwrap_or(mean));
        let missing = suite.names().filter(|name| timing(name).and_then(Timing::seconds).is_none()).collect();
        Some(Self { suite, source, value, missing, contradiction })
    }

    /// Whether it has fewer digits than SPEC's own.
    pub fn is_estimate(&self) -> bool {
        self.value.is_some() && matches!(self.source.kind, SourceKind::Log | SourceKind::TextReport)
    }

    /// Whether SPEC marks the run as valid, which a log does not say.
    pub fn is_valid(&self) -> Option<bool> {
        self.source.validity.map(|validity| validity == Validity::Valid)
    }
}
