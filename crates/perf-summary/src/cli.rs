//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::{Result, bail};
use clap::Parser;
use regex::Regex;
use shared::app::{BaselineFlags, GateFlags};
use shared::base::text::list;
use shared::base::{UsageError, Warnings};
use shared::experiment::{Field, Kind, Row, Run, Summary, find, stray_argument};
use shared::io::input::check_one_stdin;
use shared::io::output::Output;
use shared::number::statistics::Sample;
use shared::report::{self, Destination, Format};
use shared::runner::{Plan, RunnerFlags};

use crate::compare::{Operations, Rules, fields, gate};
use crate::live::Measurement;
use crate::model::{Only, View, Weighting};
use crate::read::{Detail, Files, Reading, TimingFile};
use crate::render::{Layout, Presentation};
use crate::study::Method;

const USAGE: &str = "perf-summary [OPTIONS] -- COMMAND...
       perf-summary [OPTIONS] PROFILE
       perf-summary [OPTIONS] DIR NAME";

const EXAMPLES: &str = "\
Examples:
  perf-summary --together --against ./old/app --fail-on-regression -o comment.md -- ./new/app
  perf-summary --format flamegraph -o flames.svg -- ./app
  perf-summary 'after/{workload}-*.perf.txt' --baseline 'before/{workload}-*.perf.txt'
  perf-summary perf.data --children --callers malloc
  perf script | perf-summary - --format flamegraph -o flames.svg
  perf-summary results readrandom";

const THRESHOLD: &str =
    "By how many percent something may get worse [default: 5; 20 where a side has one run]";

/// A trailing number with what sets it off.
const TRAILING_NUMBER: &str = "[-_#/:. ]*[0-9]+$";

/// Say which function got slower and where the time goes, in a command or in perf's profiles
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES, override_usage = USAGE)]
#[command(mut_arg("command", |arg| arg.index(4)), mut_arg("threshold", |arg| arg.help(THRESHOLD)))]
pub struct Cli {
    /// A perf.data file, the text of `perf report` or `perf script`, folded stacks, - for standard input,
    /// or a quoted pattern such as 'new/{workload}-*.perf.txt'
    #[arg(index = 1, value_name = "PROFILE", required_unless_present = "command")]
    path: Option<PathBuf>,

    #[arg(index = 3, hide = true)]
    strays: Vec<PathBuf>,

    /// Show N functions or changes, 0 for all [default: 100; 20 in tables and charts; all in csv]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Output format [default: by the output's name; else table, or plain lists for one saved profile]
    #[arg(long)]
    format: Option<Format<Layout>>,

    /// Show the summary of each configuration and field in place of the functions
    #[arg(long)]
    summary: bool,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    runner: RunnerFlags,

    /// Keep each run's stacks and times in this folder, to be read as 'DIR/new-*' --baseline 'DIR/old-*'
    #[arg(long, value_name = "DIR", requires = "command", help_heading = "Measuring")]
    save: Option<PathBuf>,

    /// Samples for each second of CPU time [default: 3989; with stacks 499]
    #[arg(long, value_name = "HZ", requires = "command", help_heading = "Measuring")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=50_000))]
    frequency: Option<u32>,

    #[command(flatten)]
    comparing: ComparingFlags,

    #[command(flatten)]
    view: ViewFlags,

    #[command(flatten, next_help_heading = None)]
    summary_view: report::View,

    /// The output of time and db_bench [default: X.time.txt or X_db_bench.txt beside X.perf.txt]
    #[arg(long, value_name = "FILE", help_heading = "Saved profiles")]
    timing: Option<PathBuf>,

    /// The event to sum, where a profile holds several [default: time or cycles, else the first]
    #[arg(long, value_name = "NAME", help_heading = "Saved profiles")]
    event: Option<String>,

    /// After a folder DIR: read DIR/NAME.perf.txt and DIR/NAME_db_bench.txt, and count samples as the original does
    #[arg(index = 2, help_heading = "As the original, SPDK's postprocess.py")]
    name: Option<OsString>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "What to see of a profile")]
struct ViewFlags {
    /// Add each function's total with its callees, and sort by it
    #[arg(long)]
    children: bool,

    /// List the direct callers of the functions that match
    #[arg(long, value_name = "REGEX")]
    callers: Option<Regex>,

    /// Keep the samples whose thread, module or function matches, as in thread=^worker; repeatable
    #[arg(long, value_name = "KIND=REGEX", value_parser = part)]
    only: Vec<Part>,

    /// Merge the instances of a template or generic
    #[arg(long)]
    short_names: bool,

    /// Merge threads by dropping what REGEX matches, or keeping its first group; alone, drops a trailing number
    #[arg(long, value_name = "REGEX", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = TRAILING_NUMBER)]
    group_threads: Option<Regex>,

