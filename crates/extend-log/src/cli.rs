//! The command line.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use shared::chart::Figure;
use shared::io::input::check_one_stdin;
use shared::io::output::Output;
use shared::report::{Destination, Format};

use crate::Options;
use crate::read::source::{DEFAULT_TEMPLATE, Source};
use crate::read::template::Template;
use crate::read::time_keys::TimeKeys;
use crate::read::{log, recording};
use crate::render::Layout;

const EXAMPLES: &str = "\
Examples:
  extend-log log.txt mpstat.txt --window start,end --join --format table
  extend-log log.txt mpstat --mpstat-file 'threads={threads}.json' --join -o load.svg
  extend-log log.txt.xz mpstat load.txt";

/// Join CPU load from mpstat or sar to a dfatool benchmark log
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    /// The benchmark's log: plain, xz, or - for standard input
    infile: PathBuf,

    /// Output of `mpstat -P ALL` or `sar -u -P ALL`, as text or JSON: a folder with a file for each
    /// configuration, or one file for all
    indir: PathBuf,

    /// Where to write, like -o [default: standard output]
    #[arg(conflicts_with = "output")]
    outfile: Option<PathBuf>,

    #[arg(long, value_name = "TEMPLATE", help = format!(
        "Name of a record's file within INDIR; each {{parameter}} stands for its value [default: {DEFAULT_TEMPLATE}]"
    ))]
    mpstat_file: Option<Template>,

    /// Give each record the samples between its keys of these names, which hold Unix seconds or
    /// ISO date and time
    #[arg(long, value_name = "START,END", value_parser = two_keys)]
    window: Option<(String, String)>,

    /// Write the log's own records, with their mean load added as cpu_usr, cpu_idle, ...
    #[arg(long)]
    join: bool,

    /// Name of the records written
    #[arg(long, default_value = "transfer overhead UPMEM", value_parser = record_name, conflicts_with = "join")]
    name: String,

    /// Look up no load for records of this name; repeatable
    #[arg(long, value_name = "NAME", default_values = ["NMC reconfiguration", "NMC-reconfiguration"])]
    skip_name: Vec<String>,

    /// Drop the first N samples of each file; --window drops none
    #[arg(long, value_name = "N", default_value_t = 1)]
    skip_samples: usize,

    /// Count the CPUs that are at most this idle, in percent, as nle99, nle95, ...
    #[arg(long, value_name = "LIST", default_value = "99,95,90", value_delimiter = ',', value_parser = percent)]
    idle_thresholds: Vec<f64>,

    /// What tables and charts show, such as ops_per_s,usr,sys [default: all that are not zero throughout]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fields: Vec<String>,

    /// Output format [default: a dfatool log, or what a name ending in .svg or .tex says]
    #[arg(long)]
    format: Option<Format<Layout>>,

    #[command(flatten)]
    figure: Figure,

    #[command(flatten)]
    output: Output,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        let output = Output { path: self.outfile.or(self.output.path), ..self.output };
        let format = Format::chosen(self.format, &output)?.unwrap_or(Format::Own(Layout::Log));
        let destination = Destination::new(format, output).with_figure(self.figure)?;
        check_one_stdin([&self.infile, &self.indir])?;
        let time_keys = self.window.map(|(start, end)| TimeKeys::in_system_zone(start, end)).transpose()?;
        let recording_request = recording::Request {
            skipped_samples: if time_keys.is_some() { 0 } else { self.skip_samples },
            idle_thresholds: self.idle_thresholds,
            keeps_stamps: time_keys.is_some(),
        };
        let first_record_wins = self.mpstat_file.is_none() && self.indir.is_dir() && !self.join;
        Ok(Options {
            log: self.infile,
            log_request: log::Request {
                source: Source::find(self.indir, self.mpstat_file)?,
                skipped_names: self.skip_name,
                needs_whole_lines: self.join || time_keys.is_some(),
                first_record_wins,
                time_keys,
            },
            recording_request,
            join: self.join,
            record_name: self.name,
            fields: self.fields.iter().map(|name| name.trim().to_owned()).collect(),
            destination,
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
