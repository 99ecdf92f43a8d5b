//! From a sample's percentages to a load in CPUs.

use std::sync::Arc;

use super::record::{Fields, Value};
use super::sample::Sample;
use super::stamp::Period;

/// The load during one sample. 2.0 means two full CPUs.
#[derive(Clone, Debug)]
pub struct Load {
    /// The sample's position in its file, from 0.
    pub index: usize,
    pub timestamp: Option<Box<str>>,
    /// The time that the sample certainly lies within. Only `--window` works it out.
    pub period: Option<Period>,
    /// Shared between samples, since the names take more memory than the values.
    names: Arc<Names>,
    /// One for each name, and NaN where the sample lacks a number.
    values: Box<[f64]>,
}

#[derive(Debug, Default)]
struct Names {
    metrics: Vec<String>,
    counts: Vec<String>,
}

/// Turns the samples of one file into loads.
pub struct Meter<'a> {
    idle_thresholds: &'a [f64],
    names: Arc<Names>,
}

impl<'a> Meter<'a> {
    pub fn new(idle_thresholds: &'a [f64]) -> Self {
        Self { idle_thresholds, names: Arc::default() }
    }

    /// `None` if the sample holds no CPU load.
    pub fn load(&mut self, sample: &Sample, index: usize) -> Option<Load> {
        if self.names.metrics != sample.metrics {
            let counts = self.idle_thresholds.iter().map(|threshold| format!("nle{threshold}")).collect();
            self.names = Arc::new(Names { metrics: sample.metrics.clone(), counts });
        }
        let cpus = cpus_by_metric(sample).filter(|cpus| cpus.iter().any(|cpus| cpus.is_finite()))?;
        let counts = self.idle_thresholds.iter().map(|&limit| busy_cpus(sample, limit));
        let counts = counts.map(|count| count.map_or(f64::NAN, |count| count as f64));
        Some(Load {
            index,
            timestamp: sample.timestamp.as_deref().map(Box::from),
            period: None,
            names: Arc::clone(&self.names),
            values: cpus.iter().copied().chain(counts).collect(),
        })
    }
}

fn cpus_by_metric(sample: &Sample) -> Option<Vec<f64>> {
    if sample.per_cpu.is_empty() {
        let (percents, count) = (sample.aggregate.as_ref()?, f64::from(sample.host_cpus?));
        return Some(percents.iter().map(|percent| percent / 100.0 * count).collect());
    }
    let mut cpus = vec![0.0; sample.metrics.len()];
    // Dividing first and adding in file order gives the original's last digit.
    for row in sample.cpus() {
        cpus.iter_mut().zip(row).for_each(|(sum, percent)| *sum += percent / 100.0);
    }
    Some(cpus)
}

/// How many CPUs were at most `idle_limit` percent idle.
fn busy_cpus(sample: &Sample, idle_limit: f64) -> Option<usize> {
    let idle = sample.metrics.iter().position(|metric| metric == "idle")?;
    if sample.per_cpu.is_empty() || sample.cpus().any(|row| row[idle].is_nan()) {
        return None;
    }
    // Up to sysstat 11.7.2 an offline CPU is a row of zeros, idle included.
    let is_online = |row: &[f64]| row.iter().any(|&percent| percent != 0.0);
    Some(sample.cpus().filter(|row| row[idle] <= idle_limit && is_online(row)).count())
}

impl Load {
    /// The load as a record's attributes.
    pub fn attributes(&self) -> Fields {
        let metrics = self.metrics().map(|(name, cpus)| (name.into(), Value::Float(cpus)));
        let counts = self.counts().map(|(name, count)| (name.into(), Value::Integer(count.to_string())));
        metrics.chain(counts).collect()
    }

    /// `usr`, `idle`, ..., in CPUs.
    pub fn metrics(&self) -> impl Iterator<Item = (&str, f64)> {
        known(&self.names.metrics, &self.values)
    }

    /// `nle99`, ...: how many CPUs were at most that idle.
    pub fn counts(&self) -> impl Iterator<Item = (&str, f64)> {
        known(&self.names.counts, &self.values[self.names.metrics.len()..])
    }
}

fn known<'a>(names: &'a [String], values: &'a [f64]) -> impl Iterator<Item = (&'a str, f64)> {
    names.iter().map(String::as_str).zip(values.iter().copied()).filter(|(_, value)| value.is_finite())
}
