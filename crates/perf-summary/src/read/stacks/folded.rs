//! Folded stacks, as most profilers can write them. Nothing marks a thread's name, so every frame is a function.
//!
//! ```text
//! main;eval;apply (interp.py:40) 550
//! ```

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::scan::{integer, is_digits};
use shared::base::text::excerpt;
use shared::io::input::{Ending, Input};

use super::{Collector, Origin};
use crate::model::{Body, Columns, Measured, Sampling, Weight};
use crate::read::Request;

/// A clock's period at perf's highest rate, 100 kHz. Counts of samples share no divisor this large.
const LEAST_SURE_PERIOD: u64 = 10_000;
/// A smaller divisor is a period if chance would give it once in a number of this many digits.
const SURE_DIGITS: f64 = 24.0;
/// At 4 kHz, this many samples for the average stack would be over 12 s in each.
const MOST_SAMPLES_A_STACK: u64 = 50_000;

pub fn is_stack(line: &[u8]) -> bool {
    (split(line).is_some() || has_fraction(line)) && !line[0].is_ascii_whitespace()
}

pub fn is_nested_stack(line: &[u8]) -> bool {
    is_stack(line) && line.contains(&b';')
}

pub fn read(mut input: Input<'_>, request: Request<'_>, warnings: &mut Warnings) -> Result<Measured> {
    if request.event.is_some() {
        bail!("{}: folded stacks name no event; leave out --event", input.name());
    }
    let mut collector = Collector::default();
    let (thread, module) = (collector.threads.id(b"")?, collector.modules.id(b"")?);
    let (mut lines, mut with_two_counts) = (0u64, 0u64);
    while let Some((line, ending)) = input.next_line_and_ending()? {
        if line.text.trim_ascii().is_empty() || line.text.starts_with(b"# ") {
            continue;
        }
        let Some((stack, samples)) = split(line.text) else {
            if has_fraction(line.text) {
                bail!(
                    "{}: '{}' ends in a fraction; scale the counts to whole numbers, as from ms to µs",
                    line.at,
                    excerpt(line.text)
                );
            }
            // Text without frames above the first stack is a title.
            if collector.total.samples > 0 || line.text.contains(&b';') {
                let text = excerpt(line.text);
                let message = format_args!(
                    "{}: '{text}' does not end in a whole number; the stack is skipped",
                    line.at
                );
                warnings.add("damaged samples", message);
            }
            continue;
        };
        if ending == Ending::EndOfInput {
            let message = "the file ends within this line, whose count may be short; was it cut?";
            warnings.add("cut files", format_args!("{}: {message}", line.at));
        }
        (lines, with_two_counts) = (lines + 1, with_two_counts + u64::from(split(stack).is_some()));
        if samples > 0 {
            collector.frames.clear();
            stack
                .rsplit_str(";")
                .try_for_each(|name| collector.push_frame(module, name.trim_ascii()).map(drop))?;
            let origin = Origin { event: 0, thread, own: collector.frames[0] };
            collector.add(origin, Weight { samples, ..Weight::default() }, line.at)?;
        }
    }
    if collector.total.samples == 0 {
        bail!("{}: no folded stack has samples; the profile is empty", input.name());
    }
    if with_two_counts == lines && lines > 1 {
        bail!(
            "{}: every stack ends in two counts, as from difffolded; pass the two profiles, one as --baseline",
            input.name()
        );
    }
    let mut columns = Columns { samples: true, function: true, ..Columns::default() };
    let (mut stacks, mut total) = collector.finish(&[0], columns, true)?;

    // The collapsers of inferno and FlameGraph add up periods, where other profilers count samples.
    let period = period(stacks.stacks.iter().map(|stack| stack.weight.samples).collect());
    if period.is_some() || total.samples / stacks.stacks.len() as u64 > MOST_SAMPLES_A_STACK {
        (columns.samples, columns.period) = (period.is_some(), true);
        for weight in stacks.stacks.iter_mut().map(|stack| &mut stack.weight).chain([&mut total]) {
            (weight.period, weight.samples) =
                (weight.samples, period.map_or(0, |each| weight.samples / each));
        }
    }
    let sampling = Sampling {
        events: 1,
        event_count: columns.period.then_some(total.period),
        all_samples: columns.samples.then_some(total.samples),
        has_even_periods: columns.samples,
        ..Sampling::default()
    };
    Ok(Measured { sampling, columns, total, body: Body::Stacks(stacks) })
}

/// The divisor of all counts, unless they are merely round numbers such as 550, 400 and 50.
fn period(mut counts: Vec<u64>) -> Option<u64> {
    let divisor = counts.iter().copied().reduce(greatest_common_divisor).filter(|&divisor| divisor > 1)?;
    counts.sort_unstable();
    counts.dedup();
    let is_sure =
        divisor >= LEAST_SURE_PERIOD || counts.len() as f64 * (divisor as f64).log10() >= SURE_DIGITS;
    (counts.len() > 1 && is_sure).then_some(divisor)
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// Whether this is a stack whose count is like `62.5`, `62,5` or `6.2e3`.
fn has_fraction(line: &[u8]) -> bool {
    let count = line.trim_ascii_end().rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
    let is_number = count.first().is_some_and(u8::is_ascii_digit)
        && count.to_str_lossy().replace(',', ".").parse::<f64>().is_ok();
    is_number && line.contains(&b';') && !is_digits(count)
}

/// The frames and the count, which some profilers write as `550.0`.
fn split(line: &[u8]) -> Option<(&[u8], u64)> {
    let line = line.trim_ascii_end();
    let (stack, count) = line.split_at(line.rfind_byteset(b" \t")?);
    let (whole, decimals) = count[1..].split_once_str(".").unwrap_or((&count[1..], b""));
    Some((stack, integer(whole)?)).filter(|_| decimals.iter().all(|&digit| digit == b'0'))
}
