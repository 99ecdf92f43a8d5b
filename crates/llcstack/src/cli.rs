//! The command line.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::PossibleValue;
use clap::{Parser, ValueEnum};
use shared::app::{BaselineFlags, FieldFlags};
use shared::base::UsageError;
use shared::chart::Figure;
use shared::experiment::{self, Kind, Run};
use shared::io::output::Output;
use shared::report::{Destination, Format};

use crate::compute::value;
use crate::model::cores::Cores;
use crate::model::field::{Fields, Unit};
use crate::model::snapshots::{Bounds, Windows};
use crate::read::{self, Query};
use crate::render::{CsvRows, Layout, Presentation};

const EXAMPLES: &str = "\
Examples:
  llcstack -d results --partial start:stop
  llcstack runs/big-l3 --baseline runs/small-l3
  llcstack results --series -o series.svg
  llcstack 'runs/{bench}/l3-{size}' --fields ipc,l3-mpki --format csv
  llcstack 'runs/{bench}/l3-{size}' --baseline 'runs/{bench}/l3-2mb' -o figure.svg";

const FIELDS_HELP: &str = "What to report: latency, requests, time, instructions, cycles, ipc, branch-mpki, \
    l1i-mpki, l1d-mpki, l2-mpki, l3-mpki, or any counter, such as L3.load-misses [default: latency]";
const METRIC_HELP: &str =
    "A field of your own, such as 'miss-rate=100*{L3.load-misses}/{L3.loads}'; repeatable";

/// The flags that have no meaning for a list of snapshots or of counters.
const MEASURING: [&str; 10] =
    ["partial", "all_rois", "series", "baseline", "fields", "metric", "config", "cores", "unit", "summary"];

/// Show where the latency of last-level cache requests goes in Sniper simulations
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
#[command(mut_arg("baseline", |arg| arg.value_name("DIR").conflicts_with("series")))]
#[command(mut_arg("fields", |arg| arg.help(FIELDS_HELP)), mut_arg("metric", |arg| arg.help(METRIC_HELP)))]
pub struct Cli {
    /// Sniper result folders, or quoted patterns such as '{bench}/l3-{size}' [default: .]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,

    /// A result folder, as the original names it
    #[arg(short, value_name = "DIR")]
    directory: Option<PathBuf>,

    /// Job number; only 0, which means no job, can be served
    #[arg(short, value_name = "JOB", allow_negative_numbers = true)]
    job: Option<i64>,

    /// The snapshots to measure between [default: roi-begin:roi-end]
    #[arg(long, value_name = "FROM:TO")]
    partial: Option<Bounds>,

    /// Add up every pass between the two snapshots, not only the first
    #[arg(long, conflicts_with = "series")]
    all_rois: bool,

    /// One window for each pair of successive periodic snapshots, and the tail
    #[arg(long)]
    series: bool,

    /// List the snapshots with their simulated times
    #[arg(long, conflicts_with_all = MEASURING)]
    list: bool,

    /// List the fields and the counters that --fields and --metric can name
    #[arg(long, conflicts_with_all = MEASURING, conflicts_with = "list")]
    show_counters: bool,

    #[command(flatten)]
    baseline: BaselineFlags,

    #[command(flatten)]
    chosen: FieldFlags,

    /// Add a sim.cfg setting, such as general/total_cores, as a column; repeatable
    #[arg(long, value_name = "KEY")]
    config: Vec<String>,

    /// Cores to show beside the average: all, none, or a list such as 0,4-7
    #[arg(long, value_name = "LIST")]
    cores: Option<Cores>,

    /// Unit of latency; cycles are those of each core's configured frequency
    #[arg(long, default_value = "ns")]
    unit: Unit,

    /// Make the CSV hold the statistics of each configuration instead of the runs
    #[arg(long, conflicts_with_all = ["series", "cores"])]
    summary: bool,

    /// Output format [default: the original's layout, or table where that has no room]
    #[arg(long)]
    format: Option<Format<Layout>>,

    #[command(flatten)]
    figure: Figure,

    #[command(flatten)]
    output: Output,
}

impl ValueEnum for Unit {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Ns, Self::Cycles]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

pub struct Options {
    pub(crate) runs: Vec<Run<()>>,
    pub(crate) baseline: Vec<Run<()>>,
    pub(crate) task: Task,
    pub(crate) destination: Destination<Layout>,
}

