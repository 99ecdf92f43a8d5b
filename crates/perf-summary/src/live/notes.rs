//! A run's timing file. It is written as text also when nothing is saved, so that a saved run reads back the same.
//!
//! ```text
//! perf-summary round 1739201923 alone
//! real 0.312345
//! user 0.301234
//! ```

use std::fmt::Write;

use anyhow::Result;
use bstr::ByteSlice;
use shared::runner::{Printed, Usage, own_peak_kib};

use crate::model::{Company, Round};

/// What db_bench's lines of results hold. Other output could pass for that of `time`.
const RESULT_WORDS: [&str; 3] = ["micros/op", "Microseconds per", "Percentiles:"];
const MOST_BYTES: usize = 1 << 20;

pub fn of_run(round: Round, usage: Usage, printed: &Printed) -> Result<String> {
    let mut text = format!("perf-summary round {} {}\n", round.id, round.company.name());
    let [wall, user, system] = [usage.elapsed, usage.user, usage.sys].map(|time| time.as_secs_f64());
    match round.company {
        // Each of a pair has waited for the other, so neither has a wall time.
        Company::Together => {
            writeln!(text, "User time (seconds): {user:.6}\nSystem time (seconds): {system:.6}")?
        }
        Company::InTurns | Company::Alone => {
            writeln!(text, "real {wall:.6}\nuser {user:.6}\nsys {system:.6}")?
        }
    }
    // A child inherits our own peak, so up to that its own is unknown.
    if usage.max_rss_kib > own_peak_kib() {
        writeln!(text, "Maximum resident set size (kbytes): {}", usage.max_rss_kib)?;
    }
    printed.each_line(|line| {
        if text.len() < MOST_BYTES && RESULT_WORDS.iter().any(|word| line.contains_str(word)) {
            text.extend([&line.to_str_lossy(), "\n"]);
        }
    })?;
    Ok(text)
}
