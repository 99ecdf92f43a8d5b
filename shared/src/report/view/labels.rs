//! What keys, values and fields are called, after `--rename`.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use crate::base::UsageError;
use crate::base::text::{excerpt, list};
use crate::chart::GEOMEAN;
use crate::experiment::{Field, Key, Params, Summary, values_meant};

pub const SPEEDUP: &str = "speedup";
pub const BASELINE: &str = "baseline";

pub struct Labels<'a>(HashMap<String, &'a str>);

impl<'a> Labels<'a> {
    pub fn new(summary: &Summary, renamings: &'a [(String, String)]) -> Result<Self> {
        let mut labels = Self(HashMap::new());
        if renamings.is_empty() {
            return Ok(labels);
        }
        let keys = summary.keys();
        let values: Vec<Vec<&str>> = keys.iter().map(|key| summary.values_of(key)).collect();
        let names = keys.iter().map(Key::name).chain(values.iter().flatten().copied());
        let names: Vec<&str> = names.chain([GEOMEAN, SPEEDUP, BASELINE]).collect();
        for (old, new) in renamings {
            let meant = values_meant(old, &names);
            if meant.is_empty() {
                let (old, known) = (excerpt(old), list(&names));
                bail!(UsageError(format!("--rename {old}: nothing is called so; there are {known}")));
            }
            labels.0.extend(meant.into_iter().map(|old| (old.to_owned(), new.as_str())));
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
        self.0.get(name).copied().unwrap_or(name)
    }

    pub fn or<'b>(&'b self, name: &str, usual: &'b str) -> &'b str {
        self.0.get(name).copied().unwrap_or(usual)
    }

    /// A value as people read it: renamed, or else `064` as 64.
    pub fn word<'b>(&'b self, value: &'b str) -> &'b str {
        let is_padded = value.len() > 1 && value.bytes().all(|byte| byte.is_ascii_digit());
        self.or(
            value,
            &value[if is_padded { value.find(|c| c != '0').unwrap_or(value.len() - 1) } else { 0 }..],
        )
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
        let name = self.of(&field.name);
        if field.scope.is_empty() { name.to_owned() } else { format!("{name}, {}", field.scope) }
    }
}
