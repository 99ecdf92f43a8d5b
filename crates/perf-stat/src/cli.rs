//! The command line.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::builder::Resettable;
use clap::{Parser, ValueEnum};
use indexmap::IndexSet;
use shared::app::{BaselineFlags, FieldFlags, GateFlags};
use shared::base::UsageError;
use shared::base::text::list;
use shared::experiment::Selection;
use shared::io::input::check_one_stdin;
use shared::io::output::Output;
use shared::report::{self, Destination, Format};
use shared::runner::{Plan, RunnerFlags};

use crate::compute::analysis::Criteria;
use crate::compute::fields::Fields;
use crate::compute::gated;
use crate::compute::sharing;
use crate::compute::tally::{Rules, Split};
use crate::job::{Request, Source};
use crate::live::capture::Capture;
use crate::live::{Target, Timing, interval_ms};
use crate::model::event::Override;
use crate::para::Para;
use crate::render::{Layout, View};

const EXAMPLES: &str = "\
Examples:
  perf-stat -r auto -- ./bench
  perf-stat --together --against ./old/bench --fail-on-regression --threshold 1 -- ./new/bench
  perf-stat -r 5 --sweep threads=1,2,4 -o runs.json -- ./bench -j {threads}
  perf-stat --input 'new/threads{threads}-*.txt' --baseline 'old/threads{threads}-*.txt'
  perf-stat --input '{algo}-t{threads}.txt' --baseline '{algo}-t1.txt' --fields elapsed --show speedup -o scaling.svg
  perf-stat --input stat.txt --by interval -o ipc.svg
  perf-stat -p 1234 --interval 1 --count 10 --format csv
  perf-stat raw counts.txt";

const FIELDS_HELP: &str =
    "Counts, metrics or events to show and to gate; repeatable or comma-separated [default: all]";
const METRIC_HELP: &str =
    "A field of your own, as in 'L1-MPKI=1000*{L1-dcache-load-misses}/{instructions}'; repeatable";

const COMMAND_HELP: &str =
    "The command to measure, with everything that it starts [default: the whole system]";

const RUNNER_FLAGS: [&str; 9] = [
    "against",
    "together",
    "repeat",
    "budget",
    "warmup",
    "prepare",
    "sweep",
    "show_output",
    "ignore_failure",
];

const MEASURING: &str = "Measuring";
const COUNTING: &str = "Counting with perf";
const ORIGINAL: &str = "In place of A-Tune's stat.py";

const ORIGINAL_FIELDS: [&str; 5] = ["cycles", "instructions", "cache-misses", "MPKI", "MEMORY-BOUND"];
const ORIGINAL_INTERVAL_MS: u32 = 5000;
/// What A-Tune takes when its string names none.
const PARA_INTERVAL_MS: u32 = 1000;

/// Is the new build slower? Time and compare commands, or turn perf stat's counts into metrics
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
#[command(mut_arg("fields", |arg| arg.help(FIELDS_HELP)), mut_arg("metric", |arg| arg.help(METRIC_HELP)))]
#[command(mut_arg("command", |arg| arg.help(COMMAND_HELP).conflicts_with_all(["pid", "input"])))]
// Saved results may hold their own baseline.
#[command(mut_arg("fail_on_regression", |arg| arg.requires(Resettable::Reset)))]
#[command(mut_arg("threshold", |arg| arg.requires(Resettable::Reset)))]
pub struct Cli {
    /// Read saved results or perf stat's output instead of measuring: a file, - or a quoted pattern such as
    /// 'runs/t{threads}-*.txt'; repeatable
    #[arg(long, value_name = "FILE", conflicts_with_all = RUNNER_FLAGS)]
    input: Vec<PathBuf>,

    #[command(flatten)]
    runner: RunnerFlags,

    /// A field from the command's output: the first group of the last match, as in 'ops=(\d+) ops/s'; repeatable
    #[arg(long, value_name = "NAME=REGEX", requires = "command", help_heading = MEASURING)]
    #[arg(conflicts_with_all = ["input", "pid", "interval", "count", "para"])]
    capture: Vec<Capture>,

    #[command(flatten)]
    chosen: FieldFlags,

    /// Split the rows instead of summing them; repeatable or comma-separated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    by: Vec<Dimension>,

    /// Write the statistics of the runs in place of their rows
    #[arg(long, conflicts_with = "count")]
    summary: bool,

    /// Output format [default: table, or as the output's name says: .svg, .tex]
    #[arg(long)]
    format: Option<Format<Layout>>,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    view: report::View,

    #[command(flatten)]
    baseline: BaselineFlags,

