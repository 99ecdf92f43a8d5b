//! Passes: runs of one configuration that count different events, each in a file of its own.
//!
//! A metric that no one file has is made from the mean of each event over the files that counted it.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use shared::base::Warnings;
use shared::base::text::list;
use shared::experiment::{Params, Run};

use super::evaluate::Evaluator;
use super::recording::Recording;
use super::row::{Caveat, Kind, Part, Value};
use super::tally::Rules;
use super::totals::Totals;
use super::warnings::{MISSING_VALUES, objection};
use crate::model::event::Names;
use crate::model::label::Label;

/// Adds such metrics to the samples, and warns of the events that are still missing.
pub fn join(runs: &mut [Run<Recording>], rules: &Rules, warnings: &mut Warnings) {
    let mut configurations: IndexMap<&Params, Vec<_>, RandomState> = IndexMap::default();
    for run in runs.iter_mut().filter(|run| !run.data.passes.is_empty() || run.data.absence.is_some()) {
        configurations.entry(&run.params).or_default().push((&run.path, &mut run.data));
    }
    for (params, files) in configurations {
        let (paths, mut files): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        let joined = join_files(&mut files, &rules.with_params(params));
        let mut found = IndexSet::<Label>::new();
        if !joined.is_empty() {
            let series = files.iter().flat_map(|file| file.samples.series());
            found.extend(
                series.filter(|series| !series.runs.is_empty()).map(|series| series.field.name.clone()),
            );
            let (paths, fields) = (list(paths.iter().map(|path| path.display())), list(&joined));
            warnings.add(
                "doubtful values",
                format_args!("{paths}: {fields}: {}", objection(Caveat::SeparateRuns)),
            );
        }
        for absence in files.iter_mut().filter_map(|file| file.absence.take()) {
            if !absence.fields.iter().all(|field| found.contains(field)) {
                warnings.add(MISSING_VALUES, absence.warning);
            }
        }
    }
}

/// Returns the names of the metrics that it has added.
fn join_files(files: &mut [&mut Recording], rules: &Rules) -> IndexSet<Label> {
    let mut passes: IndexMap<Part, Vec<(usize, Totals)>, RandomState> = IndexMap::default();
    for (position, file) in files.iter_mut().enumerate() {
        file.passes
            .drain(..)
            .for_each(|(part, totals)| passes.entry(part).or_default().push((position, totals)));
    }
    let (mut joined, mut values) = (IndexSet::new(), Vec::new());
    let events = |totals: &Totals| totals.sums().iter().map(|sum| sum.name).collect::<Vec<_>>();
    for (part, mut passes) in passes {
        if passes.windows(2).all(|pair| events(&pair[0].1) == events(&pair[1].1)) {
            continue;
        }
        let mut all = Totals::default();
        passes.iter_mut().for_each(|(_, totals)| all.take(totals, &rules.fields.formulas));
        Evaluator::new(&rules.fields, false).values(&all, &Names::new(&rules.fields.vocabulary), &mut values);
        // A file's samples name their command only where that tells them apart.
        let part_of = |file: &Recording| Part {
            command: part.command.clone().filter(|_| rules.split.command || file.has_several_commands()),
            ..part.clone()
        };
        let is_new = |value: &Value| {
            !passes.iter().any(|&(file, _)| files[file].samples.has(&part_of(files[file]), &value.field.name))
        };
        values.retain(|value| value.field.kind == Kind::Metric && value.number.is_ok() && is_new(value));
        joined.extend(values.iter().map(|value| value.field.name.clone()));
        let first = &mut files[passes[0].0];
        first.samples.add(part_of(first), &values, 1);
    }
    joined
}
