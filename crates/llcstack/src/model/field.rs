//! The fields that `--fields` and `--metric` ask for.

use anyhow::Result;
use shared::experiment::{Field, Selection, divides_by_time, nearest_name, unknown_field};
use shared::number::expression::{Expression, Metric};

use crate::model::counters::{CLOCK, Catalog};

pub const LATENCY: &str = "latency";
pub const REQUESTS: &str = "requests";
pub const TIME: &str = "time";

pub const BUILT_IN: [(&str, Formula); 11] = [
    (LATENCY, Formula::Latency),
    (REQUESTS, Formula::Requests),
    (TIME, Formula::Time),
    ("instructions", Formula::Instructions),
    ("cycles", Formula::Cycles),
    ("ipc", Formula::Ipc),
    ("branch-mpki", Formula::BranchMpki),
    ("l1i-mpki", Formula::CacheMpki("L1-I")),
    ("l1d-mpki", Formula::CacheMpki("L1-D")),
    ("l2-mpki", Formula::CacheMpki("L2")),
    ("l3-mpki", Formula::CacheMpki("L3")),
];

/// The unit of latency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Ns,
    /// Of each core's configured frequency.
    Cycles,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ns => "ns",
            Self::Cycles => "cycles",
        }
    }
}

/// How a field is worked out.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Latency,
    Requests,
    Time,
    Instructions,
    Cycles,
    Ipc,
    BranchMpki,
    CacheMpki(&'static str),
    /// A counter or, if the run has one of that name, a parameter.
    Counter(String),
    /// A user's own, with the position of the earlier formula that each of its names stands for.
    Metric(Expression, Vec<usize>),
}

/// A field in the output.
pub struct ShownField {
    pub field: Field,
    /// A position in [`Fields::formulas`].
    pub formula: usize,
    /// A field that the user did not ask for only accompanies the latency, so its absence draws no warning.
    pub is_asked: bool,
}

pub struct Fields {
    /// The formulas of the fields that are shown, and of the operands of metrics.
    pub formulas: Vec<Formula>,
    pub shown: Vec<ShownField>,
    pub unit: Unit,
}

impl Fields {
    /// The named fields in their order, then the other metrics. Any name that is no field is taken for a counter's.
    pub fn new(selection: &Selection, unit: Unit) -> Result<Self> {
        selection.check_metrics(|name| built_in(name).is_some())?;
        let mut fields = Self { formulas: Vec::new(), shown: Vec::new(), unit };
        let mut defined: Vec<(&str, usize)> = Vec::new();
        for Metric { name, expression } in &selection.metrics {
            let operands = expression.names().iter().map(|name| fields.formula_of(name, &defined)).collect();
            defined.push((name, fields.formulas.len()));
            fields.formulas.push(Formula::Metric(expression.clone(), operands));
        }
        let names = selection.names.clone().unwrap_or_else(|| vec![LATENCY.to_owned()]);
        for name in names.iter().map(String::as_str).chain(defined.iter().map(|(name, _)| *name)) {
            fields.show(name, &defined, true);
        }
        let shown = fields.shown.iter().map(|shown| shown.field.name.as_str());
        selection.check_directions(&shown.collect::<Vec<_>>())?;
        for position in 0..fields.shown.len() {
            let formula = fields.shown[position].formula;
            let is_rate = matches!(fields.formulas[formula], Formula::Metric(..))
                && divides_by_time(|slowdown| fields.made_up_value(formula, slowdown));
            let field = &mut fields.shown[position].field;
            let stated = selection.direction(&field.name);
            (field.better, field.has_direction) =
                (stated.unwrap_or(field.better), stated.is_some() || !is_rate);
        }
        Ok(fields)
    }

    /// Latency alone misleads a comparison: it can triple in a run that is twice as fast, because few requests are left.
    pub fn accompany_latency(&mut self) {
        if self.position(LATENCY).is_some() {
            for name in [REQUESTS, TIME] {
                self.show(name, &[], false);
            }
        }
    }

    /// Returns the field's position in [`Fields::shown`].
    pub fn position(&self, name: &str) -> Option<usize> {
        self.shown.iter().position(|shown| shown.field.name == name)
    }

    pub fn needs_frequencies(&self) -> bool {
        let counts_cycles = |formula| matches!(formula, &Formula::Cycles | &Formula::Ipc);
        self.unit == Unit::Cycles || self.formulas.iter().any(counts_cycles)
    }

