//! The recordings of the commands that hyperfine measured.

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::base::text::{counted, excerpt};
use shared::experiment::{Incomplete, Params};

use super::commands;
use super::recording::Recording;
use super::row::{Part, Row};
use super::tally::{Rules, Tally};
use crate::model::amount::Amount;
use crate::model::benchmark::{Benchmark, Column};
use crate::model::event::Names;
use crate::model::ids::CommandId;
use crate::model::interval::{Entry, Interval, Run, Scope, Uncounted};

/// These rows wait in memory, with some 3 KB each.
const MAX_ROWS: usize = 50_000;

/// Returns a recording, with its rows, for each benchmark that has a run that succeeded.
pub fn record(
    source: &str,
    benchmarks: &[Benchmark],
    rules: &Rules,
    incomplete: Incomplete,
    warnings: &mut Warnings,
) -> Result<Vec<(Params, Recording)>> {
    if rules.split.interval && benchmarks.iter().map(|benchmark| benchmark.runs).sum::<usize>() > MAX_ROWS {
        bail!("{source}: more than the limit of {MAX_ROWS} runs would each have a row; use --summary");
    }
    let mut recordings = Vec::new();
    for benchmark in benchmarks {
        let params = params(benchmark, rules);
        let source = if params.is_empty() {
            source.to_owned()
        } else {
            format!("{source} ({})", excerpt(params.to_string()))
        };
        if let Some((ending, failed)) = &benchmark.failures {
            let fault = format!(
                "{source}: {} of {} failed ({ending})",
                failed,
                counted(failed + benchmark.runs, "run")
            );
            if incomplete == Incomplete::Fail {
                bail!("{fault}, so the gate cannot judge it");
            }
            warnings.add("runs left out", format_args!("{fault}, and a failed run is left out"));
        }
        if benchmark.runs > 0 {
            let recording = recording(&source, benchmark, &rules.with_params(&params), warnings)?;
            recordings.push((params, recording));
        }
    }
    if recordings.is_empty() {
        bail!("{source}: no run succeeded");
    }
    Ok(recordings)
}

fn params(benchmark: &Benchmark, rules: &Rules) -> Params {
    let command = (benchmark.needs_command || rules.split.command).then_some(benchmark.command.as_str());
    let own = benchmark.params.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let own = own.filter(|(name, _)| command.is_none() || *name != commands::PARAM);
    own.chain(command.map(|command| (commands::PARAM, command))).collect()
}

/// The row holds the means, as that of `perf stat -r` does, unless each run is to have its own.
fn recording(
    source: &str,
    benchmark: &Benchmark,
    rules: &Rules,
    warnings: &mut Warnings,
) -> Result<Recording> {
    let mut names = Names::new(&rules.fields.vocabulary);
    let repeats = u32::try_from(benchmark.runs)?;
    let (mut of_runs, mut rows) = (Tally::new(rules, false), Vec::new());
    for number in 0..benchmark.runs {
        let value = |column: &Column| match column.mean {
            Ok(_) => column.values.get(number).copied().flatten().map(Ok),
            gap => Some(gap),
        };
        of_runs.add(
            &mut interval(benchmark, (number, 1), &mut names, value)?,
            &names,
            &mut keep(&mut rows),
        )?;
    }
    let (mut of_means, mut means) = (Tally::new(rules, false), Vec::new());
    let mut all = interval(benchmark, (0, repeats), &mut names, |column| Some(column.mean))?;
    of_means.add(&mut all, &names, &mut keep(&mut means))?;

    let unheard = &mut Warnings::default();
    let (of_each, of_all) = if rules.split.interval { (warnings, unheard) } else { (unheard, warnings) };
    let mut runs = of_runs.finish(source, &names, &mut |_| Ok(()), of_each)?;
    let whole = of_means.finish(source, &names, &mut keep(&mut means), of_all)?;
    means.iter().for_each(|row| runs.samples.complete(Part::default(), &row.values, repeats));
    if !rules.split.interval {
        (rows, runs.absence) = (means, whole.absence);
    }
    let commands = vec![(Some(benchmark.command.as_str().into()), benchmark.runs)];
    Ok(Recording { rows, commands, passes: Vec::new(), ..runs })
}

fn keep(rows: &mut Vec<Row>) -> impl FnMut(&Row) -> Result<()> {
    |row| {
        rows.push(row.clone());
        Ok(())
    }
}

fn interval(
    benchmark: &Benchmark,
    (number, repeats): (usize, u32),
    names: &mut Names<'_>,
    value: impl Fn(&Column) -> Option<Result<Amount, Uncounted>>,
) -> Result<Interval> {
    let mut counts = Vec::new();
    for column in &benchmark.columns {
        let event = names.event(column.event.as_bytes(), column.unit.as_bytes())?;
        let copies = names.copies().iter().filter(|(source, _)| *source == event);
        let events = [event].into_iter().chain(copies.map(|&(_, count)| event.renamed(count)));
        counts.extend(
            events.filter_map(|event| Some(Entry { event, ..Entry::time(event.name, value(column)?) })),
        );
    }
    let (times, entries) = counts.into_iter().partition(|entry| entry.event.name.is_run_time());
    let run = Run { number, command: CommandId::NONE, repeats, has_last_counts: false };
    Ok(Interval {
        run,
        time_ns: None,
        scope: Scope::Process,
        entries,
        times,
        derived: Vec::new(),
        death: None,
    })
}
