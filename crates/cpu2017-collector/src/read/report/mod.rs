//! The text and CSV reports of runcpu, whole or cut to their table.
//!
//! Both list every iteration, then the selected ones again, then the scores. Neither names the label.
//! They hold notes on the user's system, so no message quotes them.

mod csv;
mod text;
mod timings;

use anyhow::anyhow;
use bstr::ByteSlice;
use shared::io::input::{Ending, Line};

use crate::model::run_name::{Size, Tune};
use crate::model::status::Status;
use crate::model::timing::Validity;

/// The base or peak half of a row.
#[derive(Clone, Copy)]
struct Entry {
    tune: Tune,
    /// Copies, threads or, in a CPU2006 speed run, the reference time.
    count: Option<f64>,
    seconds: Option<f64>,
    ratio: Option<f64>,
    status: Status,
    is_selected: bool,
}

/// What a line means, in either format.
enum Meaning<'a> {
    Header,
    Row(&'a str, Vec<Entry>),
    /// It begins as a row does, and cannot be read.
    Damaged,
    /// The selected iterations follow.
    Divider,
    Score(Tune, Option<f64>),
}

/// The results of one suite.
#[derive(Default)]
struct Table {
    /// Each workload with its entries, in the file's order.
    all: Vec<(String, Vec<Entry>)>,
    selected: Vec<(String, Vec<Entry>)>,
    has_divider: bool,
    /// Where there is a line for it, the score or the lack of one.
    scores: Vec<(Tune, Option<f64>)>,
}

/// Takes any file line by line, and keeps what belongs to a report.
#[derive(Default)]
pub struct Reader {
    tables: Vec<Table>,
    /// Those of the last CSV header; `None` in a text report.
    columns: Option<csv::Columns>,
    /// Only a CSV report says.
    size: Option<Size>,
    validity: Option<Validity>,
    error: Option<anyhow::Error>,
}

impl Reader {
    pub fn is_empty(&self) -> bool {
        self.error.is_none() && self.tables.iter().all(|table| table.all.is_empty())
    }

    pub fn take(&mut self, line: Line<'_>, ending: Ending) {
        self.note_validity(line.text);
        let has_score = self.tables.last().is_some_and(|table| !table.scores.is_empty());
        self.columns = csv::Columns::of_header(line.text).or(self.columns.take());
        self.size = self.size.or_else(|| self.columns.as_ref()?.size(line.text));
        let meaning = match &self.columns {
            Some(columns) => columns.meaning(line.text, ending),
            None => text::meaning(line.text, ending),
        };
        let Some(meaning) = meaning else { return };
        if self.tables.is_empty()
            || matches!(meaning, Meaning::Header)
            || (has_score && matches!(meaning, Meaning::Row(..)))
        {
            self.tables.push(Table::default());
        }
        let Some(table) = self.tables.last_mut() else { return };
        match meaning {
            Meaning::Row(workload, entries) => {
                let rows = if table.has_divider { &mut table.selected } else { &mut table.all };
                match rows.last_mut() {
                    Some((last, known)) if last == workload => known.extend(entries),
                    _ => rows.push((workload.to_owned(), entries)),
                }
            }
            // A row in which the file breaks off is as good as absent, and notes follow the scores.
            Meaning::Damaged if ending == Ending::Newline && !has_score => {
                self.error.get_or_insert_with(|| {
                    anyhow!(
                        "{}: not a row of SPEC's report, which has copies, threads or reference time, then time, \
                         ratio and status; of a report with power columns, name the CSV or the .rsf",
                        line.at
                    )
                });
            }
            Meaning::Divider => table.has_divider = !table.all.is_empty(),
            Meaning::Score(tune, score) if !table.all.is_empty() => {
                table.scores.push((tune, score));
                self.validity.get_or_insert(Validity::Valid);
            }
            Meaning::Header | Meaning::Damaged | Meaning::Score(..) => {}
        }
    }

    /// SPEC calls the numbers of any run that is not valid estimates.
    fn note_validity(&mut self, line: &[u8]) {
        let line = line.trim_start_with(|c| c.is_whitespace() || c == '"' || c == '#');
        let marks = ["INVALID RUN", "Est. SPEC", "valid,0", "valid;0"];
        if line.starts_with(b"'reportable' flag not set") {
            self.validity = Some(Validity::NotReportable);
        } else if marks.iter().any(|mark| line.starts_with_str(mark)) {
            self.validity = self.validity.max(Some(Validity::Invalid));
        }
    }
}

/// `S` is a success, `NR` was not run, and the others, such as `RE` and `VE`, are errors.
fn status(code: &[u8]) -> Option<Status> {
    match code {
        b"S" => Some(Status::Ok),
        b"NR" => Some(Status::NotRun),
        [b'A'..=b'Z', b'A'..=b'Z'] => Some(Status::of_error_code(code)),
        _ => None,
    }
}

/// Returns `Some(None)` for a report's marks of a missing number, and `None` for what is no number.
fn number(word: &[u8]) -> Option<Option<f64>> {
    match word {
        b"" | b"--" => Some(None),
        [b'0'..=b'9', ..] => word.to_str().ok()?.parse().ok().map(Some),
        _ => None,
    }
}

/// Returns the tune that a score's name stands for: `SPECrate(R)2017_int_base`, `SPECfp_rate2006`.
fn tune_of_score(name: &[u8]) -> Option<Tune> {
    let has = |part| name.contains_str(part);
    let is_score = name.starts_with(b"SPEC") && has("20") && (has("int") || has("fp")) && !has("energy");
    is_score.then(|| if has("base") { Tune::Base } else { Tune::Peak })
}
