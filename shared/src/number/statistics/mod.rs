//! The arithmetic of repeats and comparisons.

mod change;
mod estimate;
mod moments;
mod pairs;
mod readings;
mod sample;

pub use self::change::{Change, Interval, Shift};
pub use self::estimate::Estimate;
pub use self::moments::Moments;
pub use self::readings::readings;
pub use self::sample::{Observation, Sample};

/// A difference is beyond noise if its p-value is below this.
pub const SIGNIFICANCE: f64 = 0.01;
/// How far from the median, as a share of it, a run must lie to be an outlier.
const OUTLYING_SHARE: f64 = 0.25;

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
    let logarithms = Moments::of(values.into_iter().map(f64::ln))?;
    logarithms.mean().is_finite().then(|| logarithms.mean().exp())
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
    let usual = Moments::of(values.iter().copied().filter(is_usual));
    let Some((least, greatest)) = usual
        .filter(|usual| usual.n() * 2 > values.len() as u64)
        .and_then(|usual| usual.min().zip(usual.max()))
    else {
        return Vec::new();
    };
    let spread = 2.0 * least - greatest..=2.0 * greatest - least;
    (0..values.len()).filter(|&index| !is_usual(&values[index]) && !spread.contains(&values[index])).collect()
}
