//! Numbers for the names of CPUs, threads and cgroups.

use anyhow::{Result, bail};
use foldhash::fast::RandomState;
use indexmap::IndexSet;

/// Threads, mostly.
const MAX_PLACES: usize = 1 << 18;

/// Places or cgroups by id. Id 0 is none.
#[derive(Debug, Default)]
pub struct Labels(IndexSet<Box<[u8]>, RandomState>);

impl Labels {
    #[inline(always)]
    pub fn id(&mut self, label: &[u8]) -> Result<usize> {
        if label.is_empty() {
            return Ok(0);
        }
        if self.0.len() > MAX_PLACES {
            bail!("more than the limit of {MAX_PLACES} CPUs, threads or cgroups");
        }
        Ok(1 + self.0.get_index_of(label).unwrap_or_else(|| self.0.insert_full(label.into()).0))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, id: usize) -> Option<&[u8]> {
        Some(&self.0[id.checked_sub(1)?])
    }

    /// A cgroup that lies inside another of these.
    pub fn nested(&self) -> Option<&[u8]> {
        let is_nested = |path: &&[u8]| {
            let mut ancestors = memchr::memchr_iter(b'/', path).take(32).map(|slash| &path[..slash]);
            *path != b"/"
                && (self.0.contains(&b"/"[..]) || ancestors.any(|ancestor| self.0.contains(ancestor)))
        };
        self.0.iter().map(|path| &**path).find(is_nested)
    }
}
