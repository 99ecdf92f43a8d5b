//! Which kind of round comes next, and when `-r auto` has seen enough.

use super::{Repeat, Side};
use crate::experiment::{Better, Field, Gate, Gating, Item, Params, Row, Verdict};
use crate::number::quantity;
use crate::number::statistics::{Estimate, Interval, Moments, Observation, Sample};

/// The spread of fewer rounds is too often small by chance.
const LEAST_ROUNDS: u32 = 10;
/// With fewer there is no spread at all, so these are made whatever the budget.
const ROUNDS_PAST_BUDGET: u32 = 2;
/// Without a gate, a mean or a change is known once its interval reaches no further than this, in percent.
const WANTED_PERCENT: f64 = 1.0;
/// A large change is known well enough at this share of itself.
const WANTED_SHARE: f64 = 0.1;
/// Under `--together`: the least rounds in which each command runs alone, and the pairs for each further one.
const LEAST_ALONE: u32 = 3;
const PAIRS_FOR_ONE_ALONE: u32 = 16;
/// An advisory field gets more rounds alone if it looks this many percent worse, with and without such a p-value.
const SUSPICIOUS_PERCENT: [f64; 2] = [10.0, 30.0];
const SUSPICIOUS_P_VALUE: f64 = 0.2;
const MOST_ALONE_ON_SUSPICION: u32 = 20;
/// Before a pass, so does one that could hide a rise of this many percent, up to this many rounds.
const BLIND_PERCENT: f64 = 25.0;
const MOST_ALONE_IF_BLIND: u32 = 10;

/// What `-r auto` wants to know.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    /// Without a gate, only the first that has values and is not advisory counts.
    pub fields: Vec<(Field, Gating)>,
    /// That of the gate, if there is one.
    pub threshold_percent: Option<f64>,
}

/// Each value with its round.
type Series = Vec<(f64, u32)>;

/// The values of the goal's fields so far.
pub struct Tally<'a> {
    goal: &'a Goal,
    /// By configuration, field and side.
    values: Vec<Vec<[Series; 2]>>,
    together: bool,
    /// Under `--together`, those of pairs.
    rounds: u32,
    rounds_alone: u32,
    next_look: u32,
    has_suspicion: bool,
}

impl<'a> Tally<'a> {
    pub fn new(goal: &'a Goal, configurations: usize, together: bool) -> Self {
        let values = vec![vec![Default::default(); goal.fields.len()]; configurations];
        Self {
            goal,
            values,
            together,
            rounds: 0,
            rounds_alone: 0,
            next_look: LEAST_ROUNDS,
            has_suspicion: false,
        }
    }

    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// Whether the next round is one of pairs; `None` if there is to be no other.
    pub fn next_round(&self, repeat: Repeat, is_budget_spent: bool) -> Option<bool> {
        let (most, least_alone) = match repeat {
            Repeat::Rounds(rounds) => (rounds, LEAST_ALONE),
            Repeat::Auto if is_budget_spent => (ROUNDS_PAST_BUDGET, ROUNDS_PAST_BUDGET),
            Repeat::Auto => (u32::MAX, LEAST_ALONE),
        };
        if self.rounds >= most {
            return (self.together && self.rounds_alone < least_alone).then_some(false);
        }
        let due = match self.has_suspicion {
            true => self.rounds,
            false => (self.rounds / 3).min(LEAST_ALONE + self.rounds / PAIRS_FOR_ONE_ALONE),
        };
        Some(self.together && self.rounds_alone >= due)
    }

    pub fn add(&mut self, configuration: usize, side: Side, round: u32, values: &[Option<f64>]) {
        for (sides, value) in self.values[configuration].iter_mut().zip(values) {
            sides[side as usize].extend(value.map(|value| (value, round)));
        }
    }

    pub fn end_round(&mut self, is_together: bool) {
        *if is_together == self.together { &mut self.rounds } else { &mut self.rounds_alone } += 1;
    }

    /// Whether the goal is reached. A look costs time and risks a false alarm, so looks grow rarer.
    pub fn look(&mut self) -> bool {
        if self.rounds < self.next_look && !self.has_suspicion {
            return false;
        }
        self.next_look = self.rounds + 1 + self.rounds / 20;
        match self.goal.threshold_percent {
            Some(threshold) if !self.values.iter().flatten().all(|[_, baseline]| baseline.is_empty()) => {
                self.is_verdict_sure(threshold)
            }
            _ => (0..self.values.len()).filter_map(|at| self.main_row(at)).all(|row| is_known(&row)),
        }
    }

