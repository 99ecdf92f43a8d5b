//! Ids for the names of events, places, cgroups, PMUs and commands.

use std::marker::PhantomData;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::label::Label;

/// Threads, mostly.
const MAX_LABELS: usize = 1 << 18;

/// The name of a count, or of a value that perf derived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(u32);

impl EventId {
    pub const fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

macro_rules! optional_ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            pub const NONE: Self = Self(0);
        }

        impl From<u32> for $name {
            fn from(number: u32) -> Self {
                Self(number)
            }
        }

        impl From<$name> for u32 {
            fn from(id: $name) -> Self {
                id.0
            }
        }
    )*};
}

optional_ids! {
    /// A CPU, core, socket or thread.
    PlaceId;
    CgroupId;
    /// `NONE` unless it matters which PMU counted.
    PmuId;
    CommandId;
}

/// Names in order of appearance. The empty name has the id `NONE`.
#[derive(Debug, Default)]
pub struct Labels<Id>(IndexSet<Label, RandomState>, PhantomData<Id>);

impl<Id: From<u32> + Into<u32>> Labels<Id> {
    #[inline]
    pub fn id(&mut self, label: &[u8]) -> Result<Id> {
        if label.is_empty() { Ok(0.into()) } else { self.find_or_add(&label.to_str_lossy()) }
    }

    fn find_or_add(&mut self, label: &str) -> Result<Id> {
        if self.0.len() > MAX_LABELS {
            bail!("more than the limit of {MAX_LABELS} CPUs, threads, cgroups or commands");
        }
        let index = self.0.get_index_of(label).unwrap_or_else(|| self.0.insert_full(label.into()).0);
        Ok((index as u32 + 1).into())
    }

    pub fn get(&self, id: Id) -> Option<&Label> {
        Some(&self.0[id.into().checked_sub(1)? as usize])
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
