//! Tables for people. Unless a field was asked for, one without a value is left to its warning.

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use shared::base::text::list;
use shared::table::{Cell, Table, check_size};

use super::{View, exact, method};
use crate::compute::analysis::Analysis;
use crate::compute::row::{Compared, Field, Gap, Kind, Number, Row, Value};
use crate::compute::tally::Split;
use crate::model::interval::Uncounted;
use crate::model::label::Label;
use crate::model::measurement::Measurement;

/// With more fields than this, a column for each helps nobody, and each row gets its own table.
const MAX_FIELD_COLUMNS: usize = 64;
const KEY_NAMES: [&str; 6] = ["interval", "time (s)", "place", "pmu", "cgroup", "command"];

/// The rows of each source, until all are there.
pub struct Sheets<'a> {
    view: &'a View,
    rows: IndexMap<String, Vec<Row>>,
    cells: usize,
}

impl<'a> Sheets<'a> {
    pub fn new(view: &'a View) -> Self {
        Self { view, rows: IndexMap::new(), cells: 0 }
    }

    pub fn add(&mut self, source: &str, row: &Row) -> Result<()> {
        let values: Vec<Value> = shown(self.view, row).cloned().collect();
        self.cells += values.len() + keys(row).iter().filter(|key| **key != Cell::Missing).count() + 1;
        check_size(self.cells, 1)?;
        let row = Row { values, part: row.part.clone(), compared: row.compared.clone(), ..*row };
        self.rows.entry(source.to_owned()).or_default().push(row);
        Ok(())
    }

    pub fn tables(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        for (source, rows) in &self.rows {
            let mut columns: IndexMap<&str, &Field> = IndexMap::new();
            for value in rows.iter().flat_map(|row| &row.values) {
                columns.entry(&value.field.name).or_insert(&value.field);
            }
            let is_compared = rows.iter().any(|row| row.compared.is_some());
            if is_compared || self.view.split == Split::default() || columns.len() > MAX_FIELD_COLUMNS {
                tables.extend(rows.iter().map(|row| single(self.view, source, row)));
            } else {
                columns.sort_by_key(|_, field| field.kind);
                tables.push(wide(source, rows, &columns));
            }
        }
        tables
    }
}

pub fn summary(view: &View, analysis: &Analysis, measurement: Option<&Measurement>) -> Result<Vec<Table>> {
    let mut summary = analysis.summary.clone();
    analysis.gate.iter().for_each(|gate| summary.adopt_intervals(gate));
    if let Some(measurement) = measurement.filter(|_| !view.are_fields_chosen) {
        method::keep_main_fields(&mut summary, measurement);
    }
    // `1.32 ± 0.03 per cycle` in every cell would not fit a terminal, and the metric's name says as much.
    let repeats_name = |unit: &str| unit.starts_with("per ") || matches!(unit, "GHz" | "CPUs");
    summary
        .rows
        .iter_mut()
        .filter(|row| repeats_name(&row.field.unit))
        .for_each(|row| row.field.unit.clear());
    let mut shown = view.layout.of(&summary)?;
    shown.title = view.title();
    if view.are_fields_chosen {
        shown.fields = summary.fields.iter().collect();
    }
    shown.tables()
}

/// A line for each field.
pub fn single(view: &View, source: &str, row: &Row) -> Table {
    let title = title(source, row);
    let Some(compared) = &row.compared else {
        let line = |value: &Value| {
            let coverage = value.coverage_percent().map_or(Cell::Blank, |percent| Cell::rounded(percent, 2));
            vec![name(&value.field), figure(&value.field, value.known()), unit(&value.field), coverage]
        };
        return Table::new(title, ["field", "value", "unit", "coverage (%)"])
            .with_rows(shown(view, row).map(line));
    };
    let is_shown =
        |one: &&Compared| view.are_fields_chosen || (one.is_listed && one.before.or(one.after).is_some());
    let lines =
        compared.iter().filter(is_shown).map(|Compared { field, before, after, change_percent, .. }| {
            vec![
                name(field),
                figure(field, *before),
                figure(field, *after),
                Cell::change(*change_percent, 1),
                unit(field),
            ]
        });
    Table::new(view.against_baseline(&title), ["field", "baseline", "this run", "change (%)", "unit"])
        .with_rows(lines)
}

