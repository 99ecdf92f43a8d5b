//! Reading saved runs.

use anyhow::{Context, Result, bail};
use indexmap::IndexSet;
use shared::base::progress;
use shared::base::{Outcome, UsageError, Warnings};
use shared::experiment::{Incomplete, Params, Run, read_all, read_each};
use shared::io::input::Input;

use super::held::Held;
use super::{Request, measured};
use crate::compute::analysis::Analysis;
use crate::compute::benchmarks;
use crate::compute::recording::Recording;
use crate::compute::tally::{Emit, Rules, Tally};
use crate::model::label::Label;
use crate::model::measurement::Measurement;
use crate::read::Reader;
use crate::read::document::{self, Contents};
use crate::render::{self, Results, Source};

pub(super) fn run(
    request: &Request,
    runs: &[Run<()>],
    baseline: &[Run<()>],
    warnings: &mut Warnings,
) -> Result<Outcome> {
    let Request { rules, criteria, view, destination, .. } = request;
    let is_compared = !baseline.is_empty() || criteria.gate_percent.is_some();
    if rules.split.interval && !is_compared && criteria.filter.is_resolved() && !is_document(&runs[0]) {
        let param_names = Params::names(runs.iter().map(|run| &run.params));
        let produce = |emit: render::Emit<'_>, warnings: &mut Warnings| {
            Analysis::new(stream(request, runs, emit, warnings)?, Vec::new(), rules, criteria, warnings)
        };
        return destination.write(&mut Results::streamed(view, param_names, produce), warnings);
    }
    let [file] = runs else {
        return report(request, hold(request, runs, warnings)?, baseline, None, warnings);
    };
    let input = Input::open(&file.path)?;
    let source = input.name().to_owned();
    match document::open(input)? {
        Contents::Results(measurement) => {
            let request = &request.adopting(&measurement).context(source.clone())?;
            let rules = request.rules.with_params(&file.params);
            let runs = runs_of(file, measured::record(&source, &measurement, &rules, warnings)?)?;
            report(request, runs, baseline, Some(&measurement), warnings)
        }
        contents => {
            let read =
                || hold_one(request, file, contents, &Held::new(!request.baseline.is_empty()), warnings);
            report(request, progress::during("reading", read)?, baseline, None, warnings)
        }
    }
}

/// Saved results bring their own baseline, unless another is named.
fn report(
    request: &Request,
    mut runs: Vec<Run<Recording>>,
    baseline: &[Run<()>],
    measurement: Option<&Measurement>,
    warnings: &mut Warnings,
) -> Result<Outcome> {
    let Request { rules, criteria, view, destination, .. } = request;
    let own = runs.extract_if(.., |run| run.data.is_baseline).collect();
    let baseline = if baseline.is_empty() { own } else { hold_baseline(request, baseline, warnings)? };
    if criteria.gate_percent.is_some() && baseline.is_empty() {
        bail!(UsageError("a gate needs --baseline, or results that were measured with --against".to_owned()));
    }
    check_fields(rules, &runs)?;
    let results = Results::held(view, Analysis::new(runs, baseline, rules, criteria, warnings)?);
    super::write(destination, results.of(measurement), warnings)
}

/// Whether a file brings parameters of its own, for which streamed rows would have no columns.
fn is_document(run: &Run<()>) -> bool {
    let kind = || document::kind(&mut Input::open(&run.path)?);
    run.path.is_file() && kind().is_ok_and(|kind| kind.is_some())
}

/// Reads one file. perf's text gives one recording, whose rows are emitted as they come. A document gives one
/// for each of its sets of parameters, which holds its rows.
pub fn read(
    input: Input<'_>,
    rules: &Rules,
    incomplete: Incomplete,
    emit: Emit<'_>,
    warnings: &mut Warnings,
) -> Result<Vec<(Params, Recording)>> {
    let source = input.name().to_owned();
    record(&source, document::open(input)?, rules, incomplete, emit, warnings)
}

fn record(
    source: &str,
    contents: Contents<'_>,
    rules: &Rules,
    incomplete: Incomplete,
    emit: Emit<'_>,
    warnings: &mut Warnings,
) -> Result<Vec<(Params, Recording)>> {
    let input = match contents {
        Contents::Lines(input) => input,
        Contents::Hyperfine(all) => return benchmarks::record(source, &all, rules, incomplete, warnings),
        Contents::Results(measurement) => return measured::record(source, &measurement, rules, warnings),
    };
    let fields = &rules.fields;
    let mut reader = Reader::saved(input, &fields.vocabulary, fields.may_be_derived());
    let mut tally = Tally::new(rules, false);
    while let Some(mut interval) = reader.next_interval(warnings)? {
        tally.add(&mut interval, reader.names(), emit)?;
        reader.reuse(interval);
    }
    Ok(vec![(Params::default(), tally.finish(source, reader.names(), emit, warnings)?)])
}

