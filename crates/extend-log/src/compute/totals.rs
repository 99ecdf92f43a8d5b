//! The mean load of many samples, each weighed by its length.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use shared::number::statistics::Moments;

use crate::model::load::{Load, Measure};
use crate::model::sweep::{RecordingId, Sweep};

/// A longer stretch of samples is put together from blocks.
const LONGEST_WALK: usize = 512;
const SMALLEST_BLOCK: usize = 64;

/// Each measure's values over the samples that have one.
#[derive(Clone, Default)]
pub struct Totals<'a> {
    samples: usize,
    pub by_measure: BTreeMap<&'a Measure, Weighted>,
}

#[derive(Clone, Copy)]
pub struct Weighted {
    n: u64,
    weight: f64,
    sum: f64,
    /// The weighted sum of the squared distances from the mean.
    squares: f64,
    least: f64,
    pub greatest: f64,
}

impl Weighted {
    fn one(value: f64, weight: f64) -> Self {
        Self { n: 1, weight, sum: value * weight, squares: 0.0, least: value, greatest: value }
    }

    fn and(self, other: Self) -> Self {
        let (weight, gap) = (self.weight + other.weight, other.mean() - self.mean());
        Self {
            n: self.n + other.n,
            weight,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares + gap * gap * self.weight * other.weight / weight,
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
        }
    }

    pub fn mean(self) -> f64 {
        self.sum / self.weight
    }

    pub fn moments(self) -> Moments {
        let n = self.n as f64;
        let stddev = (self.n > 1).then(|| (self.squares / self.weight * n / (n - 1.0)).sqrt());
        Moments::stated(self.n, self.mean(), stddev, (self.least, self.greatest))
    }
}

impl<'a> Totals<'a> {
    /// A sample of `unit` seconds, or of unknown length, weighs 1.
    pub fn add(&mut self, loads: &'a [Load], unit: u32) {
        self.samples += loads.len();
        let weight = |load: &Load| f64::from(load.length.unwrap_or(unit)) / f64::from(unit);
        for alike in loads.chunk_by(|a, b| Arc::ptr_eq(&a.measures, &b.measures)) {
            for (column, measure) in alike[0].measures.iter().enumerate() {
                let known = alike.iter().filter(|load| load.values[column].is_finite());
                let values = known.map(|load| Weighted::one(load.values[column], weight(load)));
                values.reduce(Weighted::and).into_iter().for_each(|all| self.include(measure, all));
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.samples += other.samples;
        other.by_measure.iter().for_each(|(measure, values)| self.include(measure, *values));
    }

    /// The number of samples, and one figure for each measure.
    pub fn figures(&self, figure: fn(Weighted) -> Moments) -> impl Iterator<Item = (Measure, Moments)> {
        let load = self.by_measure.iter().map(move |(&measure, &values)| (measure.clone(), figure(values)));
        load.chain([(Measure::Samples, Moments::one(self.samples as f64))])
    }

    fn include(&mut self, measure: &'a Measure, values: Weighted) {
        self.by_measure.entry(measure).and_modify(|all| *all = all.and(values)).or_insert(values);
    }
}

/// Adds up any stretch of a sweep's samples. Thousands of long runs may overlap, so it keeps the totals
/// of blocks whose sizes are powers of two.
pub struct Adder<'a> {
    sweep: &'a Sweep,
    blocks: HashMap<(RecordingId, Range<usize>), Totals<'a>>,
}

impl<'a> Adder<'a> {
    pub fn new(sweep: &'a Sweep) -> Self {
        Self { sweep, blocks: HashMap::default() }
    }

    pub fn add(&mut self, totals: &mut Totals<'a>, recording: RecordingId, samples: Range<usize>) {
        if samples.len() <= LONGEST_WALK {
            return self.walk(totals, recording, samples);
        }
        let mut at = samples.start.next_multiple_of(SMALLEST_BLOCK);
        self.walk(totals, recording, samples.start..at);
        while samples.end - at >= SMALLEST_BLOCK {
            let size = 1 << (samples.end - at).ilog2().min(at.trailing_zeros());
            totals.merge(self.block(recording, at..at + size));
            at += size;
        }
        self.walk(totals, recording, at..samples.end);
    }

    /// With the first sample's length as the unit, the mean of equal samples is their plain mean to the last digit.
    fn walk(&self, totals: &mut Totals<'a>, recording: RecordingId, samples: Range<usize>) {
        let loads = &self.sweep[recording].loads;
        totals.add(&loads[samples], loads.first().and_then(|load| load.length).unwrap_or(1));
    }

    fn block(&mut self, recording: RecordingId, samples: Range<usize>) -> &Totals<'a> {
        let key = (recording, samples.clone());
        if !self.blocks.contains_key(&key) {
            let (mut totals, middle) = (Totals::default(), samples.start.midpoint(samples.end));
            if samples.len() == SMALLEST_BLOCK {
                self.walk(&mut totals, recording, samples);
            } else {
                totals.merge(self.block(recording, samples.start..middle));
                totals.merge(self.block(recording, middle..samples.end));
            }
            self.blocks.insert(key.clone(), totals);
        }
        &self.blocks[&key]
    }
}
