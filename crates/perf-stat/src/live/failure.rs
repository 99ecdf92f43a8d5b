//! Why perf did not count, and what to do about it.

use std::io;
use std::process::ExitStatus;

use anyhow::{Error, anyhow};
use shared::base::UsageError;
use shared::base::text::list;

use super::events::Events;

const QUOTED_CHARS: usize = 200;
const PARANOID: &str = "/proc/sys/kernel/perf_event_paranoid";

/// A command is measured without perf unless there are such `events`.
pub fn cannot_start(error: &io::Error, events: Option<&Events>) -> Error {
    let other_way = match events.map(|events| &events.names[..]) {
        Some([needed @ .., _]) if !needed.is_empty() => format!("do without {}", list(needed)),
        _ => "read saved output with --input".to_owned(),
    };
    anyhow!(
        "cannot start perf: {error}; install it (Debian: linux-perf, Ubuntu: linux-tools-generic, \
         Fedora: perf), or {other_way}"
    )
}

/// `said` is what perf printed besides rows, and `unfixed` are the events that it may not know.
pub fn explain(status: ExitStatus, said: &str, unfixed: &[String]) -> Error {
    // Refused access, perf 7 first says that no event is supported; a software event always is.
    if ["perf_event_paranoid", "No supported events", "No permission"].iter().any(|sign| said.contains(sign))
    {
        let level = std::fs::read_to_string(PARANOID)
            .map(|level| format!(" is {}", level.trim()))
            .unwrap_or_default();
        return anyhow!(
            "perf was refused permission to count (kernel.perf_event_paranoid{level}); run as root or \
             with CAP_PERFMON, or use 'sysctl kernel.perf_event_paranoid=0' for the whole system, \
             or 2 for your own processes"
        );
    }
    if said.contains("event syntax error") && !unfixed.is_empty() {
        let which = if unfixed.len() == 1 { "" } else { "one of " };
        let events = list(unfixed);
        return UsageError(format!(
            "{which}{events} is no field, and no event that perf knows here; see perf list"
        ))
        .into();
    }
    let words = said.split("Usage:").next().unwrap_or_default().split_whitespace();
    let said: String = words.collect::<Vec<_>>().join(" ").chars().take(QUOTED_CHARS).collect();
    match (status.success(), said.is_empty()) {
        (true, true) => anyhow!("perf printed no counts"),
        (true, false) => anyhow!("perf printed no counts: {said}"),
        (false, _) => anyhow!("perf failed ({status}): {said}"),
    }
}