    /// One row a module for raw addresses
    #[arg(long)]
    merge_unresolved: bool,

    /// Count every sample the same, or give costs in events [default: by period, as in perf]
    #[arg(long, value_name = "samples|overhead", hide_possible_values = true)]
    weight: Option<Weighting>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Comparing")]
struct ComparingFlags {
    #[command(flatten)]
    baseline: BaselineFlags,

    #[command(flatten)]
    limits: GateFlags,

    /// What can trip the gate: functions, total, wall_s, user_s, system_s, max_rss_kb, micros_per_op,
    /// ops_per_sec, p99_us [default: functions and total, and wall time and throughput where they are known]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = gate_item, requires = "compared")]
    gate: Option<Vec<&'static str>>,

    /// The work that each run did, and each baseline run if that differs; cost is then per operation
    #[arg(long, value_name = "N[,BASELINE_N]", value_parser = operations)]
    operations: Option<Operations>,

    /// Match functions by name alone, as when some moved to another library
    #[arg(long, requires = "compared")]
    ignore_modules: bool,
}

#[derive(Clone, Debug)]
enum Part {
    Thread(Regex),
    Module(Regex),
    Function(Regex),
}

pub struct Options {
    pub(crate) runs: Side,
    pub(crate) baseline: Side,
    pub(crate) measurement: Option<Measurement>,
    pub(crate) event: Option<String>,
    pub(crate) method: Method,
    pub(crate) presentation: Presentation,
    pub(crate) destination: Destination<Layout>,
}

/// The new runs or the baseline's: those that are saved, and what is read of each.
pub(crate) struct Side {
    pub runs: Vec<Run<()>>,
    timing: TimingFile,
    pub reading: Reading,
}

impl Side {
    pub fn files(&self, run: &Run<()>) -> Files<'_> {
        Files { profile: run.path.clone(), timing: &self.timing }
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.runs.iter().flat_map(|run| self.files(run).paths())
    }
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        let (mut runs, timing) = self.runs()?;
        let mut plan = self.runner.plan()?;
        let Self { comparing, top, summary, summary_view, frequency, save, .. } = self;
        let summary = summary || summary_view.is_given();
        let mut baseline = profiles(&comparing.baseline.paths)?;
        let filter = summary_view.filter().keep_runs(&mut runs, &mut baseline)?;
        let has_baseline = !comparing.baseline.paths.is_empty() || !self.runner.against.is_empty();
        if let Some(plan) = &mut plan {
            check_view(plan, &summary_view, has_baseline)?;
        }
        let mut view = self.view.into_view(self.name.is_some());
        // Addresses differ from run to run, and nobody can look them up once the recording is gone.
        view.merge_unresolved |= plan.is_some();

        let is_plain = !has_baseline && !summary && !view.children && view.callers.is_none();
        let is_one_run = runs.len() == 1 && runs[0].params.is_empty();
        let usual = if is_plain && is_one_run { Format::Own(Layout::Original) } else { Format::Table };
        let format = Format::chosen(self.format, &self.output)?.unwrap_or(usual);
        let top = top.unwrap_or(match format {
            Format::Csv => 0,
            _ if format.is_table() || format == Format::Svg => 20,
            _ => 100,
        });

        let reserves_stdout = self.output.replaced_file().is_none() && format != Format::Table;
        let measurement = plan.map(|mut plan| {
            plan.reserves_stdout = reserves_stdout;
            Measurement { plan, frequency, save }
        });

        // Comparisons are of the functions' own costs, so only a flame graph needs more of a baseline.
        let baseline_view = View { children: false, callers: None, ..view.clone() };
        let baseline = Side {
            runs: baseline,
            timing: TimingFile::Beside,
            reading: reading(baseline_view, format, false),
        };
        let has_rows = format == Format::Csv && !has_baseline && !summary;
        let runs = Side { runs, timing, reading: reading(view, format, has_rows) };
        check_one_stdin(runs.paths().chain(baseline.paths()))?;

