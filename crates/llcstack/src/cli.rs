//! The command line.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::PossibleValue;
use clap::{Parser, ValueEnum};
use shared::app::{BaselineFlags, FieldFlags, abbreviations};
use shared::base::UsageError;
use shared::experiment::{self, Filter, Kind, Run};
use shared::io::output::Output;
use shared::report::{Destination, Format, View};

use crate::compute::results::Outline;
use crate::compute::value;
use crate::model::cores::Cores;
use crate::model::field::{Fields, Unit};
use crate::model::snapshots::{Bounds, Windows};
use crate::read::{self, Query};
use crate::render::{CsvRows, Layout, Presentation};

const EXAMPLES: &str = "\
Examples:
  llcstack results
  llcstack runs/big-l3 --baseline runs/small-l3
  llcstack results --series -o series.svg
  llcstack 'runs/{bench}/{size}mb' --baseline 'runs/{bench}/2mb' --width 3.3in -o figure.svg
  llcstack 'runs/{bench}/{size}mb' --baseline 'runs/{bench}/2mb' --fields time \\
      --rows bench --columns size --show speedup -o table.tex";

const WINDOW: &str = "Choosing the window";
const ORIGINAL: &str = "The original's options (llcstack.py)";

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

    #[command(flatten)]
    chosen: FieldFlags,

    /// List the fields and the counters that --fields and --metric can name
    #[arg(long, conflicts_with_all = MEASURING, conflicts_with = "list")]
    show_counters: bool,

    /// The cores to show: all, none, or a list such as 0,4-7 [default: all of one run, none of several]
    #[arg(long, value_name = "LIST")]
    cores: Option<Cores>,

    /// Unit of latency; cycles are those of each core's configured frequency
    #[arg(long, default_value = "ns")]
    unit: Unit,

    /// Add a sim.cfg setting, such as general/total_cores, as a column; repeatable
    #[arg(long, value_name = "KEY")]
    config: Vec<String>,

    /// Make the CSV hold the statistics of each configuration instead of the runs
    #[arg(long, conflicts_with_all = ["series", "cores"])]
    summary: bool,

    /// Output format [default: by the ending of -o, or else text]
    #[arg(long)]
    format: Option<Format<Layout>>,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    baseline: BaselineFlags,

    /// Measure between the first snapshots of these names [default: the whole region of interest]
    #[arg(long, value_name = "FROM:TO", aliases = abbreviations("partial"), help_heading = WINDOW)]
    partial: Option<Bounds>,

    /// Add up every finished pass between the snapshots of --partial, or through the region
    #[arg(long, conflicts_with = "series", help_heading = WINDOW)]
    all_rois: bool,

    /// Give a window for each period between periodic snapshots
    #[arg(long, help_heading = WINDOW)]
    series: bool,

    /// List the snapshots with their simulated times
    #[arg(long, conflicts_with_all = MEASURING, help_heading = WINDOW)]
    list: bool,

    #[command(flatten)]
    view: View,

    /// A result folder. With it and --partial alone, the output has the original's bytes
    #[arg(short, value_name = "DIR", help_heading = ORIGINAL)]
    directory: Option<PathBuf>,

    /// Job number; only 0, which means no job, can be served
    #[arg(short, value_name = "JOB", allow_negative_numbers = true, help_heading = ORIGINAL)]
    job: Option<i64>,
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
    pub outline: Outline,
    pub filter: Filter,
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
        let mut runs = experiment::find(&read::folders(&dirs), Kind::Folders)?;
        let mut baseline = experiment::find(&read::folders(&self.baseline.paths), Kind::Folders)?;
        if (self.series && self.view.is_given()) || ((self.list || self.show_counters) && self.has_view()) {
            bail!(UsageError("views lay out a summary, and a series or a list has none".to_owned()));
        }
        let filter = self.view.filter().keep_runs(&mut runs, &mut baseline)?;
        let is_experiment = baseline.len() > 1 || runs.iter().chain(&baseline).any(Run::is_from_pattern);

        let format = Format::chosen(self.format, &self.output)?.unwrap_or(self.default_format(is_experiment));
        let task = match (self.list, self.show_counters) {
            (false, false) => {
                Task::Measure(Box::new(self.measuring(format, runs.len(), is_experiment, filter)?))
            }
            _ if format == Format::Svg => {
                bail!(UsageError("a list has no chart; try --series --format svg".to_owned()))
            }
            (true, _) => Task::ListSnapshots,
            (_, true) => Task::ListCounters,
        };
        let destination = Destination::new(format, self.output).with_view(&self.view)?;
        Ok(Options { runs, baseline, task, destination })
    }

    fn default_format(&self, is_experiment: bool) -> Format<Layout> {
        let is_list = self.list || self.show_counters;
        let has_more =
            self.series || self.names_fields() || !self.baseline.paths.is_empty() || !self.config.is_empty();
        if self.summary {
            Format::Csv
        } else if is_experiment || is_list || has_more || self.has_view() {
            Format::Table
        } else {
            Format::Own(Layout::Original)
        }
    }

    fn has_view(&self) -> bool {
        self.view.is_given() || !self.view.filter().0.is_empty()
    }

    fn names_fields(&self) -> bool {
        !(self.chosen.fields.is_empty() && self.chosen.metric.is_empty())
    }

    fn measuring(
        &self,
        format: Format<Layout>,
        runs: usize,
        is_experiment: bool,
        filter: Filter,
    ) -> Result<MeasureOptions> {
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
        let is_laid_out = self.view.is_given();
        let presentation = Presentation {
            baseline: self.baseline.paths.iter().map(|name| name.display().to_string()).collect(),
            has_headings: runs > 1,
            view: self.view.clone(),
            lists_cores: matches!(&self.cores, Some(Cores::Listed(ranges)) if !ranges.is_empty()),
            leads_with_summary: (is_experiment || self.summary || self.has_view()) && !self.series,
            csv_rows: match (self.summary || is_laid_out, self.names_fields()) {
                (true, _) => CsvRows::Summary,
                (false, true) => CsvRows::Fields,
                (false, false) => CsvRows::Components,
            },
        };
        // For people, a row for each core would bury the comparison of several windows.
        let is_overview = (format.is_table() || format == Format::Svg)
            && (self.series
                || presentation.leads_with_summary
                || runs > 1
                || !self.baseline.paths.is_empty());
        let cores = match &self.cores {
            Some(cores) => cores.clone(),
            None if is_overview || ((self.summary || is_laid_out) && format != Format::Json) => Cores::NONE,
            None => Cores::All,
        };
        let is_summary_alone = presentation.leads_with_summary && (format == Format::Svg || is_laid_out);
        let outline = match (self.series, is_summary_alone && format != Format::Json && !cores.is_none()) {
            (true, _) => Outline::Series,
            (false, true) => Outline::ByCore,
            (false, false) => Outline::WholeRuns,
        };
        // An idle core draws a warning only where it is shown. JSON and a summary of whole runs compare no cores.
        let compares_cores = outline == Outline::ByCore
            || format == Format::Csv
            || !(format == Format::Json || presentation.leads_with_summary);
        let baseline_cores = if compares_cores { cores.clone() } else { Cores::NONE };
        Ok(MeasureOptions { query, fields, cores, baseline_cores, outline, filter, presentation })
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
