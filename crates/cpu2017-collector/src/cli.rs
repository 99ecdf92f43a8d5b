//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use shared::io::input::check_one_stdin;
use shared::io::output::Output;
use shared::report::{Destination, Format};

use crate::collect::Extras;
use crate::jobs::Template;
use crate::model::catalog::{Choice, Filter};
use crate::model::query::{Number, Query};
use crate::model::run_name::{Size, Tune};
use crate::render::NoLayout;

const EXAMPLES: &str = "\
Examples:
  cpu2017-collector cpu2017 --times
  cpu2017-collector cpu2017 --label clang --baseline gcc --format markdown
  cpu2017-collector cpu2017 --list
  cpu2017-collector cpu2017 --size ref --label gcc-m64 -o paths.csv
  cpu2017-collector cpu2017 --status --instructions --format table
  cpu2017-collector cpu2017 --workloads intrate --jobs 'qemu-riscv64 {command}' | parallel";

/// Give the times, scores and commands of SPEC CPU runs
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    /// A SPEC CPU tree, or any folder with workloads below; for --times also a folder of results, an .rsf or a .log
    path: PathBuf,

    // The one-letter aliases are the original's shortest abbreviations, which newer flags would make ambiguous.
    /// Input size; ref finds refrate and refspeed too [default: the only one that fits]
    #[arg(long, alias = "s")]
    size: Option<Size>,

    /// Label in the run folder's name [default: the only one that fits]
    #[arg(long, alias = "l")]
    label: Option<OsString>,

    /// Tuning [default: base]
    #[arg(long, alias = "t")]
    tune: Option<Tune>,

    /// Number of the run folder: 3, 0003 or latest [default: 0000]; with --times, of the result [default: latest]
    #[arg(long, value_name = "N")]
    num: Option<Number>,

    /// Experiment subfolder of run/ and result/ [default: none, or else the only one that fits]
    #[arg(long, value_name = "NAME")]
    expid: Option<OsString>,

    /// Workloads or suites, in this order: 505.mcf_r, 505, mcf_r or intrate [default: all]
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
    #[arg(long, conflicts_with_all = ["classes", "status", "instructions", "baseline"])]
    list: bool,

    /// Give the times, ratios and scores of the newest run that fits
    #[arg(long)]
    times: bool,

    /// Compare times with the run at this path or, if there is no such path, of this label; implies --times
    #[arg(long, value_name = "PATH|LABEL")]
    baseline: Option<OsString>,

    /// Print a shell line for each command; TEMPLATE may hold {command}, {exe}, {args}, {name} and {n}
    #[arg(
        long,
        value_name = "TEMPLATE",
        num_args = 0..=1,
        default_missing_value = "{command}",
        value_parser = Template::parse,
        conflicts_with_all = ["classes", "status", "instructions", "list", "times", "baseline", "format"],
    )]
    jobs: Option<Template>,

    /// Output format [default: csv, or table with --list and --times]
    #[arg(long)]
    format: Option<Format<NoLayout>>,

    #[command(flatten)]
    output: Output,
}

pub struct Options {
    pub(crate) path: PathBuf,
    pub(crate) task: Task,
    pub(crate) query: Query,
    pub(crate) choice: Choice,
    pub(crate) extras: Extras,
    pub(crate) destination: Destination<NoLayout>,
}

pub(crate) enum Task {
    Commands,
    Jobs(Template),
    Times { baseline: Option<OsString> },
    ListFolders,
    ListResults,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        check_one_stdin(self.baseline.iter().map(OsString::as_os_str).chain([self.path.as_os_str()]))?;
        let task = match self.jobs {
            Some(template) => Task::Jobs(template),
            None if self.list && self.times => Task::ListResults,
            None if self.list => Task::ListFolders,
            None if self.times || self.baseline.is_some() => Task::Times { baseline: self.baseline },
            None => Task::Commands,
        };
        let default = if matches!(task, Task::Commands) { Format::Csv } else { Format::Table };
        let format = Format::chosen(self.format, &self.output)?.unwrap_or(default);
        let names = self.workloads.iter().flat_map(|list| list.split(',')).map(str::trim);
        let names = names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
        Ok(Options {
            path: self.path,
            task,
            query: Query {
                tune: self.tune,
                size: self.size,
                label: self.label,
                number: self.num,
                expid: self.expid,
            },
            choice: Choice { names, filter: self.filter },
            extras: Extras { classes: self.classes, status: self.status, instructions: self.instructions },
            destination: Destination::new(format, self.output),
        })
    }
}
