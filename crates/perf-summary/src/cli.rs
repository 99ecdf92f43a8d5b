//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use regex::Regex;
use shared::app::{Format, check_one_stdin};
use shared::output::Output;

use crate::profile::{Grouping, Weighting};
use crate::recording::{Files, TimingFile};

const EXAMPLES: &str = "\
Examples:
  perf-summary results readrandom
  perf-summary perf.data --group-threads --format table
  perf report -n --stdio | perf-summary - --format json
  perf-summary new.perf.txt --baseline old.perf.txt --fail-on-regression --format markdown";

/// A trailing number with what sets it off.
const TRAILING_NUMBER: &str = "[-_#/:. ]*[0-9]+$";

/// Sum a perf report by thread, module and function, and say what got slower
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    /// The text of `perf report`, - for standard input, or a perf.data file; with NAME, a folder
    #[arg(value_name = "REPORT|DIR")]
    path: PathBuf,

    /// Read DIR/NAME.perf.txt and DIR/NAME_db_bench.txt
    name: Option<OsString>,

    /// The output of time and db_bench [default: X_db_bench.txt beside X.perf.txt]
    #[arg(long, value_name = "FILE")]
    timing: Option<PathBuf>,

    /// The event to sum, where a report holds several [default: the first]
    #[arg(long, value_name = "NAME")]
    event: Option<String>,

    /// What a percentage is a share of
    #[arg(long, default_value = "samples")]
    weight: Weighting,

    /// Show N functions or changes, 0 for all [default: 100; 20 in table, markdown and svg; all in csv]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Merge threads by dropping what REGEX matches, or keeping its first group; alone, drops a trailing number
    #[arg(long, value_name = "REGEX", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = TRAILING_NUMBER)]
    group_threads: Option<Regex>,

    /// One row a module for raw addresses
    #[arg(long)]
    merge_unresolved: bool,

    /// List what changed in cost from this report; repeat it to give the spread of reruns
    #[arg(long, value_name = "REPORT")]
    baseline: Vec<PathBuf>,

    /// Exit with status 3 if the total cost rose beyond the threshold
    #[arg(long, requires = "baseline")]
    fail_on_regression: bool,

    /// The rise in total cost that counts as a regression
    #[arg(long, value_name = "PERCENT", default_value = "20", value_parser = percent, requires = "baseline")]
    threshold: f64,

    /// Output format [default: the original's layout, or table with --baseline]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    output: Output,
}

pub struct Options {
    pub(crate) files: Files,
    pub(crate) baselines: Vec<Files>,
    pub(crate) event: Option<String>,
    pub(crate) weighting: Weighting,
    pub(crate) grouping: Grouping,
    pub(crate) top: usize,
    pub(crate) threshold_percent: f64,
    pub(crate) fail_on_regression: bool,
    /// `None` is the original's layout.
    pub(crate) format: Option<Format>,
    pub(crate) output: Output,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        let mut files = match &self.name {
            Some(name) => Files::in_folder(&self.path, name),
            None => Files::beside(self.path),
        };
        if let Some(path) = self.timing {
            files.timing = Some((path, TimingFile::Named));
        }
        let baselines: Vec<Files> = self.baseline.into_iter().map(Files::beside).collect();
        check_one_stdin(baselines.iter().chain([&files]).flat_map(Files::paths))?;

        let format = self.format.or((!baselines.is_empty()).then_some(Format::Table));
        let top = self.top.unwrap_or(match format {
            None | Some(Format::Json) => 100,
            Some(Format::Table | Format::Markdown | Format::Svg) => 20,
            Some(Format::Csv) => 0,
        });
        Ok(Options {
            files,
            baselines,
            event: self.event,
            weighting: self.weight,
            grouping: Grouping { threads: self.group_threads, merge_unresolved: self.merge_unresolved },
            top: if top == 0 { usize::MAX } else { top },
            threshold_percent: self.threshold,
            fail_on_regression: self.fail_on_regression,
            format,
            output: self.output,
        })
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let value = text.trim_end_matches('%').parse().ok();
    value.filter(|value| (0.0..1e9).contains(value)).ok_or("expected a percentage such as 20")
}
