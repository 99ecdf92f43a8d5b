//! The times in a report.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, bail};

use super::{Entry, Reader, Table};
use crate::model::catalog::{self, Workload};
use crate::model::run_name::{Experiment, Size, Tune};
use crate::model::status::Status;
use crate::model::timing::{Iteration, Mode, Source, SourceKind, Timing};
use crate::read::result_file;

impl Reader {
    /// Returns those of base and of peak, as far as they were run. The file's name is their label.
    pub fn into_timings(mut self, path: &Path) -> Result<Vec<(Experiment, Vec<Timing>)>> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        let mut seen = BTreeSet::new();
        let mut rows = self.tables.iter().flat_map(|table| &table.all);
        if let Some((name, _)) = rows.find(|(name, entries)| !seen.insert(name) || has_two_selected(entries))
        {
            bail!(
                "{}: {name} comes twice, as when two reports are joined; give each its own file",
                path.display()
            );
        }
        let kind = if self.columns.is_some() { SourceKind::CsvReport } else { SourceKind::TextReport };
        let (label, size) = (result_file::label_of_report(path), self.size(path));
        let mut parts = Vec::new();
        for (table, tune) in self.tables.iter().flat_map(|table| [(table, Tune::Base), (table, Tune::Peak)]) {
            let stated_score = table
                .scores
                .iter()
                .find(|(own, _)| *own == tune)
                .and_then(|(_, score)| score.filter(|score| score.is_normal()));
            let source = Source { validity: self.validity, stated_score, ..Source::new(path, kind) };
            let timings = table.timings(tune, size, &Rc::new(source));
            if !timings.is_empty() {
                parts.push((Experiment { label: label.clone(), tune, size }, timings));
            }
        }
        Ok(parts)
    }

    /// Only the reference size has ratios. A text report does not tell test from train, but its name may.
    fn size(&self, path: &Path) -> Size {
        let mut successes = self.tables.iter().flat_map(Table::successes).peekable();
        let is_ref = successes.peek().is_none_or(|entry| entry.ratio.is_some());
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let named = name
            .split(|byte| !byte.is_ascii_alphabetic())
            .filter_map(Size::parse)
            .find(|size| !size.has_ratios());
        self.size.or(is_ref.then_some(Size::Ref)).or(named).unwrap_or(Size::Unknown)
    }
}

fn has_two_selected(entries: &[Entry]) -> bool {
    let selected = |tune| entries.iter().filter(|entry| entry.is_selected && entry.tune == tune).count();
    selected(Tune::Base).max(selected(Tune::Peak)) > 1
}

impl Table {
    fn successes(&self) -> impl Iterator<Item = &Entry> {
        self.all.iter().flat_map(|(_, entries)| entries).filter(|entry| entry.status == Status::Ok)
    }

    fn timings(&self, tune: Tune, size: Size, source: &Rc<Source>) -> Vec<Timing> {
        let tried = |entries: &[Entry]| -> Vec<Entry> {
            entries
                .iter()
                .copied()
                .filter(|entry| entry.tune == tune && entry.status != Status::NotRun)
                .collect()
        };
        let mut rows: BTreeMap<&str, Vec<Entry>> =
            self.all.iter().map(|(name, entries)| (&**name, tried(entries))).collect();
        // Where the top of the table was cut away, the second list still has the selected iteration.
        for (name, selected) in &self.selected {
            let (known, selected) = (rows.entry(name).or_default(), tried(selected));
            if !selected.is_empty()
                && known.iter().all(|entry| entry.status == Status::Ok && !entry.is_selected)
            {
                *known = selected;
            }
        }
        rows.retain(|_, entries| !entries.is_empty());
        // Where the bottom was cut away, the last workload may have lost an iteration that failed.
        let most = rows.values().map(Vec::len).max();
        let may_be_cut = self.all.last().filter(|_| !self.has_divider && self.scores.is_empty());
        let timing = |workload: Workload| {
            let entries = rows.get(&*workload.name)?;
            let is_cut =
                may_be_cut.is_some_and(|(last, _)| *last == workload.name) && Some(entries.len()) < most;
            let failure = entries.iter().map(|entry| entry.status).find(|&status| status != Status::Ok);
            let iteration = |entry: &Entry| Iteration {
                is_selected: entry.is_selected,
                ..Iteration::new(entry.status, entry.seconds, entry.ratio.filter(|_| size.has_ratios()))
            };
            let mode = self.mode(&workload);
            let timing = Timing {
                status: failure.or((!is_cut).then_some(Status::Ok)),
                mode,
                copies: mode.and_then(|mode| {
                    if mode == Mode::Rate { Some(entries[0].count? as u64) } else { Some(1) }
                }),
                iterations: entries.iter().map(iteration).collect(),
                ..Timing::new(workload, source.clone())
            };
            Some(timing.with_a_selection_unless_scored(size))
        };
        catalog::editions_of(rows.keys().copied()).into_iter().filter_map(timing).collect()
    }

    /// A CPU2006 speed row begins with the reference time, which is time times ratio, or else with `--`.
    fn mode(&self, workload: &Workload) -> Option<Mode> {
        let is_speed = if workload.is_of_cpu2006() {
            let Entry { count, seconds, ratio, .. } = *self.successes().next()?;
            let is_reference =
                |count: f64| seconds.zip(ratio).is_some_and(|(time, ratio)| count > 0.75 * time * ratio);
            count.is_none_or(is_reference)
        } else {
            workload.name.ends_with("_s")
        };
        Some(if is_speed { Mode::Speed } else { Mode::Rate })
    }
}
