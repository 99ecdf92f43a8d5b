//! Which keys make the rows, the columns and the panels.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use super::Shown;
use super::flags::ChartKind;
use crate::base::UsageError;
use crate::experiment::{Key, number};

#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub rows: Vec<Key>,
    pub columns: Vec<Key>,
    pub panels: Vec<Key>,
}

impl Placement {
    fn has(&self, key: &Key) -> bool {
        [&self.rows, &self.columns, &self.panels].iter().any(|keys| keys.contains(key))
    }
}

impl Shown<'_> {
    /// Every key that varies has a place, so that nothing is averaged away.
    pub(super) fn table_placement(&self) -> Result<Placement> {
        let (mut placement, mut free) = self.given()?;
        if !self.view.has_axes() {
            let usual = self.take_usual_rows(&mut free);
            if !usual.is_empty() {
                (placement.rows, placement.columns) = (usual, std::mem::take(&mut free));
            }
        }
        placement.rows.extend(free);
        if !placement.has(&Key::Field) {
            let Placement { rows, columns, panels } = &mut placement;
            [columns, rows].into_iter().find(|keys| keys.is_empty()).unwrap_or(panels).push(Key::Field);
        }
        Ok(placement)
    }

    /// The same, but each field has its own axis, and what has no place makes the series if nothing else does.
    pub(super) fn chart_placement(&self) -> Result<Placement> {
        let (mut placement, mut free) = self.given()?;
        if placement.rows.is_empty() {
            let along = self.swept(&free).filter(|_| self.view.chart == Some(ChartKind::Lines));
            if along.is_none() {
                placement.rows = self.take_usual_rows(&mut free);
            }
            if placement.rows.is_empty() {
                let along =
                    along.or(self.swept(&free)).filter(|_| self.view.chart != Some(ChartKind::Heatmap));
                placement.rows.extend((!free.is_empty()).then(|| free.remove(along.unwrap_or(0))));
            }
        }
        // `{i}-{commit}` is one line, and not a line of one point for each commit.
        let followers: Vec<Key> =
            free.extract_if(.., |key| self.is_one_to_one(&placement.rows, key)).collect();
        placement.rows.extend(followers);
        if placement.columns.is_empty() { &mut placement.columns } else { &mut placement.rows }.extend(free);
        if !placement.has(&Key::Field) {
            placement.panels.insert(0, Key::Field);
        }
        Ok(placement)
    }

    /// What the user has placed, and the other parameters that vary.
    fn given(&self) -> Result<(Placement, Vec<Key>)> {
        let keys = |flag, names: &[String]| -> Result<Vec<Key>> {
            names.iter().map(|name| self.summary.key(flag, name.trim())).collect()
        };
        let placement = Placement {
            rows: keys("--rows", &self.view.rows)?,
            columns: keys("--columns", &self.view.columns)?,
            panels: keys("--panels", &self.view.panels)?,
        };
        let mut seen = HashSet::new();
        let mut placed = placement.rows.iter().chain(&placement.columns).chain(&placement.panels);
        if let Some(twice) = placed.find(|key| !seen.insert(*key)) {
            bail!(UsageError(format!("{} is given twice to --rows, --columns and --panels", twice.name())));
        }
        let is_free = |key: &Key| *key != Key::Field && !placement.has(key) && self.varies(key);
        let free = self.summary.keys().into_iter().filter(is_free).collect();
        Ok((placement, free))
    }

    /// The tool's or else, as in a paper, the benchmarks: the baseline's parameters, if the runs have more.
    fn take_usual_rows(&self, free: &mut Vec<Key>) -> Vec<Key> {
        let is_among = |names: &[String], key: &Key| names.iter().any(|name| name == key.name());
        let names = match &self.usual_rows[..] {
            [] if free.iter().all(|key| is_among(&self.summary.baseline_params, key)) => &[],
            [] => &self.summary.baseline_params[..],
            usual => usual,
        };
        free.extract_if(.., |key| is_among(names, key)).collect()
    }

    pub(super) fn varies(&self, key: &Key) -> bool {
        let mut values = self.rows().map(|row| key.of(row));
        values.next().is_some_and(|first| values.any(|value| value != first))
    }

    /// The position of the key that has the most values, of those whose values are all numbers.
    pub(super) fn swept(&self, keys: &[Key]) -> Option<usize> {
        let count = |key: &Key| {
            let values = self.summary.values_of(key);
            let are_numbers = values.iter().all(|value| number(self.labels.of(value)).is_some());
            (are_numbers && values.len() > 1).then_some(values.len())
        };
        let counts = keys.iter().enumerate().filter_map(|(position, key)| Some((count(key)?, position)));
        counts.max().map(|(_, position)| position)
    }

    /// Whether `key` follows from `others`, and they from it.
    pub(super) fn is_one_to_one(&self, others: &[Key], key: &Key) -> bool {
        let (mut forth, mut back) = (HashMap::new(), HashMap::new());
        self.rows().all(|row| {
            let (theirs, own) = (Vec::from_iter(others.iter().map(|other| other.of(row))), key.of(row));
            *forth.entry(theirs.clone()).or_insert(own) == own
                && *back.entry(own).or_insert(theirs.clone()) == theirs
        })
    }
}
