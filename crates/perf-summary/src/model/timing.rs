//! What time, perf record and db_bench say of a run.

use serde::Serialize;

use super::Loss;

#[derive(Debug, Default)]
pub struct TimingLog {
    pub timings: Vec<Timing>,
    pub benchmarks: Vec<Benchmark>,
    /// What the last perf record said that it wrote. Old perf's estimate, `~N`, does not count.
    pub recorded_samples: Option<u64>,
    pub loss: Loss,
    /// The first signal that time, a shell or perf said the program died of.
    pub reported_signal: Option<u32>,
    /// Only a run that perf-summary made itself has one.
    pub round: Option<Round>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    /// Each measurement counts from a random number, so that the runs of two are never taken for pairs.
    pub id: u32,
    pub company: Company,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    InTurns,
    /// On one CPU with the other side.
    Together,
    /// In one of the rounds that `--together` adds to see waiting.
    Alone,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Timing {
    pub wall_s: Option<f64>,
    pub user_s: Option<f64>,
    pub system_s: Option<f64>,
    pub cpu_percent: Option<f64>,
    pub max_rss_kb: Option<u64>,
    pub exit_status: Option<u32>,
    pub signal: Option<u32>,
    /// The wall time and CPU share as GNU time's default format prints them, which the original copies.
    #[serde(skip)]
    pub printed: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Benchmark {
    pub name: String,
    /// For one thread.
    pub micros_per_op: f64,
    /// For all threads together.
    pub ops_per_sec: Option<f64>,
    pub operations: Option<u64>,
    /// The 900 of `(700 of 900 found)`.
    #[serde(skip)]
    pub operations_of_a_thread: Option<u64>,
    pub duration_s: Option<f64>,
    pub mb_per_sec: Option<f64>,
    pub percentiles: Vec<Percentile>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Percentile {
    /// `read`, `write`, ...
    pub operation: String,
    pub percentile: f64,
    pub latency_us: f64,
}

impl TimingLog {
    pub fn is_empty(&self) -> bool {
        self.timings.is_empty()
            && self.benchmarks.is_empty()
            && self.recorded_samples.is_none()
            && self.reported_signal.is_none()
    }

    pub fn company(&self) -> Company {
        self.round.map_or(Company::InTurns, |round| round.company)
    }

    /// The signal that ended a run, if any did. A shell between time and the program exits with 128 more.
    pub fn signal(&self) -> Option<u32> {
        let of_shell = |status: u32| status.checked_sub(128).filter(|signal| (1..=64).contains(signal));
        let of_time = |timing: &Timing| timing.signal.or(timing.exit_status.and_then(of_shell));
        self.reported_signal.or_else(|| self.timings.iter().find_map(of_time))
    }

    /// The sum of a count over all benchmarks, if each has it.
    pub fn total(&self, count: impl Fn(&Benchmark) -> Option<u64>) -> Option<u64> {
        let total =
            self.benchmarks.iter().try_fold(0u64, |sum, benchmark| sum.checked_add(count(benchmark)?));
        total.filter(|&total| total > 0)
    }

    /// The results, if they are repeats of one benchmark. Different benchmarks have no one speed.
    pub fn repeats(&self) -> &[Benchmark] {
        let is_one = self.benchmarks.windows(2).all(|pair| pair[0].name == pair[1].name);
        if is_one { &self.benchmarks } else { &[] }
    }
}

impl Benchmark {
    /// For older db_bench, which prints no count of all threads' operations.
    pub fn operations_worked_out(&self) -> Option<u64> {
        // Each thread is busy for a second in every second.
        let threads = self.ops_per_sec.map_or(1.0, |rate| (rate * self.micros_per_op / 1e6).round().max(1.0));
        self.operations.or(self.operations_of_a_thread.and_then(|count| count.checked_mul(threads as u64)))
    }

    /// Of reads and writes together, the worse.
    pub fn p99_us(&self) -> Option<f64> {
        let points = self.percentiles.iter().filter(|point| point.percentile == 99.0);
        points.map(|point| point.latency_us).reduce(f64::max)
    }
}

impl Company {
    pub const ALL: [Self; 3] = [Self::InTurns, Self::Together, Self::Alone];

    pub fn name(self) -> &'static str {
        match self {
            Self::InTurns => "in-turns",
            Self::Together => "together",
            Self::Alone => "alone",
        }
    }
}
