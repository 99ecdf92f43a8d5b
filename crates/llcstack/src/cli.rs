//! The command line.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use shared::app::{Format, UsageError};
use shared::output::Output;

use crate::span::Bounds;

const EXAMPLES: &str = "\
Examples:
  llcstack -d results --partial start:stop
  llcstack runs/* --config perf_model/l3_cache/cache_size --format csv
  llcstack results --series --format svg -o series.svg
  llcstack runs/big-l3 --baseline runs/small-l3";

/// Show where the latency of last-level cache requests goes in Sniper simulations
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    /// Sniper result folders [default: .]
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
    #[arg(long, conflicts_with_all = ["partial", "all_rois", "series", "baseline", "config", "cores", "unit"])]
    list: bool,

    /// Show each component's change from this run
    #[arg(long, value_name = "DIR", conflicts_with = "series")]
    baseline: Option<PathBuf>,

    /// Add a sim.cfg setting, such as general/total_cores, as a column; repeatable
    #[arg(long, value_name = "KEY")]
    config: Vec<String>,

    /// Cores to show beside the average: all, none, or a list such as 0,4-7
    #[arg(long, value_name = "LIST")]
    cores: Option<Cores>,

    /// Unit of latency; cycles are those of each core's configured frequency
    #[arg(long, default_value = "ns")]
    unit: Unit,

    /// Output format [default: the original's layout, or table where that has no room]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Unit {
    Ns,
    Cycles,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ns => "ns",
            Self::Cycles => "cycles",
        }
    }
}

/// A choice of cores.
#[derive(Clone, Debug)]
pub enum Cores {
    All,
    Listed(Vec<RangeInclusive<usize>>),
}

impl Cores {
    pub fn contains(&self, core: usize) -> bool {
        match self {
            Self::All => true,
            Self::Listed(ranges) => ranges.iter().any(|range| range.contains(&core)),
        }
    }
}

impl FromStr for Cores {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?).filter(|range| !range.is_empty())
        };
        match text {
            "all" => Ok(Self::All),
            "none" => Ok(Self::Listed(Vec::new())),
            _ => {
                let ranges: Option<_> = text.split(',').map(range).collect();
                ranges.map(Self::Listed).ok_or("expected all, none, or a list such as 0,4-7")
            }
        }
    }
}

pub struct Options {
    pub(crate) dirs: Vec<PathBuf>,
    pub(crate) bounds: Option<Bounds>,
    pub(crate) all_rois: bool,
    pub(crate) series: bool,
    pub(crate) list: bool,
    pub(crate) baseline: Option<PathBuf>,
    pub(crate) settings: Vec<String>,
    pub(crate) cores: Cores,
    pub(crate) unit: Unit,
    /// `None` is the original's layout.
    pub(crate) format: Option<Format>,
    pub(crate) output: Output,
}

impl Cli {
    pub fn options(self) -> Result<Options> {
        if self.job.is_some_and(|job| job != 0) {
            bail!("-j needs a private job server that Sniper does not ship; name the result folder with -d");
        }
        if self.list && self.format == Some(Format::Svg) {
            bail!(UsageError("--list has no chart; try --series --format svg".to_owned()));
        }
        let mut dirs: Vec<PathBuf> = self.directory.into_iter().chain(self.dirs).collect();
        if dirs.is_empty() {
            dirs.push(".".into());
        }
        let beyond_original = self.series || self.list || self.baseline.is_some() || !self.config.is_empty();
        let format = self.format.or(beyond_original.then_some(Format::Table));
        // For people, a row for each core would bury the comparison of several windows.
        let is_overview = matches!(format, Some(Format::Table | Format::Markdown | Format::Svg))
            && (self.series || self.baseline.is_some() || dirs.len() > 1);
        Ok(Options {
            dirs,
            bounds: self.partial,
            all_rois: self.all_rois,
            series: self.series,
            list: self.list,
            baseline: self.baseline,
            settings: self.config,
            cores: self.cores.unwrap_or(if is_overview { Cores::Listed(Vec::new()) } else { Cores::All }),
            unit: self.unit,
            format,
            output: self.output,
        })
    }
}
