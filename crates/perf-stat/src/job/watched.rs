//! Counting by intervals as they pass: the system, a process or, with `--count`, a command.

use std::io::{self, BufWriter, Seek, Write};

use anyhow::{Context, Error, Result};
use shared::base::{Outcome, Warnings};
use shared::experiment::{Params, Run};
use shared::runner::signals;

use super::held::Held;
use super::{Request, unfinished};
use crate::compute::analysis::{Analysis, Criteria};
use crate::compute::recording::Recording;
use crate::compute::tally::{Emit, Tally};
use crate::live::Perf;
use crate::live::session::{Session, Subject, Take};
use crate::render::{Results, Source, Stream};

pub(super) fn run(
    request: &Request,
    perf: &Perf,
    subject: &Subject<'_>,
    baseline: Vec<Run<Recording>>,
    warnings: &mut Warnings,
) -> Result<Outcome> {
    if perf.timing.count.is_some() {
        return each_interval(request, perf, subject, warnings);
    }
    let (held, mut rows) = (Held::default(), Vec::new());
    let measure = || count(request, perf, subject, &mut |row| held.keep(row, &mut rows), warnings);
    let (recording, failure) = shared::base::progress::during("measuring", measure)?;
    let runs = vec![Run::measured(&subject.name(), Recording { rows, ..recording })];
    let gate_percent = request.criteria.gate_percent.filter(|_| failure.is_none());
    let criteria = Criteria { gate_percent, ..request.criteria.clone() };
    let results =
        Results::held(&request.view, Analysis::new(runs, baseline, &request.rules, &criteria, warnings)?);
    match failure {
        None => super::write(&request.destination, results, warnings),
        Some(failure) => {
            Err(unfinished::keep(&request.destination, results, failure, signals::check().is_err(), warnings))
        }
    }
}

/// Returns what was counted, and why it is not all that was asked for.
fn count(
    request: &Request,
    perf: &Perf,
    subject: &Subject<'_>,
    emit: Emit<'_>,
    warnings: &mut Warnings,
) -> Result<(Recording, Option<Error>)> {
    let (name, output) = (subject.name(), &request.destination.output);
    let mut tally = match subject {
        Subject::Running(_) => Tally::new(&request.rules, true),
        Subject::Command(_) => Tally::of_command(&request.rules),
    };
    let take: Take<'_> = &mut |mut interval, names, warnings| {
        // Under `--strict`, no row that draws a warning is shown.
        let mut rows = Vec::new();
        tally.add(&mut interval, names, &mut |row| {
            rows.push(row.clone());
            Ok(())
        })?;
        if output.strict && !rows.is_empty() && request.criteria.gate_percent.is_none() {
            tally.warn(&name, warnings);
            output.check_strict(warnings)?;
        }
        rows.iter().try_for_each(&mut *emit)
    };
    let (session, failure) = Session::run(perf, subject, take, warnings)?;
    Ok((tally.finish(&name, session.names(), emit, warnings)?, failure))
}

/// `--count`: a stream gets each interval as it ends. For a file they gather in a temporary one.
fn each_interval(
    request: &Request,
    perf: &Perf,
    subject: &Subject<'_>,
    warnings: &mut Warnings,
) -> Result<Outcome> {
    let Request { view, rules, criteria, destination, .. } = request;
    let (name, params, mut failure) = (subject.name(), Params::default(), None);
    let mut write = |out: &mut dyn Write| {
        let (source, mut stream) =
            (Source { name: &name, params: &params }, Stream::begin(out, view, destination)?);
        let recording;
        (recording, failure) = count(request, perf, subject, &mut |row| stream.row(source, row), warnings)?;
        let runs = vec![Run::measured(&name, recording)];
        stream.finish(&Analysis::new(runs, Vec::new(), rules, criteria, warnings)?, warnings)?;
        if failure.is_none() { destination.output.check_strict(warnings) } else { Ok(()) }
    };
    if destination.output.replaced_file().is_none() {
        destination.output.write(&Warnings::default(), write)?;
        return failure.map_or(Ok(Outcome::Done), Err);
    }

    let mut gathered = BufWriter::new(tempfile::tempfile().context("cannot create a file in $TMPDIR")?);
    write(&mut gathered)?;
    gathered.rewind()?;
    let copy = |out: &mut dyn Write| Ok(io::copy(gathered.get_mut(), out).map(drop)?);
    match failure {
        None => destination.output.write(warnings, copy).map(|()| Outcome::Done),
        Some(failure) => Err(unfinished::kept_in(destination.output.write_partial(copy), failure)),
    }
}
