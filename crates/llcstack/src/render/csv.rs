//! A row for each component of each stack, so that every run has the same columns.

use std::io::Write;

use anyhow::Result;
use shared::table::{Cell, CsvWriter};

use super::{Entry, Results, core_cell, nanoseconds};

pub fn write(out: &mut dyn Write, results: Results<'_>) -> Result<()> {
    let unit = results.unit.name();
    let mut header = vec!["dir".to_owned()];
    header.extend(results.runs[0].settings.keys().cloned());
    header.extend(["from", "to", "from_time_ns", "to_time_ns", "llc", "core", "requests"].map(String::from));
    header.extend([format!("total_{unit}"), "component".to_owned(), format!("latency_{unit}")]);
    header.push("share_percent".to_owned());
    if results.baseline.is_some() {
        header.extend([format!("baseline_{unit}"), format!("change_{unit}")]);
    }

    let mut csv = CsvWriter::new(out, header)?;
    for Entry { run, window, core, latency } in results.entries() {
        let mut stack = vec![Cell::from(&run.dir)];
        stack.extend(run.settings.values().cloned());
        stack.extend([&window.from, &window.to].map(Cell::from));
        stack.extend([window.from_fs, window.to_fs].map(|time| Cell::exact(nanoseconds(time))));
        stack.extend([
            (&run.llc).into(),
            core_cell(core),
            Cell::Integer(latency.requests),
            Cell::exact(latency.total),
        ]);

        let before = results.baseline(core);
        let change = before.as_ref().map(|before| latency.change_from(before));
        for (name, _) in change.as_ref().unwrap_or(&latency).parts() {
            let mut values = vec![latency.part(name), latency.share_percent(name)];
            if results.baseline.is_some() {
                values.extend([&before, &change].map(|other| other.as_ref()?.part(name)));
            }
            csv.row(stack.iter().cloned().chain([name.into()]).chain(values.into_iter().map(Cell::exact)))?;
        }
    }
    csv.flush()
}