    /// The gate trips on an estimate past its threshold. To stop on that would catch every estimate that strays
    /// there for a while, so the whole interval must lie on one side of the threshold.
    fn is_verdict_sure(&mut self, threshold: f64) -> bool {
        let (mut items, mut configurations) = (Vec::new(), Vec::new());
        for configuration in 0..self.values.len() {
            for (row, gating) in self.rows(configuration).filter(|(row, _)| row.baseline.is_some()) {
                // More rounds would not mend what the gate refuses to judge.
                let Ok(mut item) = Item::of(&row, threshold) else { return true };
                item.is_advisory = gating == Gating::Advisory;
                items.push(item);
                configurations.push(configuration);
            }
        }
        let Ok(gate) = Gate::new(items) else { return true };
        let is_open = |item: &Item| item.worst_percent().is_some_and(|worst| worst > threshold);
        let is_suspicious = |item: &Item| {
            let is_more_than_noise = item.change.p_value.is_none_or(|p| p < SUSPICIOUS_P_VALUE);
            let least = if is_more_than_noise { SUSPICIOUS_PERCENT[0] } else { SUSPICIOUS_PERCENT[1] };
            let looks_worse = item.worse_percent() > threshold.max(least);
            (looks_worse || item.verdict == Verdict::Regression)
                && self.rounds_alone < MOST_ALONE_ON_SUSPICION
        };
        let rounds = |item: &Item| if item.is_advisory { self.rounds_alone } else { self.rounds };
        let (mut is_sure, mut has_suspicion) = (true, false);
        let judged: Vec<(usize, &Item)> = configurations.into_iter().zip(gate.items()).collect();
        for items in judged.chunk_by(|a, b| a.0 == b.0) {
            let items = || items.iter().map(|(_, item)| *item);
            if !items().any(|item| is_surely_past(item, threshold, rounds(item))) {
                is_sure &= !items().any(|item| !item.is_advisory && is_open(item));
                has_suspicion |= items().any(|item| item.is_advisory && is_suspicious(item));
            }
        }
        let is_blind =
            |item: &Item| item.is_advisory && item.worst_percent() > Some(threshold.max(BLIND_PERCENT));
        let is_about_to_pass = is_sure && gate.verdict() != Verdict::Regression;
        has_suspicion |=
            is_about_to_pass && self.rounds_alone < MOST_ALONE_IF_BLIND && gate.items().iter().any(is_blind);
        self.has_suspicion = has_suspicion;
        is_sure && !has_suspicion
    }

    /// `task-clock +1.02% (+0.61 to +1.43)`, for the progress line. In a sweep it is that of the first values.
    pub fn estimate(&self) -> Option<String> {
        let row = self.main_row(0)?;
        let (name, sample) = (&row.field.name, row.sample.as_ref()?);
        Some(match row.change.percent.zip(row.change.interval) {
            Some((percent, Interval { low, high })) => {
                format!("{name} {percent:+.2}% ({low:+.2} to {high:+.2})")
            }
            None => {
                let (low, high) = Estimate::of_mean(sample.moments())?.bounds();
                let [mean, low, high] =
                    [sample.mean(), low, high].map(|at| quantity::text(at, None, &row.field.unit));
                format!("{name} {mean} ({low} to {high})")
            }
        })
    }

    fn main_row(&self, configuration: usize) -> Option<Row> {
        self.rows(configuration).find(|(_, gating)| *gating != Gating::Advisory).map(|(row, _)| row)
    }

    /// Those that have values.
    fn rows(&self, configuration: usize) -> impl Iterator<Item = (Row, Gating)> {
        let observe =
            |&(value, round): &(f64, u32)| Observation { moments: Moments::one(value), round: Some(round) };
        self.goal.fields.iter().zip(&self.values[configuration]).filter_map(
            move |((field, gating), sides)| {
                let [new, baseline] = sides.each_ref().map(|values| Sample::of(values.iter().map(observe)));
                Some((Row::new(Params::default(), field.clone(), Some(new?), baseline, false), *gating))
            },
        )
    }
}

/// Every look is a chance for a false alarm, most of all an early one, whose spread may be small by luck.
/// So the interval must also stay clear of zero when it is widened: 2.2 times at 10 rounds, 1.3 times at 100.
fn is_surely_past(item: &Item, threshold: f64, rounds: u32) -> bool {
    let Some((percent, Interval { low, high })) = item.change.percent.zip(item.change.interval) else {
        return item.verdict == Verdict::Regression;
    };
    let (worse, least) = if item.field.better == Better::Lower { (percent, low) } else { (-percent, -high) };
    let logarithm = |percent: f64| (percent / 100.0).ln_1p();
    let reach = (logarithm(worse) - logarithm(least)) * (1.2 + 10.0 / f64::from(rounds));
    item.verdict == Verdict::Regression && least > threshold && logarithm(worse) > reach
}

fn is_known(row: &Row) -> bool {
    if let Some((percent, Interval { low, high })) = row.change.percent.zip(row.change.interval) {
        return (high - low) / 2.0 <= WANTED_PERCENT.max(percent.abs() * WANTED_SHARE);
    }
    let mean = row.sample.as_ref().and_then(|sample| Estimate::of_mean(sample.moments()));
    mean.is_none_or(|mean| mean.bounds().1 - mean.centre <= mean.centre.abs() * WANTED_PERCENT / 100.0)
}
