//! From sums to the values of the wanted fields.

use shared::number::expression::NoValue;

use super::fields::{Fields, Formula, Metric, Operand};
use super::metric::Origin;
use super::row::{Caveat, Field, Gap, Kind, Number, Presence, Value};
use super::totals::{Sum, Totals};
use crate::model::count::{CPU_CLOCK, CYCLES, INSTRUCTIONS, TASK_CLOCK};
use crate::model::event::Names;
use crate::model::ids::EventId;
use crate::model::interval::{Share, Uncounted, lowest};
use crate::model::label::Label;
use crate::model::spelling::Modes;

pub struct Evaluator<'a> {
    fields: &'a Fields,
    /// Live, an event is absent only if this CPU has none to ask for, which is worth saying.
    expects_originals: bool,
    /// Those of the metrics so far, for later ones to use.
    outcomes: Vec<Outcome>,
    /// The values of the current formula's names.
    operands: Vec<f64>,
}

/// A value without its names.
#[derive(Clone, Copy)]
struct Outcome {
    number: Result<Number, (Gap, EventId)>,
    coverage: Option<Share>,
    caveat: Option<Caveat>,
    modes: Option<Modes>,
    /// Whether perf was asked for all its events.
    is_recorded: bool,
    /// Whether it is made of `elapsed`, `user` or `sys`, and whether of anything else.
    uses_times: bool,
    uses_counts: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(fields: &'a Fields, expects_originals: bool) -> Self {
        Self { fields, expects_originals, outcomes: Vec::new(), operands: Vec::new() }
    }

    /// Replaces `values` by the chosen fields or else by every count, metric and value of perf's.
    pub fn values(&mut self, totals: &Totals, names: &Names<'_>, values: &mut Vec<Value>) {
        let fields = self.fields;
        self.outcomes.clear();
        for metric in &fields.metrics {
            let outcome = self.metric(metric, totals);
            self.outcomes.push(outcome);
        }
        values.clear();
        if let Some(chosen) = &fields.chosen {
            return values.extend(chosen.iter().map(|(name, operand)| match *operand {
                Operand::Count(count) => count_value(name, count, totals, names, Presence::Expected),
                Operand::Param(_) => unreachable!("only formulas are given parameters"),
                Operand::Metric(position) => metric_value(
                    &fields.metrics[position],
                    self.outcomes[position],
                    totals,
                    names,
                    Presence::Expected,
                ),
            }));
        }

        let mut sums: Vec<&Sum> = totals.sums().iter().collect();
        sums.sort_by_key(|sum| if sum.name.is_fixed() { (0, sum.name) } else { (sum.first_line, sum.name) });
        values.extend(sums.into_iter().map(|sum| {
            let presence = match sum.value() {
                Err(Uncounted::UnknownStart) => Presence::Unlisted,
                Err(Uncounted::UserModeOnly) => Presence::Listed,
                _ => Presence::Expected,
            };
            count_value(names.name(sum.name), sum.name, totals, names, presence)
        }));
        values.extend(fields.metrics.iter().zip(&self.outcomes).map(|(metric, &outcome)| {
            let (outcome, presence) = self.unasked(metric, outcome, totals);
            metric_value(metric, outcome, totals, names, presence)
        }));
        let is_new =
            |name| totals.sum(name).is_none() && fields.metrics.iter().all(|metric| metric.id != name);
        let derived = totals.derived.iter().filter(|&(&name, value)| value.is_some() && is_new(name));
        values.extend(
            derived.map(|(&name, _)| count_value(names.name(name), name, totals, names, Presence::Listed)),
        );
    }

    /// How a metric is shown where no fields were chosen.
    fn unasked(&self, metric: &Metric, outcome: Outcome, totals: &Totals) -> (Outcome, Presence) {
        let has_cpu_cost = || {
            let mut costs = [TASK_CLOCK, CPU_CLOCK, CYCLES, INSTRUCTIONS].into_iter();
            costs.any(|cost| totals.sum(cost).is_some_and(|sum| sum.value().is_ok()))
        };
        match metric.origin {
            Origin::User => (outcome, Presence::Expected),
            Origin::Original if outcome.is_recorded || self.expects_originals => {
                (outcome, Presence::Expected)
            }
            Origin::Perf if outcome.number.is_ok() && outcome.caveat.is_none() => (outcome, Presence::Listed),
            Origin::StandIn if outcome.number.is_ok() && !has_cpu_cost() => (outcome, Presence::Listed),
            Origin::Original | Origin::Perf | Origin::StandIn => {
                (Outcome::gap(Gap::Absent, metric.id), Presence::Unlisted)
            }
        }
    }

