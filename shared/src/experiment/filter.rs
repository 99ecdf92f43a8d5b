//! `--where`: keeping some values of a key, in the user's order, or leaving some out.

use std::collections::HashSet;
use std::str::FromStr;

use anyhow::{Result, bail};

use super::{Key, Params, Run, Summary, number};
use crate::base::text::{excerpt, list};
use crate::base::{UsageError, Warnings};

/// `KEY=A,B` or `KEY!=A,B`.
#[derive(Clone, Debug)]
pub struct Condition {
    key: String,
    excludes: bool,
    typed: String,
    /// The values as the runs spell them, once the key has been met.
    values: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default)]
pub struct Filter(pub Vec<Condition>);

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, typed) = text.split_once('=').ok_or("expected KEY=A,B or KEY!=A,B")?;
        let (key, excludes) = key.strip_suffix('!').map_or((key, false), |key| (key, true));
        Ok(Self { key: key.trim().to_owned(), excludes, typed: typed.to_owned(), values: None })
    }
}

impl Condition {
    /// Looks the typed values up among those that exist, unless that has been done.
    fn resolve(&mut self, existing: &[&str]) -> Result<()> {
        if self.values.is_some() {
            return Ok(());
        }
        // A command may hold a comma.
        let is_one = existing.contains(&&*self.typed);
        let mut values = Vec::new();
        for typed in self.typed.split(|c| c == ',' && !is_one) {
            let found = values_meant(typed, existing);
            if found.is_empty() {
                let (key, typed, known) = (&self.key, excerpt(typed), list(existing));
                bail!(UsageError(format!("--where: {key} has no value '{typed}'; its values are {known}")));
            }
            values.extend(found.into_iter().map(String::from));
        }
        self.values = Some(values);
        Ok(())
    }

    /// What lacks the key stays, as the baseline of `--where threads=4` must.
    fn keeps(&self, value: Option<&str>) -> bool {
        let is_named =
            value.zip(self.values.as_ref()).map(|(value, named)| named.iter().any(|one| one == value));
        is_named.is_none_or(|is_named| is_named != self.excludes)
    }
}

/// Those of `existing` that a user means by `typed`: the same text or else the same number, as `064` is 64.
pub fn values_meant<'a>(typed: &str, existing: &[&'a str]) -> Vec<&'a str> {
    let (typed, is_exact) = if existing.contains(&typed) { (typed, true) } else { (typed.trim(), false) };
    let is_meant = |value: &&str| {
        *value == typed || (!is_exact && number(typed).is_some_and(|own| number(value) == Some(own)))
    };
    existing.iter().copied().filter(is_meant).collect()
}

impl Filter {
    /// Drops runs by the parameters that they have so far, so that one that is left out is not even read.
    /// Returns the filter for any later step.
    pub fn keep_runs<T>(&self, runs: &mut Vec<Run<T>>, baseline: &mut Vec<Run<T>>) -> Result<Self> {
        let mut filter = self.clone();
        for condition in &mut filter.0 {
            let mut seen = HashSet::new();
            let values = runs.iter().chain(&*baseline).filter_map(|run| run.params.get(&condition.key));
            let existing: Vec<&str> = values.filter(|value| seen.insert(*value)).collect();
            if !existing.is_empty() {
                condition.resolve(&existing)?;
            }
        }
        for side in [runs, baseline].into_iter().filter(|side| !side.is_empty()) {
            side.retain(|run| filter.keeps(&run.params));
            if side.is_empty() {
                bail!(UsageError("--where leaves no run, or none of the baseline".to_owned()));
            }
        }
        Ok(filter)
    }

    /// Whether every key has been met, so that [`Filter::keeps`] has the last word.
    pub fn is_resolved(&self) -> bool {
        self.0.iter().all(|condition| condition.values.is_some())
    }

    /// By the conditions whose key has been met.
    pub fn keeps(&self, params: &Params) -> bool {
        self.0.iter().all(|condition| condition.keeps(params.get(&condition.key)))
    }

    /// The rows that are kept, in the user's order, with their geometric means. Any key that is left must be one of theirs.
    pub fn keep(&mut self, mut summary: Summary, warnings: &mut Warnings) -> Result<Summary> {
        if self.0.is_empty() {
            return Ok(summary);
        }
        let mut keyed = Vec::new();
        for condition in &mut self.0 {
            let key = summary.key("--where", &condition.key)?;
            condition.resolve(&summary.values_of(&key))?;
            keyed.push((key, &*condition));
        }
        for (key, condition) in keyed {
            summary.rows.retain(|row| condition.keeps(key.of(row)));
            summary
                .orders
                .extend(condition.values.clone().filter(|_| !condition.excludes).map(|order| (key, order)));
        }
        if summary.rows.is_empty() {
            bail!(UsageError("--where leaves nothing to show".to_owned()));
        }
        let keys = summary.keys();
        let ranks: Vec<_> = keys.iter().map(|key| summary.ranks_of(key)).collect();
        let mut rows = summary.rows.clone();
        rows.sort_by_cached_key(|row| {
            Vec::from_iter(keys.iter().zip(&ranks).map(|(key, ranks)| Some(ranks[key.of(row)?])))
        });
        let field = |name: &str| summary.fields.iter().find(|field| field.name == name).cloned();
        let fields = summary.values_of(&Key::Field).into_iter().filter_map(field).collect();
        let baseline_params = summary.has_baseline.then(|| summary.baseline_params.clone());
        Ok(Summary {
            orders: summary.orders.clone(),
            ..Summary::of_rows(rows, fields, baseline_params, warnings)
        })
    }
}
