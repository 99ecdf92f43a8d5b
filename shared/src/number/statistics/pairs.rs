//! The change between runs that were made in pairs, from the logarithms of the pairs' ratios.

use super::{Estimate, Moments, Sample};

/// Of the ratios, this share at each end is left out of the trimmed mean.
const TRIMMED_SHARE: f64 = 0.2;
/// The middle of fewer ratios is too often close together by luck.
const LEAST_TO_TRIM: usize = 10;
/// A runner looks again and again, so its 99% takes this many standard errors where one look takes 2.576.
const FOR_REPEATED_LOOKS: f64 = 3.0;

/// In ascending order. `None` unless the runs are two or more pairs of values above zero.
pub fn log_ratios(before: &Sample, after: &Sample) -> Option<Vec<f64>> {
    let pairs = before.paired_with(after).filter(|pairs| pairs.len() > 1)?;
    let ratio = |&(before, after): &(f64, f64)| (before > 0.0 && after > 0.0).then(|| (after / before).ln());
    let mut ratios: Vec<f64> = pairs.iter().map(ratio).collect::<Option<_>>()?;
    ratios.sort_by(f64::total_cmp);
    Some(ratios)
}

/// The trimmed mean of sorted values, with Yuen's error. A few disturbed pairs do not move it.
pub fn trimmed_mean(sorted: &[f64]) -> Option<Estimate> {
    let cut = if sorted.len() < LEAST_TO_TRIM { 0 } else { (sorted.len() as f64 * TRIMMED_SHARE) as usize };
    let kept = &sorted[cut..sorted.len() - cut];
    let (least, greatest) = (*kept.first()?, *kept.last()?);
    let variance = Moments::of(sorted.iter().map(|value| value.clamp(least, greatest)))?.variance()?;
    let (all, count) = (sorted.len() as f64, kept.len() as f64);
    Some(widened(Estimate {
        centre: Moments::of(kept.iter().copied())?.mean(),
        variance: variance * (all - 1.0) / (count * (count - 1.0)),
        freedom: count - 1.0,
    }))
}

/// The trimmed mean, which is steady, and the plain one, which sees a slowdown in only some of the runs.
pub fn readings(sorted: &[f64]) -> impl Iterator<Item = Estimate> {
    let plain = Moments::of(sorted.iter().copied()).and_then(Estimate::of_mean);
    trimmed_mean(sorted).into_iter().chain(plain.map(widened))
}

/// For few pairs, Student's t reaches further than that by itself.
fn widened(estimate: Estimate) -> Estimate {
    let about_t = 2.576 + 5.5 / estimate.freedom;
    Estimate { variance: estimate.variance * (FOR_REPEATED_LOOKS / about_t).max(1.0).powi(2), ..estimate }
}
