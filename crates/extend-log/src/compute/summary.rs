//! Means by configuration, which tables and charts show.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use shared::base::Warnings;
use shared::base::text::list;
use shared::experiment::{Field, Params, Row, Summary, nearest_name, unknown_field};
use shared::number::statistics::{Moments, Sample};
use shared::table::check_size;

use super::join::PREFIX;
use crate::model::load::Measure;

pub const CPUS: &str = "CPUs";

/// A configuration's attributes over its records, and its load over its samples.
pub struct Group {
    pub params: Params,
    pub values: BTreeMap<Measure, Moments>,
    /// The parts of the load peak at different times, so their peaks cannot be stacked.
    pub is_of_peaks: bool,
}

/// Without `chosen` fields, the summary has all that are not zero throughout.
pub fn of<'a>(groups: &'a [Group], chosen: &[String], unit_of_load: &str) -> Result<Summary> {
    let field = |(measure, name): (&'a Measure, String)| match measure {
        Measure::Attribute(_) | Measure::Samples => (measure, Field::new(name, "")),
        _ => (measure, Field::new(name, unit_of_load)),
    };
    let columns: Vec<(&Measure, Field)> = columns(groups, chosen)?.into_iter().map(field).collect();
    // Each cell has a copy of its parameters, and three short ones take as much memory as the rest of it.
    let bytes = |group: &Group| {
        group.params.iter().map(|(name, value)| 100 + name.len() + value.len()).sum::<usize>()
    };
    check_size(groups.iter().map(|group| 1 + bytes(group) / 400).sum(), columns.len())?;
    let rows = groups.iter().flat_map(|group| {
        columns.iter().map(|(measure, field)| {
            let values = group.values.get(measure).copied().filter(|values| values.mean().is_finite());
            Row::new(group.params.clone(), field.clone(), Sample::of(values), None, false)
        })
    });
    let fields = columns.iter().map(|(_, field)| field.clone()).collect();
    Ok(Summary::of_rows(rows.collect(), fields, None, &mut Warnings::default()))
}

/// Each measure with its name. Load goes by `usr` or by `cpu_usr`, unless an attribute has that name.
pub fn columns<'a>(groups: &'a [Group], chosen: &[String]) -> Result<Vec<(&'a Measure, String)>> {
    let values = || groups.iter().flat_map(|group| &group.values);
    let all: BTreeSet<&Measure> = values().map(|(measure, _)| measure).collect();
    let is_own = |measure: &Measure| !matches!(measure, Measure::Attribute(_));
    let unasked = |measure: &'a Measure| {
        let is_taken = is_own(measure) && all.contains(&Measure::Attribute(measure.name().to_owned()));
        let name = format!("{}{}", if is_taken { PREFIX } else { "" }, measure.name());
        (measure, name)
    };
    let asked = |name: &String| {
        let is_prefixed = |own: &&&Measure| is_own(own) && name.strip_prefix(PREFIX) == Some(own.name());
        let found = all.iter().find(|known| known.name() == name).or_else(|| all.iter().find(is_prefixed));
        found.map(|&found| (found, name.clone())).ok_or_else(|| unknown(name, &all))
    };
    if !chosen.is_empty() {
        return chosen.iter().map(asked).collect();
    }
    let not_zero = values().filter(|(_, values)| values.mean() != 0.0).map(|(measure, _)| measure);
    Ok(not_zero.collect::<BTreeSet<_>>().into_iter().map(unasked).collect())
}

fn unknown(name: &str, all: &BTreeSet<&Measure>) -> anyhow::Error {
    let (attributes, load): (Vec<&Measure>, _) =
        all.iter().partition(|measure| matches!(measure, Measure::Attribute(_)));
    let load: Vec<&str> = load.into_iter().map(Measure::name).collect();
    let attributes = match attributes[..] {
        [] => "--join adds a log's numeric attributes".to_owned(),
        _ => format!("the log's are {}", list(attributes.into_iter().map(Measure::name))),
    };
    let advice = format!("those of the load are {}; {attributes}", load.join(", "));
    unknown_field(name, nearest_name(name, all.iter().map(|measure| measure.name())), &advice)
}
