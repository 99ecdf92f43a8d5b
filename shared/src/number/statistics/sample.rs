//! The values of one field, run by run.

use std::collections::HashMap;

use super::Moments;

/// What a run gives of a field. A file of `perf stat -r` gives several runs' moments, and not their values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    pub moments: Moments,
    /// The runs of one round were made together or in turns, and are compared as a pair.
    pub round: Option<u32>,
}

impl From<Moments> for Observation {
    fn from(moments: Moments) -> Self {
        Self { moments, round: None }
    }
}

impl From<f64> for Observation {
    fn from(value: f64) -> Self {
        Moments::one(value).into()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    moments: Moments,
    /// Each run's value and round. It is empty if some are known by their moments alone.
    runs: Vec<(f64, Option<u32>)>,
}

impl Sample {
    /// `None` if there are no runs.
    pub fn of(observations: impl IntoIterator<Item = impl Into<Observation>>) -> Option<Self> {
        let mut runs = Vec::new();
        let observations = observations.into_iter().map(Into::into);
        let moments = Moments::pooled(observations.map(|Observation { moments, round }| {
            runs.push((moments.mean(), round));
            moments
        }))?;
        if runs.len() as u64 != moments.n() {
            runs.clear();
        }
        Some(Self { moments, runs })
    }

    pub fn moments(&self) -> Moments {
        self.moments
    }

    pub fn n(&self) -> u64 {
        self.moments.n()
    }

    pub fn mean(&self) -> f64 {
        self.moments.mean()
    }

    pub fn stddev(&self) -> Option<f64> {
        self.moments.stddev()
    }

    /// Each run's value, if all are known.
    pub fn values(&self) -> Option<Vec<f64>> {
        (!self.runs.is_empty()).then(|| self.runs.iter().map(|(value, _)| *value).collect())
    }

    /// This side's value and the other's in each round, if both have one run in each of the same rounds.
    pub fn paired_with(&self, other: &Self) -> Option<Vec<(f64, f64)>> {
        let theirs = other.runs.iter().map(|&(value, round)| Some((round?, value)));
        let mut theirs: HashMap<u32, f64> = theirs.collect::<Option<_>>()?;
        let pairs = self.runs.iter().map(|&(value, round)| Some((value, theirs.remove(&round?)?)));
        let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
        (pairs.len() as u64 == other.n()).then_some(pairs)
    }
}