    #[command(flatten)]
    gate: GateFlags,

    /// Count this running process alone
    #[arg(short, long, value_parser = clap::value_parser!(i32).range(1..), conflicts_with = "input")]
    #[arg(conflicts_with_all = RUNNER_FLAGS, help_heading = COUNTING)]
    pid: Option<i32>,

    /// Length of an interval [default: 5, or a command's whole run]
    #[arg(long, value_name = "SECONDS", value_parser = interval_ms, conflicts_with = "together", help_heading = COUNTING)]
    interval: Option<u32>,

    /// Take N intervals, and print each as it ends
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = COUNTING)]
    #[arg(conflicts_with_all = ["input", "baseline", "against", "repeat", "budget", "warmup", "sweep"])]
    count: Option<u32>,

    /// Take a count field from this perf event; repeatable
    #[arg(long, value_name = "FIELD=EVENT", help_heading = COUNTING)]
    event: Vec<Override>,

    /// Output format, like --format
    #[arg(value_parser = original_format, conflicts_with = "format", help_heading = ORIGINAL)]
    fmt: Option<Format<Layout>>,

    /// Where to write, like -o
    #[arg(conflicts_with = "output", help_heading = ORIGINAL)]
    path: Option<PathBuf>,

    /// A-Tune's parameter string: '--interval=5;--fields=A --fields=B'
    #[arg(long, value_name = "STRING", allow_hyphen_values = true, conflicts_with = "together", help_heading = ORIGINAL)]
    para: Option<Para>,

    /// SBPI and SBPC as the original miscalculates them, for models trained on those
    #[arg(long, help_heading = ORIGINAL)]
    legacy_stall_ratios: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Dimension {
    Interval,
    Place,
    Pmu,
    Cgroup,
    Command,
}

impl Cli {
    pub fn request(self) -> Result<Request> {
        let output = Output { path: self.path.clone().or(self.output.path.clone()), ..self.output };
        let format = Format::chosen(self.fmt.or(self.format), &output)?.unwrap_or(Format::Table);
        let has_baseline = !self.baseline.paths.is_empty() || !self.runner.against.is_empty();
        if (self.gate.fail_on_regression || self.gate.threshold.is_some())
            && !has_baseline
            && self.input.is_empty()
        {
            bail!(usage("a gate needs --against or --baseline to compare with"));
        }
        if matches!(format, Format::Own(_)) && (has_baseline || self.summary) {
            bail!(usage(
                "raw and data have no room for --baseline, --against or --summary; choose another format"
            ));
        }
        check_one_stdin(self.input.iter().chain(&self.baseline.paths))?;

        let filter = self.view.filter();
        if self.count.is_some() && (self.view.is_given() || !filter.0.is_empty()) {
            bail!(usage("--count prints intervals as they end, so it has no summary for a view to lay out"));
        }

        let by = |dimension| self.by.contains(&dimension);
        if by(Dimension::Interval) && self.view.is_given() {
            bail!(usage("views lay out the summary, which has no intervals; leave out --by interval"));
        }
        let insists_on_intervals = by(Dimension::Interval) || self.count.is_some();
        let wants_summary = self.summary || self.view.is_given();
        let shows_summary_alone = wants_summary && format != Format::Json;
        let split = Split {
            interval: match format {
                Format::Svg => !has_baseline && !wants_summary,
                _ => insists_on_intervals && !shows_summary_alone,
            },
            place: by(Dimension::Place),
            pmu: by(Dimension::Pmu),
            cgroup: by(Dimension::Cgroup),
            command: by(Dimension::Command),
        };
        let selection = self.selection(format)?;
        let fields = Fields::new(&selection, self.event.clone(), self.legacy_stall_ratios)?;
        let mut plan = self.plan(&fields, &selection)?;
        if let Some(plan) = &mut plan {
            plan.reserves_stdout =
                matches!(format, Format::Csv | Format::Json | Format::Svg) && output.is_stdout();
        }
        let source = self.source(plan, split)?;
        let names = |paths: &[PathBuf]| list(paths.iter().map(|path| path.display()));
        let against = self.runner.against.first();
        let view = View {
            subject: match &source {
                Source::Saved(paths) => names(paths),
                Source::Running(target, _) => target.name(),
                Source::Commands(plan, ..) => plan.given.command.to_string(),
            },
            baseline: has_baseline.then(|| against.map_or(names(&self.baseline.paths), ToString::to_string)),
            split,
            insists_on_intervals,
            are_fields_chosen: selection.names.is_some(),
            wants_summary,
            layout: self.view.clone(),
            leads_with_verdict: format == Format::Markdown,
        };
        let is_bare_rows = matches!(format, Format::Csv | Format::Own(_))
            && split.interval
            && !has_baseline
            && filter.0.is_empty();
        let shows_rows =
            matches!(format, Format::Csv | Format::Json | Format::Own(_)) && !shows_summary_alone;
        if self.gate.fail_on_regression {
            gated::check_directions(&fields, &selection, self.captures())?;
        }
        Ok(Request {
            source,
            baseline: self.baseline.paths,
            rules: Rules { fields, split, needs_samples: !is_bare_rows, shows_rows },
            criteria: Criteria {
                gate_percent: self.gate.fail_on_regression.then(|| self.gate.threshold_percent()),
                selection,
                filter,
            },
            view,
            destination: Destination::new(format, output).with_view(&self.view)?,
        })
    }

