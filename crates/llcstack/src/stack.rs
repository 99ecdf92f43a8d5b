//! The counters of a window, summed without loss.

use std::collections::BTreeMap;

use crate::stats::{Counter, Metric};

/// Requests and the femtoseconds that they took. 128 bits hold any sum of 64-bit counters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stack {
    pub requests: i128,
    pub total_fs: i128,
    components_fs: Vec<i128>,
}

impl Stack {
    pub fn component_fs(&self, index: usize) -> i128 {
        self.components_fs.get(index).copied().unwrap_or(0)
    }

    /// Negative if the components claim more than the total.
    pub fn unaccounted_fs(&self) -> i128 {
        self.total_fs - self.components_fs.iter().sum::<i128>()
    }

    fn add(&mut self, metric: Metric, value: i128) {
        match metric {
            Metric::Requests => self.requests += value,
            Metric::TotalTime => self.total_fs += value,
            Metric::Component(index) => {
                self.components_fs.resize(self.components_fs.len().max(index + 1), 0);
                self.components_fs[index] += value;
            }
        }
    }

    fn has_negative(&self) -> bool {
        [self.requests, self.total_fs].iter().chain(&self.components_fs).any(|&value| value < 0)
    }
}

/// What happened between two snapshots.
#[derive(Clone, Debug, Default)]
pub struct Window {
    pub from: String,
    pub to: String,
    /// Simulated time, where the run has a global clock.
    pub from_fs: Option<u64>,
    pub to_fs: Option<u64>,
    pub all_cores: Stack,
    /// Only the cores that have counters.
    pub cores: BTreeMap<usize, Stack>,
}

impl Window {
    /// Adds `end` minus `start`.
    pub fn add(&mut self, start: &[Counter], end: &[Counter]) {
        for (counters, sign) in [(start, -1), (end, 1)] {
            for &Counter { metric, core, value } in counters {
                self.all_cores.add(metric, sign * value);
                self.cores.entry(core).or_default().add(metric, sign * value);
            }
        }
    }

    pub fn core(&self, core: usize) -> &Stack {
        static IDLE: Stack = Stack { requests: 0, total_fs: 0, components_fs: Vec::new() };
        self.cores.get(&core).unwrap_or(&IDLE)
    }

    /// The components, of `count`, that took any time.
    pub fn used_components(&self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).filter(|&index| self.all_cores.component_fs(index) != 0)
    }

    /// Counters are cumulative, so this means that one was reset or wrapped.
    pub fn has_falling_counter(&self) -> bool {
        self.cores.values().any(Stack::has_negative)
    }
}
