//! The gate in a report: its JSON, its intervals in tables, and its exit status.

use std::collections::HashMap;

use anyhow::{Result, bail};
use serde::{Serialize, Serializer};

use crate::base::{Outcome, Warnings};
use crate::experiment::{Gate, Item, Params, Summary, Verdict};

#[derive(Serialize)]
struct GateEntry<'a> {
    verdict: &'static str,
    threshold_percent: f64,
    items: Vec<ItemEntry<'a>>,
}

#[derive(Serialize)]
struct ItemEntry<'a> {
    params: &'a Params,
    field: &'a str,
    change_percent: Option<f64>,
    low_percent: Option<f64>,
    high_percent: Option<f64>,
    verdict: &'static str,
    threshold_percent: f64,
    advisory: bool,
}

impl Serialize for Gate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let items = self.items().iter().map(ItemEntry::of).collect();
        GateEntry { verdict: self.verdict().name(), threshold_percent: self.threshold_percent(), items }
            .serialize(serializer)
    }
}

impl<'a> ItemEntry<'a> {
    fn of(item: &'a Item) -> Self {
        Self {
            params: &item.params,
            field: &item.field.name,
            change_percent: item.change.percent,
            low_percent: item.change.interval.map(|interval| interval.low),
            high_percent: item.change.interval.map(|interval| interval.high),
            verdict: item.verdict.name(),
            threshold_percent: item.threshold_percent,
            advisory: item.is_advisory,
        }
    }
}

impl Gate {
    pub(super) fn warn(&self, warnings: &mut Warnings) {
        if self.verdict() == Verdict::Inconclusive {
            warnings
                .add("inconclusive gates", format_args!("the gate is inconclusive: {}", self.what_is_open()));
        }
    }

    pub(super) fn outcome(&self) -> Result<Outcome> {
        match (self.verdict(), self.alarming()) {
            (Verdict::Regression, _) => Ok(Outcome::Regression),
            (_, Some(item)) => bail!("{} is not sure, but too much to let pass", item.estimate()),
            (_, None) => Ok(Outcome::Done),
        }
    }
}

impl Summary {
    /// Gives the gated rows the gate's intervals, so that a table does not seem to contradict the verdict.
    pub fn adopt_intervals(&mut self, gate: &Gate) {
        let judged = gate.items().iter().filter(|item| !item.is_without_strays);
        let judged: HashMap<_, _> =
            judged.map(|item| ((&item.params, &item.field.name), item.change)).collect();
        let changes: Vec<_> =
            self.rows.iter().map(|row| judged.get(&(&row.params, &row.field.name)).copied()).collect();
        for (row, change) in self.rows.iter_mut().zip(changes) {
            row.change = change.unwrap_or(row.change);
        }
    }
}
