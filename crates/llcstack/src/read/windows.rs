//! From a statistics file to the windows that were asked for.

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::io::input::Input;

use super::database::Database;
use super::{NO_SNAPSHOTS, Query, listing};
use crate::model::counters::{CLOCK, Catalog, FREQUENCY_CHANGES, Reading, Uncore};
use crate::model::simulation::{Extent, Moment, Window};
use crate::model::snapshots::{Bounds, Snapshot, Span};

pub struct WindowCounts {
    pub catalog: Catalog,
    pub windows: Vec<Window>,
    /// How many cores have uncore counters. Other counters do not tell: `thread.*` are kept by thread.
    pub cores: usize,
}

/// Reads the windows of one run.
pub struct Reader<'a> {
    query: &'a Query,
    uncore_prefix: String,
    /// For messages.
    file: &'a str,
}

impl<'a> Reader<'a> {
    pub fn new(query: &'a Query, llc: &str, file: &'a str) -> Self {
        Self { query, uncore_prefix: Uncore::prefix(llc), file }
    }

    pub fn database(&self, database: &Database, warnings: &mut Warnings) -> Result<WindowCounts> {
        let snapshots = database.snapshots()?;
        let spans = self.query.windows.spans(&snapshots, self.file, warnings)?;
        let (catalog, selection) = database.select(|name| self.wants(name))?;
        let ends = spans.iter().flatten().flat_map(|(from, to)| [from.id, to.id]);
        let readings = database.read(&selection, ends)?;

        let moment = |snapshot: &Snapshot| moment(snapshot, &catalog, &readings[&snapshot.id]);
        let window = |spans: &Vec<Span<'_>>| {
            let mut window = Window::new(Extent {
                from: moment(spans[0].0),
                to: moment(spans[spans.len() - 1].1),
                passes: spans.len(),
            });
            for (from, to) in spans {
                window.add(&readings[&from.id], &readings[&to.id], catalog.id(FREQUENCY_CHANGES));
            }
            window
        };
        let windows = spans.iter().map(window).collect();
        Ok(WindowCounts { windows, cores: self.cores(&catalog, readings.values().flatten()), catalog })
    }

    pub fn listing(&self, input: Input<'_>) -> Result<WindowCounts> {
        let (catalog, readings) = listing::read(input, |name| self.wants(name))?;
        if !self.query.windows.is_whole_roi() {
            bail!("{}: {NO_SNAPSHOTS}", self.file);
        }
        let Bounds { from, to } = Bounds::default();
        let [from, to] = [from, to].map(|name| Moment { name, time_fs: None });
        let mut window = Window::new(Extent { from, to, passes: 1 });
        window.add(&[], &readings, catalog.id(FREQUENCY_CHANGES));
        Ok(WindowCounts { windows: vec![window], cores: self.cores(&catalog, readings.iter()), catalog })
    }

    fn wants(&self, name: &str) -> bool {
        name.starts_with(&self.uncore_prefix)
            || name == CLOCK
            || (self.query.needs_frequencies && name == FREQUENCY_CHANGES)
            || self.query.counters.contains(name)
    }

    fn cores<'r>(&self, catalog: &Catalog, readings: impl Iterator<Item = &'r Reading>) -> usize {
        let uncore =
            readings.filter(|reading| catalog.name(reading.counter).starts_with(&self.uncore_prefix));
        uncore.map(|reading| reading.core + 1).max().unwrap_or(0)
    }
}

pub fn moment(snapshot: &Snapshot, catalog: &Catalog, readings: &[Reading]) -> Moment {
    let time = |clock| {
        let reading = readings.iter().rfind(|reading| reading.counter == clock && reading.core == 0);
        reading.map_or(0, |reading| reading.value)
    };
    Moment { name: snapshot.name.clone(), time_fs: catalog.id(CLOCK).map(time) }
}
