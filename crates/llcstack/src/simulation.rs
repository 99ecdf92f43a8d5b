//! Reading one result folder into the windows that were asked for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;
use shared::input::Input;
use shared::table::Cell;
use shared::text::{counted, list};
use shared::warning::Warnings;

use crate::cli::{Cores, Options, Unit};
use crate::config::Config;
use crate::span::{self, Bounds, Snapshot, Span};
use crate::stack::Window;
use crate::stats::{self, Database, Stats, Uncore, listing};

const CONFIG_FILE: &str = "sim.cfg";

/// Every file in `dir` that may be read.
pub fn files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    [CONFIG_FILE].into_iter().chain(stats::FILE_NAMES).map(|name| dir.join(name))
}

pub struct Run {
    /// As the user typed it.
    pub dir: String,
    pub llc: String,
    pub components: Vec<String>,
    /// The cores that `--cores` chose.
    pub shown_cores: Vec<usize>,
    /// Of every core, in GHz, if latency is wanted in cycles.
    pub frequencies: Option<Vec<f64>>,
    pub settings: IndexMap<String, Cell>,
    /// Never empty.
    pub windows: Vec<Window>,
}

impl Run {
    pub fn read(dir: &Path, options: &Options, warnings: &mut Warnings) -> Result<Self> {
        let config = Config::read(Input::open(&dir.join(CONFIG_FILE))?)?;
        let (configured_cores, llc) = (config.cores()?, config.llc()?);
        let (uncore, windows) = match Stats::open(dir)? {
            (Stats::Database(database), file) => {
                database_windows(&database, &llc, options, &file, warnings).with_context(|| file.clone())?
            }
            (Stats::Listing(input), file) => {
                let (uncore, counters) = listing::read(input, &llc)?;
                let Bounds { from, to } = Bounds::default();
                if options.series || options.bounds.as_ref().is_some_and(|asked| *asked != Bounds::default())
                {
                    bail!("{file}: {NO_SNAPSHOTS}");
                }
                let mut window = Window { from, to, ..Window::default() };
                window.add(&[], &counters);
                (uncore, vec![window])
            }
        };

        let highest_core = windows.iter().filter_map(|window| window.cores.keys().next_back()).max();
        let cores = highest_core.map_or(0, |highest| highest + 1).max(configured_cores);
        let run = Self {
            dir: dir.display().to_string(),
            llc,
            components: uncore.components,
            shown_cores: (0..cores).filter(|&core| options.cores.contains(core)).collect(),
            frequencies: (options.unit == Unit::Cycles).then(|| config.frequencies(cores)).transpose()?,
            settings: options.settings.iter().map(|key| (key.clone(), config.cell(key))).collect(),
            windows,
        };
        if matches!(&options.cores, Cores::Listed(ranges) if ranges.iter().any(|range| *range.end() >= cores))
        {
            let message = format_args!("{}: --cores names a core beyond the last, {}", run.dir, cores - 1);
            warnings.add("runs with fewer cores", message);
        }
        run.explain_gaps(warnings);
        Ok(run)
    }

    fn explain_gaps(&self, warnings: &mut Warnings) {
        let dir = &self.dir;
        for (key, _) in self.settings.iter().filter(|(_, value)| **value == Cell::Missing) {
            warnings.add("missing settings", format_args!("{dir}: {CONFIG_FILE} has no setting {key}"));
        }
        if let Some(Window { from, to, .. }) = self.windows.iter().find(|window| window.has_falling_counter())
        {
            let message =
                format_args!("{dir}: a counter falls between {from} and {to}; do not trust that window");
            warnings.add("runs with falling counters", message);
        }
        let (idle, busy): (Vec<_>, Vec<_>) =
            self.windows.iter().partition(|window| window.all_cores.requests == 0);
        if let Some(Window { from, to, .. }) = idle.first() {
            let more = if idle.len() > 1 {
                format!(" and {} more", counted(idle.len() - 1, "window"))
            } else {
                String::new()
            };
            let message = format_args!("{dir}: no requests in {from}:{to}{more}, so no latency");
            warnings.add("runs with windows without requests", message);
        }
        let is_idle = |core: &&usize| busy.iter().any(|window| window.core(**core).requests == 0);
        let idle_cores: Vec<_> = self.shown_cores.iter().filter(is_idle).collect();
        if !idle_cores.is_empty() {
            let when = if self.windows.len() > 1 { " in some windows" } else { "" };
            let message =
                format_args!("{dir}: no requests{when}, so no latency, on core {}", list(idle_cores));
            warnings.add("runs with cores without requests", message);
        }
    }
}

