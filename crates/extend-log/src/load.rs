//! From a sample's percentages to a load in CPUs.

use std::collections::BTreeMap;
use std::sync::Arc;

use shared::logfile::{Fields, Value};

use crate::mpstat::Sample;

/// The load during one sample. 2.0 means two full CPUs.
#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    /// The sample's position in its file, from 0.
    pub index: usize,
    pub timestamp: Option<String>,
    /// Shared between samples, since the names take more memory than the values.
    metrics: Arc<[String]>,
    cpus: Vec<f64>,
    /// For each idle threshold, how many CPUs were at most that idle.
    busy_cpus: Vec<(f64, usize)>,
    /// The sample had only the aggregate row.
    pub is_scaled: bool,
}

impl Load {
    /// `None` if the sample holds no CPU load.
    pub fn new(
        sample: &Sample,
        index: usize,
        host_cpus: Option<u32>,
        idle_thresholds: &[f64],
        previous: Option<&Load>,
    ) -> Option<Self> {
        let is_scaled = sample.cpus().next().is_none();
        let mut cpus = vec![0.0; sample.metrics.len()];
        let mut busy_cpus = Vec::new();
        if is_scaled {
            let (percents, count) = (sample.aggregate.as_ref()?, f64::from(host_cpus?));
            cpus = percents.iter().map(|percent| percent / 100.0 * count).collect();
        } else {
            // Dividing first and adding in file order gives the original's last digit.
            for row in sample.cpus() {
                cpus.iter_mut().zip(row).for_each(|(sum, percent)| *sum += percent / 100.0);
            }
            if let Some(idle) = sample.metrics.iter().position(|metric| metric == "idle") {
                // Up to sysstat 11.7.2 an offline CPU is a row of zeros, idle included.
                let is_online = |row: &[f64]| row.iter().any(|&percent| percent != 0.0);
                let count = |limit| sample.cpus().filter(|row| row[idle] <= limit && is_online(row)).count();
                busy_cpus = idle_thresholds.iter().map(|&limit| (limit, count(limit))).collect();
            }
        }
        let metrics = match previous {
            Some(previous) if *previous.metrics == *sample.metrics => Arc::clone(&previous.metrics),
            _ => sample.metrics.as_slice().into(),
        };
        let load = Self { index, timestamp: sample.timestamp.clone(), metrics, cpus, busy_cpus, is_scaled };
        (!load.cpus.is_empty()).then_some(load)
    }

    /// The load as a record's attributes.
    pub fn attributes(&self) -> Fields {
        let loads = self.loads().map(|(name, cpus)| (name.into(), Value::Float(cpus)));
        let counts = self.counts().map(|(name, count)| (name.into(), Value::Integer(count.to_string())));
        loads.chain(counts).collect()
    }

    fn loads(&self) -> impl Iterator<Item = (String, f64)> {
        self.metrics.iter().cloned().zip(self.cpus.iter().copied())
    }

    fn counts(&self) -> impl Iterator<Item = (String, usize)> {
        self.busy_cpus.iter().map(|(threshold, count)| (format!("nle{threshold}"), *count))
    }
}

/// Means of named values, each over the values that it was given.
#[derive(Clone, Debug, Default)]
pub struct Means {
    sums: BTreeMap<String, (f64, u64)>,
}

impl Means {
    /// The mean of each metric, in CPUs.
    pub fn of_metrics(loads: &[Load]) -> Self {
        let mut means = Self::default();
        loads.iter().flat_map(Load::loads).for_each(|(name, cpus)| means.add(name, cpus));
        means
    }

    /// The mean of each metric and of each count of busy CPUs.
    pub fn of_attributes(loads: &[Load]) -> Self {
        let mut means = Self::of_metrics(loads);
        loads.iter().flat_map(Load::counts).for_each(|(name, count)| means.add(name, count as f64));
        means
    }

    pub fn add(&mut self, name: String, value: f64) {
        let (sum, count) = self.sums.entry(name).or_default();
        *sum += value;
        *count += 1;
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.sums.get(name).map(|(sum, count)| sum / *count as f64)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.sums.keys().filter_map(|name| Some((name.as_str(), self.get(name)?)))
    }
}
