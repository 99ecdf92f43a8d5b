//! Losing nothing: neither what was measured before a failure, nor a file that a measurement would replace.

use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, bail};
use shared::base::{UsageError, Warnings};
use shared::io::input::Input;
use shared::report::Destination;

use super::{Request, Source};
use crate::read::Reader;
use crate::read::document::{self, Contents};
use crate::render::{Layout, Results};

/// A stream still gets the results. A file stays as it was, and they go beside it if they are worth keeping.
pub fn keep(
    destination: &Destination<Layout>,
    mut results: Results<'_>,
    failure: Error,
    is_worth_keeping: bool,
    warnings: &mut Warnings,
) -> Error {
    let mut lenient = destination.clone();
    lenient.output.strict = false;
    match destination.output.replaced_file() {
        None => _ = lenient.write(&mut results, warnings),
        Some(_) if is_worth_keeping => {
            let written =
                lenient.output.write_partial(|out| lenient.write_whole(out, &mut results, warnings));
            return kept_in(written, failure);
        }
        Some(_) => {}
    }
    failure
}

pub fn kept_in(partial: Result<PathBuf>, failure: Error) -> Error {
    match partial {
        Ok(path) => anyhow!("{failure:#}; what was measured until then is in {}", path.display()),
        Err(error) => anyhow!("{failure:#}; what was measured until then could not be kept: {error:#}"),
    }
}

/// `perf-stat csv saved.txt` reads like a request to convert that file.
pub fn refuse_to_replace_a_run(request: &Request) -> Result<()> {
    let Some(path) = request.destination.output.replaced_file() else { return Ok(()) };
    let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);
    let (Ok(mut input), false) = (Input::open(&path), is_empty) else { return Ok(()) };
    let name = path.display();
    // We write only text, so anything else is somebody's data, such as a compressed run or a program.
    if input.read_more().and_then(|_| input.read_more()).is_err() {
        bail!(UsageError(format!(
            "{name} is no text, and so no earlier result, but a new measurement would replace it; \
             choose another name, or to read a saved run, use --input"
        )));
    }
    // A command's results may replace earlier ones. Reading those would raise the floor of `max-rss`.
    let is_command = matches!(request.source, Source::Commands(..));
    if is_command && input.buffered().starts_with(b"{\n  \"format_version\"") {
        return Ok(());
    }
    let holds_a_run = match document::open(input) {
        Ok(Contents::Lines(input)) => Reader::saved(input, &request.rules.fields.vocabulary, true)
            .next_interval(&mut Warnings::default())
            .is_ok(),
        Ok(Contents::Hyperfine(_)) => true,
        Ok(Contents::Results(_)) => !is_command,
        Err(_) => false,
    };
    if holds_a_run {
        bail!(UsageError(format!(
            "{name} holds a saved run, which a new measurement would replace; to read it, use --input {name}"
        )));
    }
    Ok(())
}
