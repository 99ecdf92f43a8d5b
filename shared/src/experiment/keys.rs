//! What tells the rows of a summary apart: its parameters, and the field.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use super::params::value_key;
use super::{Row, Summary};
use crate::base::UsageError;
use crate::base::text::{excerpt, list};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Param(String),
    Field,
}

impl Key {
    pub fn name(&self) -> &str {
        match self {
            Self::Param(name) => name,
            Self::Field => "field",
        }
    }

    /// `None` for a run that lacks the parameter.
    pub fn of<'a>(&self, row: &'a Row) -> Option<&'a str> {
        match self {
            Self::Param(name) => row.params.get(name),
            Self::Field => Some(&row.field.name),
        }
    }
}

impl Summary {
    pub fn keys(&self) -> Vec<Key> {
        self.param_names().into_iter().map(Key::Param).chain([Key::Field]).collect()
    }

    /// Whether the key is a parameter of the baseline, and so names the benchmark.
    pub fn is_benchmark(&self, key: &Key) -> bool {
        matches!(key, Key::Param(name) if self.baseline_params.contains(name))
    }

    /// The key that the user has given to `flag`.
    pub fn key(&self, flag: &str, name: &str) -> Result<Key> {
        let keys = self.keys();
        match keys.iter().find(|key| key.name() == name) {
            Some(key) => Ok(key.clone()),
            None => {
                let known = list(keys.iter().map(Key::name));
                bail!(UsageError(format!("{flag} {}: no such key; the keys are {known}", excerpt(name))))
            }
        }
    }

    /// Each once: in the order of `--where` or else, unless the rows keep an order of their own, the natural one.
    pub fn values_of(&self, key: &Key) -> Vec<&str> {
        let mut seen = HashSet::new();
        let mut values: Vec<&str> = self.rows.iter().filter_map(|row| key.of(row)).collect();
        values.retain(|value| seen.insert(*value));
        if let Some(order) = self.orders.get(key) {
            values.sort_by_key(|value| order.iter().position(|known| known == value));
        } else if self.is_sorted_by(key) {
            // The first benchmark may lack a value that belongs in the middle.
            values.sort_by_cached_key(|value| value_key(value));
        }
        values
    }

    /// Each value's position in [`Summary::values_of`].
    pub fn ranks_of(&self, key: &Key) -> HashMap<&str, usize> {
        self.values_of(key).into_iter().zip(0..).collect()
    }

    /// Whether the key ascends wherever it is the first to differ between neighbouring rows.
    fn is_sorted_by(&self, key: &Key) -> bool {
        let steps = self.rows.windows(2).filter_map(|pair| {
            let ((name, before), (_, after)) =
                pair[0].params.iter().zip(pair[1].params.iter()).find(|(a, b)| a != b)?;
            matches!(key, Key::Param(own) if own == name).then(|| value_key(before) < value_key(after))
        });
        steps.reduce(|all, one| all && one).unwrap_or(false)
    }
}
