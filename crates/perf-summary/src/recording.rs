//! A profile together with its timing file.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::app::Format;
use shared::input::Input;
use shared::warning::Warnings;

use crate::cli::Options;
use crate::profile::{Profile, Weighting};
use crate::tally::Totals;
use crate::timing::TimingLog;
use crate::{perf_data, report};

const REPORT_ENDINGS: [&str; 3] = [".perf.txt", ".perf.txt.xz", ".perf.data"];
const TIMING_ENDING: &str = "_db_bench.txt";

/// How much it matters that a timing file is usable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimingFile {
    /// It may be absent.
    Beside,
    /// `DIR NAME` promises it.
    Expected,
    /// The user named it.
    Named,
}

pub struct Files {
    report: PathBuf,
    pub timing: Option<(PathBuf, TimingFile)>,
}

impl Files {
    pub fn in_folder(dir: &Path, name: &OsStr) -> Self {
        let file = |ending: &str| {
            PathBuf::from([dir.as_os_str(), "/".as_ref(), name, ending.as_ref()].join(OsStr::new("")))
        };
        Self { report: file(REPORT_ENDINGS[0]), timing: Some((file(TIMING_ENDING), TimingFile::Expected)) }
    }

    pub fn beside(report: PathBuf) -> Self {
        let stem = REPORT_ENDINGS
            .iter()
            .find_map(|ending| report.as_os_str().as_bytes().strip_suffix(ending.as_bytes()));
        let timing =
            stem.map(|stem| PathBuf::from(OsStr::from_bytes(&[stem, TIMING_ENDING.as_bytes()].concat())));
        Self { report, timing: timing.map(|path| (path, TimingFile::Beside)) }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.report].into_iter().chain(self.timing.as_ref().map(|(path, _)| path))
    }
}

pub struct Recording {
    /// The report's path, as typed.
    pub name: String,
    pub profile: Profile,
    pub timing: TimingLog,
}

impl Recording {
    pub fn read(files: &Files, options: &Options, warnings: &mut Warnings) -> Result<Self> {
        let request = report::Request {
            event: options.event.as_deref(),
            keep_rows: options.format == Some(Format::Csv) && options.baselines.is_empty(),
        };
        let (name, report) = if perf_data::is_recording(&files.report) {
            (
                files.report.display().to_string(),
                perf_data::report(&files.report, |text| report::read(text, request, warnings))?,
            )
        } else {
            let input = Input::open(&files.report)?;
            (input.name().to_owned(), report::read(input, request, warnings)?)
        };
        let timing = files
            .timing
            .as_ref()
            .map(|(path, kind)| read_timing(path, *kind, warnings))
            .transpose()?
            .unwrap_or_default();

        // perf record counts the samples of all events together.
        let recorded = timing.recorded_samples.filter(|_| report.events == 1);
        check_complete(&name, &report.totals, recorded, warnings);
        if options.weighting == Weighting::Overhead && !report.totals.columns.share {
            bail!("{name}: --weight overhead needs an Overhead column, and the report has none");
        }
        Ok(Self { name, profile: Profile::new(report, options.weighting, &options.grouping), timing })
    }
}

fn read_timing(path: &Path, kind: TimingFile, warnings: &mut Warnings) -> Result<TimingLog> {
    if kind == TimingFile::Beside && !path.exists() {
        return Ok(TimingLog::default());
    }
    match Input::open(path).and_then(|input| TimingLog::read(input, warnings)) {
        Ok(log) if kind == TimingFile::Named && log.is_empty() => {
            bail!("{}: holds no output of time or db_bench", path.display());
        }
        Err(error) if kind != TimingFile::Named => {
            warnings.add("unusable timing files", format_args!("{error:#}; the summary has no timing"));
            Ok(TimingLog::default())
        }
        result => result,
    }
}

/// Warns of what the report lacks: rows that a filter dropped, and columns.
fn check_complete(name: &str, totals: &Totals, recorded: Option<u64>, warnings: &mut Warnings) {
    const ADVICE: &str =
        "rows were filtered out, as by sed '/#/d' or --percent-limit. Percentages are of the rest";
    let (columns, samples) = (totals.columns, totals.total.samples);
    let mut warn = |message: std::fmt::Arguments<'_>| {
        warnings.add("incomplete reports", format_args!("{name}: {message}"))
    };
    match (recorded.filter(|_| columns.samples), totals.missing_percent()) {
        (Some(recorded), _) if recorded > samples => {
            let (lost, percent) = (recorded - samples, (recorded - samples) as f64 / recorded as f64 * 100.0);
            warn(format_args!("{lost} of {recorded} recorded samples ({percent:.2}%) are missing; {ADVICE}"));
        }
        (Some(recorded), _) if recorded < samples => {
            warn(format_args!(
                "{samples} samples, but the timing file says that {recorded} were recorded; is it another run's?"
            ));
        }
        (None, Some(percent)) if columns.samples => {
            warn(format_args!("about {percent:.1}% of the samples are missing; {ADVICE}"))
        }
        (None, Some(percent)) => warn(format_args!("about {percent:.1}% of the samples are missing")),
        _ => {}
    }
    if !columns.samples {
        warn(format_args!(
            "no Samples column, so percentages are perf's own and counts are unknown; use perf report -n"
        ));
    }
    let names = [(columns.thread, "threads"), (columns.module, "modules"), (columns.function, "functions")];
    let absent: Vec<&str> =
        names.into_iter().filter_map(|(is_there, name)| (!is_there).then_some(name)).collect();
    if !absent.is_empty() {
        warn(format_args!(
            "the report names no {}; use perf report --sort comm,dso,sym",
            absent.join(" or ")
        ));
    }
}
