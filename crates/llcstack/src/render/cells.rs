//! Values as cells, for tables, CSV and JSON alike.

use shared::table::Cell;

use crate::model::simulation::{Setting, Settings};

/// Up to here a float holds every whole number.
const LARGEST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub fn core(core: Option<usize>) -> Cell {
    core.map_or("all".into(), Cell::from)
}

pub fn requests(requests: Option<i128>) -> Cell {
    requests.map_or(Cell::Missing, Cell::Integer)
}

/// Every digit, and a count without decimals.
pub fn number(value: Option<f64>) -> Cell {
    whole(value).unwrap_or(Cell::exact(value))
}

/// For people: a count whole, and anything else to three places or so.
pub fn figure(value: Option<f64>) -> Cell {
    whole(value).unwrap_or(Cell::legible(value, 3))
}

fn whole(value: Option<f64>) -> Option<Cell> {
    value
        .filter(|value| value.fract() == 0.0 && value.abs() <= LARGEST_EXACT)
        .map(|value| Cell::Integer(value as i128))
}

pub fn settings(settings: &Settings) -> impl Iterator<Item = (&str, Cell)> {
    let cell = |setting: &Setting| match setting {
        Setting::Integer(integer) => Cell::Integer(*integer),
        Setting::Real(real) => Cell::exact(*real),
        Setting::Text(text) => text.into(),
    };
    settings.iter().map(move |(key, setting)| (key.as_str(), setting.as_ref().map_or(Cell::Missing, cell)))
}
