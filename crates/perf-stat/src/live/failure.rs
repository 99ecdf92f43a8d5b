//! Why perf did not count, and what to do about it.

use std::io;
use std::process::ExitStatus;

use anyhow::{Error, anyhow};
use bstr::ByteSlice;

const KEPT_BYTES: usize = 8192;
const QUOTED_CHARS: usize = 200;
const PARANOID: &str = "/proc/sys/kernel/perf_event_paranoid";

pub fn cannot_start(error: io::Error) -> Error {
    anyhow!(
        "cannot start perf: {error}; install it (Debian: linux-perf, Ubuntu: linux-tools-generic, \
         Fedora: perf), or read saved output with --input"
    )
}

/// What perf printed besides rows.
#[derive(Default)]
pub struct Complaints {
    text: String,
}

impl Complaints {
    pub fn note(&mut self, line: &[u8]) {
        if self.text.len() < KEPT_BYTES {
            self.text.extend([&line.to_str_lossy(), " "]);
        }
    }

    pub fn explain(&self, status: ExitStatus) -> Error {
        // Refused access, perf 7 first says that no event is supported; a software event always is.
        let is_refused = ["perf_event_paranoid", "No supported events", "No permission"]
            .iter()
            .any(|sign| self.text.contains(sign));
        if is_refused {
            let level = std::fs::read_to_string(PARANOID)
                .map(|level| format!(" is {}", level.trim()))
                .unwrap_or_default();
            return anyhow!(
                "perf was refused permission to count (kernel.perf_event_paranoid{level}); run as root or \
                 with CAP_PERFMON, or use 'sysctl kernel.perf_event_paranoid=0' for the whole system, \
                 or 2 for your own processes"
            );
        }
        let said = self
            .text
            .split("Usage:")
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let said: String = said.chars().take(QUOTED_CHARS).collect();
        match (status.success(), said.is_empty()) {
            (true, true) => anyhow!("perf printed no counts"),
            (true, false) => anyhow!("perf printed no counts: {said}"),
            (false, _) => anyhow!("perf failed ({status}): {said}"),
        }
    }
}
