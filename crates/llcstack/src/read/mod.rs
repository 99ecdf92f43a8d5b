//! Reading a result folder.

pub mod config;
mod database;
pub mod listing;
pub mod repeats;
mod stats;
mod sweep;
mod windows;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use shared::base::Warnings;
use shared::base::text::excerpt;
use shared::io::input::Input;

use self::config::{Config, FREQUENCY, TOTAL_CORES};
use self::stats::Stats;
use self::windows::{Reader, WindowCounts, moment};
use crate::model::counters::{CLOCK, Catalog, Uncore};
use crate::model::simulation::{Moment, Settings, Simulation};
use crate::model::snapshots::Windows;

const CONFIG_FILE: &str = "sim.cfg";
const NO_SNAPSHOTS: &str = "a dumpstats listing has no snapshots, only the region of interest as a whole";

/// What to read of every run, beside its uncore counters and its clock.
pub struct Query {
    pub windows: Windows,
    pub counters: BTreeSet<String>,
    /// Keys of `sim.cfg`.
    pub settings: Vec<String>,
    pub needs_frequencies: bool,
    /// Whether a run without uncore statistics has nothing to give.
    pub needs_uncore: bool,
}

/// Every file in `dir` that may be read.
pub fn files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    [CONFIG_FILE].into_iter().chain(stats::FILE_NAMES).map(|name| dir.join(name))
}

/// Returns `names` with each file of a run, such as `results/sim.out` or `{bench}/sim.cfg`, replaced by its folder.
pub fn folders(names: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for name in names {
        let parent = name.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        let is_file_of_run = match name.metadata() {
            Ok(found) => found.is_file() && files(parent).any(|file| file.exists()),
            Err(_) => {
                !parent.exists() && files(parent).chain([parent.join("sim.out")]).any(|file| file == *name)
            }
        };
        match is_file_of_run {
            // The shell makes several names of `results/sim.*`.
            true if folders.last().is_some_and(|last| last == parent) => {}
            true => folders.push(parent.to_owned()),
            false => folders.push(name.clone()),
        }
    }
    folders
}

pub fn simulation(dir: &Path, query: &Query, warnings: &mut Warnings) -> Result<Simulation> {
    sweep::refuse_no_run(dir)?;
    let config = Config::read(Input::open(&dir.join(CONFIG_FILE))?)?;
    let (configured_cores, llc) = (config.cores()?, config.llc()?);
    let (stats, file) = Stats::open(dir)?;
    let reader = Reader::new(query, &llc, &file);
    let WindowCounts { catalog, windows, cores } = match stats {
        Stats::Database(database) => reader.database(&database, warnings).with_context(|| file.clone())?,
        Stats::Listing(input) => reader.listing(input)?,
    };
    let uncore = Uncore::find(&catalog, &llc).with_context(|| file.clone())?;
    if uncore.is_none() && query.needs_uncore {
        bail!(
            "{file}: the run has no uncore statistics for {llc}; they need Sniper 5.2 or later, and a caching \
             protocol other than fast_nehalem; other fields, as in --fields ipc, do not"
        );
    }
    let cores = cores.max(configured_cores);
    let frequencies_ghz = if query.needs_frequencies { config.frequencies(cores)? } else { Vec::new() };
    let settings: Settings = query.settings.iter().map(|key| (key.clone(), config.setting(key))).collect();

    for (key, _) in settings.iter().filter(|(_, value)| value.is_none()) {
        let message = format_args!("{}: {CONFIG_FILE} has no setting {key}", dir.display());
        warnings.add("missing settings", message);
    }
    let for_cycles = [TOTAL_CORES, FREQUENCY].into_iter().filter(|_| query.needs_frequencies);
    config.refuse_if_cut(settings.keys().map(String::as_str).chain(for_cycles))?;
    let (cores_per_clock, fingerprint) = (config.cores_per_clock(), config.fingerprint());
    Ok(Simulation {
        llc,
        cores,
        frequencies_ghz,
        cores_per_clock,
        settings,
        fingerprint,
        catalog,
        uncore,
        windows,
    })
}

/// A run's snapshots, in written order.
pub fn timeline(dir: &Path, warnings: &mut Warnings) -> Result<Vec<Moment>> {
    sweep::refuse_no_run(dir)?;
    let (stats, file) = Stats::open(dir)?;
    let read = || {
        let Stats::Database(database) = stats else { bail!(NO_SNAPSHOTS) };
        let snapshots = database.snapshots()?;
        let (catalog, selection) = database.select(|name| name == CLOCK)?;
        let readings = database.read(&selection, snapshots.iter().map(|snapshot| snapshot.id))?;
        if catalog.id(CLOCK).is_none() {
            let message = format_args!("{}: no {CLOCK}, so the snapshots have no times", dir.display());
            warnings.add("runs without a global clock", message);
        }
        Ok(snapshots.iter().map(|snapshot| moment(snapshot, &catalog, &readings[&snapshot.id])).collect())
    };
    read().context(file)
}

/// Every counter that a run has.
pub fn catalog(dir: &Path) -> Result<Catalog> {
    sweep::refuse_no_run(dir)?;
    Ok(match Stats::open(dir)? {
        (Stats::Database(database), file) => database.select(|_| true).context(file)?.0,
        (Stats::Listing(input), _) => listing::read(input, |_| true)?.0,
    })
}

fn cut_short(at: impl Display, name: &str) -> anyhow::Error {
    anyhow!(
        "{at}: the file ends without a newline, so {} may be cut short; if it is whole, add the newline",
        excerpt(name)
    )
}
