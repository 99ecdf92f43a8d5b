//! The fields that a user asks for and defines.

use anyhow::{Result, bail};

use super::Better;
use crate::base::UsageError;
use crate::base::text::{excerpt, list};
use crate::number::expression::Metric;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// `None` leaves the choice to the tool.
    pub names: Option<Vec<String>>,
    /// Each may use those before it.
    pub metrics: Vec<Metric>,
    /// The fields whose direction the user has stated.
    pub directions: Vec<(String, Better)>,
}

impl Selection {
    /// Fails if a metric takes a name that is taken, or uses one that comes after it.
    pub fn check_metrics(&self, is_built_in: impl Fn(&str) -> bool) -> Result<()> {
        for (position, Metric { name, expression }) in self.metrics.iter().enumerate() {
            let is_later = |used: &str| self.metrics[position + 1..].iter().any(|later| later.name == used);
            if is_built_in(name) || is_later(name) {
                bail!(UsageError(format!(
                    "--metric {name}: a field of that name exists; choose another name"
                )));
            }
            if let Some(used) = expression.names().iter().find(|used| *used == name || is_later(used)) {
                bail!(UsageError(format!(
                    "--metric {name} uses {{{used}}}, which must be defined before it"
                )));
            }
        }
        Ok(())
    }

    /// Fails if a direction is stated for what is none of `fields`.
    pub fn check_directions(&self, fields: &[&str]) -> Result<()> {
        let Some((name, better)) = self.directions.iter().find(|(name, _)| !fields.contains(&&**name)) else {
            return Ok(());
        };
        let flag = if *better == Better::Higher { "--higher-is-better" } else { "--lower-is-better" };
        let advice = format!("{flag} takes one of {}", list(fields));
        Err(unknown_field(name, nearest_name(name, fields.iter().copied()), &advice))
    }

    pub fn direction(&self, field: &str) -> Option<Better> {
        self.directions.iter().find(|(name, _)| name == field).map(|(_, better)| *better)
    }
}

/// The error for a name that is no field. `advice` says where to find those that are.
pub fn unknown_field(name: &str, nearest: Option<&str>, advice: &str) -> anyhow::Error {
    let hint = nearest.map(|nearest| format!(" (did you mean {}?)", excerpt(nearest))).unwrap_or_default();
    UsageError(format!("unknown field '{}'{hint}; {advice}", excerpt(name))).into()
}

/// The one of `known` that a mistyped name most likely means.
pub fn nearest_name<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.7;
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        // Jaro's measure misses a slip in a short name, such as `icp`, and a part of a long one.
        let is_near = strsim::osa_distance(&typed, name) == 1 || (typed.len() > 2 && name.contains(&typed));
        strsim::jaro_winkler(&typed, name).max(if is_near { LEAST_LIKENESS } else { 0.0 })
    };
    let scored = known.into_iter().map(|name| (likeness(&name.to_lowercase()), name));
    scored
        .filter(|(score, _)| *score >= LEAST_LIKENESS)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}
