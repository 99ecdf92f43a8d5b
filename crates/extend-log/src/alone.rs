//! `extend-log RECORDING`: the load of one recording, or of a pattern of them, without a log.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use shared::base::{Outcome, Warnings, progress};
use shared::experiment::{self, Incomplete, Kind, Run};
use shared::io::input::Input;
use shared::report::Format;

use crate::Common;
use crate::compute::repeats;
use crate::compute::series::{Part, Series};
use crate::render::alone::Recordings;

const NO_SAMPLE: &str = "no whole sample lies between --from and --to";

pub struct Options {
    pub pattern: PathBuf,
    pub part: Part,
}

pub fn run(Options { pattern, part }: &Options, common: &Common, warnings: &mut Warnings) -> Result<Outcome> {
    if pattern.is_dir() {
        let inside = pattern.join("{name}");
        bail!(
            "{}: a folder; name its recordings with a pattern, such as '{}'",
            pattern.display(),
            inside.display()
        );
    }
    let mut files = experiment::find(std::slice::from_ref(pattern), Kind::Files)?;
    common.destination.output.refuse_inputs(files.iter().map(|file| &file.path))?;
    let filter = common.view.filter().keep_runs(&mut files, &mut Vec::new())?;
    let read = |file: &Run<()>, warnings: &mut Warnings| {
        let recording = common.recording_request.read(Input::open(&file.path)?, warnings)?;
        let mut series = Series::new(recording, part, files.len() == 1);
        let whole = series.period().map(|whole| [whole.start, whole.end].map(|time| series.text(time)));
        series.keep(part).with_context(|| file.name())?;
        match whole.filter(|_| series.loads.is_empty() && files.len() == 1) {
            Some([start, end]) => {
                bail!("{}: {NO_SAMPLE}; the samples run from {start} to {end}", file.name())
            }
            None => Ok(series),
        }
    };
    let mut runs =
        progress::during("reading", || experiment::read_all(&files, Incomplete::Warn, warnings, read))?;
    runs.retain(|run| !run.data.loads.is_empty());
    if runs.is_empty() {
        bail!("{}: {NO_SAMPLE}", pattern.display());
    }
    repeats::tell_hosts_apart(&mut runs);
    let filter = filter.keep_runs(&mut runs, &mut Vec::new())?;
    let format = common.destination.format;
    if format == Format::Json || (format == Format::Csv && !common.view.is_given()) {
        runs.iter().filter(|run| !run.data.is_dated).for_each(|run| warn_of_no_date(run, warnings));
    }
    let mut recordings = Recordings { runs: &runs, filter, common };
    if !recordings.filter.0.is_empty() {
        // Only the summary knows all keys, so it finds a mistyped one even if it is not shown.
        recordings.means()?;
    }
    common.destination.write(&mut recordings, warnings)
}

fn warn_of_no_date(run: &Run<Series>, warnings: &mut Warnings) {
    let message = format_args!(
        "{}: its date is missing, or ambiguous as 03/04/26 is, so its samples have none; \
         keep sysstat's first line and record with S_TIME_FORMAT=ISO, or say which day with --from YYYY-MM-DD",
        run.name()
    );
    warnings.add("recordings without a date", message);
}
