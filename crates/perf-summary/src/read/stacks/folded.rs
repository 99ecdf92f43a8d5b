//! Folded stacks, as most profilers can write them. Nothing marks a thread's name, so every frame is a function.
//!
//! ```text
//! main;eval;apply (interp.py:40) 550
//! ```

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::scan::integer;
use shared::base::text::excerpt;
use shared::io::input::{Ending, Input};

use super::{Collector, Origin};
use crate::model::{Body, Columns, Measured, Sampling, Weight};
use crate::read::Request;

pub fn is_stack(line: &[u8]) -> bool {
    split(line).is_some() && !line[0].is_ascii_whitespace()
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
            collector.start_stack();
            stack
                .rsplit_str(";")
                .try_for_each(|name| collector.push_frame(module, name.trim_ascii()).map(drop))?;
            let origin = Origin { event: 0, thread, own: collector.frames[0] };
            collector.add(origin, Weight { samples, ..Weight::default() }, line.at, warnings)?;
        }
    }
    if collector.total.samples == 0 {
        bail!("{}: no folded stack has samples; the profile is empty", input.name());
    }
    if with_two_counts == lines && lines > 1 {
        let message = "every stack ends in two counts, as from difffolded, and the first is taken for part of a name; \
                       pass the two profiles, one as --baseline";
        warnings.add("damaged samples", format_args!("{}: {message}", input.name()));
    }
    let columns = Columns { samples: true, function: true, ..Columns::default() };
    let (stacks, total) = collector.finish(0, columns, true)?;
    Ok(Measured {
        sampling: Sampling { events: 1, ..Sampling::default() },
        columns,
        total,
        body: Body::Stacks(stacks),
    })
}

/// The frames and the count, which some profilers write as `550.0`.
fn split(line: &[u8]) -> Option<(&[u8], u64)> {
    let line = line.trim_ascii_end();
    let (stack, count) = line.split_at(line.rfind_byteset(b" \t")?);
    let (whole, decimals) = count[1..].split_once_str(".").unwrap_or((&count[1..], b""));
    Some((stack, integer(whole)?)).filter(|_| decimals.iter().all(|&digit| digit == b'0'))
}
