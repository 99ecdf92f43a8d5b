//! Means by configuration, which tables and charts show.

mod fields;
mod groups;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use bstr::ByteSlice;
use shared::number::statistics::Moments;
use shared::table::check_size;

pub use self::fields::{Column, Field};
use self::groups::Group;
pub use self::groups::Groups;
use crate::model::record::Value;
use crate::model::sweep::Sweep;

pub struct Summary {
    pub params: Vec<String>,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// One for each of the summary's parameters.
    pub params: Vec<Option<Value>>,
    /// Of its records, if the log has several names.
    pub name: Option<String>,
    /// Attributes over the records, and load over the samples.
    values: BTreeMap<Field, Moments>,
}

impl Row {
    pub fn get(&self, field: &Field) -> Option<Moments> {
        self.values.get(field).copied().filter(|values| values.mean().is_finite())
    }

    pub fn mean(&self, field: &Field) -> Option<f64> {
        self.get(field).map(Moments::mean)
    }
}

impl Summary {
    /// Without `chosen` fields, it has all that are not zero throughout.
    pub fn new(sweep: &Sweep, groups: Groups<'_>, chosen: &[String]) -> Result<Self> {
        let mut rows = Vec::new();
        for group in groups.into_list() {
            let row = row(sweep, group);
            check_size(rows.len() + 1, row.params.len() + row.values.len())?;
            rows.push(row);
        }
        Ok(Self {
            params: sweep.key_params.iter().map(|name| name.to_str_lossy().into_owned()).collect(),
            columns: fields::columns(&rows, chosen)?,
            rows,
        })
    }

    /// The positions of the parameters that differ between rows, or of all if none does.
    pub fn telling_params(&self) -> Vec<usize> {
        let varies =
            |&param: &usize| self.rows.iter().any(|row| row.params[param] != self.rows[0].params[param]);
        let varying: Vec<usize> = (0..self.params.len()).filter(varies).collect();
        if varying.is_empty() { (0..self.params.len()).collect() } else { varying }
    }

    /// Of the parameters whose values are all numbers, the first that has the most, if that is several.
    pub fn swept_param(&self) -> Option<usize> {
        let distinct = |param: usize| {
            let numbers = self.rows.iter().map(|row| Some(row.params[param].as_ref()?.number()?.to_bits()));
            numbers.collect::<Option<BTreeSet<u64>>>().map_or(0, |numbers| numbers.len())
        };
        (0..self.params.len()).rev().max_by_key(|&param| distinct(param)).filter(|&param| distinct(param) > 1)
    }
}

fn row(sweep: &Sweep, Group { configuration, name, attributes, samples }: Group) -> Row {
    let configuration = &sweep[configuration];
    let loads = || samples.of(&sweep[configuration.recording].loads);
    let mut values: BTreeMap<Field, Moments> =
        attributes.into_iter().map(|(name, values)| (Field::Attribute(name), values)).collect();
    values.insert(Field::Samples, Moments::one(loads().count() as f64));
    values.extend(
        by_name(loads().flat_map(|load| load.metrics())).map(|(name, all)| (Field::Metric(name), all)),
    );
    values
        .extend(by_name(loads().flat_map(|load| load.counts())).map(|(name, all)| (Field::Count(name), all)));
    let params = sweep.key_params.iter().map(|name| configuration.params.get(name).cloned()).collect();
    Row { params, name, values }
}

fn by_name<'a>(values: impl Iterator<Item = (&'a str, f64)>) -> impl Iterator<Item = (String, Moments)> {
    let mut named = BTreeMap::new();
    values.for_each(|(name, value)| add(&mut named, name, value));
    named.into_iter()
}

fn add(named: &mut BTreeMap<String, Moments>, name: &str, value: f64) {
    match named.get_mut(name) {
        Some(values) => *values = Moments::pooled([*values, Moments::one(value)]).unwrap_or(*values),
        None => drop(named.insert(name.to_owned(), Moments::one(value))),
    }
}
