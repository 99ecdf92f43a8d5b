//! Measuring: once, interval by interval, or again and again in turns with a baseline.

use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Error, Result, anyhow, bail};
use shared::base::progress;
use shared::base::{Outcome, UsageError, Warnings};
use shared::experiment::{Params, Run};
use shared::io::input::Input;
use shared::io::output::Output;

use super::held::Held;
use super::{Request, saved};
use crate::compute::analysis::{Analysis, Criteria};
use crate::compute::recording::Recording;
use crate::compute::tally::{Emit, Tally};
use crate::live::{Perf, Target, Timing, interrupt};
use crate::read::Reader;
use crate::render::{Source, Stream};

pub struct Measurement {
    pub target: Target,
    pub against: Option<Target>,
    pub timing: Timing,
    pub repeats: u32,
}

/// What was counted, and why it is not all that was asked for.
struct Counted<T> {
    data: T,
    failure: Option<Error>,
}

pub(super) fn run(
    request: &Request,
    measurement: &Measurement,
    baseline: &[Run<()>],
    warnings: &mut Warnings,
) -> Result<Outcome> {
    let baseline = saved::hold(request, baseline, warnings)?;
    request.destination.output.check_writable()?;
    refuse_to_replace_perfs_output(request)?;
    let perf = Perf::new(&request.rules.fields, measurement.timing, request.rules.split.place)?;
    if measurement.timing.count.is_some() {
        return each_interval(request, &perf, &measurement.target, warnings);
    }

    let Counted { data: [runs, against], failure } = in_turns(request, &perf, measurement, warnings)?;
    let baseline = if against.is_empty() { baseline } else { against };
    let gate_percent = request.criteria.gate_percent.filter(|_| failure.is_none());
    let criteria = Criteria { gate_percent, ..request.criteria.clone() };
    let analysis = Analysis::new(runs, baseline, &request.rules, &criteria, warnings)?;
    let mut destination = request.destination.clone();
    let Some(failure) = failure else { return super::write(&request.view, &destination, analysis, warnings) };

    // A stream still gets the counts, but a file stays as it was.
    let Some(partial) = partial_file(&destination.output) else {
        return super::write(&request.view, &destination, analysis, warnings).and(Err(failure));
    };
    if measurement.repeats == 1 && !interrupt::has_happened() {
        return Err(failure);
    }
    destination.output = Output { path: Some(partial.clone()), strict: false };
    super::write(&request.view, &destination, analysis, warnings)?;
    Err(kept_in(&partial, &failure))
}

/// `perf-stat csv saved.txt` reads like a request to convert that file.
fn refuse_to_replace_perfs_output(request: &Request) -> Result<()> {
    let Some(path) = request.destination.output.replaced_file() else { return Ok(()) };
    let Ok(input) = Input::open(&path) else { return Ok(()) };
    let mut reader = Reader::saved(input, &request.rules.fields.vocabulary, true);
    if reader.next_interval(&mut Warnings::default()).is_ok() {
        let path = path.display();
        bail!(UsageError(format!(
            "{path} holds the output of perf stat, which a new measurement would replace; \
             to read it, use --input {path}"
        )));
    }
    Ok(())
}

