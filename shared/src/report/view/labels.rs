//! What keys, values and fields are called, after `--rename`.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use crate::base::UsageError;
use crate::base::text::{excerpt, list};
use crate::chart::{GEOMEAN, without_leading_zeros};
use crate::experiment::{Field, Key, Params, Summary, values_meant};

pub const SPEEDUP: &str = "speedup";
pub const BASELINE: &str = "baseline";

pub struct Labels<'a> {
    renamed: HashMap<String, &'a str>,
    /// Padded numbers without their zeros. A commit such as `0451234` among others is no number.
    unpadded: HashMap<&'a str, &'a str>,
}

impl<'a> Labels<'a> {
    pub fn new(summary: &'a Summary, renamings: &'a [(String, String)]) -> Result<Self> {
        let keys = summary.keys();
        let values: Vec<Vec<&str>> = keys.iter().map(|key| summary.values_of(key)).collect();
        let mut labels = Self { renamed: HashMap::new(), unpadded: unpadded(&values) };
        let names = keys.iter().map(Key::name).chain(values.iter().flatten().copied());
        let names: Vec<&str> = names.chain([GEOMEAN, SPEEDUP, BASELINE]).collect();
        for (old, new) in renamings {
            let meant = values_meant(old, &names);
            if meant.is_empty() {
                let (old, known) = (excerpt(old), list(&names));
                bail!(UsageError(format!("--rename {old}: nothing is called so; there are {known}")));
            }
            labels.renamed.extend(meant.into_iter().map(|old| (old.to_owned(), new.as_str())));
        }
        for (key, values) in keys.iter().zip(&values) {
            let mut seen = HashSet::new();
            if let Some(twice) =
                values.iter().map(|value| labels.of(value)).find(|label| !seen.insert(*label))
            {
                bail!(UsageError(format!("--rename gives two values of {} the name '{twice}'", key.name())));
            }
        }
        Ok(labels)
    }

    pub fn of<'b>(&'b self, name: &'b str) -> &'b str {
        self.renamed.get(name).copied().unwrap_or(name)
    }

    pub fn or<'b>(&'b self, name: &str, usual: &'b str) -> &'b str {
        self.renamed.get(name).copied().unwrap_or(usual)
    }

    /// A value as people read it: renamed, or else `064` as 64.
    pub fn word<'b>(&'b self, value: &'b str) -> &'b str {
        self.or(value, self.unpadded.get(value).unwrap_or(&value))
    }

    /// `algo, size`
    pub fn of_keys(&self, keys: &[Key]) -> String {
        keys.iter().map(|key| self.of(key.name())).collect::<Vec<_>>().join(", ")
    }

    pub fn of_params(&self, params: &Params) -> Params {
        params.iter().map(|(name, value)| (self.of(name), self.word(value))).collect()
    }

    /// `cycles, sum over 16 cores`
    pub fn of_field(&self, field: &Field) -> String {
        field.scoped(self.of(&field.name))
    }
}

/// A value that several keys have keeps its zeros if any of them needs those.
fn unpadded<'a>(values_by_key: &[Vec<&'a str>]) -> HashMap<&'a str, &'a str> {
    let mut words = HashMap::new();
    for values in values_by_key {
        for (&value, word) in values.iter().zip(without_leading_zeros(values.iter().copied())) {
            let known = words.entry(value).or_insert(word);
            *known = if *known == word { word } else { value };
        }
    }
    words
}
