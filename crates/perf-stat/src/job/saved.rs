//! Reading saved runs.

use anyhow::{Context, Result};
use indexmap::IndexSet;
use shared::base::progress;
use shared::base::{Outcome, Warnings};
use shared::experiment::{Params, Run, read_all, read_each};
use shared::io::input::Input;

use super::Request;
use super::held::Held;
use crate::compute::analysis::Analysis;
use crate::compute::recording::Recording;
use crate::compute::tally::{Emit, Rules, Tally};
use crate::model::label::Label;
use crate::read::Reader;
use crate::render::{self, Results, Source};

pub(super) fn run(
    request: &Request,
    runs: &[Run<()>],
    baseline: &[Run<()>],
    warnings: &mut Warnings,
) -> Result<Outcome> {
    let Request { rules, criteria, view, destination, .. } = request;
    destination.output.refuse_inputs(runs.iter().map(|run| &run.path))?;
    if rules.split.interval && baseline.is_empty() {
        let param_names = Params::names(runs.iter().map(|run| &run.params));
        let produce = |emit: render::Emit<'_>, warnings: &mut Warnings| {
            Analysis::new(stream(request, runs, emit, warnings)?, Vec::new(), rules, criteria, warnings)
        };
        return destination.write(&mut Results::streamed(view, param_names, produce), warnings);
    }
    let baseline = hold(request, baseline, warnings)?;
    let runs = hold(request, runs, warnings)?;
    check_fields(rules, &runs)?;
    super::write(view, destination, Analysis::new(runs, baseline, rules, criteria, warnings)?, warnings)
}

/// Sums one file up, and emits its rows. The recording that it returns has none.
pub fn read(input: Input<'_>, rules: &Rules, emit: Emit<'_>, warnings: &mut Warnings) -> Result<Recording> {
    let (source, fields) = (input.name().to_owned(), &rules.fields);
    let mut reader = Reader::saved(input, &fields.vocabulary, fields.may_be_derived());
    let mut tally = Tally::new(rules, false);
    while let Some(mut interval) = reader.next_interval(warnings)? {
        tally.add(&mut interval, reader.names(), emit)?;
        reader.reuse(interval);
    }
    let names = reader.names();
    let recording = tally.finish(&source, names, emit, warnings)?;
    let lacking: Vec<Label> =
        fields.unfixed().filter(|(_, id)| !names.has(*id)).map(|(name, _)| name.clone()).collect();
    let other_fields = if lacking.is_empty() { Vec::new() } else { names.unfixed().cloned().collect() };
    Ok(Recording { lacking, other_fields, ..recording })
}

/// Reads runs on all cores, and keeps their rows.
pub(super) fn hold(
    request: &Request,
    runs: &[Run<()>],
    warnings: &mut Warnings,
) -> Result<Vec<Run<Recording>>> {
    let held = Held::default();
    let read_one = |run: &Run<()>, warnings: &mut Warnings| {
        let mut rows = Vec::new();
        let recording =
            read(Input::open(&run.path)?, &request.rules, &mut |row| held.keep(row, &mut rows), warnings)?;
        Ok(Recording { rows, ..recording })
    };
    let runs =
        progress::during("reading", || read_all(runs, request.criteria.incomplete(), warnings, read_one));
    held.check().and(runs)
}

/// Reads runs one after another, and hands on their rows.
fn stream(
    request: &Request,
    runs: &[Run<()>],
    emit: render::Emit<'_>,
    warnings: &mut Warnings,
) -> Result<Vec<Run<Recording>>> {
    // A row that cannot be written ends it all, where a file that cannot be read is only left out.
    let (mut unwritten, mut own) = (None, Warnings::default());
    let runs = read_each(runs, request.criteria.incomplete(), &mut own, |run, warnings| {
        if unwritten.is_some() {
            return Ok(Recording::default());
        }
        let source = Source { name: &run.name(), params: &run.params };
        let mut write =
            |row: &_| emit(source, row).map_err(|error| unwritten = Some(error)).ok().context("unwritten");
        read(Input::open(&run.path)?, &request.rules, &mut write, warnings)
    });
    if let Some(error) = unwritten {
        return Err(error);
    }
    warnings.append(own);
    let runs = runs?;
    check_fields(&request.rules, &runs).map(|()| runs)
}

/// Beside the fixed fields, any event of a saved file is one.
fn check_fields(rules: &Rules, runs: &[Run<Recording>]) -> Result<()> {
    let is_unknown = |name: &Label| runs.iter().all(|run| run.data.lacking.contains(name));
    let Some((unknown, _)) = rules.fields.unfixed().find(|(name, _)| is_unknown(name)) else { return Ok(()) };
    let others: IndexSet<&Label> = runs.iter().flat_map(|run| &run.data.other_fields).collect();
    Err(rules.fields.unknown(unknown, &others.into_iter().cloned().collect::<Vec<_>>()))
}
