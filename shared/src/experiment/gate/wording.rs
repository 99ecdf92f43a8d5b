//! A verdict in words, for reports and for messages alike.

use super::item::ROUNDING;
use super::{Gate, Item, Verdict};
use crate::base::text::list;
use crate::experiment::Better;

/// More items than this are only counted.
const NAMED_ITEMS: usize = 3;
/// Nobody makes more runs than this.
const MOST_RUNS: u64 = 2000;

impl Gate {
    /// Only a pass says "No regression".
    pub fn sentence(&self) -> String {
        let threshold = self.threshold_percent();
        match self.verdict() {
            Verdict::Regression => {
                format!(
                    "Regression beyond {threshold}%: {}.",
                    some_of(self.regressions(), Item::estimate, ", ")
                )
            }
            Verdict::Inconclusive => format!("Inconclusive: {}.", self.what_is_open()),
            Verdict::Pass => {
                let mut fields: Vec<&str> = Vec::new();
                for Item { field, .. } in self.items.iter().filter(|item| item.verdict == Verdict::Pass) {
                    fields.extend((!fields.contains(&&*field.name)).then_some(&*field.name));
                }
                let unseen = self.what_was_missed().map(|unseen| format!(" {unseen}.")).unwrap_or_default();
                format!("No regression beyond {threshold}% in {}.{unseen}", list(fields))
            }
        }
    }

    /// Of an inconclusive gate: the worst estimate, what cannot be ruled out, and what would settle it.
    pub fn what_is_open(&self) -> String {
        let mut open: Vec<&Item> =
            self.items.iter().filter(|item| item.verdict == Verdict::Inconclusive).collect();
        open.sort_by(|a, b| {
            a.is_excused().cmp(&b.is_excused()).then(b.worse_percent().total_cmp(&a.worse_percent()))
        });
        let Some((first, others)) = open.split_first() else { return String::new() };
        let others = match others {
            [] => String::new(),
            _ => format!(". Also open: {}", some_of(others.iter().copied(), Item::estimate, ", ")),
        };
        format!("{}{others}", first.what_is_open())
    }

    /// Of a pass: what the advisory items could not rule out.
    pub fn what_was_missed(&self) -> Option<String> {
        let missed = |item: &Item| match item.worst_percent() {
            Some(worst) => format!("{}, where {} could have been missed", item.name(), item.worsening(worst)),
            None => item.name(),
        };
        let excused = some_of(self.items.iter().filter(|item| item.is_excused()), missed, "; ");
        (!excused.is_empty()).then(|| format!("Too noisy to judge: {excused}"))
    }
}

impl Item {
    /// `elapsed at threads=2 +30.7% (+25.4 to +36.1)`
    pub fn estimate(&self) -> String {
        let Some(percent) = self.change.percent else { return format!("{} moved from zero", self.name()) };
        let interval = self.change.interval.map(|interval| format!(" ({interval})")).unwrap_or_default();
        let strays = if self.is_without_strays { " without its stray runs" } else { "" };
        format!("{} {percent:+.1}%{interval}{strays}", self.name())
    }

    pub fn what_is_open(&self) -> String {
        let worst = self.worst_percent().filter(|&worst| worst > self.threshold_percent);
        let risk = worst.map(|worst| format!(", so {} cannot be ruled out", self.worsening(worst)));
        let remedy = match (&self.doubt, self.runs.map(|runs| self.runs_needed(runs))) {
            (Some(doubt), _) => doubt.clone(),
            (None, Some(Some(runs))) => format!("about {runs} runs a side would settle it"),
            (None, Some(None)) => "it takes a quieter machine or another threshold to settle it".to_owned(),
            (None, None) => "more or longer runs would settle it".to_owned(),
        };
        format!("{}{}; {remedy}", self.estimate(), risk.unwrap_or_default())
    }

    fn worsening(&self, percent: f64) -> String {
        format!("a {} of {percent:.1}%", if self.field.better == Better::Lower { "rise" } else { "fall" })
    }

    /// If the estimate holds: to be sure of a rise where it is past the threshold, and else to rule one out.
    fn runs_needed(&self, runs: u64) -> Option<u64> {
        let (worse, interval) = (self.worse_percent(), self.change.interval?);
        let logarithm = |percent: f64| (percent / 100.0).ln_1p();
        let room = logarithm(worse)
            - if worse > self.threshold_percent + ROUNDING { 0.0 } else { logarithm(self.threshold_percent) };
        let reach = (logarithm(interval.high) - logarithm(interval.low)) / 2.0;
        let reach_with = |more: u64| reach * narrowing(more) / narrowing(runs);
        (runs + 1..MOST_RUNS).find(|&more| reach_with(more) < room.abs())
    }
}

/// An interval from `runs` runs a side is about this wide, in some unit: Student's t over the root of the runs.
fn narrowing(runs: u64) -> f64 {
    let freedom = 2.0 * (runs as f64 - 1.0);
    (2.576 + 4.9 / freedom + 20.0 / freedom.powi(2)) / (runs as f64).sqrt()
}

fn some_of<'a>(
    mut items: impl Iterator<Item = &'a Item>,
    text: impl Fn(&Item) -> String,
    gap: &str,
) -> String {
    let named: Vec<String> = items.by_ref().take(NAMED_ITEMS).map(text).collect();
    match items.count() {
        0 => named.join(gap),
        more => format!("{} and {more} more", named.join(gap)),
    }
}
