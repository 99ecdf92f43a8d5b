//! The layout of Sniper's `llcstack.py` under Python 2.

use std::io::Write;

use anyhow::Result;
use shared::base::text::printable;

use super::Measurements;
use crate::compute::latency::{Latency, Part};
use crate::compute::results::Entry;
use crate::model::field::Unit;

pub fn write(out: &mut dyn Write, Measurements { results, presentation }: Measurements<'_>) -> Result<()> {
    for (index, entries) in results.windows().enumerate() {
        if presentation.has_headings {
            writeln!(
                out,
                "{}==> {} <==",
                if index > 0 { "\n" } else { "" },
                printable(&entries[0].run.name())
            )?;
        }
        table(out, entries, results.fields.unit)?;
    }
    Ok(())
}

fn table(out: &mut dyn Write, entries: &[Entry<'_>], unit: Unit) -> Result<()> {
    let stacks: Vec<&Latency> = entries.iter().flat_map(|entry| &entry.measurement.latency).collect();
    let Some(average) = stacks.first() else { return Ok(()) };
    let latencies = |label: &str, part: &dyn Fn(&Latency) -> Part| {
        row(
            label,
            stacks.iter().map(|stack| format!("{:.2}", mean(part(stack), stack.requests.unwrap_or(0), unit))),
        )
    };

    let title = |entry: &Entry<'_>| {
        entry.measurement.core.map_or("Average".to_owned(), |core| format!("Core {core}"))
    };
    writeln!(
        out,
        "{}\n",
        row(if unit == Unit::Cycles { "(in cycles)" } else { "" }, entries.iter().map(title))
    )?;
    writeln!(
        out,
        "{}",
        row("Requests:", stacks.iter().map(|stack| stack.requests.unwrap_or(0).to_string()))
    )?;
    writeln!(out, "{}\n", latencies("Total time:", &|stack| stack.total))?;
    for (index, name) in average.component_names().enumerate() {
        writeln!(
            out,
            "{} ",
            latencies(&format!("{}:", printable(name)), &|stack| stack.components[index].1)
        )?;
    }
    if average.unaccounted.time_fs != 0 {
        writeln!(out, "{}", latencies("unaccounted:", &|stack| stack.unaccounted))?;
    }
    Ok(())
}

fn row(label: &str, values: impl Iterator<Item = String>) -> String {
    let padded: Vec<String> = values.map(|value| format!("{value:>8}")).collect();
    match padded.split_first() {
        Some((average, [])) => format!("{label:22} {average}"),
        Some((average, cores)) => format!("{label:22} {average} | {}", cores.join("  ")),
        None => label.to_owned(),
    }
}

/// Python 2 floors the quotient to whole femtoseconds. Multiplying by 1e-6 and dividing by 1e6
/// round ties differently. Without a value, 0.00 is this layout's placeholder.
fn mean(part: Part, requests: i128, unit: Unit) -> f64 {
    match (part.mean, unit) {
        (None, _) => 0.0,
        (Some(_), Unit::Ns) => part.time_fs.div_euclid(requests) as f64 * 1e-6,
        (Some(cycles), Unit::Cycles) => cycles,
    }
}
