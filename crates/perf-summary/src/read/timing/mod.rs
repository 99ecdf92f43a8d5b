//! The timing file: what time, perf record and db_bench printed, all mixed together.
//!
//! ```text
//! [ perf record: Captured and wrote 0.103 MB run.perf.data (2626 samples) ]
//! ```

mod db_bench;
mod signal;
mod time;

use anyhow::Result;
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::io::input::{Ending, Input};

use crate::model::{Company, Round, TimingLog};

/// No line that matters is longer, but output without a newline may run into its start.
const TAIL_BYTES: usize = 1024;

pub fn read(mut input: Input<'_>, warnings: &mut Warnings) -> Result<TimingLog> {
    let (mut time, mut db_bench, mut log) =
        (time::Reader::default(), db_bench::Reader::default(), TimingLog::default());
    while let Some((line, ending)) = input.next_line_and_ending()? {
        let text = line.text[line.text.len().saturating_sub(TAIL_BYTES)..].to_str_lossy();
        let words: Vec<&str> = text.split_whitespace().collect();
        let before =
            (ending == Ending::EndOfInput).then(|| (time.timings.clone(), db_bench.benchmarks.clone()));
        perf_line(&words, &mut log);
        if let Some(signal) = signal::of_line(&words).filter(|&signal| log.reported_signal != Some(signal)) {
            log.reported_signal.get_or_insert(signal);
            let message = format_args!(
                "{}: the timed command died of signal {signal}; the run may be incomplete",
                line.at
            );
            warnings.add("failed commands", message);
        }
        time.line(&words, line.at, warnings);
        db_bench.line(&words);
        if let Some(before) = before
            && (before.0 != time.timings || before.1 != db_bench.benchmarks)
            && !is_finished(&words)
        {
            // Each value of a db_bench result stands before its unit, and so is whole if it was read.
            if !words.iter().any(|word| word.starts_with("micros/op")) {
                (time.timings, db_bench.benchmarks) = before;
            }
            let message =
                "the file ends within this line, so a value that may be short is left out; was it cut?";
            warnings.add("cut files", format_args!("{}: {message}", line.at));
        }
    }
    Ok(TimingLog { timings: time.timings, benchmarks: db_bench.benchmarks, ..log })
}

/// Whether a line ends as only a whole one of time or db_bench does.
fn is_finished(words: &[&str]) -> bool {
    let decimals = |number: &str| number.split_once(['.', ',']).map_or(0, |(_, digits)| digits.len());
    match *words {
        ["Percentiles:", .., "P99.99:", latency] => decimals(latency) == 2,
        ["real" | "user" | "sys", time] => {
            time.ends_with('s') || (!time.contains('m') && decimals(time) == 2)
        }
        [.., last] => last.ends_with(")k") || last.ends_with(')') || last == "MB/s" || last == "operations;",
        [] => true,
    }
}

fn perf_line(words: &[&str], log: &mut TimingLog) {
    match *words {
        [.., count, "samples)", "]"] => {
            log.recorded_samples = count.strip_prefix('(').and_then(|count| count.parse().ok());
        }
        ["Processed", _, "events", "and", "lost", chunks, "chunks!"] => {
            log.loss.chunks = chunks.parse().unwrap_or_default();
        }
        ["perf-summary", "round", id, company] => {
            let company = Company::ALL.into_iter().find(|known| known.name() == company);
            log.round = id.parse().ok().zip(company).map(|(id, company)| Round { id, company });
        }
        // The count includes the lost ones.
        ["Processed", all, "samples", "and", "lost", percent] => {
            let lost = decimal(all).zip(decimal(percent.trim_end_matches(['%', '!'])));
            log.loss.samples = lost.map_or(0, |(all, percent)| (all * percent / 100.0).round() as u64);
        }
        _ => {}
    }
}

/// A plain decimal, with a point or the comma of the user's locale.
fn decimal(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    text.replace(',', ".").parse().ok().filter(|value: &f64| is_plain && value.is_finite())
}
