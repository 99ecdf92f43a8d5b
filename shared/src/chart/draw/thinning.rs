//! Fewer points for a long series, with its peaks kept.

use super::ruler::bounds;
use crate::chart::{Curve, Point};

/// Of every `stretch` points, the lowest and the highest, in their order. A stretch without a value stays a gap.
pub fn extremes(points: &[Point], stretch: usize) -> Vec<&Point> {
    let mut kept = Vec::new();
    for stretch in points.chunks(stretch) {
        let values = stretch.iter().enumerate().filter_map(|(index, point)| Some((index, point.y?)));
        let by_value = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
        let [low, high] =
            [values.clone().min_by(by_value), values.max_by(by_value)].map(|at| at.map_or(0, |at| at.0));
        kept.push(&stretch[low.min(high)]);
        kept.extend((low != high).then(|| &stretch[low.max(high)]));
    }
    kept
}

/// The outline of the band that holds all of `curves`, in at most `steps` steps: along its top, and back.
pub fn envelope<'a>(curves: impl Iterator<Item = &'a Curve> + Clone, steps: usize) -> Vec<(f64, f64)> {
    let values =
        || curves.clone().flat_map(|curve| &curve.points).filter_map(|point| Some((point.x, point.y?)));
    let (first, last) = bounds(values().map(|(x, _)| x));
    let mut ranges: Vec<Option<(f64, f64, f64)>> = vec![None; steps];
    for (x, y) in values() {
        let step = (((x - first) / (last - first) * steps as f64) as usize).min(steps - 1);
        let (_, low, high) = ranges[step].get_or_insert((x, y, y));
        (*low, *high) = (low.min(y), high.max(y));
    }
    let ranges = ranges.into_iter().flatten();
    ranges.clone().map(|(x, _, high)| (x, high)).chain(ranges.rev().map(|(x, low, _)| (x, low))).collect()
}
