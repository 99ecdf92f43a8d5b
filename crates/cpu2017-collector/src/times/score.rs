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
    /// Rounded to six places, as SPEC does.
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
        let mean =
            ratios.filter(|_| source.kind != SourceKind::Log { breaks_off: true }).and_then(geometric_mean);
        let mean = mean.map(|mean| (mean * 1e6).round() / 1e6);
        let stated = if let SourceKind::Rsf { score, .. } = source.kind { score } else { None };
        let contradiction = mean.zip(stated).filter(|(mean, stated)| (mean - stated).abs() > TOLERANCE);
        let missing = suite.names().filter(|name| timing(name).and_then(Timing::seconds).is_none()).collect();
        Some(Self { suite, source, value: mean.filter(|_| contradiction.is_none()), missing, contradiction })
    }

    /// A log's ratios have only two places.
    pub fn is_estimate(&self) -> bool {
        self.value.is_some() && matches!(self.source.kind, SourceKind::Log { .. })
    }

    /// Whether SPEC marks the run as valid, which only an `.rsf` says.
    pub fn is_valid(&self) -> Option<bool> {
        match self.source.kind {
            SourceKind::Rsf { validity, .. } => validity.map(|validity| validity == Validity::Valid),
            SourceKind::Log { .. } | SourceKind::RunFolders => None,
        }
    }
}
