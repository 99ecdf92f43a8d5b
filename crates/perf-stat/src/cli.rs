//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use indexmap::IndexSet;
use shared::app::{BaselineFlags, FieldFlags, GateFlags};
use shared::base::UsageError;
use shared::base::text::list;
use shared::chart::Figure;
use shared::experiment::Selection;
use shared::io::input::check_one_stdin;
use shared::io::output::Output;
use shared::report::{Destination, Format};

use crate::compute::analysis::Criteria;
use crate::compute::fields::Fields;
use crate::compute::gated;
use crate::compute::tally::{Rules, Split};
use crate::job::{Measurement, Request, Source};
use crate::live::{Target, Timing, interval_ms};
use crate::model::event::Override;
use crate::para::Para;
use crate::render::{Layout, View};

const EXAMPLES: &str = "\
Examples:
  perf-stat -r 10 --against './old/bench' --fail-on-regression -- ./new/bench
  perf-stat --input 'new/threads{threads}-*.txt' --baseline 'old/threads{threads}-*.txt'
  perf-stat --input stat.txt --by interval -o ipc.svg
  perf-stat -p 1234 --interval 1 --count 10 --format csv
  perf-stat raw counts.txt";

const FIELDS_HELP: &str =
    "Counts, metrics or events to show and to gate; repeatable or comma-separated [default: all]";
const METRIC_HELP: &str =
    "A field of your own, as in 'L1-MPKI=1000*{L1-dcache-load-misses}/{instructions}'; repeatable";

const MEASURING: &str = "Measuring";
const COMPARING: &str = "Comparing";
const ORIGINAL: &str = "In place of A-Tune's stat.py";

const ORIGINAL_FIELDS: [&str; 5] = ["cycles", "instructions", "cache-misses", "MPKI", "MEMORY-BOUND"];
const ORIGINAL_INTERVAL_MS: u32 = 5000;
/// What A-Tune takes when its string names none.
const PARA_INTERVAL_MS: u32 = 1000;

/// Is the new build slower? Turn perf stat's counts, live or saved, into metrics and comparisons
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
#[command(mut_arg("fields", |arg| arg.help(FIELDS_HELP)), mut_arg("metric", |arg| arg.help(METRIC_HELP)))]
pub struct Cli {
    /// Read saved perf stat output instead of measuring: a file, - or a quoted pattern such as
    /// 'runs/t{threads}-*.txt'; repeatable
    #[arg(long, value_name = "FILE")]
    input: Vec<PathBuf>,

    #[command(flatten)]
    chosen: FieldFlags,

    /// Take a count field from this perf event; repeatable
    #[arg(long, value_name = "FIELD=EVENT")]
    event: Vec<Override>,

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
    figure: Figure,

    /// Count this running process alone
    #[arg(short, long, value_parser = clap::value_parser!(i32).range(1..), conflicts_with = "input")]
    #[arg(help_heading = MEASURING)]
    pid: Option<i32>,