pub(crate) enum Task {
    ListSnapshots,
    ListCounters,
    Measure(Box<MeasureOptions>),
}

pub(crate) struct MeasureOptions {
    pub query: Query,
    pub fields: Fields,
    pub cores: Cores,
    pub baseline_cores: Cores,
    pub presentation: Presentation,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        if self.job.is_some_and(|job| job != 0) {
            bail!("-j needs a private job server that Sniper does not ship; name the result folder with -d");
        }
        let mut dirs: Vec<PathBuf> = self.directory.iter().chain(&self.dirs).cloned().collect();
        if dirs.is_empty() {
            dirs.push(".".into());
        }
        let runs = experiment::find(&read::folders(&dirs), Kind::Folders)?;
        let baseline = experiment::find(&read::folders(&self.baseline.paths), Kind::Folders)?;
        let is_experiment = baseline.len() > 1 || runs.iter().chain(&baseline).any(Run::is_from_pattern);

        let format = Format::chosen(self.format, &self.output)?.unwrap_or(self.default_format(is_experiment));
        let task = match (self.list, self.show_counters) {
            (false, false) => Task::Measure(Box::new(self.measuring(format, runs.len(), is_experiment)?)),
            _ if format == Format::Svg => {
                bail!(UsageError("a list has no chart; try --series --format svg".to_owned()))
            }
            (true, _) => Task::ListSnapshots,
            (_, true) => Task::ListCounters,
        };
        let destination = Destination::new(format, self.output).with_figure(self.figure)?;
        Ok(Options { runs, baseline, task, destination })
    }

    fn default_format(&self, is_experiment: bool) -> Format<Layout> {
        let is_list = self.list || self.show_counters;
        let has_more =
            self.series || self.names_fields() || !self.baseline.paths.is_empty() || !self.config.is_empty();
        if self.summary {
            Format::Csv
        } else if is_experiment || is_list || has_more {
            Format::Table
        } else {
            Format::Own(Layout::Original)
        }
    }

    fn names_fields(&self) -> bool {
        !(self.chosen.fields.is_empty() && self.chosen.metric.is_empty())
    }

    fn measuring(&self, format: Format<Layout>, runs: usize, is_experiment: bool) -> Result<MeasureOptions> {
        let mut fields = Fields::new(&self.chosen.selection()?, self.unit)?;
        if !self.baseline.paths.is_empty() {
            fields.accompany_latency();
        }
        let query = Query {
            windows: self.windows(),
            counters: value::counters(&fields.formulas),
            settings: self.config.clone(),
            needs_frequencies: fields.needs_frequencies(),
            needs_uncore: fields.needs_uncore(),
        };
        let presentation = Presentation {
            baseline: self.baseline.paths.iter().map(|name| name.display().to_string()).collect(),
            has_headings: runs > 1,
            leads_with_summary: (is_experiment || self.summary) && !self.series,
            csv_rows: match (self.summary, self.names_fields()) {
                (true, _) => CsvRows::Summary,
                (false, true) => CsvRows::Fields,
                (false, false) => CsvRows::Components,
            },
        };
        // For people, a row for each core would bury the comparison of several windows.
        let is_overview = (format.is_table() || format == Format::Svg)
            && (self.series || is_experiment || runs > 1 || !self.baseline.paths.is_empty());
        let cores = match &self.cores {
            Some(_) if format == Format::Svg && presentation.leads_with_summary => Cores::NONE,
            Some(cores) => cores.clone(),
            None if is_overview || (self.summary && format != Format::Json) => Cores::NONE,
            None => Cores::All,
        };
        // An idle core draws a warning only where it is shown. JSON and the summary compare whole windows.
        let compares_cores =
            format == Format::Csv || !(format == Format::Json || presentation.leads_with_summary);
        let baseline_cores = if compares_cores { cores.clone() } else { Cores::NONE };
        Ok(MeasureOptions { query, fields, cores, baseline_cores, presentation })
    }

    fn windows(&self) -> Windows {
        let bounds = self.partial.clone();
        match (self.series, self.all_rois) {
            (true, _) => Windows::Series(bounds),
            (false, true) => Windows::AllPasses(bounds.unwrap_or_default()),
            (false, false) => bounds.map_or(Windows::Region, Windows::FirstPass),
        }
    }
}