/// A line for each row, a column for each field.
fn wide(source: &str, rows: &[Row], columns: &IndexMap<&str, &Field>) -> Table {
    let used: Vec<usize> =
        (0..KEY_NAMES.len()).filter(|&key| rows.iter().any(|row| keys(row)[key] != Cell::Missing)).collect();
    let heading = |field: &&Field| match &*field.unit {
        "%" | "ms" | "s" => format!("{} ({})", field.name, field.unit),
        _ => field.name.to_string(),
    };
    let key_names = used.iter().map(|&key| KEY_NAMES[key].to_owned());
    let mut table =
        Table::new(source, key_names.chain(columns.values().map(heading)).chain(["coverage (%)".to_owned()]));
    table.key_columns = used.len();
    table.with_rows(rows.iter().map(|row| {
        let cells = columns.values().map(|field| {
            figure(
                field,
                row.values.iter().find(|value| value.field.name == field.name).and_then(Value::known),
            )
        });
        let (keys, lowest) =
            (keys(row), row.values.iter().filter_map(Value::coverage_percent).reduce(f64::min));
        used.iter().map(|&key| keys[key].clone()).chain(cells).chain([Cell::rounded(lowest, 2)]).collect()
    }))
}

fn shown<'a>(view: &View, row: &'a Row) -> impl Iterator<Item = &'a Value> {
    row.values.iter().filter(|value| view.are_fields_chosen || value.number.is_ok())
}

/// What says which row this is, as in [`KEY_NAMES`].
fn keys(row: &Row) -> [Cell; KEY_NAMES.len()] {
    let [place, pmu, cgroup, command] = [&row.part.place, &row.part.pmu, &row.part.cgroup, &row.part.command]
        .map(|name| name.as_deref().into());
    [row.interval.into(), Cell::rounded(row.time_s, 3), place, pmu, cgroup, command]
}

fn title(source: &str, row: &Row) -> String {
    let mut title = source.to_owned();
    title.extend(row.interval.map(|interval| format!(", interval {interval}")));
    title.extend(row.time_s.map(|time| format!(", at {time:.3} s")));
    title.extend(row.part.names().map(|(_, name)| format!(", {name}")));
    title
}

fn name(field: &Field) -> Cell {
    Cell::from(&*field.name)
}

fn unit(field: &Field) -> Cell {
    Cell::from(&*field.unit.replace("instructions", "insn").replace("instruction", "insn"))
}

/// Clocks have up to six decimals; two are enough to read.
fn figure(field: &Field, number: Option<Number>) -> Cell {
    match exact(number) {
        Cell::Integer(seconds) if &*field.unit == "s" => Cell::rounded(seconds as f64, 3),
        Cell::Real { value, .. } => {
            Cell::legible(value, if field.kind == Kind::Metric || &*field.unit == "s" { 3 } else { 2 })
        }
        cell => cell,
    }
}

/// What a table says of counts that leave out the kernel.
#[derive(Default)]
pub struct Notes {
    user_only: IndexSet<Label>,
    has_other_counts: bool,
    unseen: IndexSet<Label>,
}

impl Notes {
    pub fn add(&mut self, row: &Row) {
        for value in &row.values {
            match (&value.number, value.modes) {
                (Err((Gap::Uncounted(Uncounted::UserModeOnly), event)), _) => {
                    _ = self.unseen.insert(event.clone())
                }
                (Ok(_), Some(modes)) if modes.is_user_only() => {
                    _ = self.user_only.insert(value.field.name.clone())
                }
                (Ok(_), Some(_)) => self.has_other_counts = true,
                _ => {}
            }
        }
    }

    pub fn sentences(&self) -> impl Iterator<Item = String> {
        let mut sentences = Vec::new();
        if !self.user_only.is_empty() {
            sentences.push(match self.has_other_counts {
                true => format!("For user mode only (:u): {}.", list(&self.user_only)),
                false => "Counts are for user mode only (:u).".to_owned(),
            });
        }
        if !self.unseen.is_empty() {
            sentences.push(format!("No {}: :u cannot see what the kernel does.", list(&self.unseen)));
        }
        (!sentences.is_empty()).then(|| sentences.join(" ")).into_iter()
    }
}
