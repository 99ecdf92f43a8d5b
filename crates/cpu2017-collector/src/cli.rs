//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use shared::output::Output;

use crate::catalog::Filter;
use crate::run_name::{Size, Tune};
use crate::select::{Number, Query};

const EXAMPLES: &str = "\
Examples:
  cpu2017-collector cpu2017 --list
  cpu2017-collector cpu2017 --size ref --label gcc-m64 -o paths.csv
  cpu2017-collector cpu2017 --status --instructions --format table
  cpu2017-collector cpu2017 --workloads mcf_r,557 --format json";

/// List the programs, commands, status and instruction counts of SPEC CPU runs
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    /// The SPEC CPU folder that holds benchspec
    dir: PathBuf,

    // The one-letter aliases are the original's shortest abbreviations, which newer flags would make ambiguous.
    /// Input size; ref finds refrate and refspeed too [default: the only one that fits]
    #[arg(long, alias = "s")]
    size: Option<Size>,

    /// Label in the run folder's name [default: the only one that fits]
    #[arg(long, alias = "l")]
    label: Option<OsString>,

    /// Tuning [default: base]
    #[arg(long)]
    tune: Option<Tune>,

    /// Number of the run folder: 3, 0003 or latest [default: 0000]
    #[arg(long, value_name = "N")]
    num: Option<Number>,

    /// Experiment subfolder of run/ and result/ [default: none, or else the only one that fits]
    #[arg(long, value_name = "NAME")]
    expid: Option<OsString>,

    /// Workloads, in this order, each as 505.mcf_r, 505 or mcf_r [default: all]
    #[arg(long, value_name = "LIST")]
    workloads: Option<String>,

    /// Keep only the speed or the rate workloads
    #[arg(long, alias = "f")]
    filter: Option<Filter>,

    /// Add the class: int_rate, fp_rate, int_speed or fp_speed
    #[arg(long)]
    classes: bool,

    /// Add how each run ended, and a row for each workload that failed before it could run
    #[arg(long)]
    status: bool,

    /// Add each workload's dynamic instruction count from its SDE mix files
    #[arg(long)]
    instructions: bool,

    /// Show the runs that are there
    #[arg(long, conflicts_with_all = ["classes", "status", "instructions"])]
    list: bool,

    /// Output format [default: csv, or table with --list]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Markdown,
    Csv,
    Json,
}

pub struct Options {
    pub(crate) dir: PathBuf,
    pub(crate) query: Query,
    /// As typed; empty for all.
    pub(crate) workloads: Vec<String>,
    pub(crate) filter: Option<Filter>,
    pub(crate) classes: bool,
    pub(crate) status: bool,
    pub(crate) instructions: bool,
    pub(crate) list: bool,
    pub(crate) format: Format,
    pub(crate) output: Output,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        let names = self.workloads.iter().flat_map(|list| list.split(',')).map(str::trim);
        Ok(Options {
            dir: self.dir,
            query: Query {
                tune: self.tune,
                size: self.size,
                label: self.label,
                number: self.num,
                expid: self.expid,
            },
            workloads: names.filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            filter: self.filter,
            classes: self.classes,
            status: self.status,
            instructions: self.instructions,
            list: self.list,
            format: self.format.unwrap_or(if self.list { Format::Table } else { Format::Csv }),
            output: self.output,
        })
    }
}
