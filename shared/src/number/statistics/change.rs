//! The change from a baseline, with how well it is known.

use std::fmt;

use super::{Estimate, Moments, SIGNIFICANCE, Sample, change_percent, geometric_mean, pairs};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    /// The baseline's mean.
    pub before: Option<f64>,
    pub after: Option<f64>,
    /// A rise from zero has none.
    pub percent: Option<f64>,
    /// Like the p-value, it needs a spread on both sides.
    pub interval: Option<Interval>,
    pub p_value: Option<f64>,
    /// Of the ratio's logarithm, for geometric means.
    logarithm: Option<Estimate>,
}

/// Holds the true change, in percent, 99 times in 100.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// How a mean lies against its baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Higher,
    Lower,
    WithinNoise,
}

impl Change {
    /// Of values whose spread is not known.
    pub fn of_means(before: Option<f64>, after: Option<f64>) -> Self {
        let percent = before.zip(after).and_then(|(before, after)| change_percent(before, after));
        Self { before, after, percent, ..Self::default() }
    }

    /// The change of the mean, by Welch's test. For runs made in pairs, it is that of the pairs' ratios.
    pub fn between(before: &Sample, after: &Sample) -> Self {
        let means = Self::of_means(Some(before.mean()), Some(after.mean()));
        match pairs::log_ratios(before, after).and_then(|ratios| pairs::trimmed_mean(&ratios)) {
            Some(ratio) => Self::of_log_ratio(ratio).between_means(means),
            None => Self::of_moments(before.moments(), after.moments()),
        }
    }

    pub fn of_moments(before: Moments, after: Moments) -> Self {
        let means = Self::of_means(Some(before.mean()), Some(after.mean()));
        let Some(difference) = Estimate::of_difference(before, after) else { return means };
        let tested = Self::of_difference(difference, before.mean());
        // What is never negative cannot fall by more than all of it.
        let least_of = |side: &Moments| side.min().unwrap_or(side.mean());
        let least = if least_of(&before).min(least_of(&after)) >= 0.0 { -100.0 } else { f64::MIN };
        let positive = |side: Moments| Estimate::of_mean(side).filter(|_| least_of(&side) > 0.0);
        let sides = positive(before).zip(positive(after));
        let logarithm =
            |mean: Estimate| Estimate { centre: mean.centre.ln(), ..mean.times(1.0 / mean.centre) };
        let logarithm =
            sides.map(|(before, after)| Estimate::sum(&[logarithm(before).times(-1.0), logarithm(after)]));
        let interval = sides
            .and_then(|(before, after)| Interval::of_ratio(before, after, difference.critical_value()))
            .or_else(|| Self::of_log_ratio(logarithm?).interval)
            .or(tested.interval);
        Self {
            interval: interval.map(|interval| Interval { low: interval.low.max(least), ..interval }),
            p_value: tested.p_value,
            logarithm,
            ..means
        }
    }

    /// From an estimate of the ratio's logarithm.
    pub fn of_log_ratio(estimate: Estimate) -> Self {
        let (percent, (low, high)) = (|logarithm: f64| logarithm.exp_m1() * 100.0, estimate.bounds());
        Self {
            percent: Some(percent(estimate.centre)),
            interval: Some(Interval { low: percent(low), high: percent(high).min(f64::MAX) }),
            p_value: estimate.p_value(),
            logarithm: Some(estimate),
            ..Self::default()
        }
    }

    /// From an estimate of the change in percent.
    pub fn of_percent(estimate: Estimate) -> Self {
        let (low, high) = estimate.bounds();
        let (percent, interval) = (Some(estimate.centre), Some(Interval { low, high }));
        Self { percent, interval, p_value: estimate.p_value(), ..Self::default() }
    }

    /// From an estimate of the difference. From zero, only no change at all has a percentage.
    pub(super) fn of_difference(difference: Estimate, before: f64) -> Self {
        match before == 0.0 && (difference.centre, difference.variance) != (0.0, 0.0) {
            true => Self { p_value: difference.p_value(), ..Self::default() },
            false => Self {
                p_value: difference.p_value(),
                ..Self::of_percent(difference.times(if before == 0.0 { 0.0 } else { 100.0 / before.abs() }))
            },
        }
    }

    pub(super) fn between_means(self, means: Self) -> Self {
        Self { before: means.before, after: means.after, ..self }
    }

    /// Whether both are changes between the same two means.
    pub fn is_between(self, other: Self) -> bool {
        (self.before, self.after) == (other.before, other.after)
    }

    /// It has an interval if all of `changes` have one.
    pub fn geometric_mean(changes: &[Self]) -> Self {
        let ratio = geometric_mean(changes.iter().filter_map(|change| change.ratio()));
        let logarithms: Option<Vec<Estimate>> = changes.iter().map(|change| change.logarithm).collect();
        let mean = logarithms
            .filter(|_| ratio.is_some())
            .map(|all| Estimate::sum(&all).times(1.0 / all.len() as f64));
        Self {
            percent: ratio.map(|ratio| (ratio - 1.0) * 100.0),
            ..mean.map(Self::of_log_ratio).unwrap_or_default()
        }
    }

    pub fn difference(self) -> Option<f64> {
        Some(self.after? - self.before?)
    }

    /// The mean as a multiple of the baseline's.
    pub fn ratio(self) -> Option<f64> {
        self.percent.map(|percent| 1.0 + percent / 100.0)
    }

    /// `None` without a spread on both sides.
    pub fn shift(self) -> Option<Shift> {
        Some(match (self.p_value? < SIGNIFICANCE, self.percent.or(self.difference()) > Some(0.0)) {
            (false, _) => Shift::WithinNoise,
            (true, true) => Shift::Higher,
            (true, false) => Shift::Lower,
        })
    }

    pub fn is_within_noise(self) -> bool {
        self.shift() == Some(Shift::WithinNoise)
    }
}

impl Interval {
    /// Fieller's, which allows for the error of both means, and holds zero exactly where Welch's test finds no
    /// change. It has no upper end, and so is `None`, if the baseline itself might be zero.
    fn of_ratio(before: Estimate, after: Estimate, t: f64) -> Option<Self> {
        let ratio = after.centre / before.centre;
        let [old, new] = [before, after].map(|mean| t * t * mean.variance / (mean.centre * mean.centre));
        let end =
            |side: f64| (ratio * (1.0 + side * (old + new - old * new).sqrt()) / (1.0 - old) - 1.0) * 100.0;
        (old < 1.0).then(|| Self { low: end(-1.0), high: end(1.0) })
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:+.1} to {:+.1}", self.low, self.high)
    }
}

impl Shift {
    pub fn name(self) -> &'static str {
        match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
            Self::WithinNoise => "within-noise",
        }
    }
}
