//! The original's CSV. Paths keep their bytes, so that they can be opened.

use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use csv::{Terminator, WriterBuilder};
use shared::warning::Warnings;

use crate::cli::Options;
use crate::collect::Row;
use crate::status::Status;

/// No cell can start a formula: each is a workload's number, a fixed word or an absolute path.
pub fn write(out: &mut dyn Write, rows: &[Row], options: &Options) -> Result<()> {
    let mut csv = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(out);
    let shown = [true, options.classes, true, true, options.status, options.instructions];
    let mut record = |cells: [&[u8]; 6]| {
        csv.write_record(cells.into_iter().zip(shown).filter_map(|(cell, shown)| shown.then_some(cell)))
    };
    record([b"name", b"class", b"exe", b"sim_files", b"status", b"instructions"])?;
    for row in rows {
        record([
            row.workload.name.as_bytes(),
            row.workload.class.unwrap_or_default().as_bytes(),
            row.exe().map(bytes).unwrap_or_default(),
            &bstr::join(",", row.sim_files().map(bytes)),
            row.status.map(Status::name).unwrap_or_default().as_bytes(),
            row.instructions.map(|count| count.to_string()).unwrap_or_default().as_bytes(),
        ])?;
    }
    Ok(csv.flush()?)
}

pub fn warn_of_commas(rows: &[Row], warnings: &mut Warnings) {
    if let Some(path) = rows.iter().flat_map(Row::sim_files).find(|path| bytes(path).contains(&b',')) {
        let message =
            format!("{}: a comma in a path breaks the list in sim_files; use --format json", path.display());
        warnings.add("commas in paths", message);
    }
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}
