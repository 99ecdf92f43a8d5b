//! The inside of the `perf-stat` program, public only for its tests and fuzz targets.
#![doc(hidden)]

mod amount;
pub mod cli;
mod doubts;
mod event;
mod field;
mod group;
mod interval;
mod labels;
pub mod live;
pub mod output;
mod para;
mod render;
pub mod row;
pub mod tally;

use std::path::Path;

use anyhow::{Context, Result, bail};
use shared::app::{Outcome, UsageError};
use shared::input::Input;
use shared::progress;
use shared::text::{excerpt, list};
use shared::warning::Warnings;

use crate::cli::{Options, Source};
use crate::doubts::Doubts;
use crate::live::{Measurement, Session};
use crate::render::Results;
use crate::tally::Tally;

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    options.output.refuse_inputs(&options.baseline)?;
    let baseline = options.baseline.as_ref().map(|path| read_saved(path, options, warnings)).transpose()?;
    match &options.source {
        Source::Saved(path) => {
            options.output.refuse_inputs([path])?;
            let tally = read_saved(path, options, warnings)?;
            check_fields(options, Some(&tally))?;
            show(options, &tally, baseline.as_ref(), warnings, Ok(()))?;
        }
        Source::Live(measurement) => {
            check_fields(options, None)?;
            options.output.check_writable()?;
            measure(measurement, options, baseline.as_ref(), warnings)?;
        }
    }
    Ok(Outcome::Done)
}

fn read_saved(path: &Path, options: &Options, warnings: &mut Warnings) -> Result<Tally> {
    let tally = progress::during("reading", || output::read(Input::open(path)?, &options.rules, warnings))?;
    Doubts::of(&tally, options.fields.as_deref()).explain(&tally, warnings);
    Ok(tally)
}

/// Beside the fixed fields, any event of a saved file is one.
fn check_fields(options: &Options, saved: Option<&Tally>) -> Result<()> {
    let is_known =
        |name: &&String| field::is_fixed(name) || saved.is_some_and(|tally| tally.events.id(name).is_some());
    if let Some(unknown) = options.fields.iter().flatten().find(|name| !is_known(name)) {
        let fixed: Vec<&str> = field::fixed_names().collect();
        let others = saved.map(|tally| list(tally.events.other_names())).filter(|others| !others.is_empty());
        let others = others.map(|others| format!(", and in this file {others}")).unwrap_or_default();
        bail!(UsageError(format!(
            "unknown field '{}'; the fields are {}{others}",
            excerpt(unknown),
            fixed.join(", ")
        )));
    }
    Ok(())
}

/// If `ending` is a failure, a stream still gets the counts, but a file stays as it was.
fn show(
    options: &Options,
    tally: &Tally,
    baseline: Option<&Tally>,
    warnings: &Warnings,
    ending: Result<()>,
) -> Result<()> {
    options.output.write(warnings, |out| {
        render::write(out, options, Results { tally, baseline }, warnings)?;
        ending
    })
}

fn measure(
    measurement: &Measurement,
    options: &Options,
    baseline: Option<&Tally>,
    warnings: &mut Warnings,
) -> Result<()> {
    let mut session = Session::start(measurement, options)?;
    let fields = options.fields.as_deref();
    if !options.prints_each_interval() {
        let mut wait = || -> Result<()> {
            while session.next_interval(warnings)? {}
            Ok(())
        };
        // A command may be using the terminal.
        if measurement.has_command() { wait() } else { progress::during("measuring", wait) }?;
        let (tally, ending) = session.finish()?;
        Doubts::of(&tally, fields).explain(&tally, warnings);
        return show(options, &tally, baseline, warnings, ending);
    }

    // Nothing is written until perf has shown that it works.
    if !session.next_interval(warnings)? {
        return session.finish()?.1.and(None.context("perf printed no whole interval"));
    }
    options.output.write(&Warnings::default(), |out| {
        let mut ending = Ok(());
        render::stream(out, options, warnings, |emit, warnings| {
            let mut doubts = Doubts::default();
            loop {
                let tally = session.tally();
                doubts.note(tally, fields);
                if options.output.strict {
                    doubts.explain(tally, warnings);
                    options.output.check_strict(warnings)?;
                }
                tally.rows(fields).try_for_each(|row| emit(&tally.source, &row))?;
                tally.clear();
                if !session.next_interval(warnings)? {
                    break;
                }
            }
            let tally;
            (tally, ending) = session.finish()?;
            doubts.explain(&tally, warnings);
            options.output.check_strict(warnings)
        })?;
        ending
    })
}
