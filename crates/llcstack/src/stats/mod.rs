//! A run's statistics, in whichever form they were saved.

mod database;
pub mod listing;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use shared::input::Input;

pub use self::database::Database;

pub const MAX_CORES: usize = 65_536;
/// Stock Sniper has 22.
const MAX_COMPONENTS: usize = 256;

/// In the order in which Sniper's own tools look for them.
pub const FILE_NAMES: [&str; 4] = ["sim.stats.sqlite3", "sim.stats.db", "sim.stats.delta", "sim.stats"];

pub enum Stats {
    Database(Database),
    /// The output of `dumpstats.py`, which holds the region of interest alone.
    Listing(Input<'static>),
}

/// One of the last-level cache's `uncore-*` counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Requests,
    TotalTime,
    /// An index into [`Uncore::components`].
    Component(usize),
}

/// A counter's value on one core. Times are femtoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub metric: Metric,
    pub core: usize,
    pub value: i128,
}

/// The uncore counters that a run has.
#[derive(Debug)]
pub struct Uncore {
    /// In byte order.
    pub components: Vec<String>,
}

const PREFIX: &str = "uncore-";

impl Uncore {
    /// From the names of the last-level cache's metrics.
    fn new<'a>(llc: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<Self> {
        let has = |wanted| names.clone().any(|name| name == wanted);
        if !(has("uncore-requests") && has("uncore-totaltime")) {
            bail!(
                "the run has no uncore statistics for {llc}; they need Sniper 5.2 or later, \
                 and a caching protocol other than fast_nehalem"
            );
        }
        let mut components: Vec<String> =
            names.filter_map(|name| name.strip_prefix("uncore-time-")).map(str::to_owned).collect();
        components.sort();
        components.dedup();
        if components.len() > MAX_COMPONENTS {
            bail!("more than the limit of {MAX_COMPONENTS} uncore components");
        }
        Ok(Self { components })
    }

    fn metric(&self, name: &str) -> Option<Metric> {
        match name.strip_prefix(PREFIX)? {
            "requests" => Some(Metric::Requests),
            "totaltime" => Some(Metric::TotalTime),
            other => {
                let component = other.strip_prefix("time-")?;
                self.components
                    .binary_search_by(|known| known.as_str().cmp(component))
                    .ok()
                    .map(Metric::Component)
            }
        }
    }
}

impl Stats {
    /// Opens the first statistics file in `dir`, and returns it with its name.
    pub fn open(dir: &Path) -> Result<(Self, String)> {
        let Some(file_name) = FILE_NAMES.into_iter().find(|name| dir.join(name).exists()) else {
            bail!("{}: no sim.stats.sqlite3 here, and no other statistics file", dir.display());
        };
        let path = dir.join(file_name);
        let name = path.display().to_string();
        check_contents(&path).with_context(|| name.clone())?;
        let stats = match file_name {
            "sim.stats.sqlite3" => Self::Database(Database::open(&path).with_context(|| name.clone())?),
            "sim.stats" => Self::Listing(Input::open(&path)?),
            _ => bail!("{name}: {TOO_OLD}"),
        };
        Ok((stats, name))
    }
}

const TOO_OLD: &str =
    "this format is older than Sniper's uncore statistics (5.2), so it holds no latency stack";

/// Names the files that SQLite would only call malformed, or would take for an empty database.
fn check_contents(path: &Path) -> Result<()> {
    let mut head = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut head)?;
    if head.starts_with(b"version https://git-lfs") {
        bail!("a Git LFS pointer, not the statistics; fetch them with 'git lfs pull'");
    }
    if head.is_empty() && path.extension().is_some_and(|extension| extension == "sqlite3") {
        bail!("{}", database::EMPTY);
    }
    Ok(())
}
