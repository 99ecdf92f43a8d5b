//! Weights by name, laid out so that adding to one touches little memory.
//!
//! A large report is bound by cache misses. A map of boxed names has four on the way to a sum; this has two.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::tally::Weight;

#[derive(Debug, Default)]
pub struct Sums {
    hasher: RandomState,
    /// All names, end to end.
    text: Vec<u8>,
    slots: HashTable<Slot>,
}

#[derive(Debug)]
struct Slot {
    id: u32,
    owner: u32,
    name: Range<u32>,
    weight: Weight,
}

impl Slot {
    #[inline]
    fn name<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.name.start as usize..self.name.end as usize]
    }
}

impl Sums {
    /// Adds to the sum of `owner`'s `name`, and returns its id. Ids count up in the order of first
    /// appearance. `None` if the names no longer fit in 4 GiB.
    #[inline]
    pub fn add(&mut self, owner: u32, name: &[u8], weight: Weight) -> Option<u32> {
        let Self { hasher, text, slots } = self;
        let hash = hasher.hash_one((owner, name));
        if let Some(slot) = slots.find_mut(hash, |slot| slot.owner == owner && slot.name(text) == name) {
            slot.weight += weight;
            return Some(slot.id);
        }
        let id = slots.len().try_into().ok()?;
        let slot = Slot {
            id,
            owner,
            name: text.len().try_into().ok()?..(text.len() + name.len()).try_into().ok()?,
            weight,
        };
        text.extend(name);
        slots.insert_unique(hash, slot, |slot| hasher.hash_one((slot.owner, slot.name(text))));
        Some(id)
    }

    /// Each owner, name and weight, by id.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &[u8], Weight)> {
        let mut slots: Vec<&Slot> = self.slots.iter().collect();
        slots.sort_unstable_by_key(|slot| slot.id);
        slots.into_iter().map(|slot| (slot.owner as usize, slot.name(&self.text), slot.weight))
    }
}
