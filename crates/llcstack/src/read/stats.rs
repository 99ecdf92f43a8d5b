//! A run's statistics, in whichever form they were saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use shared::io::input::{Input, compression};

use super::database::{self, Database};

const DATABASE: &str = "sim.stats.sqlite3";
/// In the order in which Sniper's own tools look for them.
pub const FILE_NAMES: [&str; 4] = [DATABASE, "sim.stats.db", "sim.stats.delta", "sim.stats"];

pub enum Stats {
    Database(Database),
    /// The output of `dumpstats.py`, which holds the region of interest alone.
    Listing(Input<'static>),
}

impl Stats {
    /// Opens the first statistics file in `dir`, and returns it with its name.
    pub fn open(dir: &Path) -> Result<(Self, String)> {
        let Some(file_name) = FILE_NAMES.into_iter().find(|name| dir.join(name).exists()) else {
            let mut packed =
                ["gz", "xz", "zst", "bz2"].into_iter().map(|ending| format!("{DATABASE}.{ending}"));
            match packed.find(|name| dir.join(name).exists()) {
                Some(name) => bail!("{}: {name} is compressed; unpack it first", dir.display()),
                None => bail!("{}: no {DATABASE} here, and no other statistics file", dir.display()),
            }
        };
        let path = dir.join(file_name);
        let name = path.display().to_string();
        check_contents(&path).with_context(|| name.clone())?;
        let stats = match file_name {
            DATABASE => Self::Database(Database::open(&path).with_context(|| name.clone())?),
            "sim.stats" => Self::Listing(Input::open(&path)?),
            _ => bail!("{name}: {TOO_OLD}"),
        };
        Ok((stats, name))
    }
}

pub const TOO_OLD: &str =
    "this format is older than Sniper's uncore statistics (5.2), so it holds no latency stack";

/// Names the files that SQLite would only call malformed, or would take for an empty database.
fn check_contents(path: &Path) -> Result<()> {
    let mut head = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut head)?;
    if head.starts_with(b"version https://git-lfs") {
        bail!("a Git LFS pointer, not the statistics; fetch them with 'git lfs pull'");
    }
    if let Some((format, command)) = compression(&head) {
        bail!("{format}-compressed data; unpack it first, as with `{command} FILE`");
    }
    if head.is_empty() && path.ends_with(DATABASE) {
        bail!("{}", database::EMPTY);
    }
    Ok(())
}