    fn metric(&mut self, metric: &Metric, totals: &Totals) -> Outcome {
        let formulas = &self.fields.formulas;
        let is_recorded = |count| totals.sum(count).is_some() || totals.derived(count).flatten().is_some();
        match metric.formulas.clone().find(|&position| formulas[position].counts().all(is_recorded)) {
            Some(position) => self.formula(metric, position, totals),
            None if totals.derived(metric.id).is_some() => of_count(metric.id, totals),
            None => Outcome { is_recorded: false, ..self.formula(metric, metric.formulas.start, totals) },
        }
    }

    fn formula(&mut self, metric: &Metric, position: usize, totals: &Totals) -> Outcome {
        let formula = &self.fields.formulas[position];
        let together = totals.together(position);
        // Counting each event in a run of its own is a common way around multiplexing.
        let is_of_passes = together.is_some_and(<[Sum]>::is_empty) && totals.runs > 1;
        let mut outcome = Outcome::gap(Gap::Absent, metric.id);
        let mut gap: Option<(Gap, EventId)> = None;
        self.operands.clear();
        for operand in &formula.operands {
            let (used, runs) = match *operand {
                Operand::Param(value) => (Outcome { number: Ok(Number::Real(value)), ..outcome }, 1),
                Operand::Metric(earlier) => (self.outcomes[earlier], 1),
                Operand::Count(count) => {
                    let shared = together.and_then(|sums| sums.iter().find(|sum| sum.name == count));
                    match shared.or_else(|| totals.sum(count)) {
                        Some(sum) => (Outcome::of_sum(sum), if is_of_passes { sum.summed_runs() } else { 1 }),
                        None => (of_count(count, totals), 1),
                    }
                }
            };
            match used.number {
                Ok(number) => self.operands.push(number.to_f64() / f64::from(runs)),
                Err(own) => gap = Some(gap.map_or(own, |first| first.min(own))),
            }
            outcome.coverage = lowest(outcome.coverage, used.coverage);
            outcome.modes = used.modes.into_iter().chain(outcome.modes).reduce(|a, b| a | b);
            outcome.caveat = outcome.caveat.or(used.caveat);
            outcome.uses_times |= used.uses_times;
            outcome.uses_counts |= used.uses_counts;
        }
        if let Some((gap, cause)) = gap {
            return Outcome::gap(gap, cause);
        }
        let caveat = match self.caveat(formula, totals, together) {
            _ if totals.has_last_counts && outcome.uses_times && outcome.uses_counts => Err(Gap::LastRun),
            Ok(Some(Caveat::SomeIntervals)) if !self.is_ratio(formula) => Err(Gap::NeverTogether),
            caveat => caveat,
        };
        match caveat {
            Ok(caveat) => outcome.caveat = caveat.or(outcome.caveat),
            Err(gap) => return Outcome::gap(gap, formula.counts().next().unwrap_or(metric.id)),
        }
        match formula.expression.evaluate(|index| Some(self.operands[index])) {
            Ok(number) => Outcome { number: Ok(Number::Real(number)), ..outcome },
            Err(NoValue::DivisionByZero) => {
                match self.operands.iter().rposition(|&value| value == 0.0).map(|zero| formula.operands[zero])
                {
                    Some(Operand::Count(count)) => Outcome::gap(Gap::Zero, count),
                    Some(Operand::Metric(_) | Operand::Param(_)) | None => Outcome::gap(Gap::Zero, metric.id),
                }
            }
            Err(_) => Outcome::gap(Gap::TooLarge, metric.id),
        }
    }

    /// Whether twice the counts give the same value, so that a part of the intervals can stand for all.
    fn is_ratio(&self, formula: &Formula) -> bool {
        let scaled = |factor: f64| {
            formula.expression.evaluate(|index| match formula.operands[index] {
                Operand::Count(_) => Some(self.operands[index] * factor),
                Operand::Metric(_) | Operand::Param(_) => Some(self.operands[index]),
            })
        };
        scaled(1.0) == scaled(2.0)
    }

