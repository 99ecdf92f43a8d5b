//! Runs `perf report` on a recording, so that no filter comes between the two.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use shared::input::Input;

/// Spelt backwards when recorded on a big-endian machine.
const MAGIC: [&[u8; 8]; 3] = [b"PERFILE2", b"2ELIFREP", b"PERFFILE"];

const ARGUMENTS: &str = "report --stdio --force --show-nr-samples --show-total-period --no-children --no-group \
                         --call-graph none --sort comm,dso,sym --input";

pub fn is_recording(path: &Path) -> bool {
    let mut head = [0; 8];
    // Peeking would take bytes out of a pipe.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && MAGIC.contains(&&head)
}

/// Hands the text of the report to `read`.
pub fn report<T>(path: &Path, read: impl FnOnce(Input<'_>) -> Result<T>) -> Result<T> {
    let name = path.display().to_string();
    let mut complaints = tempfile::tempfile().context("a temporary file for perf's messages")?;
    let mut perf = Command::new("perf")
        .args(ARGUMENTS.split(' '))
        .arg(path)
        .env("LC_ALL", "C")
        // A user's settings can hide rows (report.percent-limit) or change the layout.
        .env("PERF_CONFIG", "/dev/null")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(complaints.try_clone()?)
        .spawn()
        .with_context(|| {
            format!("{name}: reading a recording needs perf (Debian: linux-perf), which cannot be started")
        })?;
    let result = read(Input::new(&name, perf.stdout.take().context("perf's output")?));
    let status = perf.wait()?;

    // perf reports a recording without samples on standard error, and exits 0.
    if !status.success() || result.is_err() {
        let mut text = Vec::new();
        complaints.rewind()?;
        complaints.take(200).read_to_end(&mut text)?;
        let text = String::from_utf8_lossy(&text).split_whitespace().collect::<Vec<_>>().join(" ");
        match result {
            Err(error) if text.is_empty() => return Err(error),
            Err(error) if status.success() => bail!("{error:#}; perf report said: {text}"),
            _ => bail!("{name}: perf report failed ({status}): {text}"),
        }
    }
    result
}
