//! The fair ways to read two sides' runs. A gate trips on any of them, and passes only on all.

use super::{Change, Estimate, Interval, Moments, OUTLYING_SHARE, Sample, median, pairs};

/// A stray run lies further from the median than this many median deviations.
const STRAY_DEVIATIONS: f64 = 8.0;
/// With these degrees of freedom, a single run must lie about four deviations from the other side. With its
/// true ones, two baseline runs would hide a change that one alone shows.
const FREEDOM_FOR_A_SINGLE_RUN: f64 = 7.0;

/// The change over all runs and then, if some lie apart from their repeats, without those.
pub fn readings(before: &Sample, after: &Sample) -> Vec<Change> {
    if let Some(ratios) = pairs::log_ratios(before, after) {
        let means = Change::of_means(Some(before.mean()), Some(after.mean()));
        return pairs::readings(&ratios)
            .map(|ratio| Change::of_log_ratio(ratio).between_means(means))
            .collect();
    }
    let all = reading(before, after);
    let [usual_before, usual_after] = [before, after].map(without_strays);
    // A single run that lies among the other side's may be such a stray itself.
    let lies_among = |one: &Sample, others: Moments| {
        one.n() == 1 && others.min() <= Some(one.mean()) && Some(one.mean()) <= others.max()
    };
    let is_like_a_stray = lies_among(before, after.moments()) || lies_among(after, before.moments());
    if is_like_a_stray || (usual_before.is_none() && usual_after.is_none()) {
        return vec![all];
    }
    vec![all, reading(usual_before.as_ref().unwrap_or(before), usual_after.as_ref().unwrap_or(after))]
}

/// The change of the mean. Times are skewed, so its interval and p-value are those of the logarithms.
fn reading(before: &Sample, after: &Sample) -> Change {
    let means = Change::of_means(Some(before.mean()), Some(after.mean()));
    let tested = match logarithms(before).zip(logarithms(after)) {
        Some((before, after)) => difference(before, after).map(Change::of_log_ratio),
        None => {
            difference(before.moments(), after.moments()).map(|gap| Change::of_difference(gap, before.mean()))
        }
    };
    let Some(mut change) = tested.map(|tested| tested.between_means(means)) else { return means };
    let centre = std::mem::replace(&mut change.percent, means.percent);
    change.interval = change.interval.map(|interval| stretched(interval, centre, means.percent));
    change
}

/// Logarithms give the geometric mean, which is far below the mean if some runs are slow. So the interval
/// about `centre` also covers its like about `mean`.
fn stretched(interval: Interval, centre: Option<f64>, mean: Option<f64>) -> Interval {
    let factor = centre.zip(mean).map(|(centre, mean)| (100.0 + mean) / (100.0 + centre));
    let factor = factor.filter(|factor| factor.is_finite()).unwrap_or(1.0);
    let moved = |percent: f64| ((100.0 + percent) * factor - 100.0).min(f64::MAX);
    Interval { low: interval.low.min(moved(interval.low)), high: interval.high.max(moved(interval.high)) }
}

/// A single run is taken to scatter as the other side's runs do.
fn difference(before: Moments, after: Moments) -> Option<Estimate> {
    let several = match (before.n(), after.n()) {
        (1, _) => after,
        (_, 1) => before,
        _ => return Estimate::of_difference(before, after),
    };
    let n = several.n() as f64;
    Some(Estimate {
        centre: after.mean() - before.mean(),
        variance: several.variance()? * (1.0 + 1.0 / n),
        freedom: (n - 1.0).max(FREEDOM_FOR_A_SINGLE_RUN),
    })
}

/// `None` unless all runs are above zero.
fn logarithms(sample: &Sample) -> Option<Moments> {
    let logarithms = match sample.values() {
        Some(values) => Moments::of(values.into_iter().map(f64::ln))?,
        None => Moments::reported(sample.n(), sample.mean().ln(), sample.stddev()? / sample.mean()),
    };
    logarithms.mean().is_finite().then_some(logarithms)
}

/// `None` if no run strays.
fn without_strays(sample: &Sample) -> Option<Sample> {
    let values = sample.values()?;
    let middle = median(values.iter().copied())?;
    let deviation = median(values.iter().map(|value| (value - middle).abs()))?;
    let reach = (OUTLYING_SHARE * middle.abs()).max(STRAY_DEVIATIONS * deviation);
    Sample::of(values.into_iter().filter(|value| (value - middle).abs() <= reach))
        .filter(|usual| usual.n() < sample.n())
}
