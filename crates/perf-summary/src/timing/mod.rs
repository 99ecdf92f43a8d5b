//! The timing file: what time, perf record and db_bench printed, all mixed together.

mod db_bench;
mod time;

use anyhow::Result;
use bstr::ByteSlice;
use shared::input::Input;
use shared::warning::Warnings;

pub use self::db_bench::Benchmark;
pub use self::time::Timing;

#[derive(Debug, Default)]
pub struct TimingLog {
    pub timings: Vec<Timing>,
    pub benchmarks: Vec<Benchmark>,
    /// What the last perf record said that it wrote. Old perf's estimate, `~N`, does not count.
    pub recorded_samples: Option<u64>,
}

impl TimingLog {
    pub fn read(mut input: Input<'_>, warnings: &mut Warnings) -> Result<Self> {
        // No line that matters is longer, but output without a newline may run into its start.
        const TAIL_BYTES: usize = 1024;
        let (mut time, mut db_bench, mut recorded_samples) =
            (time::Reader::default(), db_bench::Reader::default(), None);
        while let Some(line) = input.next_line()? {
            let text = line.text[line.text.len().saturating_sub(TAIL_BYTES)..].to_str_lossy();
            let words: Vec<&str> = text.split_whitespace().collect();
            if let [.., count, "samples)", "]"] = words[..] {
                recorded_samples = count.strip_prefix('(').and_then(|count| count.parse().ok());
            }
            time.line(&words, line.at, warnings);
            db_bench.line(&words);
        }
        Ok(Self { timings: time.timings, benchmarks: db_bench.benchmarks, recorded_samples })
    }

    pub fn is_empty(&self) -> bool {
        self.timings.is_empty() && self.benchmarks.is_empty() && self.recorded_samples.is_none()
    }

    /// The operations of all benchmarks together, if db_bench counted them.
    pub fn operations(&self) -> Option<u64> {
        let total =
            self.benchmarks.iter().try_fold(0u64, |sum, benchmark| sum.checked_add(benchmark.operations?));
        total.filter(|&total| total > 0)
    }
}

/// A plain decimal, with a point or the comma of the user's locale.
fn decimal(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    text.replace(',', ".").parse().ok().filter(|value: &f64| is_plain && value.is_finite())
}
