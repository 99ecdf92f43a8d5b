//! The fields that are wanted, with their names looked up once for all files.

use std::ops::Range;

use anyhow::Result;
use indexmap::IndexMap;
use shared::base::text::list;
use shared::experiment::{Params, Selection, nearest_name, unknown_field};
use shared::number::expression::Expression;

use super::metric::{BUILT_IN, Origin};
use crate::model::count::{self, COUNTS};
use crate::model::event::{Override, Vocabulary};
use crate::model::ids::EventId;
use crate::model::label::Label;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    /// Or a value that perf derived.
    Count(EventId),
    /// A position in [`Fields::metrics`].
    Metric(usize),
    /// The value of a parameter of the run.
    Param(f64),
}

#[derive(Clone, Debug)]
pub struct Metric {
    pub name: Label,
    /// Under which perf's own metric of that name is found, as that of `-M IPC` is.
    pub id: EventId,
    pub unit: Label,
    pub origin: Origin,
    /// Positions in [`Fields::formulas`].
    pub formulas: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub expression: Expression,
    /// One for each of the expression's names.
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub struct Fields {
    pub vocabulary: Vocabulary,
    /// Each comes after those that it uses.
    pub metrics: Vec<Metric>,
    pub formulas: Vec<Formula>,
    /// `None` for all that there is.
    pub chosen: Option<Vec<(Label, Operand)>>,
    /// How each count was first spelt, which is how perf is asked for it.
    pub spellings: IndexMap<EventId, String>,
    pub legacy_stall_ratios: bool,
    /// The counts and metrics that fields and formulas name.
    named: Vec<EventId>,
}

impl Formula {
    pub fn counts(&self) -> impl Iterator<Item = EventId> + Clone {
        self.operands.iter().filter_map(|operand| match *operand {
            Operand::Count(count) => Some(count),
            Operand::Metric(_) | Operand::Param(_) => None,
        })
    }
}

impl Fields {
    pub fn new(selection: &Selection, overrides: Vec<Override>, legacy_stall_ratios: bool) -> Result<Self> {
        selection.check_metrics(|name| fixed_names().any(|fixed| fixed == name))?;
        let chosen = selection.names.as_ref();
        let mut fields = Self {
            vocabulary: Vocabulary::new(overrides),
            metrics: Vec::new(),
            formulas: Vec::new(),
            chosen: None,
            spellings: IndexMap::new(),
            legacy_stall_ratios,
            named: Vec::new(),
        };
        for built_in in BUILT_IN.iter().filter(|_| chosen.is_none()) {
            fields.operand(built_in.name)?;
        }
        for own in &selection.metrics {
            fields.add_metric(&own.name, "", Origin::User, vec![own.expression.clone()])?;
        }
        let choose = |name: &String| Ok((Label::from(&**name), fields.operand(name)?));
        fields.chosen = chosen.map(|names| names.iter().map(choose).collect::<Result<_>>()).transpose()?;
        fields.named =
            fields.spellings.keys().chain(fields.metrics.iter().map(|metric| &metric.id)).copied().collect();
        Ok(fields)
    }

    fn operand(&mut self, name: &str) -> Result<Operand> {
        if let Some(position) = self.metrics.iter().position(|metric| &*metric.name == name) {
            return Ok(Operand::Metric(position));
        }
        if let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.name == name) {
            let formulas = built_in.formulas(self.legacy_stall_ratios).iter().map(|text| text.parse());
            return self.add_metric(
                name,
                built_in.unit,
                built_in.origin,
                formulas.collect::<Result<_, _>>()?,
            );
        }
        let count = self.vocabulary.add(name);
        self.spellings.entry(count).or_insert_with(|| name.to_owned());
        Ok(Operand::Count(count))
    }

    fn add_metric(
        &mut self,
        name: &str,
        unit: &str,
        origin: Origin,
        ways: Vec<Expression>,
    ) -> Result<Operand> {
        let mut own = Vec::new();
        for expression in ways {
            let operands = expression.names().iter().map(|name| self.operand(name)).collect::<Result<_>>()?;
            own.push(Formula { expression, operands });
        }
        let formulas = self.formulas.len()..self.formulas.len() + own.len();
        self.formulas.extend(own);
        let id = self.vocabulary.add_name(name);
        self.metrics.push(Metric { name: name.into(), id, unit: unit.into(), origin, formulas });
        Ok(Operand::Metric(self.metrics.len() - 1))
    }

    /// Returns the fields with numbers in place of the parameters that metrics name, if they name any.
    pub fn with_params(&self, params: &Params) -> Option<Self> {
        let value = |count: EventId| params.number(self.spellings.get(&count).filter(|_| !count.is_fixed())?);
        self.spellings.keys().copied().find_map(value)?;
        let mut fields = self.clone();
        let own = self.metrics.iter().filter(|metric| metric.origin == Origin::User);
        for position in own.flat_map(|metric| metric.formulas.clone()) {
            for operand in &mut fields.formulas[position].operands {
                if let Operand::Count(count) = *operand {
                    *operand = value(count).map_or(*operand, Operand::Param);
                }
            }
        }
        Some(fields)
    }

    /// Whether the value of some field depends on this count.
    #[inline]
    pub fn uses(&self, count: EventId) -> bool {
        self.chosen.is_none() || self.named.contains(&count)
    }

    /// Whether a value that perf derived could be among the fields.
    pub fn may_be_derived(&self) -> bool {
        self.chosen.is_none()
            || self.metrics.iter().any(|metric| &*metric.name == "IPC")
            || self.spellings.keys().any(|count| !count.is_fixed())
    }

    /// The chosen fields that only a file or perf can know.
    pub fn unfixed(&self) -> impl Iterator<Item = (&Label, EventId)> {
        self.chosen.iter().flatten().filter_map(|(name, operand)| match *operand {
            Operand::Count(count) if !count.is_fixed() => Some((name, count)),
            _ => None,
        })
    }

    /// The error for a name that is no field. `others` are those of the input.
    pub fn unknown(&self, name: &str, others: &[Label]) -> anyhow::Error {
        let own =
            self.metrics.iter().filter(|metric| metric.origin == Origin::User).map(|metric| &*metric.name);
        let known: Vec<&str> = fixed_names().chain(own).collect();
        let nearest = nearest_name(name, known.iter().copied().chain(others.iter().map(|other| &**other)));
        let others =
            if others.is_empty() { String::new() } else { format!(", and in the input {}", list(others)) };
        unknown_field(name, nearest, &format!("the fields are {}{others}", known.join(", ")))
    }
}

fn fixed_names<'a>() -> impl Iterator<Item = &'a str> {
    let counts = COUNTS.iter().take(count::CPU_CLOCK.index() + 1).map(|(name, _)| *name);
    BUILT_IN.iter().map(|built_in| built_in.name).chain(counts)
}