    /// Run the command N times
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(requires = "command", conflicts_with_all = ["count", "input", "pid"], help_heading = MEASURING)]
    repeat: Option<u32>,

    /// Length of an interval [default: 5, or a command's whole run]
    #[arg(long, value_name = "SECONDS", value_parser = interval_ms, help_heading = MEASURING)]
    interval: Option<u32>,

    /// Take N intervals, and print each as it ends
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["input", "baseline"], help_heading = MEASURING)]
    count: Option<u32>,

    #[command(flatten)]
    baseline: BaselineFlags,

    /// A command to compare with, measured in turns with the other; quoted as in a shell, but not run by one
    #[arg(long, value_name = "COMMAND", value_parser = command, group = "compared", requires = "command")]
    #[arg(conflicts_with_all = ["count", "input", "pid"], help_heading = COMPARING)]
    against: Option<Target>,

    #[command(flatten)]
    gate: GateFlags,

    /// Output format, like --format
    #[arg(value_parser = original_format, conflicts_with = "format", help_heading = ORIGINAL)]
    fmt: Option<Format<Layout>>,

    /// Where to write, like -o
    #[arg(conflicts_with = "output", help_heading = ORIGINAL)]
    path: Option<PathBuf>,

    /// A-Tune's parameter string: '--interval=5;--fields=A --fields=B'
    #[arg(long, value_name = "STRING", allow_hyphen_values = true, help_heading = ORIGINAL)]
    para: Option<Para>,

    /// SBPI and SBPC as the original miscalculates them, for models trained on those
    #[arg(long, help_heading = ORIGINAL)]
    legacy_stall_ratios: bool,

    /// Run this command and count it alone [default: the whole system]
    #[arg(last = true, conflicts_with_all = ["pid", "input"])]
    command: Vec<OsString>,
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
        let has_baseline = !self.baseline.paths.is_empty() || self.against.is_some();
        if matches!(format, Format::Own(_)) && (has_baseline || self.summary) {
            bail!(usage(
                "raw and data have no room for --baseline, --against or --summary; choose another format"
            ));
        }
        check_one_stdin(self.input.iter().chain(&self.baseline.paths))?;

        let by = |dimension| self.by.contains(&dimension);
        let insists_on_intervals = by(Dimension::Interval) || self.count.is_some();
        let shows_summary_alone = self.summary && format != Format::Json;
        let split = Split {
            interval: match format {
                Format::Svg => !has_baseline && !self.summary,
                _ => insists_on_intervals && !shows_summary_alone,
            },
            place: by(Dimension::Place),
            pmu: by(Dimension::Pmu),
            cgroup: by(Dimension::Cgroup),
            command: by(Dimension::Command),
        };
        let selection = self.selection(format)?;
        let source = self.source(split)?;
        let names = |paths: &[PathBuf]| list(paths.iter().map(|path| path.display()));
        let view = View {
            subject: match &source {
                Source::Saved(paths) => names(paths),
                Source::Live(measurement) => measurement.target.full_name(),
            },
            baseline: has_baseline
                .then(|| self.against.as_ref().map_or(names(&self.baseline.paths), Target::full_name)),
            split,
            insists_on_intervals,
            are_fields_chosen: selection.names.is_some(),
            wants_summary: self.summary,
        };
        let is_bare_rows = matches!(format, Format::Csv | Format::Own(_)) && split.interval && !has_baseline;
        let shows_rows =
            matches!(format, Format::Csv | Format::Json | Format::Own(_)) && !shows_summary_alone;
        let fields = Fields::new(&selection, self.event, self.legacy_stall_ratios)?;
        if self.gate.fail_on_regression {
            gated::check_directions(&fields, &selection)?;
        }
        Ok(Request {
            source,
            baseline: self.baseline.paths,
            rules: Rules { fields, split, needs_samples: !is_bare_rows, shows_rows },
            criteria: Criteria {
                gate_percent: self.gate.fail_on_regression.then(|| self.gate.threshold_percent()),
                selection,
            },
            view,
            destination: Destination::new(format, output).with_figure(self.figure)?,
        })
    }

    fn selection(&self, format: Format<Layout>) -> Result<Selection> {
        let selection = self.chosen.selection()?;
        let of_para = self.para.as_ref().and_then(|para| para.fields.clone());
        let fields = of_para.into_iter().chain(selection.names).reduce(|first, more| [first, more].concat());
        let names = match format {
            Format::Own(_) => fields.or_else(|| Some(ORIGINAL_FIELDS.map(String::from).into())),
            // Rows of CSV may come twice, as those values may. A key or a sample must not.
            Format::Csv if !self.summary && self.baseline.paths.is_empty() && self.against.is_none() => {
                fields
            }
            _ => fields.map(|fields| IndexSet::<String>::from_iter(fields).into_iter().collect()),
        };
        Ok(Selection { names, ..selection })
    }

    fn source(&self, split: Split) -> Result<Source> {
        if !self.input.is_empty() {
            return Ok(Source::Saved(self.input.clone()));
        }
        let target = match self.pid {
            Some(pid) => Target::Process(pid),
            None if self.command.is_empty() => Target::System,
            None => Target::Command(self.command.clone()),
        };
        if split.cgroup {
            bail!(usage("--by cgroup needs the saved output of perf stat -G"));
        }
        if split.place && !matches!(target, Target::System) {
            bail!(usage("--by place splits the system by CPU; for threads, save perf stat --per-thread"));
        }
        let para_interval = self.para.as_ref().map(|para| para.interval_ms.unwrap_or(PARA_INTERVAL_MS));
        let is_whole_run = !self.command.is_empty() && self.count.is_none();
        let interval_ms = self.interval.or(para_interval).or((!is_whole_run).then_some(ORIGINAL_INTERVAL_MS));
        Ok(Source::Live(Measurement {
            target,
            against: self.against.clone(),
            timing: Timing { interval_ms, count: self.count },
            repeats: self.repeat.unwrap_or(1),
        }))
    }
}

fn usage(message: &str) -> UsageError {
    UsageError(message.to_owned())
}

/// A file in this place was meant to be read, or is what the shell made of a pattern.
fn original_format(word: &str) -> Result<Format<Layout>, String> {
    Format::from_str(word, false).map_err(|_| {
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

fn command(text: &str) -> Result<Target, &'static str> {
    match shlex::split(text).ok_or("a quote is not closed")? {
        words if words.is_empty() => Err("expected a command"),
        words => Ok(Target::Command(words.into_iter().map(OsString::from).collect())),
    }
}
