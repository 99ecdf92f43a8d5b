//! The summary for people: `495 ± 7 ms  +32.0% (p=0.002, n=2+3)`.

use crate::experiment::{Field, Geomean, Row, Summary, Verdict};
use crate::number::quantity;
use crate::number::statistics::{self, Sample};
use crate::table::{Cell, Table};

const GEOMEAN: &str = "geomean";

impl Summary {
    /// Without parameters, one table of all fields. With them, a table for each field, with its geometric
    /// means last. A field without any value is left to the tool's warning.
    pub fn tables(&self) -> Vec<Table> {
        let has_value = |row: &Row| row.sample.or(row.baseline).is_some();
        let names = self.param_names();
        if names.is_empty() {
            let rows = self.rows.iter().filter(|row| has_value(row));
            let rows = rows.map(|row| [vec![(&row.field.name).into()], self.figures(row)].concat());
            return vec![self.table("", &["field".to_owned()]).with_rows(rows)];
        }
        let table = |field: &Field| {
            let rows =
                self.rows_of(field).map(|row| row.params.cells(&names).chain(self.figures(row)).collect());
            let geomeans = self.geomeans_of(field).map(|geomean| {
                let mut cells: Vec<Cell> = geomean.params.cells(&names).collect();
                if let Some(benchmark) = names.iter().position(|name| self.baseline_params.contains(name)) {
                    cells[benchmark] = GEOMEAN.into();
                }
                cells.extend([Cell::Blank, Cell::Blank, geomean.change_cell(), Cell::Blank]);
                cells
            });
            self.table(&field.name, &names).with_rows(rows).with_rows(geomeans).without_blank_columns()
        };
        self.fields.iter().filter(|field| self.rows_of(field).any(has_value)).map(table).collect()
    }

    /// One field as a paper has it: benchmarks by configurations, with the geometric mean as the last row.
    /// `None` unless the baseline has parameters, and the runs have more.
    pub fn matrix(&self, field: &Field) -> Option<Table> {
        let grid = self.grid(field);
        if !self.is_grid(&grid) {
            return None;
        }
        let header =
            self.baseline_params.iter().cloned().chain(grid.variants.iter().map(ToString::to_string));
        let mut table = Table::new(format!("{}, and its change from the baseline", field.name), header);
        table.key_columns = self.baseline_params.len();
        for (position, benchmark) in grid.benchmarks.iter().enumerate() {
            let cell = |variant| grid.row(position, variant).map_or(Cell::Missing, Row::mean_and_change_cell);
            table.rows.push(
                benchmark.cells(&self.baseline_params).chain((0..grid.variants.len()).map(cell)).collect(),
            );
        }
        let mut last = vec![Cell::Blank; table.key_columns];
        last[0] = GEOMEAN.into();
        last.extend(self.geomeans_of(field).map(Geomean::change_cell));
        Some(table.with_rows([last]))
    }

    pub fn geomeans_of<'a>(&'a self, field: &'a Field) -> impl Iterator<Item = &'a Geomean> {
        self.geomeans.iter().filter(|geomean| geomean.field.name == field.name)
    }

    fn table(&self, title: &str, keys: &[String]) -> Table {
        let figures: &[&str] = if self.has_baseline {
            &["baseline", "this run", "change", ""]
        } else {
            &["mean", "min", "max", "n"]
        };
        let mut table = Table::new(title, keys.iter().map(String::as_str).chain(figures.iter().copied()));
        table.key_columns = keys.len();
        table
    }

    fn figures(&self, row: &Row) -> Vec<Cell> {
        if self.has_baseline {
            return vec![row.baseline_cell(), row.mean_cell(), row.change_cell(), row.evidence_cell()];
        }
        let is_repeated = row.sample.is_some_and(|sample| sample.n() > 1);
        let bound = |bound: fn(Sample) -> Option<f64>| match is_repeated {
            true => {
                row.sample.and_then(bound).map(|value| quantity::text(value, None, &row.field.unit)).into()
            }
            false => Cell::Blank,
        };
        vec![row.mean_cell(), bound(Sample::min), bound(Sample::max), row.sample.map_or(0, Sample::n).into()]
    }
}

impl Row {
    /// `495 ± 7 ms`
    pub fn mean_cell(&self) -> Cell {
        self.quantity(self.sample).into()
    }

    pub fn baseline_cell(&self) -> Cell {
        self.quantity(self.baseline).into()
    }

    /// `+32.0%`, or `~` within noise. The reference has none.
    pub fn change_cell(&self) -> Cell {
        match self.verdict() {
            Some(Verdict::WithinNoise) => "~".into(),
            _ if self.is_reference => Cell::Blank,
            _ => self.change_percent().map(percent).into(),
        }
    }

    /// `(p=0.002, n=2+3)`
    pub fn evidence_cell(&self) -> Cell {
        if self.is_reference { "(reference)".into() } else { self.evidence().map_or(Cell::Blank, Cell::from) }
    }

    fn evidence(&self) -> Option<String> {
        statistics::evidence(self.sample?, self.baseline?)
    }

    fn mean_and_change_cell(&self) -> Cell {
        match (self.mean_cell(), self.change_cell(), self.evidence()) {
            (Cell::Text(mean), Cell::Text(change), None) => format!("{mean} ({change})").into(),
            (Cell::Text(mean), Cell::Text(change), Some(evidence)) => {
                format!("{mean} {change} {evidence}").into()
            }
            (mean, ..) => mean,
        }
    }

    fn quantity(&self, sample: Option<Sample>) -> Option<String> {
        sample.map(|sample| quantity::text(sample.mean(), sample.stddev(), &self.field.unit))
    }
}

impl Geomean {
    /// `+6.6%`, or `+6.6% (3 of 4)` if it is over only some of the benchmarks.
    pub fn change_cell(&self) -> Cell {
        let text = |change| match self.missing.len() {
            0 => percent(change),
            missing => format!("{} ({} of {})", percent(change), self.n, self.n + missing),
        };
        self.change_percent().map(text).into()
    }
}

fn percent(change: f64) -> String {
    format!("{change:+.1}%")
}
