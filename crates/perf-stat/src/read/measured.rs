//! `{"format_version": 1, "runs": [{"usage": {"elapsed_ns": 412000000, ...}, "perf": "861;;cycles;..."}]}`
//!
//! Our own results, and each of their runs as intervals: perf's rows, with what the kernel and the command said.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use shared::base::Warnings;
use shared::io::input::Input;

use super::Reader;
use crate::model::amount::Amount;
use crate::model::count::{ELAPSED, MIGRATIONS, SYS, USER};
use crate::model::event::{Names, Vocabulary};
use crate::model::ids::{CgroupId, CommandId, PlaceId, PmuId};
use crate::model::interval::{ALWAYS, Derived, Entry, Interval, Run, Scope, Uncounted};
use crate::model::measurement::{FORMAT_VERSION, MAX_RSS, MeasuredRun, Measurement, Side};

pub fn read(text: &[u8]) -> Result<Measurement> {
    #[derive(Deserialize)]
    struct Version {
        format_version: Option<u64>,
    }
    let version = serde_json::from_slice::<Version>(text).context("format_version")?.format_version;
    let version = version
        .context("this JSON has no format_version; only that of a measured command can be read back")?;
    if version != FORMAT_VERSION {
        bail!("format_version {version} needs a newer perf-stat; this one reads version {FORMAT_VERSION}");
    }
    let measurement: Measurement =
        serde_json::from_slice(text).context("these are not perf-stat's results")?;
    if measurement.runs.iter().all(|run| run.side == Side::Baseline) {
        bail!("the results hold no run of the command");
    }
    Ok(measurement)
}

pub fn intervals<'a>(
    run: &'a MeasuredRun,
    vocabulary: &'a Vocabulary,
    warnings: &mut Warnings,
) -> Result<(Vec<Interval>, Names<'a>)> {
    let (mut intervals, mut names) = match &run.perf {
        Some(rows) => {
            let input = Input::new("perf's output", rows.as_bytes());
            let (mut reader, mut all) =
                (Reader::live(input, vocabulary, Scope::Process, MIGRATIONS), Vec::new());
            while let Some(interval) = reader.next_interval(warnings)? {
                all.push(interval);
            }
            (all, reader.lines.collector.names)
        }
        None => (vec![blank()], Names::new(vocabulary)),
    };
    // The kernel's accounting is of the whole run, so it does not go with `--interval`.
    if let [whole @ Interval { time_ns: None, .. }] = &mut intervals[..] {
        complete(whole, run, &mut names)?;
    }
    Ok((intervals, names))
}

fn blank() -> Interval {
    Interval {
        run: Run { number: 0, command: CommandId::NONE, repeats: 1, has_last_counts: false },
        time_ns: None,
        scope: Scope::Process,
        entries: Vec::new(),
        times: Vec::new(),
        derived: Vec::new(),
        death: None,
    }
}

fn complete(interval: &mut Interval, run: &MeasuredRun, names: &mut Names<'_>) -> Result<()> {
    let usage = run.usage;
    let [elapsed, user, sys] = [usage.elapsed_ns, usage.user_ns, usage.sys_ns].map(Duration::from_nanos);
    let times = [(ELAPSED, elapsed), (USER, user), (SYS, sys)];
    interval.times = times.map(|(name, time)| Entry::time(name, Ok(time.into()))).into();

    let whole = |count: u64| Amount::new(count.into(), 0);
    let counts = [
        ("task-clock", "ms", Amount::from((user + sys) * 1000)),
        ("page-faults", "", whole(usage.page_faults)),
        ("context-switches", "", whole(usage.context_switches)),
        (MAX_RSS, "KiB", whole(usage.max_rss_kib)),
    ];
    for (name, unit, amount) in counts {
        let event = names.event(name.as_bytes(), unit.as_bytes())?;
        // perf has counted it only if `--event` or a modifier asks for that.
        if interval.entries.iter().all(|entry| entry.event.name != event.name) {
            interval.entries.push(Entry {
                event,
                running: Some(ALWAYS),
                ..Entry::time(event.name, Ok(amount))
            });
        }
    }
    for (name, value) in &run.captured {
        let (name, line) = (names.derived(name.as_bytes(), b"")?, u64::MAX);
        let (place, cgroup, pmu) = (PlaceId::NONE, CgroupId::NONE, PmuId::NONE);
        match *value {
            Some(value) => interval.derived.push(Derived { name, place, cgroup, pmu, value, line }),
            None => interval.entries.push(Entry { line, ..Entry::time(name, Err(Uncounted::Unmatched)) }),
        }
    }
    Ok(())
}
