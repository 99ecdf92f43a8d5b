//! `sim.stats.sqlite3`.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use bstr::ByteSlice;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};

use super::{Counter, MAX_CORES, Metric, PREFIX, Uncore};
use crate::span::Snapshot;

pub const EMPTY: &str = "the database is empty; the simulation ended before it wrote any statistics";
/// The simulator locks the file while it writes a snapshot.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
const IS_CLOCK: &str = "objectname = 'barrier' AND metricname = 'global_time'";

pub struct Database {
    connection: Connection,
}

/// What a snapshot holds. A counter that is not listed is zero.
#[derive(Debug, Default)]
pub struct Contents {
    pub counters: Vec<Counter>,
    /// `None` if the run has no global clock.
    pub time_fs: Option<u64>,
}

/// Which rows of `values` matter, by `nameid`.
#[derive(Default)]
pub struct Selection {
    metrics: HashMap<i64, Metric>,
    clock: Option<i64>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        // SQLite would read a folder called "file:..." as a URI.
        let path = Path::new(".").join(path);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags).map_err(explained)?;
        connection.busy_timeout(LOCK_PATIENCE)?;
        // A view in a table's place could run without end.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        // One transaction sees one state of a run that is still being written.
        // Pages are read about once, so a larger cache would only cost page faults.
        connection.execute_batch("BEGIN; PRAGMA cache_size = 16").map_err(explained)?;
        Ok(Self { connection })
    }

    /// In the order written.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        let mut snapshots = Vec::new();
        self.each_row("SELECT prefixid, prefixname FROM prefixes", (), |row| {
            snapshots.push(Snapshot { id: integer(row, 0)?, name: text(row, 1)? });
            Ok(())
        })?;
        if snapshots.is_empty() {
            bail!(EMPTY);
        }
        snapshots.sort_by_key(|snapshot| snapshot.id);
        Ok(snapshots)
    }

    /// Selects the global clock alone.
    pub fn select_clock(&self) -> Result<Selection> {
        let mut selection = Selection::default();
        self.each_row(&format!("SELECT nameid FROM names WHERE {IS_CLOCK}"), (), |row| {
            selection.clock = Some(integer(row, 0)?);
            Ok(())
        })?;
        Ok(selection)
    }

    /// Selects the uncore counters of `llc`, and the global clock.
    pub fn select_uncore(&self, llc: &str) -> Result<(Uncore, Selection)> {
        let (mut names, mut clock) = (Vec::new(), None);
        let query = format!(
            "SELECT nameid, metricname FROM names \
             WHERE (objectname = ?1 AND instr(metricname, ?2) = 1) OR ({IS_CLOCK})"
        );
        self.each_row(&query, (llc, PREFIX), |row| {
            match (integer(row, 0)?, text(row, 1)?) {
                (id, name) if name.starts_with(PREFIX) => names.push((id, name)),
                (id, _) => clock = Some(id),
            }
            Ok(())
        })?;
        let uncore = Uncore::new(llc, names.iter().map(|(_, name)| name.as_str()))?;
        // A name that was registered twice counts once.
        let ids: HashMap<&str, i64> = names.iter().map(|(id, name)| (name.as_str(), *id)).collect();
        let metrics = ids.into_iter().filter_map(|(name, id)| Some((id, uncore.metric(name)?))).collect();
        Ok((uncore, Selection { metrics, clock }))
    }

    /// The selected values of each snapshot, by its id, in one pass.
    pub fn read(
        &self,
        selection: &Selection,
        snapshots: impl Iterator<Item = i64>,
    ) -> Result<HashMap<i64, Contents>> {
        let empty = |id| (id, Contents { counters: Vec::new(), time_fs: selection.clock.map(|_| 0) });
        let mut contents: HashMap<i64, Contents> = snapshots.map(empty).collect();
        let wanted = format!("{:?}", contents.keys().collect::<Vec<_>>());
        // The uncore counters are registered together, so a range rules out most rows cheaply.
        let ids = || selection.metrics.keys().copied();
        let bounds = [ids().min(), ids().max(), selection.clock];
        let query = "SELECT prefixid, nameid, core, value FROM \"values\" \
                     WHERE prefixid IN (SELECT value FROM json_each(?1)) \
                     AND (+nameid BETWEEN ?2 AND ?3 OR +nameid = ?4)";
        self.each_row(query, (wanted, bounds[0], bounds[1], bounds[2]), |row| {
            let (name, core) = (integer(row, 1)?, integer(row, 2)?);
            // Sniper's counters are unsigned; SQLite stores their bits as signed.
            let value = integer(row, 3)?.cast_unsigned();
            let snapshot = contents.entry(integer(row, 0)?).or_default();
            if let Some(&metric) = selection.metrics.get(&name) {
                let core =
                    usize::try_from(core).ok().filter(|&core| core < MAX_CORES).with_context(|| {
                        format!("a counter belongs to core {core}, outside the limit of {MAX_CORES} cores")
                    })?;
                snapshot.counters.push(Counter { metric, core, value: value.into() });
            } else if Some(name) == selection.clock && core == 0 {
                snapshot.time_fs = Some(value);
            }
            Ok(())
        })?;
        Ok(contents)
    }

    fn each_row(
        &self,
        query: &str,
        params: impl rusqlite::Params,
        mut each: impl FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.connection.prepare(query).map_err(explained)?;
        let mut rows = statement.query(params).map_err(explained)?;
        while let Some(row) = rows.next().map_err(explained)? {
            each(row)?;
        }
        Ok(())
    }
}

fn integer(row: &Row<'_>, column: usize) -> Result<i64> {
    match row.get_ref(column)? {
        ValueRef::Integer(value) => Ok(value),
        _ => bail!("the database is damaged: a counter or id is not an integer"),
    }
}

fn text(row: &Row<'_>, column: usize) -> Result<String> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(text) | ValueRef::Blob(text) => text.to_str_lossy().into_owned(),
        ValueRef::Integer(value) => value.to_string(),
        _ => bail!("the database is damaged: a name is not text"),
    })
}

fn explained(error: rusqlite::Error) -> anyhow::Error {
    let cause = match &error {
        rusqlite::Error::SqlInputError { msg, .. } | rusqlite::Error::SqliteFailure(_, Some(msg)) => {
            msg.clone()
        }
        other => other.to_string(),
    };
    anyhow!("cannot be read as a Sniper database: {}", shared::text::excerpt(cause))
}
