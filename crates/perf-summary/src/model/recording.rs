//! One run of a program.

use super::{Profile, Sampling, Stacks, TimingLog};

#[derive(Debug)]
pub struct Recording {
    /// The profile's path, as typed.
    pub name: String,
    pub sampling: Sampling,
    pub profile: Profile,
    pub stacks: Option<Stacks>,
    pub timing: TimingLog,
}

impl Recording {
    /// How many samples perf wrote, before any filter or `--only`. A report may tell it only roughly,
    /// and folded stacks that hold sums of varying periods not at all.
    pub fn kept_samples(&self) -> Option<u64> {
        let in_rows = || self.profile.samples(self.profile.whole.unwrap_or(self.profile.total));
        self.sampling.all_samples.or(self.sampling.rounded_samples.max(in_rows()))
    }

    /// How many events a sample stands for, on average.
    pub fn period(&self) -> Option<f64> {
        Some(self.sampling.event_count? as f64 / self.sampling.all_samples.filter(|&all| all > 0)? as f64)
    }

    /// The samples that perf lost, for each that it wrote.
    pub fn lost_share(&self) -> Option<f64> {
        Some(self.sampling.loss.samples as f64 / self.kept_samples().filter(|&kept| kept > 0)? as f64)
    }
}
