//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use shared::app::{UsageError, check_one_stdin};
use shared::output::Output;

use crate::event::Override;
use crate::live::{Measurement, Target};
use crate::para::Para;
use crate::tally::{Rules, Split};

const EXAMPLES: &str = "\
Examples:
  perf-stat raw counts.txt
  perf-stat --fields IPC,MPKI -- ./benchmark --size 100
  perf-stat -p 1234 --interval 1 --count 10 --format csv
  perf-stat --input stat.txt --by interval --format svg -o ipc.svg
  perf-stat --input after.txt --baseline before.txt";

const ORIGINAL_FIELDS: [&str; 5] = ["cycles", "instructions", "cache-misses", "MPKI", "MEMORY-BOUND"];
const ORIGINAL_INTERVAL_MS: u32 = 5000;
/// What A-Tune takes when its string names none.
const PARA_INTERVAL_MS: u32 = 1000;

/// Turn perf stat's counts, live or saved, into ratios, and say how far to trust them
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    /// Output format, like --format
    #[arg(conflicts_with = "format", hide_possible_values = true)]
    fmt: Option<Format>,

    /// Where to write, like -o
    #[arg(conflicts_with = "output")]
    path: Option<PathBuf>,

    /// Run this command and count it alone [default: the whole system]
    #[arg(last = true, conflicts_with_all = ["pid", "input"])]
    command: Vec<OsString>,

    /// Count this running process alone
    #[arg(short, long, value_parser = clap::value_parser!(i32).range(1..), conflicts_with = "input")]
    pid: Option<i32>,

    /// Read saved perf stat output, or - for standard input, instead of measuring
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// Length of an interval [default: 5, or a command's whole run]
    #[arg(long, value_name = "SECONDS", value_parser = milliseconds)]
    interval: Option<u32>,

    /// Take N intervals, and print each as it ends
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["input", "baseline"])]
    count: Option<u32>,

    /// Fields to show; repeatable or comma-separated [default: the original's five in raw and data, else all]
    #[arg(long, value_name = "NAME")]
    fields: Vec<String>,

    /// A-Tune's parameter string: '--interval=5;--fields=A --fields=B'
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    para: Option<Para>,

    /// Take a count field from this perf event; repeatable
    #[arg(long, value_name = "FIELD=EVENT")]
    event: Vec<Override>,

    /// Split the rows instead of summing them; repeatable or comma-separated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    by: Vec<Dimension>,

    /// Put this saved run beside the other, with the change in percent
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// SBPI and SBPC as the original miscalculates them, for models trained on those
    #[arg(long)]
    legacy_stall_ratios: bool,

    /// Output format [default: table]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Raw,
    Data,
    Table,
    Markdown,
    Csv,
    Json,
    Svg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Dimension {
    Interval,
    Place,
    Pmu,
    Cgroup,
}

pub enum Source {
    Saved(PathBuf),
    Live(Measurement),
}

pub struct Options {
    pub(crate) source: Source,
    pub(crate) baseline: Option<PathBuf>,
    /// `None` for all that there is.
    pub(crate) fields: Option<Vec<String>>,
    pub(crate) rules: Rules,
    pub(crate) format: Format,
    pub(crate) output: Output,
}

impl Options {
    pub(crate) fn prints_each_interval(&self) -> bool {
        matches!(self.source, Source::Live(Measurement { count: Some(_), .. })) && self.format != Format::Svg
    }
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        let format = self.fmt.or(self.format).unwrap_or(Format::Table);
        let is_original_layout = matches!(format, Format::Raw | Format::Data);
        if self.baseline.is_some() && is_original_layout {
            bail!(UsageError("raw and data have no room for --baseline; choose another format".to_owned()));
        }
        check_one_stdin(self.input.iter().chain(&self.baseline))?;
        let para_interval = self.para.as_ref().map(|para| para.interval_ms.unwrap_or(PARA_INTERVAL_MS));
        let mut fields = self.para.and_then(|para| para.fields);
        for list in &self.fields {
            fields.get_or_insert_default().extend(split_outside_slashes(list));
        }
        let by = |dimension| self.by.contains(&dimension);
        let is_chart_over_time = format == Format::Svg && self.baseline.is_none();
        let split = Split {
            interval: by(Dimension::Interval) || self.count.is_some() || is_chart_over_time,
            place: by(Dimension::Place),
            pmu: by(Dimension::Pmu),
            cgroup: by(Dimension::Cgroup),
        };

        let source = match self.input {
            Some(path) => Source::Saved(path),
            None if split.cgroup => {
                bail!(UsageError("--by cgroup needs the saved output of perf stat -G".to_owned()))
            }
            None if split.place && (self.pid.is_some() || !self.command.is_empty()) => {
                bail!(UsageError(
                    "--by place splits the system by CPU; for threads, save perf stat --per-thread"
                        .to_owned()
                ));
            }
            None => {
                let is_whole_run = !self.command.is_empty() && self.count.is_none();
                Source::Live(Measurement {
                    interval_ms: self
                        .interval
                        .or(para_interval)
                        .or((!is_whole_run).then_some(ORIGINAL_INTERVAL_MS)),
                    count: self.count,
                    target: match self.pid {
                        Some(pid) => Target::Process(pid),
                        None if self.command.is_empty() => Target::System,
                        None => Target::Command(self.command),
                    },
                })
            }
        };
        Ok(Options {
            source,
            baseline: self.baseline,
            fields: fields.or(is_original_layout.then(|| ORIGINAL_FIELDS.map(String::from).into())),
            rules: Rules { split, overrides: self.event, legacy_stall_ratios: self.legacy_stall_ratios },
            format,
            output: Output { path: self.path.or(self.output.path), ..self.output },
        })
    }
}

/// The commas in `cpu/event=1,umask=2/` belong to the name.
fn split_outside_slashes(list: &str) -> Vec<String> {
    let mut inside = false;
    let ends_name = |c: char| {
        inside ^= c == '/';
        c == ',' && !inside
    };
    list.split(ends_name).map(|name| name.trim().to_owned()).collect()
}

pub(crate) fn milliseconds(seconds: &str) -> Result<u32, &'static str> {
    let seconds = seconds.parse::<f64>().ok().filter(|seconds| (0.01..=1e6).contains(seconds));
    seconds.map(|seconds| (seconds * 1000.0).round() as u32).ok_or("expected seconds from 0.01 to 1000000")
}