    /// Whether a run without uncore statistics has none of the fields that were asked for.
    pub fn needs_uncore(&self) -> bool {
        let mut asked = self.shown.iter().filter(|shown| shown.is_asked);
        asked.all(|shown| matches!(self.formulas[shown.formula], Formula::Latency | Formula::Requests))
    }

    /// Square roots keep the values from cancelling each other out.
    fn made_up_value(&self, formula: usize, slowdown: f64) -> Option<f64> {
        let value = (formula as f64 + 2.0).sqrt();
        match &self.formulas[formula] {
            Formula::Time | Formula::Cycles | Formula::Latency => Some(value * slowdown),
            Formula::Counter(name) if name.contains("time") || name.contains("cycle") => {
                Some(value * slowdown)
            }
            Formula::Ipc => Some(value / slowdown),
            Formula::Metric(expression, operands) => {
                expression.evaluate(|at| self.made_up_value(operands[at], slowdown)).ok()
            }
            _ => Some(value),
        }
    }

    /// Whether the formula's value over all cores is the sum of those on each. A metric is taken for a sum if it
    /// doubles with the sums in it: `{cycles}/1e6` does, and `{L3.load-misses}/{L3.loads}` does not.
    pub fn is_sum(&self, formula: usize) -> bool {
        match &self.formulas[formula] {
            Formula::Requests | Formula::Instructions | Formula::Cycles | Formula::Ipc => true,
            Formula::Counter(name) => name.contains('.') && name != CLOCK,
            Formula::Latency | Formula::Time | Formula::BranchMpki | Formula::CacheMpki(_) => false,
            Formula::Metric(expression, operands) => {
                let with_sums_times = |factor: f64| {
                    let operand = |at: usize| {
                        (at as f64 + 2.0).sqrt() * if self.is_sum(operands[at]) { factor } else { 1.0 }
                    };
                    expression.evaluate(|at| Some(operand(at))).ok()
                };
                with_sums_times(1.0).is_some_and(|once| with_sums_times(2.0) == Some(2.0 * once))
            }
        }
    }

    /// The names that were taken for counters'.
    pub fn counter_names(&self) -> impl Iterator<Item = &str> {
        self.formulas.iter().filter_map(|formula| match formula {
            Formula::Counter(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The error for a name that is no field, and no counter of any run. `catalog` is the whole of one run's.
    pub fn unknown(&self, name: &str, catalog: &Catalog) -> anyhow::Error {
        let metrics =
            self.shown.iter().filter(|shown| matches!(self.formulas[shown.formula], Formula::Metric(..)));
        let metrics: Vec<&str> = metrics.map(|shown| shown.field.name.as_str()).collect();
        let counters = || catalog.iter().map(|(_, name)| name);
        // Users forget the object, as in `load-misses` for `L3.load-misses`, and spelling alone would not find that.
        let in_object =
            counters().find(|known| known.split_once('.').is_some_and(|(_, metric)| metric == name));
        let known =
            BUILT_IN.map(|(name, _)| name).into_iter().chain(metrics.iter().copied()).chain(counters());
        unknown_field(
            name,
            in_object.or(nearest_name(name, known)),
            "--show-counters lists the fields and counters",
        )
    }

    fn show(&mut self, name: &str, metrics: &[(&str, usize)], is_asked: bool) {
        if self.position(name).is_some() {
            return;
        }
        let formula = self.formula_of(name, metrics);
        let unit = match name {
            LATENCY => self.unit.name(),
            TIME => "ns",
            _ => "",
        };
        let field =
            Field::new(name, unit).higher_is_better(self.formulas[formula] == Formula::Ipc).steady(true);
        self.shown.push(ShownField { field, formula, is_asked });
    }

    fn formula_of(&mut self, name: &str, metrics: &[(&str, usize)]) -> usize {
        if let Some(&(_, position)) = metrics.iter().find(|(metric, _)| *metric == name) {
            return position;
        }
        let formula = built_in(name).unwrap_or_else(|| Formula::Counter(name.to_owned()));
        self.formulas.iter().position(|known| *known == formula).unwrap_or_else(|| {
            self.formulas.push(formula);
            self.formulas.len() - 1
        })
    }
}

fn built_in(name: &str) -> Option<Formula> {
    BUILT_IN.into_iter().find(|(known, _)| *known == name).map(|(_, formula)| formula)
}
