//! One thing that a gate judges: a field of a configuration.

use anyhow::{Result, bail};

use super::{ALARMING_PERCENT, Verdict};
use crate::experiment::{Better, Field, Params, Row};
use crate::number::statistics::{Change, Interval, SIGNIFICANCE, readings};

/// In percent. A change of exactly the threshold must not pass it by the last bit of a mean.
pub const ROUNDING: f64 = 1e-9;
/// A cost that fell below this share of itself is as likely that of a run that did no work.
const COLLAPSED_SHARE: f64 = 0.08;

#[derive(Clone, Debug)]
pub struct Item {
    pub params: Params,
    pub field: Field,
    pub threshold_percent: f64,
    /// It can trip the gate, but does not hold back a pass where it is merely too noisy.
    pub is_advisory: bool,
    /// Why it cannot pass whatever its interval says, and what to do about that.
    pub doubt: Option<String>,
    /// These three are set when the gate is made.
    pub verdict: Verdict,
    pub change: Change,
    pub is_without_strays: bool,
    /// The first is over all runs.
    readings: Vec<Change>,
    /// On the side that has fewer.
    pub(super) runs: Option<u64>,
}

impl Item {
    /// For a change that a tool estimates itself. Without a p-value it trips by the threshold alone, and
    /// without an interval it cannot pass.
    pub fn new(params: Params, field: Field, change: Change, threshold_percent: f64) -> Self {
        Self {
            params,
            field,
            threshold_percent,
            is_advisory: false,
            doubt: None,
            verdict: Verdict::Inconclusive,
            change,
            is_without_strays: false,
            readings: vec![change],
            runs: None,
        }
    }

    /// Fails unless both sides have a value, and one that a whole run can have.
    pub fn of(row: &Row, threshold_percent: f64) -> Result<Self> {
        let (before, after) = match (&row.baseline, &row.sample) {
            (Some(before), Some(after)) => (before, after),
            (None, None) => bail!("the gate cannot judge {}: it has no value", row.name()),
            (None, _) => bail!("the gate cannot judge {}: the baseline has no value for it", row.name()),
            (_, None) => bail!("the gate cannot judge {}: only the baseline has a value for it", row.name()),
        };
        let has_zero = [before, after].iter().any(|side| side.moments().min().unwrap_or(side.mean()) == 0.0);
        if row.field.is_steady && has_zero {
            bail!("the gate cannot judge {}: it is 0 in a run, which was then not measured", row.name());
        }
        let runs = before.n().min(after.n());
        let ratio = after.mean() / before.mean();
        let cost_ratio = if row.field.better == Better::Lower { ratio } else { 1.0 / ratio };
        let doubt = if let Some(doubt) = collapse(cost_ratio).filter(|_| row.field.is_steady) {
            Some(doubt)
        } else if runs == 1 {
            Some("one run on a side cannot rule out a regression; five a side would tell more")
        } else if before.stddev().and(after.stddev()).is_none() {
            Some("only a mean is known, which cannot rule out a regression; keep each run")
        } else {
            None
        };
        let readings = readings(before, after);
        let item = Self::new(row.params.clone(), row.field.clone(), readings[0], threshold_percent);
        Ok(Self { doubt: doubt.map(String::from), readings, runs: Some(runs), ..item })
    }

    /// `elapsed at threads=2`
    pub fn name(&self) -> String {
        self.params.qualify(&self.field.name)
    }

    /// The estimate in percent for the worse. A rise from zero is endless.
    pub fn worse_percent(&self) -> f64 {
        self.worse_by(self.change)
    }

    /// The most that it may have got worse, in percent.
    pub fn worst_percent(&self) -> Option<f64> {
        self.change.interval.map(|interval| self.for_the_worse(interval).high)
    }

    /// Of the best evidence that it got worse past the threshold. `None` if there is no spread to test by.
    pub(super) fn p_value(&self) -> Option<f64> {
        let of_nothing = self.readings[0].p_value.map(|_| 1.0);
        self.tripping().filter_map(|reading| reading.p_value).chain(of_nothing).reduce(f64::min)
    }

    /// `p_value` is the item's own, corrected for the number of items.
    pub(super) fn decide(&mut self, p_value: Option<f64>) {
        let tripping = self.tripping().next().filter(|_| p_value.is_none_or(|p| p < SIGNIFICANCE));
        if let Some(reading) = tripping {
            self.is_without_strays = !reading.is_between(self.readings[0]);
            (self.verdict, self.change) = (Verdict::Regression, reading);
            return;
        }
        // A stray run must not hide what looks very bad.
        if let Some(usual) = self.readings.iter().find(|reading| !reading.is_between(self.readings[0]))
            && self.worse_by(*usual) >= ALARMING_PERCENT.max(self.worse_percent())
        {
            (self.change, self.is_without_strays) = (*usual, true);
        }
        let intervals: Option<Vec<Interval>> = self.readings.iter().map(|reading| reading.interval).collect();
        let widest = |a: Interval, b: Interval| Interval { low: a.low.min(b.low), high: a.high.max(b.high) };
        self.change.interval = intervals.and_then(|all| all.into_iter().reduce(widest));
        let is_ruled_out =
            self.worst_percent().is_some_and(|worst| worst <= self.threshold_percent + ROUNDING);
        self.verdict =
            if is_ruled_out && self.doubt.is_none() { Verdict::Pass } else { Verdict::Inconclusive };
    }

    /// The readings that are surely worse, and by their estimate more than the threshold.
    fn tripping(&self) -> impl Iterator<Item = Change> {
        self.readings.iter().copied().filter(|&reading| {
            self.worse_by(reading) > self.threshold_percent + ROUNDING
                && !reading.is_within_noise()
                && reading.interval.is_none_or(|interval| self.for_the_worse(interval).low > 0.0)
        })
    }

    fn worse_by(&self, change: Change) -> f64 {
        let from_zero = change.difference().map_or(0.0, |difference| f64::INFINITY.copysign(difference));
        let percent = change.percent.unwrap_or(from_zero);
        if self.field.better == Better::Lower { percent } else { -percent }
    }

    fn for_the_worse(&self, interval: Interval) -> Interval {
        match self.field.better {
            Better::Lower => interval,
            Better::Higher => Interval { low: -interval.high, high: -interval.low },
        }
    }
}

/// The doubt about a cost that is `cost_ratio` times its baseline's, if it fell too far to be believed.
pub fn collapse(cost_ratio: f64) -> Option<&'static str> {
    (cost_ratio < COLLAPSED_SHARE)
        .then_some("so great a gain may be a run that ended early; check that it did the same work")
}