/// The runs of the target and of what it is measured against. A failure ends the series.
fn in_turns(
    request: &Request,
    perf: &Perf,
    measurement: &Measurement,
    warnings: &mut Warnings,
) -> Result<Counted<[Vec<Run<Recording>>; 2]>> {
    let (mut sides, held) = ([Vec::new(), Vec::new()], Held::default());
    let Measurement { target, against, repeats, .. } = measurement;
    for repeat in 1..=*repeats {
        for (side, target) in [target].into_iter().chain(against).enumerate() {
            let name = if against.is_some() { target.full_name() } else { target.name() };
            let run_name = if *repeats > 1 { format!("{name} (run {repeat})") } else { name.clone() };
            if *repeats > 1 && io::stderr().is_terminal() {
                // The command may be using the terminal, so this is a line of its own.
                let _ = writeln!(
                    io::stderr(),
                    "perf-stat: run {repeat} of {repeats}: {}",
                    shared::base::text::printable(&name)
                );
            }
            let mut rows = Vec::new();
            let mut once =
                || measure(request, perf, (target, &name), &mut |row| held.keep(row, &mut rows), warnings);
            let counted = if matches!(target, Target::Command(_)) {
                once()
            } else {
                progress::during("measuring", once)
            };
            let (recording, failure) = match counted {
                Ok(Counted { data, failure }) => (Some(data), failure),
                Err(error) if sides[0].is_empty() => return Err(error),
                Err(error) => (None, Some(error)),
            };
            // A run that was cut short is no repeat of the others, but it is better than nothing.
            if let Some(recording) = recording.filter(|_| failure.is_none() || sides[0].is_empty()) {
                sides[side].push(Run::measured(&run_name, Recording { rows, ..recording }));
            }
            if failure.is_some() {
                return Ok(Counted { data: sides, failure });
            }
        }
    }
    Ok(Counted { data: sides, failure: None })
}

/// One run of perf, for a target and its name in messages.
fn measure(
    request: &Request,
    perf: &Perf,
    (target, name): (&Target, &str),
    emit: Emit<'_>,
    warnings: &mut Warnings,
) -> Result<Counted<Recording>> {
    let mut session = perf.start(target)?;
    let mut tally = Tally::new(&request.rules, true);
    let output = &request.destination.output;
    while let Some(mut interval) = session.next_interval(warnings)? {
        // Under `--strict`, no row that draws a warning is shown.
        let mut rows = Vec::new();
        tally.add(&mut interval, session.names(), &mut |row| {
            rows.push(row.clone());
            Ok(())
        })?;
        if output.strict && !rows.is_empty() && request.criteria.gate_percent.is_none() {
            tally.warn(name, warnings);
            output.check_strict(warnings)?;
        }
        rows.iter().try_for_each(&mut *emit)?;
    }
    let failure = session.finish(warnings)?;
    Ok(Counted { data: tally.finish(name, session.names(), emit, warnings)?, failure })
}

/// `--count`: a stream gets each interval as it ends. For a file they gather in a temporary one.
fn each_interval(
    request: &Request,
    perf: &Perf,
    target: &Target,
    warnings: &mut Warnings,
) -> Result<Outcome> {
    let Request { view, rules, criteria, destination, .. } = request;
    let (name, params, mut failure) = (target.name(), Params::default(), None);
    let mut write = |out: &mut dyn Write| {
        let (source, mut stream) =
            (Source { name: &name, params: &params }, Stream::begin(out, view, destination)?);
        let counted = measure(request, perf, (target, &name), &mut |row| stream.row(source, row), warnings)?;
        failure = counted.failure;
        let analysis =
            Analysis::new(vec![Run::measured(&name, counted.data)], Vec::new(), rules, criteria, warnings)?;
        stream.finish(&analysis, warnings)?;
        destination.output.check_strict(warnings)
    };
    let Some(partial) = partial_file(&destination.output) else {
        destination.output.write(&Warnings::default(), write)?;
        return failure.map_or(Ok(Outcome::Done), Err);
    };

    let mut gathered = BufWriter::new(tempfile::tempfile().context("cannot create a file in $TMPDIR")?);
    write(&mut gathered)?;
    gathered.rewind()?;
    let output = match failure {
        Some(_) => Output { path: Some(partial.clone()), strict: false },
        None => destination.output.clone(),
    };
    output.write(warnings, |out| Ok(io::copy(gathered.get_mut(), out).map(drop)?))?;
    failure.map_or(Ok(Outcome::Done), |failure| Err(kept_in(&partial, &failure)))
}

/// Where an unfinished measurement is kept, if the output is a file.
fn partial_file(output: &Output) -> Option<PathBuf> {
    let mut name = output.replaced_file().and(output.path.clone())?.into_os_string();
    name.push(".partial");
    Some(name.into())
}

fn kept_in(partial: &std::path::Path, failure: &Error) -> Error {
    anyhow!("{failure:#}; what was measured until then is in {}", partial.display())
}
