//! The command line.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use shared::io::input::check_one_stdin;
use shared::io::output::Output;
use shared::report::{Destination, Format, View};

use crate::compute::series::{Bound, Part};
use crate::read::source::{DEFAULT_TEMPLATE, Source};
use crate::read::template::Template;
use crate::read::time_keys::{TimeKeys, system_zone};
use crate::read::{log, recording};
use crate::render::Layout;
use crate::{Common, Job, Options, alone, with_log};

const USAGE: &str = "\
extend-log [OPTIONS] <RECORDING>
       extend-log [OPTIONS] <LOG> <RECORDINGS> [OUTFILE]";

const EXAMPLES: &str = "\
Examples:
  extend-log mpstat.txt
  extend-log mpstat.txt --from 14:30 --to 15:00 -o load.svg
  extend-log 'mpstat/threads={threads}.json' --fields busy --columns load -o load.tex
  extend-log log.txt mpstat.txt --window start,end --join --format table
  extend-log log.txt mpstat --mpstat-file 'threads={threads}.json' --join -o load.svg";

const WITH_A_LOG: &str = "With a log";
const SAMPLES: &str = "Samples";
const ORIGINAL: &str = "The original's command line, extend-log.py INFILE INDIR OUTFILE";

/// Show the CPU load that mpstat or sar recorded, or join it to a benchmark's log
#[derive(Debug, Parser)]
#[command(version, override_usage = USAGE, after_help = EXAMPLES)]
pub struct Cli {
    /// Output of mpstat, sar or sadf, or a quoted pattern; or else a dfatool log. Plain, xz, or - for standard input
    #[arg(value_name = "RECORDING|LOG")]
    first: PathBuf,

    /// The log's load: one recording for all its records, or a folder with one for each configuration
    recordings: Option<PathBuf>,

    /// Leave out what was recorded before this time, such as 14:30 or 2026-03-14T14:30
    #[arg(long, value_name = "TIME", conflicts_with = "recordings")]
    from: Option<Bound>,

    /// Leave out what was recorded after this time
    #[arg(long, value_name = "TIME", conflicts_with = "recordings")]
    to: Option<Bound>,

    /// What tables and charts show, such as busy,usr,ops_per_s [default: all that are not zero throughout]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fields: Vec<String>,

    /// Output format [default: what the output's name says; else a table, or with a log a log]
    #[arg(long)]
    format: Option<Format<Layout>>,

    #[command(flatten)]
    output: Output,

    /// Write the log's own records, with their mean load added as cpu_usr, cpu_idle, ...
    #[arg(long, requires = "recordings", help_heading = WITH_A_LOG)]
    join: bool,

    /// Give each record the samples between its keys of these names, which hold Unix seconds or
    /// ISO date and time
    #[arg(long, value_name = "START,END", value_parser = two_keys, requires = "recordings", help_heading = WITH_A_LOG)]
    window: Option<(String, String)>,

    #[arg(long, value_name = "TEMPLATE", requires = "recordings", help_heading = WITH_A_LOG,
        help = "Name of a record's file within the folder, such as 'threads={threads}.json'")]
    mpstat_file: Option<Template>,

    /// Drop the first N samples of each file [default: 1 with a log, else 0; --window drops none]
    #[arg(long, value_name = "N", help_heading = SAMPLES)]
    skip_samples: Option<usize>,

    /// Count the CPUs that are at most this idle, in percent, as nle99, nle95, ...
    #[arg(long, value_name = "LIST", default_value = "99,95,90", value_delimiter = ',', value_parser = percent,
        help_heading = SAMPLES)]
    idle_thresholds: Vec<f64>,

    #[command(flatten)]
    view: View,

    #[arg(conflicts_with = "output", help_heading = ORIGINAL,
        help = format!("Where to write, like -o. Without --mpstat-file, INDIR's files are named {DEFAULT_TEMPLATE}"))]
    outfile: Option<PathBuf>,

    /// Name of the samples' records [default: transfer overhead UPMEM; without a log, CPU load]
    #[arg(long, value_parser = record_name, conflicts_with = "join", help_heading = ORIGINAL)]
    name: Option<String>,

    /// Look up no load for records of this name; repeatable
    #[arg(long, value_name = "NAME", default_values = ["NMC reconfiguration", "NMC-reconfiguration"],
        requires = "recordings", help_heading = ORIGINAL)]
    skip_name: Vec<String>,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        let has_log = self.recordings.is_some();
        let output = Output { path: self.outfile.or(self.output.path), ..self.output };
        let usual = if has_log && !self.view.is_given() { Format::Own(Layout::Log) } else { Format::Table };
        let format = Format::chosen(self.format, &output)?.unwrap_or(usual);
        let has_window = self.window.is_some();
        let common = Common {
            recording_request: recording::Request {
                skipped_samples: if has_window { 0 } else { self.skip_samples.unwrap_or(has_log.into()) },
                idle_thresholds: self.idle_thresholds,
                keeps_stamps: has_window || !has_log,
            },
            record_name: self.name,
            fields: self.fields.iter().map(|name| name.trim().to_owned()).collect(),
            destination: Destination::new(format, output).with_view(&self.view)?,
            view: self.view,
        };
        let Some(recordings) = self.recordings else {
            let part = Part { from: self.from, to: self.to, zone: system_zone()? };
            return Ok(Options { job: Job::Alone(alone::Options { pattern: self.first, part }), common });
        };
        check_one_stdin([&self.first, &recordings])?;
        let log_request = log::Request {
            time_keys: self.window.map(|(start, end)| TimeKeys::in_system_zone(start, end)).transpose()?,
            first_record_wins: self.mpstat_file.is_none() && recordings.is_dir() && !self.join,
            source: Source::find(recordings, self.mpstat_file)?,
            skipped_names: self.skip_name,
            needs_whole_lines: self.join || has_window,
        };
        Ok(Options {
            job: Job::WithLog(with_log::Options { log: self.first, log_request, join: self.join }),
            common,
        })
    }
}

fn two_keys(text: &str) -> Result<(String, String), &'static str> {
    match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [start, end] if !start.is_empty() && !end.is_empty() && start != end => {
            Ok((start.to_owned(), end.to_owned()))
        }
        _ => Err("expected the names of two of a record's keys, such as start,end"),
    }
}

fn record_name(text: &str) -> Result<String, &'static str> {
    if text.contains(['|', '\n', '\r']) {
        return Err("a record's name cannot hold '|' or a line break");
    }
    Ok(text.to_owned())
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let value = text.trim().parse().ok();
    value.filter(|value| (0.0..=100.0).contains(value)).ok_or("expected a percentage from 0 to 100")
}
