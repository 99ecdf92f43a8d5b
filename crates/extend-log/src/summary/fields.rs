//! What a summary can show, and `--fields`.

use std::collections::BTreeSet;

use anyhow::Result;
use shared::base::UsageError;
use shared::base::text::{excerpt, list};

use super::Row;
use crate::join::PREFIX;

/// In the order of a table's columns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    /// One of the benchmark's own.
    Attribute(String),
    Samples,
    /// `usr`, `idle`, ..., in CPUs.
    Metric(String),
    /// `nle99`, ...
    Count(String),
}

impl Field {
    pub fn name(&self) -> &str {
        match self {
            Self::Samples => "samples",
            Self::Attribute(name) | Self::Metric(name) | Self::Count(name) => name,
        }
    }

    pub fn is_load(&self) -> bool {
        matches!(self, Self::Metric(_) | Self::Count(_))
    }
}

pub struct Column {
    pub heading: String,
    pub field: Field,
    /// `--fields` names it.
    pub is_chosen: bool,
}

pub(super) fn columns(rows: &[Row], chosen: &[String]) -> Result<Vec<Column>> {
    let fields: BTreeSet<&Field> = rows.iter().flat_map(|row| row.values.keys()).collect();
    if !chosen.is_empty() {
        let column = |name: &String| {
            Ok(Column { heading: name.clone(), field: find(&fields, name)?, is_chosen: true })
        };
        return chosen.iter().map(column).collect();
    }
    let values = rows.iter().flat_map(|row| &row.values);
    let not_zero = values.filter(|(_, values)| values.mean() != 0.0);
    let column = |field: &Field| {
        let is_taken = field.is_load() && fields.contains(&Field::Attribute(field.name().to_owned()));
        let heading = format!("{}{}", if is_taken { PREFIX } else { "" }, field.name());
        Column { heading, field: field.clone(), is_chosen: false }
    };
    Ok(not_zero.map(|(field, _)| field).collect::<BTreeSet<_>>().into_iter().map(column).collect())
}

/// Load goes by `usr` or by `cpu_usr`, unless an attribute has that name.
fn find(fields: &BTreeSet<&Field>, name: &str) -> Result<Field, UsageError> {
    let is_prefixed = |field: &&&Field| field.is_load() && name.strip_prefix(PREFIX) == Some(field.name());
    let found = fields.iter().find(|field| field.name() == name).or_else(|| fields.iter().find(is_prefixed));
    found.map(|&field| field.clone()).ok_or_else(|| {
        let (attributes, load): (Vec<&Field>, _) =
            fields.iter().partition(|field| matches!(field, Field::Attribute(_)));
        let load: Vec<String> = load.iter().map(|field| excerpt(field.name())).collect();
        let attributes = match attributes[..] {
            [] => "--join adds the log's numeric attributes".to_owned(),
            _ => format!("the log's are {}", list(attributes.iter().map(|field| field.name()))),
        };
        UsageError(format!(
            "--fields: no field '{}'; those of the load are {}; {attributes}",
            excerpt(name),
            load.join(", ")
        ))
    })
}
