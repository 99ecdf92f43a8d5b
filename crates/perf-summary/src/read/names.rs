//! Numbers for names, each with a value. The names lie end to end, which saves a cache miss for each.

use std::hash::{BuildHasher, Hasher};

use anyhow::{Result, bail};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use shared::base::scan::same;

use crate::model::Name;
use crate::read::texts::{Span, Texts};

const MAX_NAME_BYTES: usize = 1 << 30;

/// Equal names of different owners, such as a function in two modules, are different entries.
#[derive(Debug, Default)]
pub struct Names<Value = ()> {
    hasher: RandomState,
    ids: HashTable<u32>,
    entries: Vec<Entry<Value>>,
    texts: Texts,
}

#[derive(Debug)]
struct Entry<Value> {
    owner: u32,
    name: Span,
    value: Value,
}

impl<Value: Default> Names<Value> {
    /// The id and value of an owner's name. Ids count up in the order of first appearance.
    #[inline(always)]
    pub fn entry(&mut self, owner: u32, name: &[u8]) -> Result<(u32, &mut Value)> {
        let hash = hash_of(&self.hasher, owner, name);
        let is_it = |&id: &u32| {
            let entry = &self.entries[id as usize];
            entry.owner == owner && same(self.texts.get(entry.name), name)
        };
        let id = match self.ids.find(hash, is_it) {
            Some(&id) => id,
            None => self.insert(hash, owner, name)?,
        };
        Ok((id, &mut self.entries[id as usize].value))
    }

    /// The id of a name that has no owner.
    #[inline(always)]
    pub fn id(&mut self, name: &[u8]) -> Result<u32> {
        Ok(self.entry(0, name)?.0)
    }

    #[cold]
    fn insert(&mut self, hash: u64, owner: u32, name: &[u8]) -> Result<u32> {
        if self.texts.all().len() > MAX_NAME_BYTES {
            bail!("the different names add up to more than the limit of 1 GiB");
        }
        let Self { hasher, ids, entries, texts } = self;
        let id = entries.len().try_into()?;
        entries.push(Entry { owner, name: texts.push(name), value: Value::default() });
        ids.insert_unique(hash, id, |&id| {
            let entry = &entries[id as usize];
            hash_of(hasher, entry.owner, texts.get(entry.name))
        });
        Ok(id)
    }

    /// Each owner, name and value, by id. Unless `is_known`, the names stand for a column that the input lacks.
    pub fn entries(&self, is_known: bool) -> impl Iterator<Item = (usize, Name, &Value)> {
        self.entries.iter().map(move |entry| {
            let name = is_known.then(|| String::from_utf8_lossy(self.texts.get(entry.name)).into());
            (entry.owner as usize, name, &entry.value)
        })
    }

    pub fn names(&self, is_known: bool) -> Vec<Name> {
        self.entries(is_known).map(|(_, name, _)| name).collect()
    }
}

#[inline(always)]
fn hash_of(state: &RandomState, owner: u32, name: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(name);
    hasher.write_u32(owner);
    hasher.finish()
}