const NO_SNAPSHOTS: &str = "a dumpstats listing has no snapshots, only the region of interest as a whole";

fn database_windows(
    database: &Database,
    llc: &str,
    options: &Options,
    file: &str,
    warnings: &mut Warnings,
) -> Result<(Uncore, Vec<Window>)> {
    let snapshots = database.snapshots()?;
    let (uncore, selection) = database.select_uncore(llc)?;
    let spans = if options.series {
        let within = options.bounds.as_ref().map(|bounds| bounds.first(&snapshots)).transpose()?;
        let spans = span::series(&snapshots, within)?;
        if let Some(doubt) = span::series_doubt(&snapshots, spans[0].0, within.is_some()) {
            warnings.add("series that do not match the region of interest", format_args!("{file}: {doubt}"));
        }
        spans
    } else {
        passes(&snapshots, options, file, warnings)?
    };
    let contents = database.read(&selection, spans.iter().flat_map(|(from, to)| [from.id, to.id]))?;

    let window = |spans: &[Span<'_>]| {
        let (first, last) = (spans[0].0, spans[spans.len() - 1].1);
        let mut window = Window {
            from: first.name.clone(),
            to: last.name.clone(),
            from_fs: contents[&first.id].time_fs,
            to_fs: contents[&last.id].time_fs,
            ..Window::default()
        };
        for (from, to) in spans {
            window.add(&contents[&from.id].counters, &contents[&to.id].counters);
        }
        window
    };
    Ok((uncore, spans.chunks(if options.series { 1 } else { spans.len() }).map(window).collect()))
}

/// The spans that add up to the one window; at least one.
fn passes<'a>(
    snapshots: &'a [Snapshot],
    options: &Options,
    file: &str,
    warnings: &mut Warnings,
) -> Result<Vec<Span<'a>>> {
    let bounds = options.bounds.clone().unwrap_or_default();
    let (passes, left_open) = bounds.passes(snapshots);
    let Bounds { from, to } = &bounds;
    if options.all_rois && !passes.is_empty() {
        if left_open {
            warnings.add(
                "unfinished regions",
                format_args!("{file}: the last {from} has no {to}, and is left out"),
            );
        }
        return Ok(passes);
    }
    let first = bounds.first(snapshots)?;
    let entries = passes.len() + usize::from(left_open);
    if entries > 1 {
        let message = format_args!(
            "{file}: {from}:{to} was entered {entries} times; showing the first, --all-rois adds them up"
        );
        warnings.add("runs with several regions of interest", message);
    }
    Ok(vec![first])
}

/// A run's snapshots in written order, with their simulated times in femtoseconds.
pub struct Timeline {
    pub dir: String,
    pub snapshots: Vec<(String, Option<u64>)>,
}

impl Timeline {
    pub fn read(dir: &Path) -> Result<Self> {
        let (stats, file) = Stats::open(dir)?;
        let read = || {
            let Stats::Database(database) = stats else { bail!(NO_SNAPSHOTS) };
            let snapshots = database.snapshots()?;
            let contents =
                database.read(&database.select_clock()?, snapshots.iter().map(|snapshot| snapshot.id))?;
            Ok(snapshots
                .into_iter()
                .map(|snapshot| (snapshot.name, contents[&snapshot.id].time_fs))
                .collect())
        };
        Ok(Self { dir: dir.display().to_string(), snapshots: read().context(file)? })
    }
}
