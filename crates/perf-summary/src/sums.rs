//! Weights by name. The names lie end to end, which saves an allocation and a cache miss for each.

use std::hash::{BuildHasher, Hasher};

use anyhow::{Result, bail};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use shared::relay::{Span, Texts};
use shared::scan::same;

use crate::tally::Weight;

const MAX_NAME_BYTES: usize = 1 << 30;

#[derive(Debug, Default)]
pub struct Sums {
    hasher: RandomState,
    ids: HashTable<u32>,
    entries: Vec<Entry>,
    names: Texts,
}

#[derive(Debug)]
struct Entry {
    owner: u32,
    name: Span,
    weight: Weight,
}

impl Sums {
    /// Adds to the sum of an owner's name, and returns the id of that sum.
    /// Ids count up in the order of first appearance.
    #[inline(always)]
    pub fn add(&mut self, owner: u32, name: &[u8], weight: Weight) -> Result<u32> {
        let hash = hash_of(&self.hasher, owner, name);
        for &id in self.ids.iter_hash(hash) {
            let entry = &mut self.entries[id as usize];
            if entry.owner == owner && same(self.names.get(entry.name), name) {
                entry.weight += weight;
                return Ok(id);
            }
        }
        self.insert(hash, owner, name, weight)
    }

    #[cold]
    fn insert(&mut self, hash: u64, owner: u32, name: &[u8], weight: Weight) -> Result<u32> {
        if self.names.all().len() > MAX_NAME_BYTES {
            bail!("the different names add up to more than the limit of 1 GiB");
        }
        let Self { hasher, ids, entries, names } = self;
        let id = entries.len().try_into()?;
        entries.push(Entry { owner, name: names.push(name), weight });
        ids.insert_unique(hash, id, |&id| {
            let entry = &entries[id as usize];
            hash_of(hasher, entry.owner, names.get(entry.name))
        });
        Ok(id)
    }

    pub fn is_ascii(&self) -> bool {
        self.names.all().is_ascii()
    }

    /// Each owner, name and weight, by id.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &[u8], Weight)> {
        self.entries.iter().map(|entry| (entry.owner as usize, self.names.get(entry.name), entry.weight))
    }
}

#[inline(always)]
fn hash_of(state: &RandomState, owner: u32, name: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(name);
    hasher.write_u32(owner);
    hasher.finish()
}
