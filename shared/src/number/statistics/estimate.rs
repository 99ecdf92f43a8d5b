//! A difference with its standard error, and what Student's t makes of it.

use statrs::function::beta::checked_beta_reg;

use super::{Moments, SIGNIFICANCE};

/// Student's t for 99% lies between its values for endless and for one degree of freedom.
const CRITICAL_RANGE: (f64, f64) = (2.575, 63.66);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub centre: f64,
    /// The square of the standard error.
    pub variance: f64,
    /// Degrees of freedom, at least 1.
    pub freedom: f64,
}

impl Estimate {
    /// Of a mean. It needs two values.
    pub fn of_mean(values: Moments) -> Option<Self> {
        let n = values.n() as f64;
        Some(Self { centre: values.mean(), variance: values.variance()? / n, freedom: n - 1.0 })
    }

    /// Welch's, of the second mean minus the first.
    pub fn of_difference(before: Moments, after: Moments) -> Option<Self> {
        Some(Self::sum(&[Self::of_mean(before)?.times(-1.0), Self::of_mean(after)?]))
    }

    /// Of independent terms, with Satterthwaite's degrees of freedom.
    pub fn sum(terms: &[Self]) -> Self {
        let variance: f64 = terms.iter().map(|term| term.variance).sum();
        let parts = terms.iter().map(|term| (term.variance / variance).powi(2) / term.freedom);
        Self {
            centre: terms.iter().map(|term| term.centre).sum(),
            variance,
            freedom: if variance > 0.0 { 1.0 / parts.sum::<f64>() } else { 1.0 },
        }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { centre: self.centre * factor, variance: self.variance * factor * factor, ..self }
    }

    /// The chance of a centre this far from zero, to either side, if the truth is zero.
    pub fn p_value(self) -> Option<f64> {
        if self.variance == 0.0 {
            // As from a simulator: without any spread, a difference is certain.
            return Some(if self.centre == 0.0 { 1.0 } else { 0.0 });
        }
        self.tails(self.centre * self.centre / self.variance)
    }

    /// The ends of the 99% interval.
    pub fn bounds(self) -> (f64, f64) {
        let reach = self.critical_value() * self.variance.sqrt();
        (self.centre - reach, self.centre + reach)
    }

    /// How many standard errors the 99% interval reaches to each side.
    pub(super) fn critical_value(self) -> f64 {
        let (mut low, mut high) = CRITICAL_RANGE;
        while self.variance > 0.0 && high > low * (1.0 + 1e-7) {
            let middle = (low * high).sqrt();
            *if self.tails(middle * middle) < Some(SIGNIFICANCE) { &mut high } else { &mut low } = middle;
        }
        high
    }

    fn tails(self, t_squared: f64) -> Option<f64> {
        let freedom = self.freedom;
        checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t_squared)).ok().filter(|p| p.is_finite())
    }
}
