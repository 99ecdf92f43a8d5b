//! Whether two means differ by more than noise.

use statrs::function::beta::checked_beta_reg;

use super::{SIGNIFICANCE, Sample};

/// Welch's two-sided p-value for a difference of the means. It needs two runs on each side.
pub fn welch_p_value(a: Sample, b: Sample) -> Option<f64> {
    let (error_a, error_b) = (a.variance()? / a.n as f64, b.variance()? / b.n as f64);
    let (error, gap) = (error_a + error_b, a.mean - b.mean);
    if error == 0.0 {
        // As from a simulator: without any spread, a difference is certain.
        return Some(if gap == 0.0 { 1.0 } else { 0.0 });
    }
    let part = |own: f64, n: u64| (own / error).powi(2) / (n - 1) as f64;
    let freedom = 1.0 / (part(error_a, a.n) + part(error_b, b.n));
    let t_squared = gap * gap / error;
    checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t_squared)).ok().filter(|p| p.is_finite())
}

/// How a mean lies against its baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Higher,
    Lower,
    WithinNoise,
}

impl Verdict {
    /// `None` without a spread on both sides.
    pub fn of(sample: Sample, baseline: Sample) -> Option<Self> {
        Some(match (welch_p_value(sample, baseline)? < SIGNIFICANCE, sample.mean > baseline.mean) {
            (false, _) => Self::WithinNoise,
            (true, true) => Self::Higher,
            (true, false) => Self::Lower,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
            Self::WithinNoise => "within-noise",
        }
    }
}

/// What a verdict rests on: `(p=0.002, n=2+3)`, with the baseline's count last. One run against one has none.
pub fn evidence(sample: Sample, baseline: Sample) -> Option<String> {
    let p = match welch_p_value(sample, baseline) {
        None => String::new(),
        Some(..0.001) => "p<0.001, ".to_owned(),
        Some(p) => format!("p={p:.3}, "),
    };
    (sample.n > 1 || baseline.n > 1).then(|| format!("({p}n={}+{})", sample.n, baseline.n))
}
