//! From sums to the values of the wanted fields.

use shared::number::expression::NoValue;

use super::fields::{Fields, Formula, Metric, Operand};
use super::metric::Origin;
use super::row::{Caveat, Field, Gap, Kind, Number, Presence, Value};
use super::totals::{Sum, Totals};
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
                Operand::Metric(position) => metric_value(
                    &fields.metrics[position],
                    self.outcomes[position],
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
            let (outcome, presence) = self.unasked(metric, outcome);
            metric_value(metric, outcome, names, presence)
        }));
        let is_new =
            |name| totals.sum(name).is_none() && fields.metrics.iter().all(|metric| metric.id != name);
        let derived = totals.derived.iter().filter(|&&(name, value)| value.is_some() && is_new(name));
        values.extend(
            derived.map(|&(name, _)| count_value(names.name(name), name, totals, names, Presence::Listed)),
        );
    }

    /// How a metric is shown where no fields were chosen.
    fn unasked(&self, metric: &Metric, outcome: Outcome) -> (Outcome, Presence) {
        match metric.origin {
            Origin::User => (outcome, Presence::Expected),
            Origin::Original if outcome.is_recorded || self.expects_originals => {
                (outcome, Presence::Expected)
            }
            Origin::Perf if outcome.number.is_ok() && outcome.caveat.is_none() => (outcome, Presence::Listed),
            Origin::Original | Origin::Perf => (Outcome::gap(Gap::Absent, metric.id), Presence::Unlisted),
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
        let mut outcome = Outcome::gap(Gap::Absent, metric.id);
        let mut gap: Option<(Gap, EventId)> = None;
        self.operands.clear();
        for operand in &formula.operands {
            let used = match *operand {
                Operand::Metric(earlier) => self.outcomes[earlier],
                Operand::Count(count) => {
                    match together.and_then(|sums| sums.iter().find(|sum| sum.name == count)) {
                        Some(sum) => Outcome { caveat: None, ..Outcome::of_sum(sum) },
                        None => Outcome { caveat: None, ..of_count(count, totals) },
                    }
                }
            };
            match used.number {
                Ok(number) => self.operands.push(number.to_f64()),
                Err(own) => gap = Some(gap.map_or(own, |first| first.min(own))),
            }
            outcome.coverage = lowest(outcome.coverage, used.coverage);
            outcome.modes = used.modes.into_iter().chain(outcome.modes).reduce(|a, b| a | b);
            outcome.caveat = outcome.caveat.or(used.caveat);
        }
        if let Some((gap, cause)) = gap {
            return Outcome::gap(gap, cause);
        }
        match caveat(formula, totals, together) {
            Ok(caveat) => outcome.caveat = caveat.or(outcome.caveat),
            Err(gap) => return Outcome::gap(gap, formula.counts().next().unwrap_or(metric.id)),
        }
        match formula.expression.evaluate(|index| Some(self.operands[index])) {
            Ok(number) => Outcome { number: Ok(Number::Real(number)), ..outcome },
            Err(NoValue::DivisionByZero) => {
                match self.operands.iter().rposition(|&value| value == 0.0).map(|zero| formula.operands[zero])
                {
                    Some(Operand::Count(count)) => Outcome::gap(Gap::Zero, count),
                    Some(Operand::Metric(_)) | None => Outcome::gap(Gap::Zero, metric.id),
                }
            }
            Err(_) => Outcome::gap(Gap::TooLarge, metric.id),
        }
    }
}

impl Outcome {
    fn gap(gap: Gap, cause: EventId) -> Self {
        Self { number: Err((gap, cause)), coverage: None, caveat: None, modes: None, is_recorded: true }
    }

    fn of_sum(sum: &Sum) -> Self {
        let number = sum.value().map(Number::Count).map_err(|why| (Gap::Uncounted(why), sum.name));
        Self {
            number,
            coverage: sum.running.filter(|_| number.is_ok()),
            caveat: (sum.has_holes && number.is_ok()).then_some(Caveat::Holes),
            modes: (!sum.name.is_time()).then_some(sum.modes),
            is_recorded: true,
        }
    }

    fn into_value(self, field: Field, names: &Names<'_>, presence: Presence) -> Value {
        let Self { coverage, caveat, modes, .. } = self;
        let number = self.number.map_err(|(gap, cause)| (gap, names.name(cause).clone()));
        Value { field, number, coverage, caveat, modes, spread_percent: None, presence }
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
        ..outcome.into_value(field, names, presence)
    }
}

fn metric_value(metric: &Metric, outcome: Outcome, names: &Names<'_>, presence: Presence) -> Value {
    let field = Field { name: metric.name.clone(), unit: metric.unit.clone(), kind: Kind::Metric };
    outcome.into_value(field, names, presence)
}

/// What speaks against setting a formula's counts against each other, or rules it out.
fn caveat(formula: &Formula, totals: &Totals, together: Option<&[Sum]>) -> Result<Option<Caveat>, Gap> {
    let (mut first, mut first_placed, mut first_event): (Option<&Sum>, Option<&Sum>, Option<&Sum>) =
        (None, None, None);
    let (mut intervals_differ, mut parts_differ, mut modes_differ) = (false, false, false);
    let (mut counts, mut most_intervals) = (0, 0);
    for sum in formula.counts().filter_map(|count| totals.sum(count)) {
        (counts, most_intervals) = (counts + 1, sum.intervals.max(most_intervals));
        intervals_differ |= sum.intervals != first.get_or_insert(sum).intervals;
        if !sum.name.is_run_time() {
            let other = first_placed.get_or_insert(sum);
            if sum.only_pmu != other.only_pmu {
                return Err(Gap::DifferentCores);
            }
            parts_differ |= sum.terms != other.terms;
        }
        if !sum.name.is_time() {
            let other = first_event.get_or_insert(sum);
            parts_differ |= sum.terms_by_core_type != other.terms_by_core_type;
            modes_differ |= sum.modes.user_and_kernel() != other.modes.user_and_kernel();
        }
    }
    Ok(match together {
        // Counting each event in a run of its own is a common way around multiplexing.
        Some([]) if intervals_differ => return Err(Gap::NeverTogether),
        Some([]) if counts > 1 => Some(Caveat::SeparateRuns),
        Some([shared, ..]) if most_intervals > shared.intervals => Some(Caveat::SomeIntervals),
        _ if parts_differ => Some(Caveat::DifferentParts),
        _ => modes_differ.then_some(Caveat::DifferentModes),
    })
}