        let rules = Rules {
            named: comparing.gate,
            threshold_percent: comparing.limits.threshold_percent(),
            is_threshold_given: comparing.limits.threshold.is_some(),
            is_enforced: comparing.limits.fail_on_regression,
        };
        Ok(Options {
            destination: Destination::new(format, self.output).with_view(&summary_view)?,
            presentation: Presentation {
                top: if top == 0 { usize::MAX } else { top },
                summary,
                view: summary_view,
                rules: rules.clone(),
            },
            method: Method {
                operations: comparing.operations,
                weighting: runs.reading.view.weighting,
                ignores_modules: comparing.ignore_modules,
                filter,
                rules,
            },
            runs,
            baseline,
            measurement,
            event: self.event,
        })
    }

    fn runs(&self) -> Result<(Vec<Run<()>>, TimingFile)> {
        // Were these conflicts of clap's, it would let --against and its like pass without a command.
        if !self.runner.command.is_empty()
            && (self.path.is_some() || self.timing.is_some() || self.event.is_some())
        {
            bail!(UsageError(
                "a command is profiled anew, so it takes no PROFILE, --timing or --event".to_owned()
            ));
        }
        let Some(path) = &self.path else { return Ok((Vec::new(), TimingFile::Beside)) };
        let second_file = self.name.as_ref().map(Path::new).filter(|_| path.is_file());
        if let Some(stray) = second_file.or(self.strays.first().map(PathBuf::as_path)) {
            return Err(stray_argument(stray));
        }
        let (path, beside) = match &self.name {
            Some(name) => (Files::profile_in(path, name), TimingFile::Expected),
            None => (path.clone(), TimingFile::Beside),
        };
        let runs = profiles(slice::from_ref(&path))?;
        if self.timing.is_some() && runs.len() > 1 {
            bail!(UsageError(
                "--timing is for one run; put each X.time.txt beside its X.perf.txt".to_owned()
            ));
        }
        Ok((runs, self.timing.clone().map_or(beside, TimingFile::Named)))
    }
}

impl ViewFlags {
    fn into_view(self, is_originals_call: bool) -> View {
        let Self { children, callers, short_names, group_threads, merge_unresolved, .. } = self;
        let weighting = match self.weight {
            None | Some(Weighting::Samples) if is_originals_call => Weighting::Original,
            weight => weight.unwrap_or_default(),
        };
        let mut only = Only::default();
        for part in self.only {
            match part {
                Part::Thread(pattern) => only.threads.push(pattern),
                Part::Module(pattern) => only.modules.push(pattern),
                Part::Function(pattern) => only.functions.push(pattern),
            }
        }
        View { weighting, group_threads, merge_unresolved, short_names, only, children, callers }
    }
}

/// Tries the view on a summary of made-up values, so that a mistake in it costs no run. What `--where` leaves
/// out is not measured.
fn check_view(plan: &mut Plan, view: &report::View, has_baseline: bool) -> Result<()> {
    let (fields, sample, warnings) = (fields::all("s"), Sample::of([1.0]), &mut Warnings::default());
    let rows = plan.configurations.iter().flat_map(|one| {
        let row = |field: &Field| {
            Row::new(one.params.clone(), field.clone(), sample.clone(), sample.clone(), false)
        };
        fields.iter().map(row)
    });
    let summary = Summary::of_rows(rows.collect(), fields.clone(), has_baseline.then(Vec::new), warnings);
    let mut filter = view.filter();
    view.of(&filter.keep(summary, warnings)?)?.tables()?;
    plan.configurations.retain(|one| filter.keeps(&one.params));
    Ok(())
}

/// A pattern such as `new-*` also matches the timing files beside the profiles.
fn profiles(paths: &[PathBuf]) -> Result<Vec<Run<()>>> {
    let (timing_files, profiles): (Vec<_>, Vec<_>) = find(paths, Kind::FilesAndFolders)?
        .into_iter()
        .partition(|run| run.is_from_pattern() && Files::is_timing_file(&run.path));
    Ok(if profiles.is_empty() { timing_files } else { profiles })
}

fn reading(view: View, format: Format<Layout>, has_rows: bool) -> Reading {
    let detail =
        if view.callers.is_some() || matches!(format, Format::Own(Layout::Folded | Layout::Flamegraph)) {
            Detail::Stacks
        } else if view.children {
            Detail::Children
        } else if has_rows || !view.only.is_empty() {
            Detail::Rows
        } else {
            Detail::Sums
        };
    Reading { detail, view }
}

fn part(text: &str) -> Result<Part> {
    Ok(match text.split_once('=') {
        Some(("thread", pattern)) => Part::Thread(pattern.parse()?),
        Some(("module", pattern)) => Part::Module(pattern.parse()?),
        Some(("function", pattern)) => Part::Function(pattern.parse()?),
        _ => bail!("expected thread=REGEX, module=REGEX or function=REGEX"),
    })
}

fn gate_item(text: &str) -> Result<&'static str, String> {
    let expected = || format!("expected one of {}", list(gate::item_names()));
    gate::item_names().find(|&name| name == gate::item_name(text.trim())).ok_or_else(expected)
}

fn operations(text: &str) -> Result<Operations, &'static str> {
    let count = |text: &str| {
        let count = text.parse().ok();
        count
            .filter(|count| (1e-9..1e30).contains(count))
            .ok_or("expected a count above zero or two, such as 10000,20000")
    };
    let (runs, baseline) = text.split_once(',').unwrap_or((text, text));
    Ok(Operations { runs: count(runs)?, baseline: count(baseline)? })
}