/// Makes each of a file's recordings a run, with the file's parameters and its own.
fn runs_of(file: &Run<()>, recordings: Vec<(Params, Recording)>) -> Result<Vec<Run<Recording>>> {
    // Most files give one run, and there may be thousands of them.
    let mut runs = Vec::with_capacity(recordings.len());
    for (number, (own, recording)) in recordings.into_iter().enumerate() {
        let mut run = file.with(recording).numbered(number);
        if let Some((name, _)) = own.iter().find(|(name, _)| file.params.get(name).is_some()) {
            bail!(UsageError(format!(
                "{} has a parameter {name} itself; write * for {{{name}}}",
                file.name()
            )));
        } else if !own.is_empty() {
            run.params = file.params.iter().chain(own.iter()).collect();
        }
        runs.push(run);
    }
    Ok(runs)
}

/// Of saved results, the command's runs are the baseline. They were made in no round of ours.
pub(super) fn hold_baseline(
    request: &Request,
    files: &[Run<()>],
    warnings: &mut Warnings,
) -> Result<Vec<Run<Recording>>> {
    let mut runs = hold(request, files, warnings)?;
    runs.retain(|run| !run.data.is_baseline);
    runs.iter_mut().for_each(|run| run.data.round = None);
    Ok(runs)
}

/// Reads runs on all cores, and keeps their rows.
fn hold(request: &Request, runs: &[Run<()>], warnings: &mut Warnings) -> Result<Vec<Run<Recording>>> {
    let held = Held::new(!request.baseline.is_empty());
    let read_one = |file: &Run<()>, warnings: &mut Warnings| {
        hold_one(request, file, document::open(Input::open(&file.path)?)?, &held, warnings)
    };
    let files =
        progress::during("reading", || read_all(runs, request.criteria.incomplete(), warnings, read_one));
    let mut files = held.check().and(files)?;
    // The rounds of each file follow those of the one before.
    let mut last = 0u32;
    for file in &mut files {
        let before = last;
        for round in file.data.iter_mut().filter_map(|run| run.data.round.as_mut()) {
            *round = round.saturating_add(before);
            last = last.max(*round);
        }
    }
    let mut all = Vec::with_capacity(files.len());
    files.into_iter().for_each(|file| all.extend(file.data));
    Ok(all)
}

fn hold_one(
    request: &Request,
    file: &Run<()>,
    contents: Contents<'_>,
    held: &Held,
    warnings: &mut Warnings,
) -> Result<Vec<Run<Recording>>> {
    let mut rows = Vec::new();
    let keep = &mut |row: &_| held.keep(row, &mut rows);
    let mut recordings = record(
        &file.name(),
        contents,
        &request.rules.with_params(&file.params),
        request.criteria.incomplete(),
        keep,
        warnings,
    )?;
    // Our own results are bounded by the limit on runs, and must always open again.
    let foreign = recordings.iter().filter(|(_, recording)| recording.round.is_none());
    foreign.flat_map(|(_, recording)| &recording.rows).try_for_each(|row| held.count(row))?;
    if !rows.is_empty() {
        recordings[0].1.rows = rows;
    }
    runs_of(file, recordings)
}

/// Reads runs one after another, and hands on their rows.
fn stream(
    request: &Request,
    runs: &[Run<()>],
    emit: render::Emit<'_>,
    warnings: &mut Warnings,
) -> Result<Vec<Run<Recording>>> {
    // A row that cannot be written ends it all, where a file that cannot be read is only left out.
    let (mut unwritten, mut own, incomplete) = (None, Warnings::default(), request.criteria.incomplete());
    let files = read_each(runs, incomplete, &mut own, |file, warnings| {
        if unwritten.is_some() {
            return Ok(Vec::new());
        }
        let mut write = |source: Source<'_>, row: &_| {
            emit(source, row).map_err(|error| unwritten = Some(error)).ok().context("unwritten")
        };
        let source = Source { name: &file.name(), params: &file.params };
        let input = Input::open(&file.path)?;
        let mut runs = runs_of(
            file,
            read(
                input,
                &request.rules.with_params(&file.params),
                incomplete,
                &mut |row| write(source, row),
                warnings,
            )?,
        )?;
        runs.retain(|run| !run.data.is_baseline);
        for run in &mut runs {
            // A document from a pipe comes too late for columns, so the name has to tell its runs apart.
            let name = format!("{} {}", source.name, run.params);
            let source = Source { name: name.trim_end(), params: &run.params };
            run.data.rows.drain(..).try_for_each(|row| write(source, &row))?;
        }
        Ok(runs)
    });
    if let Some(error) = unwritten {
        return Err(error);
    }
    warnings.append(own);
    let runs: Vec<_> = files?.into_iter().flat_map(|file| file.data).collect();
    check_fields(&request.rules, &runs).map(|()| runs)
}

/// Beside the fixed fields, any event of a saved file is one.
fn check_fields(rules: &Rules, runs: &[Run<Recording>]) -> Result<()> {
    let is_unknown = |name: &Label| runs.iter().all(|run| run.data.lacking.contains(name));
    let Some((unknown, _)) = rules.fields.unfixed().find(|(name, _)| is_unknown(name)) else { return Ok(()) };
    let others: IndexSet<&Label> = runs.iter().flat_map(|run| &run.data.other_fields).collect();
    Err(rules.fields.unknown(unknown, &others.into_iter().cloned().collect::<Vec<_>>()))
}
