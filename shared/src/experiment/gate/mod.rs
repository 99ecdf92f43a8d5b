//! The verdict of `--fail-on-regression`: pass, regression or inconclusive.

mod item;
mod wording;

use std::collections::HashSet;

use anyhow::{Result, bail};

pub use self::item::{Item, collapse};
use super::{Field, Params, Row, Summary};
use crate::base::Warnings;
use crate::base::text::list;
use crate::number::statistics::holm;

/// An inconclusive change of this many percent for the worse is a failure all the same.
const ALARMING_PERCENT: f64 = 50.0;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Surely not worse by more than the threshold.
    Pass,
    Inconclusive,
    /// Surely worse, and by the estimate more than the threshold.
    Regression,
}

/// Whether a gate judges a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gating {
    Off,
    /// The user has named it, so the gate fails without it.
    Required,
    /// As far as both sides have it.
    IfMeasured,
    /// The same, but where it is merely too noisy it does not hold back a pass.
    Advisory,
}

#[derive(Clone, Debug)]
pub struct Gate {
    items: Vec<Item>,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Inconclusive => "inconclusive",
            Self::Regression => "regression",
        }
    }
}

impl Gate {
    /// Judges the items together, so that many of them raise no more false alarms than one.
    pub fn new(mut items: Vec<Item>) -> Result<Self> {
        if items.is_empty() {
            bail!("the gate has nothing to judge");
        }
        let p_values: Vec<Option<f64>> = items.iter().map(Item::p_value).collect();
        let mut corrected = holm(&Vec::from_iter(p_values.iter().flatten().copied())).into_iter();
        for (item, own) in items.iter_mut().zip(p_values) {
            item.decide(own.and_then(|_| corrected.next()));
        }
        Ok(Self { items })
    }

    /// Judges the fields that `gating` chooses. It fails where something that was to be judged cannot be.
    pub fn of(
        summary: &Summary,
        threshold_percent: f64,
        gating: impl Fn(&Field) -> Gating,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let items = Self::items_of(summary, |_| threshold_percent, &gating, warnings)?;
        let judged: HashSet<&Params> = items.iter().map(|item| &item.params).collect();
        if let Some(row) = summary.rows.iter().find(|row| !row.is_reference && !judged.contains(&row.params))
        {
            let fields = list(
                summary.fields.iter().filter(|field| gating(field) != Gating::Off).map(|field| &field.name),
            );
            let fields = if fields.is_empty() { fields } else { format!(" ({fields})") };
            let subject = row.params.qualify("the gate has nothing to judge");
            bail!("{subject}: no gated field{fields} has a value on both sides");
        }
        Self::new(items)
    }

    /// The summary's items, for a tool that adds its own before [`Gate::new`].
    pub fn items_of(
        summary: &Summary,
        threshold_percent: impl Fn(&Row) -> f64,
        gating: impl Fn(&Field) -> Gating,
        warnings: &mut Warnings,
    ) -> Result<Vec<Item>> {
        if !summary.rows.is_empty() && summary.rows.iter().all(|row| row.is_reference) {
            bail!("the gate has nothing to judge: the runs and their baseline are the same files");
        }
        let mut items = Vec::new();
        for row in summary.rows.iter().filter(|row| !row.is_reference) {
            match gating(&row.field) {
                Gating::Off => {}
                gating if gating == Gating::Required || row.change.difference().is_some() => {
                    let mut item = Item::of(row, threshold_percent(row))?;
                    item.is_advisory = gating == Gating::Advisory;
                    items.push(item);
                }
                _ if row.has_value() => {
                    let message =
                        format_args!("{} has a value on one side only, and is not gated", row.name());
                    warnings.add("fields that are not gated", message);
                }
                _ => {}
            }
        }
        Ok(items)
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn regressions(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.verdict == Verdict::Regression)
    }

    /// The worst of all items'.
    pub fn verdict(&self) -> Verdict {
        worst(self.items.iter()).unwrap_or(Verdict::Inconclusive)
    }

    /// `None` for a configuration that was not judged.
    pub fn verdict_at(&self, params: &Params) -> Option<Verdict> {
        worst(self.items.iter().filter(|item| item.params == *params))
    }

    /// The highest of the items' thresholds.
    pub fn threshold_percent(&self) -> f64 {
        self.items.iter().map(|item| item.threshold_percent).fold(0.0, f64::max)
    }

    /// An item that is inconclusive, but looks too bad to let a pipeline go on.
    pub fn alarming(&self) -> Option<&Item> {
        self.items.iter().find(|item| item.is_alarming())
    }
}

impl Item {
    fn is_alarming(&self) -> bool {
        self.verdict == Verdict::Inconclusive
            && self.worse_percent() >= ALARMING_PERCENT
            && self.worse_percent() > self.threshold_percent
    }

    fn is_excused(&self) -> bool {
        self.is_advisory && self.verdict == Verdict::Inconclusive && !self.is_alarming()
    }
}

/// `None` if there is no item that counts.
fn worst<'a>(items: impl Iterator<Item = &'a Item>) -> Option<Verdict> {
    items.filter(|item| !item.is_excused()).map(|item| item.verdict).max()
}
