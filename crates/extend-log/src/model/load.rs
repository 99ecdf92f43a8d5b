//! From a sample's percentages to a load in CPUs.

use std::sync::Arc;

use super::record::{Fields, Value};
use super::sample::Sample;
use super::stamp::Period;

/// In these states a CPU runs none of the machine's work.
pub const NOT_BUSY: [&str; 3] = ["idle", "iowait", "steal"];

/// What a summary can show, in the order of a table's columns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    /// One of the benchmark's own.
    Attribute(String),
    Samples,
    /// The sum of the metrics in which a CPU works.
    Busy,
    /// `usr`, `idle`, ..., in CPUs.
    Metric(String),
    /// `nle99`, ...: how many CPUs were at most that idle.
    Count(String),
}

impl Measure {
    pub fn name(&self) -> &str {
        match self {
            Self::Samples => "samples",
            Self::Busy => "busy",
            Self::Attribute(name) | Self::Metric(name) | Self::Count(name) => name,
        }
    }
}

/// The load during one sample. 2.0 means two full CPUs.
#[derive(Clone, Debug)]
pub struct Load {
    /// The sample's position in its file, from 0.
    pub index: usize,
    pub timestamp: Option<Box<str>>,
    /// In seconds, if the recording shows it.
    pub length: Option<u32>,
    /// The time that the sample certainly lies within. Only `--window` works it out.
    pub period: Option<Period>,
    /// Successive samples share these, since the names take more memory than the values.
    pub measures: Arc<[Measure]>,
    /// One for each measure, and NaN where the sample lacks a number.
    pub values: Box<[f64]>,
}

/// Turns the samples of one file into loads.
pub struct Meter<'a> {
    idle_thresholds: &'a [f64],
    metrics: Vec<String>,
    measures: Arc<[Measure]>,
}

impl<'a> Meter<'a> {
    pub fn new(idle_thresholds: &'a [f64]) -> Self {
        Self { idle_thresholds, metrics: Vec::new(), measures: Arc::default() }
    }

    /// `None` if the sample holds no CPU load.
    pub fn load(&mut self, sample: &Sample, index: usize) -> Option<Load> {
        let cpus = cpus_by_metric(sample).filter(|cpus| cpus.iter().any(|cpus| cpus.is_finite()))?;
        if self.metrics != sample.metrics {
            self.metrics.clone_from(&sample.metrics);
            let metrics = sample.metrics.iter().cloned().map(Measure::Metric);
            let counts = self.idle_thresholds.iter().map(|limit| Measure::Count(format!("nle{limit}")));
            self.measures = [Measure::Busy].into_iter().chain(metrics).chain(counts).collect();
        }
        let working = sample.metrics.iter().zip(&cpus).filter(|(name, _)| !NOT_BUSY.contains(&name.as_str()));
        let busy = working.fold(0.0, |sum, (_, cpus)| sum + cpus);
        let counts = self.idle_thresholds.iter().map(|&limit| busy_cpus(sample, limit));
        let counts = counts.map(|count| count.map_or(f64::NAN, |count| count as f64));
        Some(Load {
            index,
            timestamp: sample.timestamp.as_deref().map(Box::from),
            length: None,
            period: None,
            measures: Arc::clone(&self.measures),
            values: [busy].into_iter().chain(cpus).chain(counts).collect(),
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
    /// The measures that have a value.
    pub fn known(&self) -> impl Iterator<Item = (&Measure, f64)> {
        self.measures.iter().zip(self.values.iter().copied()).filter(|(_, value)| value.is_finite())
    }

    pub fn get(&self, measure: &Measure) -> Option<f64> {
        self.known().find(|(own, _)| *own == measure).map(|(_, value)| value)
    }

    /// The load as the attributes of a log's record.
    pub fn attributes(&self) -> Fields {
        let attribute = |(measure, value): (&Measure, f64)| match measure {
            Measure::Metric(name) => Some((name.as_str().into(), Value::Float(value))),
            Measure::Count(name) => Some((name.as_str().into(), Value::Integer(value.to_string()))),
            _ => None,
        };
        self.known().filter_map(attribute).collect()
    }
}
