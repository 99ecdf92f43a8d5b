//! The layout of Sniper's `llcstack.py` under Python 2.

use std::io::Write;

use anyhow::Result;
use shared::text::printable;

use crate::latency::{Latency, UNACCOUNTED};
use crate::simulation::Run;
use crate::stack::{Stack, Window};

/// With `headings`, each run's folder stands above its table.
pub fn write(out: &mut dyn Write, runs: &[Run], headings: bool) -> Result<()> {
    for (index, run) in runs.iter().enumerate() {
        if headings {
            writeln!(out, "{}==> {} <==", if index > 0 { "\n" } else { "" }, printable(&run.dir))?;
        }
        table(out, run, &run.windows[0])?;
    }
    Ok(())
}

fn table(out: &mut dyn Write, run: &Run, window: &Window) -> Result<()> {
    let cores = [None].into_iter().chain(run.shown_cores.iter().copied().map(Some));
    let column = |core: Option<usize>| {
        let stack = core.map_or(&window.all_cores, |core| window.core(core));
        (core, stack, run.frequencies.is_some().then(|| Latency::new(run, window, core)))
    };
    let columns: Vec<_> = cores.map(column).collect();
    let latencies = |time: &dyn Fn(&Stack) -> i128, part: Option<&str>| -> Vec<String> {
        let value = |(_, stack, cycles): &(_, &Stack, Option<Latency<'_>>)| match cycles {
            Some(cycles) => part.map_or(cycles.total, |name| cycles.part(name)).unwrap_or(0.0),
            None => mean_ns(time(stack), stack.requests),
        };
        columns.iter().map(|column| format!("{:.2}", value(column))).collect()
    };

    let title = |core: Option<usize>| core.map_or("Average".to_owned(), |core| format!("Core {core}"));
    let unit = if run.frequencies.is_some() { "(in cycles)" } else { "" };
    writeln!(out, "{}\n", row(unit, columns.iter().map(|column| title(column.0)).collect()))?;
    let requests = columns.iter().map(|column| column.1.requests.to_string());
    writeln!(out, "{}", row("Requests:", requests.collect()))?;
    writeln!(out, "{}\n", row("Total time:", latencies(&|stack| stack.total_fs, None)))?;
    for index in window.used_components(run.components.len()) {
        let name = &run.components[index];
        let values = latencies(&|stack| stack.component_fs(index), Some(name));
        writeln!(out, "{} ", row(&format!("{}:", printable(name)), values))?;
    }
    if window.all_cores.unaccounted_fs() != 0 {
        writeln!(out, "{}", row("unaccounted:", latencies(&Stack::unaccounted_fs, Some(UNACCOUNTED))))?;
    }
    Ok(())
}

fn row(label: &str, values: Vec<String>) -> String {
    let padded: Vec<String> = values.iter().map(|value| format!("{value:>8}")).collect();
    match padded.split_first() {
        Some((average, [])) => format!("{label:22} {average}"),
        Some((average, cores)) => format!("{label:22} {average} | {}", cores.join("  ")),
        None => label.to_owned(),
    }
}

/// Python 2 floors the quotient to whole femtoseconds. Multiplying by 1e-6 and dividing by 1e6
/// round ties differently. Without requests, 0.00 is this layout's placeholder.
fn mean_ns(time_fs: i128, requests: i128) -> f64 {
    if requests > 0 { time_fs.div_euclid(requests) as f64 * 1e-6 } else { 0.0 }
}
