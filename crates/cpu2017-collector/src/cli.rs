//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;
use shared::app::abbreviations;
use shared::base::UsageError;
use shared::experiment;
use shared::io::input::check_one_stdin;
use shared::io::output::Output;
use shared::report::{Destination, Format, View};

use crate::collect::Extras;
use crate::jobs::Template;
use crate::model::catalog::{Choice, Filter};
use crate::model::query::{Number, Query};
use crate::model::run_name::{Size, Tune};
use crate::render::NoLayout;
use crate::times::summary::Measure;

const FOLDERS: &str = "Run folders";
const ORIGINAL: &str = "Choosing runs and workloads, as in the original";

const EXAMPLES: &str = "\
Examples:
  cpu2017-collector cpu2017 --times
  cpu2017-collector cpu2017 --label clang --baseline gcc --format markdown
  cpu2017-collector 'box_{cc}.txt' --baseline box_gcc.txt -o speedup.svg
  cpu2017-collector cpu2017 --workloads intrate --jobs 'qemu-riscv64 {command}' | parallel
  cpu2017-collector cpu2017 --status --instructions --format table
  cpu2017-collector cpu2017 --size ref --label gcc-m64 -o paths.csv";

/// Compare the times and scores of SPEC CPU runs, or list their commands
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    /// A SPEC CPU tree, a folder of results, an .rsf, a log, a text or CSV report, or a quoted pattern of these
    path: PathBuf,

    /// Give the times, ratios and scores of the newest run that fits
    #[arg(long)]
    times: bool,

    /// Compare times with the run at this path or pattern or, if there is no such path, of this label
    #[arg(long, value_name = "RUN|LABEL")]
    baseline: Option<OsString>,

    /// Show the runs that are there
    #[arg(long, conflicts_with_all = ["classes", "status", "instructions", "baseline"])]
    list: bool,

    /// Tuning [default: base]
    #[arg(long, alias = "t")]
    tune: Option<Tune>,

    /// Experiment subfolder of run/ and result/ [default: none, or else the only one that fits]
    #[arg(long, value_name = "NAME")]
    expid: Option<OsString>,

    /// What a table or chart of many runs shows [default: ratio, or else seconds]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fields: Vec<Measure>,

    /// Output format [default: table, or csv for a listing of programs]
    #[arg(long)]
    format: Option<Format<NoLayout>>,

    #[command(flatten)]
    output: Output,

    /// Input size; ref finds refrate and refspeed too [default: the only one that fits]
    #[arg(long, aliases = abbreviations("size"), help_heading = ORIGINAL)]
    size: Option<Size>,

    /// The run's label; repeat it to compare the times of several [default: the only one that fits]
    #[arg(long, aliases = abbreviations("label"), help_heading = ORIGINAL)]
    label: Vec<OsString>,

    /// Number of the run folder: 3, 0003 or latest [default: 0000]; with --times, of the result [default: latest]
    #[arg(long, aliases = abbreviations("num"), value_name = "N", help_heading = ORIGINAL)]
    num: Option<Number>,

    /// Workloads or suites, in this order: 505.mcf_r, 505, mcf_r or intrate [default: all]
    #[arg(long, aliases = abbreviations("workloads"), value_name = "LIST", help_heading = ORIGINAL)]
    workloads: Option<String>,

    /// Keep only the speed or the rate workloads
    #[arg(long, aliases = abbreviations("filter"), help_heading = ORIGINAL)]
    filter: Option<Filter>,

    /// Add the class: int_rate, fp_rate, int_speed or fp_speed
    #[arg(long, aliases = abbreviations("classes"), help_heading = ORIGINAL)]
    classes: bool,

    /// Print a shell line for each command; TEMPLATE wraps it, as 'qemu-riscv64 {command}' does
    #[arg(
        long,
        value_name = "TEMPLATE",
        num_args = 0..=1,
        default_missing_value = "{command}",
        value_parser = Template::parse,
        conflicts_with_all = ["classes", "status", "instructions", "list", "times", "baseline", "format"],
        help_heading = FOLDERS,
    )]
    jobs: Option<Template>,

    /// Add how each run ended, and a row for each workload that failed before it could run
    #[arg(long, help_heading = FOLDERS)]
    status: bool,

    /// Add each workload's dynamic instruction count from its SDE mix files
    #[arg(long, help_heading = FOLDERS)]
    instructions: bool,

    #[command(flatten)]
    view: View,
}

pub struct Options {
    pub(crate) path: PathBuf,
    pub(crate) task: Task,
    /// One for each label. Only `Task::Times` has more than one.
    pub(crate) queries: Vec<Query>,
    pub(crate) choice: Choice,
    pub(crate) extras: Extras,
    pub(crate) destination: Destination<NoLayout>,
}

pub(crate) enum Task {
    Commands,
    Jobs(Template),
    Times {
        baseline: Option<OsString>,
    },
    /// Any number of runs, laid out by a view.
    Study {
        baseline: Option<OsString>,
        measures: Vec<Measure>,
        view: Box<View>,
    },
    ListFolders,
    ListResults,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        check_one_stdin(self.baseline.iter().map(OsString::as_os_str).chain([self.path.as_os_str()]))?;
        let query =
            Query { tune: self.tune, size: self.size, label: None, number: self.num, expid: self.expid };
        let labelled =
            distinct(self.label).into_iter().map(|label| Query { label: Some(label), ..query.clone() });
        let queries = Some(Vec::from_iter(labelled)).filter(|all| !all.is_empty()).unwrap_or(vec![query]);
        let format = Format::chosen(self.format, &self.output)?;
        let is_study = queries.len() > 1
            || experiment::is_pattern(&self.path)
            || format == Some(Format::Svg)
            || !self.fields.is_empty()
            || self.view.is_given()
            || !self.view.filter().0.is_empty();
        let instructions = self.instructions || self.fields.contains(&Measure::Instructions);
        if is_study && (self.list || self.jobs.is_some()) {
            let message =
                "--list and --jobs take one path and at most one --label, and have no views or chart";
            bail!(UsageError(message.to_owned()));
        }
        let task = match self.jobs {
            Some(template) => Task::Jobs(template),
            None if self.list && self.times => Task::ListResults,
            None if self.list => Task::ListFolders,
            None if is_study => Task::Study {
                baseline: self.baseline,
                measures: distinct(self.fields),
                view: Box::new(self.view.clone()),
            },
            None if self.times || self.baseline.is_some() => Task::Times { baseline: self.baseline },
            None => Task::Commands,
        };
        let default = if matches!(task, Task::Commands) { Format::Csv } else { Format::Table };
        let names = self.workloads.iter().flat_map(|list| list.split(',')).map(str::trim);
        let names = names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
        Ok(Options {
            path: self.path,
            task,
            queries,
            choice: Choice { names, filter: self.filter },
            extras: Extras { classes: self.classes, status: self.status, instructions },
            destination: Destination::new(format.unwrap_or(default), self.output).with_view(&self.view)?,
        })
    }
}

fn distinct<T: PartialEq>(values: Vec<T>) -> Vec<T> {
    let mut kept = Vec::new();
    for value in values {
        if !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}