    /// Returns what speaks against setting a formula's counts against each other, or what rules it out.
    fn caveat(
        &self,
        formula: &Formula,
        totals: &Totals,
        together: Option<&[Sum]>,
    ) -> Result<Option<Caveat>, Gap> {
        let (mut first_placed, mut first_event, mut first_unnamed) =
            (None::<&Sum>, None::<&Sum>, None::<&Sum>);
        let (mut counts, mut leaves_intervals_out, mut parts_differ) = (0, false, false);
        for whole in formula.counts().filter_map(|count| totals.sum(count)) {
            let sum =
                together.and_then(|sums| sums.iter().find(|sum| sum.name == whole.name)).unwrap_or(whole);
            counts += 1;
            leaves_intervals_out |= whole.intervals > sum.intervals || whole.value().is_err();
            if totals.has_several_commands && whole.runs < totals.runs {
                return Err(Gap::DifferentCommands);
            }
            if sum.name.has_places() {
                let other = first_placed.get_or_insert(sum);
                if sum.only_pmu != other.only_pmu {
                    return Err(Gap::DifferentCores);
                } else if sum.surely_covers_other_places_than(other) {
                    return Err(Gap::NeverTogether);
                }
                parts_differ |= sum.has_other_places_than(other);
            }
            if sum.name.is_time() {
                continue;
            }
            let other = first_event.get_or_insert(sum);
            parts_differ |= (sum.terms_by_core_type > sum.terms) != (other.terms_by_core_type > other.terms);
            // Whoever writes `{cycles:k}/{cycles}` means it.
            if self.fields.vocabulary.overrides.iter().all(|given| given.count != sum.name)
                && sum.modes.user_and_kernel() != first_unnamed.get_or_insert(sum).modes.user_and_kernel()
            {
                return Err(Gap::DifferentModes);
            }
        }
        Ok(match together {
            Some([]) if counts > 1 && totals.runs < 2 => return Err(Gap::NeverTogether),
            Some([]) if counts > 1 => Some(Caveat::SeparateRuns),
            _ if leaves_intervals_out => Some(Caveat::SomeIntervals),
            _ => parts_differ.then_some(Caveat::DifferentParts),
        })
    }
}

impl Outcome {
    fn gap(gap: Gap, cause: EventId) -> Self {
        let (coverage, caveat, modes) = (None, None, None);
        Self {
            number: Err((gap, cause)),
            coverage,
            caveat,
            modes,
            is_recorded: true,
            uses_times: false,
            uses_counts: false,
        }
    }

    fn of_sum(sum: &Sum) -> Self {
        let number = sum.value().map(Number::Count).map_err(|why| (Gap::Uncounted(why), sum.name));
        Self {
            number,
            coverage: sum.running.filter(|_| number.is_ok()),
            caveat: None,
            modes: (!sum.name.is_time()).then_some(sum.modes),
            is_recorded: true,
            uses_times: sum.name.is_run_time(),
            uses_counts: !sum.name.is_run_time(),
        }
    }

    fn into_value(self, field: Field, totals: &Totals, names: &Names<'_>, presence: Presence) -> Value {
        let Self { coverage, caveat, modes, .. } = self;
        let number = self.number.map_err(|(gap, cause)| (gap, names.name(cause).clone()));
        let is_of_last_run = totals.has_last_counts && !self.uses_times;
        Value {
            field,
            number,
            coverage,
            caveat,
            modes,
            spread_percent: None,
            is_of_last_run,
            runs: 1,
            presence,
        }
    }
}

/// A count or, failing that, perf's own value of that name.
fn of_count(name: EventId, totals: &Totals) -> Outcome {
    totals.sum(name).map(Outcome::of_sum).unwrap_or_else(|| match totals.derived(name) {
        Some(Some(value)) => Outcome { number: Ok(Number::Real(value)), ..Outcome::gap(Gap::Absent, name) },
        Some(None) => Outcome { is_recorded: false, ..Outcome::gap(Gap::Summed, name) },
        None => Outcome { is_recorded: false, ..Outcome::gap(Gap::Absent, name) },
    })
}

fn count_value(
    label: &Label,
    name: EventId,
    totals: &Totals,
    names: &Names<'_>,
    presence: Presence,
) -> Value {
    let (outcome, sum) = (of_count(name, totals), totals.sum(name));
    let is_derived = matches!(outcome.number, Ok(Number::Real(_)) | Err((Gap::Summed, _)));
    let kind = if is_derived { Kind::Metric } else { Kind::Count };
    let field = Field { name: label.clone(), unit: names.unit(name).clone(), kind };
    Value {
        spread_percent: sum.and_then(|sum| sum.spread_percent),
        ..outcome.into_value(field, totals, names, presence)
    }
}

fn metric_value(
    metric: &Metric,
    outcome: Outcome,
    totals: &Totals,
    names: &Names<'_>,
    presence: Presence,
) -> Value {
    let field = Field { name: metric.name.clone(), unit: metric.unit.clone(), kind: Kind::Metric };
    outcome.into_value(field, totals, names, presence)
}
