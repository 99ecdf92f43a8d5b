//! The arithmetic of repeats and comparisons.

mod welch;

pub use self::welch::{Verdict, evidence, welch_p_value};

/// A difference is beyond noise if its p-value is below this.
pub const SIGNIFICANCE: f64 = 0.01;
/// How far from the median, as a share of it, a run must lie to be an outlier.
const OUTLYING_SHARE: f64 = 0.25;

/// The values of one field over one or more runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    n: u64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: Option<f64>,
    range: Option<(f64, f64)>,
}

impl Sample {
    pub fn one(value: f64) -> Self {
        Self { n: 1, mean: value, squares: Some(0.0), range: Some((value, value)) }
    }

    /// `None` if there are no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        Self::pooled(values.into_iter().map(Self::one))
    }

    /// Runs of which only these figures were kept, as by `perf stat -r`. Their least and greatest are unknown.
    pub fn reported(n: u64, mean: f64, stddev: f64) -> Self {
        match n {
            0 | 1 => Self::one(mean),
            _ => Self { n, mean, squares: Some(stddev * stddev * (n - 1) as f64), range: None },
        }
    }

    /// Runs of which only the mean is known, such as a ratio of two means.
    pub fn without_spread(n: u64, mean: f64) -> Self {
        if n < 2 { Self::one(mean) } else { Self { n, mean, squares: None, range: None } }
    }

    /// The runs of all `samples` together.
    pub fn pooled(samples: impl IntoIterator<Item = Self>) -> Option<Self> {
        samples.into_iter().reduce(|a, b| {
            let (n, gap) = (a.n.saturating_add(b.n), b.mean - a.mean);
            let share_of_b = b.n as f64 / n as f64;
            Self {
                n,
                mean: a.mean + gap * share_of_b,
                squares: a
                    .squares
                    .zip(b.squares)
                    .map(|(own, other)| own + other + gap * gap * a.n as f64 * share_of_b),
                range: a.range.zip(b.range).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            }
        })
    }

    pub fn n(self) -> u64 {
        self.n
    }

    pub fn mean(self) -> f64 {
        self.mean
    }

    /// The sample standard deviation; one run has none.
    pub fn stddev(self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    pub fn min(self) -> Option<f64> {
        self.range.map(|(least, _)| least)
    }

    pub fn max(self) -> Option<f64> {
        self.range.map(|(_, greatest)| greatest)
    }

    fn variance(self) -> Option<f64> {
        self.squares.filter(|_| self.n > 1).map(|squares| squares / (self.n - 1) as f64)
    }
}

/// The change from `before` to `after`. From zero to zero there is none, and from zero to more no percentage.
pub fn change_percent(before: f64, after: f64) -> Option<f64> {
    if before == after {
        return Some(0.0);
    }
    Some((after - before) / before.abs() * 100.0).filter(|change| change.is_finite())
}

/// Holm's correction: p-values that, judged together, raise no more false alarms than one would alone.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut floor) = (vec![0.0; p_values.len()], 0.0_f64);
    for (rank, index) in order.into_iter().enumerate() {
        floor = floor.max(p_values[index] * (p_values.len() - rank) as f64).min(1.0);
        corrected[index] = floor;
    }
    corrected
}

/// `None` unless there are values, all above zero.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logarithms = Sample::of(values.into_iter().map(f64::ln))?;
    logarithms.mean.is_finite().then(|| logarithms.mean.exp())
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    Some(f64::midpoint(sorted[sorted.len().checked_sub(1)? / 2], sorted[sorted.len() / 2]))
}

/// The positions of values that do not belong with their repeats, such as that of a run cut short.
///
/// The values within 25% of the median are the usual ones, and must be most of at least three.
/// An outlier is further from their range than that range is wide. So two cut runs do not hide
/// each other, and on a machine where all runs scatter none is singled out.
pub fn outliers(values: &[f64]) -> Vec<usize> {
    let Some(middle) = median(values.iter().copied()).filter(|&middle| middle != 0.0) else {
        return Vec::new();
    };
    let is_usual = |value: &f64| (value - middle).abs() <= OUTLYING_SHARE * middle.abs();
    let usual = Sample::of(values.iter().copied().filter(is_usual));
    let Some((least, greatest)) =
        usual.filter(|usual| usual.n * 2 > values.len() as u64).and_then(|s| s.range)
    else {
        return Vec::new();
    };
    let spread = 2.0 * least - greatest..=2.0 * greatest - least;
    (0..values.len()).filter(|&index| !is_usual(&values[index]) && !spread.contains(&values[index])).collect()
}
