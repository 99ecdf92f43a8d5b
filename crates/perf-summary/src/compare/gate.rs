//! What the shared gate judges of a comparison: the summary's fields, and the functions that stand out.

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::experiment::{Field, Gate, Gating, Item, Params, Row, Summary, Verdict};
use shared::number::statistics::{Change, Interval};

use super::fields::{self, COST, MICROS_PER_OP, OPS_PER_SEC, WALL};
use super::{Comparison, doubts};

pub const FUNCTIONS: &str = "functions";
/// The gate's name for the field `cost`.
pub const TOTAL: &str = "total";
/// The default threshold where a side has one run, which cannot show how slow its machine was.
const ONE_RUN_PERCENT: f64 = 20.0;

#[derive(Clone, Debug)]
pub struct Rules {
    /// `--gate`, if it was given.
    pub named: Option<Vec<&'static str>>,
    pub threshold_percent: f64,
    pub is_threshold_given: bool,
    /// `--fail-on-regression`
    pub is_enforced: bool,
}

/// A comparison, with its rows of the summary.
#[derive(Clone, Copy)]
pub struct Compared<'a> {
    pub comparison: &'a Comparison<'a>,
    /// Cost comes first.
    pub rows: &'a [Row],
}

/// The names that `--gate` takes.
pub fn item_names() -> impl Iterator<Item = &'static str> {
    [FUNCTIONS].into_iter().chain(fields::names().map(item_name))
}

pub fn item_name(field: &str) -> &str {
    if field == COST { TOTAL } else { field }
}

impl Rules {
    /// `all` has the configurations that have a baseline, and are not that baseline themselves.
    pub fn judge(&self, summary: &Summary, all: &[Compared<'_>], warnings: &mut Warnings) -> Result<Gate> {
        if all.is_empty() {
            // The shared gate says why there is nothing to judge.
            return Gate::of(summary, self.threshold_percent, |_| Gating::Off, warnings);
        }
        // `--where` may have left fields out, and the functions go with the cost.
        let is_kept = |name: &str| {
            let name = if name == FUNCTIONS { TOTAL } else { name };
            summary.fields.iter().any(|field| item_name(&field.name) == name)
        };
        let (mut items, mut faults) = (Vec::new(), Vec::new());
        for &one in all {
            let mut own = self.items(one, warnings)?;
            own.retain(|item| is_kept(&item.field.name));
            let watches_throughput = own.iter().any(|item| fields::is_throughput(&item.field.name));
            let threshold = self.threshold_percent_of(one.comparison);
            let fault = doubts::broken_run(one.comparison, threshold).or_else(|| {
                doubts::less_work(one, threshold).filter(|_| self.has(TOTAL) && !watches_throughput)
            });
            let doubt = fault.clone().or_else(|| doubts::other_work(one.comparison));
            own.iter_mut().for_each(|item| item.doubt = doubt.clone().or(item.doubt.take()));
            faults.extend(fault.map(|fault| (&one.rows[0].params, fault)));
            items.extend(own);
        }
        let gate = Gate::new(items)?;
        let is_open = |params: &Params| gate.verdict_at(params) != Some(Verdict::Regression);
        match faults.into_iter().find(|(params, _)| self.is_enforced && is_open(params)) {
            Some((_, fault)) => bail!("the gate cannot pass {fault}"),
            None => Ok(gate),
        }
    }

    pub fn threshold_percent_of(&self, comparison: &Comparison<'_>) -> f64 {
        let is_usual = self.is_threshold_given || comparison.has_repeats();
        if is_usual { self.threshold_percent } else { ONE_RUN_PERCENT }
    }

    /// Whether a field is gated. `is_together` says that times come from a few rounds beside the pairs.
    pub fn gating(&self, field: &str, is_together: bool) -> Gating {
        let is_usual = [COST, WALL].contains(&field) || fields::is_throughput(field);
        match &self.named {
            Some(named) if named.contains(&item_name(field)) => Gating::Required,
            None if field == COST => Gating::Required,
            None if is_usual && is_together => Gating::Advisory,
            None if is_usual => Gating::IfMeasured,
            _ => Gating::Off,
        }
    }

    fn has(&self, name: &str) -> bool {
        self.named.as_ref().is_none_or(|named| named.contains(&name))
    }

    fn items(&self, one: Compared<'_>, warnings: &mut Warnings) -> Result<Vec<Item>> {
        let Compared { comparison, rows } = one;
        let threshold = self.threshold_percent_of(comparison);
        let total = total_item(one, threshold)?;
        let mut items = Vec::new();
        items.extend(self.has(FUNCTIONS).then(|| functions_item(comparison, &total)).transpose()?);
        items.extend(self.has(TOTAL).then_some(total));

        let has_rate = fields::row(rows, OPS_PER_SEC).change.percent.is_some();
        let says_nothing_new = |field: &str| {
            comparison.is_of_a_part()
                || field == WALL && !comparison.has_equal_operations()
                || field == MICROS_PER_OP && has_rate
        };
        let gating = |field: &Field| match self.gating(&field.name, comparison.is_together()) {
            Gating::IfMeasured | Gating::Advisory if says_nothing_new(&field.name) => Gating::Off,
            gating => gating,
        };
        let others = Summary::of_rows(rows[1..].to_vec(), Vec::new(), None, warnings);
        items.extend(Gate::items_of(&others, |_| threshold, gating, warnings)?);
        Ok(items)
    }
}

fn total_item(Compared { comparison, rows }: Compared<'_>, threshold: f64) -> Result<Item> {
    let mut item = Item::of(&rows[0], threshold)?;
    let may_be_chance = !comparison.has_repeats() && item.worse_percent() > threshold;
    if let Some(doubt) = doubts::sampling_noise(comparison).filter(|_| may_be_chance) {
        // A change within noise trips nothing.
        let mut change = item.change;
        change.p_value = Some(1.0);
        item = Item::new(item.params, item.field, change, threshold);
        item.doubt = Some(doubt.to_owned());
    }
    TOTAL.clone_into(&mut item.field.name);
    Ok(item)
}

fn functions_item(comparison: &Comparison<'_>, total: &Item) -> Result<Item> {
    let (net, threshold) = (comparison.changes.net, total.threshold_percent);
    // No function can add more than all of them together do.
    let total_alone = Gate::new(vec![total.clone()])?;
    let most = total_alone.items()[0].worst_percent().filter(|_| total_alone.verdict() == Verdict::Pass);
    let missing = comparison.runs.iter().map(|run| run.missing_percent()).fold(0.0, f64::max);
    let high = (net.high() + missing).min(most.unwrap_or(f64::INFINITY).max(net.percent + net.margin));
    let goes_by_threshold =
        comparison.is_one_on_one() && net.percent > threshold && net.low() <= 0.0 && !net.has_moved;

    let mut change = Change::default();
    change.percent = Some(net.percent);
    change.interval =
        (high.is_finite() && !goes_by_threshold).then(|| Interval { low: net.low().max(-100.0), high });
    let mut item = Item::new(total.params.clone(), Field::new(FUNCTIONS, ""), change, threshold);
    item.doubt = (!comparison.changes.shows_speed && most.is_none()).then(|| {
        "too few functions have samples to tell a change of code from the machine's speed; \
         repeat the runs, and gate the total"
            .to_owned()
    });
    Ok(item)
}
