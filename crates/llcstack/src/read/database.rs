//! `sim.stats.sqlite3`: `names` (7, 'L3', 'loads'), `prefixes` (3, 'roi-end') and `values` (3, 7, core, value).

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use bstr::ByteSlice;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};

use crate::model::counters::{Catalog, CounterId, MAX_CORES, Reading};
use crate::model::snapshots::{Snapshot, SnapshotId};

pub const EMPTY: &str = "the database is empty; the simulation ended before it wrote any statistics";
/// The simulator locks the file while it writes a snapshot.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// A reading takes 32 bytes, and twice that once it is added to its window.
const MAX_READINGS: usize = 4_000_000;

pub struct Database {
    connection: Connection,
}

/// The counters to read, by their `nameid`.
pub struct Selection(BTreeMap<i64, CounterId>);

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
        connection.execute_batch("BEGIN").map_err(explained)?;
        Ok(Self { connection })
    }

    /// In the order written.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        let mut snapshots = Vec::new();
        self.each_row("SELECT prefixid, prefixname FROM prefixes", (), |row| {
            snapshots.push(Snapshot { id: SnapshotId(integer(row, 0)?), name: text(row, 1)?.into_owned() });
            Ok(())
        })?;
        if snapshots.is_empty() {
            bail!(EMPTY);
        }
        snapshots.sort_by_key(|snapshot| snapshot.id);
        Ok(snapshots)
    }

    /// The counters that the run has, of those that are wanted.
    pub fn select(&self, is_wanted: impl Fn(&str) -> bool) -> Result<(Catalog, Selection)> {
        // A name that was registered twice counts once.
        let (mut ids, mut name) = (HashMap::new(), String::new());
        self.each_row("SELECT nameid, objectname, metricname FROM names", (), |row| {
            name.clear();
            name.extend([&text(row, 1)?, ".", &text(row, 2)?]);
            if is_wanted(&name) {
                ids.insert(name.clone(), integer(row, 0)?);
            }
            Ok(())
        })?;
        let catalog = Catalog::new(ids.keys().cloned());
        let selection = Selection(catalog.iter().map(|(counter, name)| (ids[name], counter)).collect());
        Ok((catalog, selection))
    }

    /// The selected counters in each of the snapshots. One that is not listed is zero.
    pub fn read(
        &self,
        selection: &Selection,
        snapshots: impl Iterator<Item = SnapshotId>,
    ) -> Result<BTreeMap<SnapshotId, Vec<Reading>>> {
        let mut readings: BTreeMap<_, _> = snapshots.map(|id| (id, Vec::new())).collect();
        // A snapshot's rows are written together. Scanning from its first to its last saves a seek for each.
        let query = format!(
            "SELECT wanted.value, nameid, core, stored.value FROM json_each(?1) AS wanted CROSS JOIN \"values\" AS stored \
             WHERE stored.rowid BETWEEN (SELECT min(rowid) FROM \"values\" WHERE prefixid = wanted.value) \
             AND (SELECT max(rowid) FROM \"values\" WHERE prefixid = wanted.value) \
             AND ({}) AND +prefixid = wanted.value",
            selection.condition()
        );
        let wanted = format!("{:?}", readings.keys().map(|id| id.0).collect::<Vec<_>>());
        let mut count = 0;
        self.each_row(&query, [wanted], |row| {
            count += 1;
            if count > MAX_READINGS {
                bail!("the snapshots hold more than the limit of {MAX_READINGS} values; choose fewer with --partial");
            }
            let (Some(&counter), core) = (selection.0.get(&integer(row, 1)?), integer(row, 2)?) else {
                return Ok(());
            };
            let core = usize::try_from(core).ok().filter(|&core| core < MAX_CORES).with_context(|| {
                format!("a counter belongs to core {core}, outside the limit of {MAX_CORES} cores")
            })?;
            // Sniper's counters are unsigned; SQLite stores their bits as signed.
            let value = integer(row, 3)?.cast_unsigned().into();
            readings.entry(SnapshotId(integer(row, 0)?)).or_default().push(Reading { counter, core, value });
            Ok(())
        })?;
        Ok(readings)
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

impl Selection {
    /// Returns the selection as SQL. Related counters are registered together, so a few ranges name them all, and cost less than a list.
    fn condition(&self) -> String {
        let ids: Vec<i64> = self.0.keys().copied().collect();
        let ranges = ids.chunk_by(|id, next| id + 1 == *next);
        let tests =
            ranges.map(|range| format!("+nameid BETWEEN {} AND {}", range[0], range[range.len() - 1]));
        tests.reduce(|all, test| format!("{all} OR {test}")).unwrap_or("FALSE".to_owned())
    }
}

fn integer(row: &Row<'_>, column: usize) -> Result<i64> {
    match row.get_ref(column)? {
        ValueRef::Integer(value) => Ok(value),
        _ => bail!("the database is damaged: a counter or id is not an integer"),
    }
}

fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<Cow<'a, str>> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(text) | ValueRef::Blob(text) => text.to_str_lossy(),
        ValueRef::Integer(value) => value.to_string().into(),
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
    anyhow!("cannot be read as a Sniper database: {}", shared::base::text::excerpt(cause))
}
