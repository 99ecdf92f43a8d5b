//! Weights by name, laid out for a job that is bound by cache misses.
//!
//! A map of boxed names has four misses on the way to a sum. This has two, and
//! [`Sums::add_all`] lets the processor wait for those of many rows at once.

use std::hash::{BuildHasher, Hasher};
use std::hint::black_box;

use anyhow::{Result, bail};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use shared::relay::{Span, Texts};

use crate::tally::Weight;

/// How many additions [`Sums::add_all`] takes.
pub const AT_ONCE: usize = 64;
const MAX_NAME_BYTES: usize = 1 << 30;

#[derive(Debug, Default)]
pub struct Sums {
    hasher: RandomState,
    names: Texts,
    slots: HashTable<Slot>,
}

#[derive(Debug)]
struct Slot {
    id: u32,
    owner: u32,
    name: Span,
    weight: Weight,
}

impl Sums {
    /// Adds each weight to the sum of its owner's name, and returns the ids of those sums.
    /// Ids count up in the order of first appearance.
    #[inline(always)]
    pub fn add_all<'a>(
        &mut self,
        additions: impl Iterator<Item = (u32, &'a [u8], Weight)> + Clone,
    ) -> Result<[u32; AT_ONCE]> {
        let mut hashes = [0; AT_ONCE];
        for (hash, (owner, name, _)) in hashes.iter_mut().zip(additions.clone()) {
            *hash = hash_of(&self.hasher, owner, name);
        }
        if self.slots.len() > 16 * AT_ONCE {
            self.draw_into_cache(&hashes);
        }
        let mut ids = [0; AT_ONCE];
        for ((id, hash), (owner, name, weight)) in ids.iter_mut().zip(hashes).zip(additions) {
            *id = match self
                .slots
                .find_mut(hash, |slot| slot.owner == owner && self.names.get(slot.name) == name)
            {
                Some(slot) => {
                    slot.weight += weight;
                    slot.id
                }
                None => self.insert(hash, owner, name, weight)?,
            };
        }
        Ok(ids)
    }

    /// Touches the likely slots, then their names, in loops short enough for the misses to overlap.
    fn draw_into_cache(&self, hashes: &[u64; AT_ONCE]) {
        let spans = hashes.map(|hash| self.slots.find(hash, |_| true).map(|slot| slot.name));
        let ends = |name: &[u8]| name.first().zip(name.last()).map_or(0, |(first, last)| first | last);
        black_box(spans.iter().flatten().fold(0, |all, &span| all | ends(self.names.get(span))));
    }

    #[cold]
    fn insert(&mut self, hash: u64, owner: u32, name: &[u8], weight: Weight) -> Result<u32> {
        if self.names.all().len() > MAX_NAME_BYTES {
            bail!("the different names add up to more than the limit of 1 GiB");
        }
        let Self { hasher, names, slots } = self;
        let id = slots.len().try_into()?;
        let slot = Slot { id, owner, name: names.push(name), weight };
        slots.insert_unique(hash, slot, |slot| hash_of(hasher, slot.owner, names.get(slot.name)));
        Ok(id)
    }

    pub fn is_ascii(&self) -> bool {
        self.names.all().is_ascii()
    }

    /// Each owner, name and weight, by id.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &[u8], Weight)> {
        let mut slots: Vec<(u32, &Slot)> = self.slots.iter().map(|slot| (slot.id, slot)).collect();
        slots.sort_unstable_by_key(|&(id, _)| id);
        slots.into_iter().map(|(_, slot)| (slot.owner as usize, self.names.get(slot.name), slot.weight))
    }
}

#[inline(always)]
fn hash_of(state: &RandomState, owner: u32, name: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(name);
    hasher.write_u32(owner);
    hasher.finish()
}
