//! The command line.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use shared::app::Format;
use shared::output::Output;

use crate::measure::Source;
use crate::template::Template;

const EXAMPLES: &str = "\
Examples:
  extend-log log.txt.xz mpstat load.txt
  extend-log log.txt mpstat --mpstat-file 'threads={threads}.json' --format table
  extend-log log.txt mpstat --mpstat-file 'threads={threads}.json' --join --format csv";

/// Join mpstat's CPU load to a dfatool benchmark log
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    /// The benchmark's log: plain, xz, or - for standard input
    infile: PathBuf,

    /// The folder of `mpstat -P ALL -o JSON` files, one for each configuration
    indir: PathBuf,

    /// Where to write, like -o [default: standard output]
    #[arg(conflicts_with = "output")]
    outfile: Option<PathBuf>,

    /// Name of a record's file within INDIR; each {parameter} stands for its value
    #[arg(
        long,
        value_name = "TEMPLATE",
        default_value = "n_dpus={n_dpus}-e_mode={e_mode}-n_elements={n_elements}.json"
    )]
    mpstat_file: Template,

    /// Write the log's own records, with their mean load added as cpu_usr, cpu_idle, ...
    #[arg(long)]
    join: bool,

    /// Name of the records written
    #[arg(long, default_value = "transfer overhead UPMEM", value_parser = record_name, conflicts_with = "join")]
    name: String,

    /// Look up no load for records of this name; repeatable
    #[arg(long, value_name = "NAME", default_values = ["NMC reconfiguration", "NMC-reconfiguration"])]
    skip_name: Vec<String>,

    /// Drop the first N samples of each file
    #[arg(long, value_name = "N", default_value_t = 1)]
    skip_samples: usize,

    /// Count the CPUs that are at most this idle, in percent, as nle99, nle95, ...
    #[arg(long, value_name = "LIST", default_value = "99,95,90", value_delimiter = ',', value_parser = percent)]
    idle_thresholds: Vec<f64>,

    /// Output format [default: a dfatool log]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    output: Output,
}

pub struct Options {
    pub(crate) log: PathBuf,
    pub(crate) template: Template,
    pub(crate) skipped_names: Vec<String>,
    pub(crate) mpstat: Source,
    pub(crate) join: bool,
    pub(crate) record_name: String,
    pub(crate) format: Option<Format>,
    pub(crate) output: Output,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        Ok(Options {
            log: self.infile,
            template: self.mpstat_file,
            skipped_names: self.skip_name,
            mpstat: Source {
                folder: self.indir,
                skipped_samples: self.skip_samples,
                idle_thresholds: self.idle_thresholds,
            },
            join: self.join,
            record_name: self.name,
            format: self.format,
            output: Output { path: self.outfile.or(self.output.path), ..self.output },
        })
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
