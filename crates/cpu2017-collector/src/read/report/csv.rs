//! The lines of a CSV report. A spreadsheet may have saved it with semicolons and decimal commas.
//!
//! `605.mcf_s,8,195.641582,3.90779,1,S,,,,,,"refspeed(ref) iteration #3"`

use bstr::ByteSlice;
use shared::io::input::Ending;

use super::{Entry, Meaning, number, status, tune_of_score};
use crate::model::catalog;
use crate::model::run_name::{Size, Tune};

/// The names that each value's column may have, after `Base` or `Peak`.
const NAMES: [&[&str]; 5] =
    [&["# copies", "# threads", "ref time"], &["run time"], &["ratio", "rate"], &["selected"], &["status"]];

pub struct Columns {
    delimiter: u8,
    /// Where each tune has the values of `NAMES`.
    positions: Vec<(Tune, [usize; 5])>,
}

impl Columns {
    /// Reads `Benchmark,"Base # Copies","Est. Base Run Time","Est. Base Rate","Base Selected",...`.
    pub fn of_header(line: &[u8]) -> Option<Self> {
        let (first, rest) =
            line.trim_start_with(|c| c == ' ' || c == '"').split_at_checked("benchmark".len())?;
        let line = first.eq_ignore_ascii_case(b"benchmark").then(|| line.to_ascii_lowercase())?;
        let delimiter = *rest.iter().find(|byte| b",;\t".contains(byte))?;
        let header = cells(&line, delimiter);
        let of_tune = |tune: Tune| {
            let position = |names: &[&str]| {
                header.iter().position(|cell| {
                    names.iter().any(|name| cell.ends_with_str(format!("{} {name}", tune.name())))
                })
            };
            Some((tune, NAMES.into_iter().map(position).collect::<Option<Vec<_>>>()?.try_into().ok()?))
        };
        let positions: Vec<_> = [Tune::Base, Tune::Peak].into_iter().filter_map(of_tune).collect();
        (!positions.is_empty()).then_some(Self { delimiter, positions })
    }

    pub fn meaning<'a>(&self, line: &'a [u8], ending: Ending) -> Option<Meaning<'a>> {
        let cells = cells(line, self.delimiter);
        let (first, second) = (*cells.first()?, cells.get(1).copied().unwrap_or_default());
        if first == b"Selected Results Table" {
            return Some(Meaning::Divider);
        }
        if let Some(tune) = tune_of_score(first) {
            let is_whole = ending == Ending::Newline || cells.len() > 2;
            return Some(Meaning::Score(tune, self.number(second).flatten().filter(|_| is_whole)));
        }
        let workload = first.to_str().ok().filter(|name| catalog::is_workload(name))?;
        Some(self.entries(&cells).map_or(Meaning::Damaged, |entries| Meaning::Row(workload, entries)))
    }

    /// Reads it from a row's description, such as `test iteration #1`.
    pub fn size(&self, line: &[u8]) -> Option<Size> {
        let description =
            cells(line, self.delimiter).into_iter().find(|cell| cell.contains_str(" iteration #"))?;
        Size::parse(description.fields_with(|c| !c.is_alphabetic()).next()?).map(Size::family)
    }

    fn entries(&self, cells: &[&[u8]]) -> Option<Vec<Entry>> {
        let mut entries = Vec::new();
        for &(tune, positions) in &self.positions {
            let half = positions.map(|position| cells.get(position).copied().unwrap_or_default());
            if half.iter().any(|cell| !cell.is_empty()) {
                let [count, seconds, ratio, selected] = [0, 1, 2, 3].map(|at| self.number(half[at]));
                let (status, is_selected) = (status(half[4])?, selected? == Some(1.0));
                entries.push(Entry {
                    tune,
                    count: count?,
                    seconds: seconds?,
                    ratio: ratio?,
                    status,
                    is_selected,
                });
            }
        }
        (!entries.is_empty()).then_some(entries)
    }

    fn number(&self, cell: &[u8]) -> Option<Option<f64>> {
        if self.delimiter == b';' { number(&cell.replace(",", ".")) } else { number(cell) }
    }
}

/// No cell that is read holds the delimiter, so quotes need only be dropped.
fn cells(line: &[u8], delimiter: u8) -> Vec<&[u8]> {
    line.split(|&byte| byte == delimiter)
        .map(|cell| cell.trim_with(|c| c.is_whitespace() || c == '"'))
        .collect()
}