    fn selection(&self, format: Format<Layout>) -> Result<Selection> {
        let selection = self.chosen.selection()?;
        let of_para = self.para.as_ref().and_then(|para| para.fields.clone());
        let fields = of_para.into_iter().chain(selection.names).reduce(|first, more| [first, more].concat());
        let names = match format {
            Format::Own(_) => fields.or_else(|| Some(ORIGINAL_FIELDS.map(String::from).into())),
            // Rows of CSV may come twice, as those values may. A key or a sample must not.
            Format::Csv
                if !self.summary
                    && !self.view.is_given()
                    && self.baseline.paths.is_empty()
                    && self.runner.against.is_empty() =>
            {
                fields
            }
            _ => fields.map(|fields| IndexSet::<String>::from_iter(fields).into_iter().collect()),
        };
        Ok(Selection { names, ..selection })
    }

    fn captures(&self) -> impl Iterator<Item = &str> {
        self.capture.iter().map(|capture| &*capture.name)
    }

    fn plan(&self, fields: &Fields, selection: &Selection) -> Result<Option<Plan>> {
        let mut names: IndexSet<&str> = selection.metrics.iter().map(|metric| &*metric.name).collect();
        if let Some(name) = self.captures().find(|name| !names.insert(name)) {
            bail!(usage(&format!("--capture {name}: a field of that name exists; choose another name")));
        }
        let Some(mut plan) = self.runner.plan()? else { return Ok(None) };
        if let Some(chosen) = selection.names.as_ref().filter(|_| plan.together) {
            // Pairs would add nothing to fields that all come from runs alone.
            let alone = sharing::needing_solitude(fields, self.captures());
            plan.together = !chosen.iter().all(|name| alone.contains(name));
        }
        Ok(Some(plan))
    }

    fn source(&self, plan: Option<Plan>, split: Split) -> Result<Source> {
        if !self.input.is_empty() {
            return Ok(Source::Saved(self.input.clone()));
        }
        if split.cgroup {
            bail!(usage("--by cgroup needs the saved output of perf stat -G"));
        }
        if split.place && (plan.is_some() || self.pid.is_some()) {
            bail!(usage("--by place splits the system by CPU; for threads, save perf stat --per-thread"));
        }
        let para_interval = self.para.as_ref().map(|para| para.interval_ms.unwrap_or(PARA_INTERVAL_MS));
        let is_whole_run = plan.is_some() && self.count.is_none();
        let interval_ms = self.interval.or(para_interval).or((!is_whole_run).then_some(ORIGINAL_INTERVAL_MS));
        let timing = Timing { interval_ms, count: self.count };
        Ok(match plan {
            Some(plan) => Source::Commands(Box::new(plan), timing, self.capture.clone()),
            None => Source::Running(self.pid.map_or(Target::System, Target::Process), timing),
        })
    }
}

fn usage(message: &str) -> UsageError {
    UsageError(message.to_owned())
}

/// A file in this place was meant to be read, or is what the shell made of a pattern.
fn original_format(word: &str) -> Result<Format<Layout>, String> {
    Format::from_str(word, false).map_err(|_| {
        let file = Path::new(word).metadata();
        if file.is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0) {
            return format!("to measure it, write -- {word}; to read saved output, use --input {word}");
        }
        if word == "-" || word.contains(['.', '/', '*']) || Path::new(word).exists() {
            return format!(
                "to read saved output, use --input {word}; \
                 if the shell has expanded a pattern, quote it, as in --input 'runs/*.txt'"
            );
        }
        let formats = Format::<Layout>::value_variants().iter().filter_map(ValueEnum::to_possible_value);
        let formats = list(formats.map(|format| format.get_name().to_owned()));
        format!(
            "expected one of {formats}; a file to read follows --input, and a command to measure follows --"
        )
    })
}
