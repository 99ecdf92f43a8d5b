//! All the timed runs that a path holds: a tree, a folder of results, or one file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::text::list;
use shared::io::input::Input;

use super::paths::entries;
use super::result_file::{self, Kind, ResultFile};
use super::tree::Tree;
use super::{folder_times, report, result_log, rsf};
use crate::model::query::{Number, RunId};
use crate::model::run_name::{Experiment, Size};
use crate::model::timing::{Source, SourceKind, TimedRun, Timing};

/// Enough of a file's start to tell an `.rsf`, whatever a user has put above its first key.
const SNIFFED_BYTES: usize = 4096;

/// What one file says of one label, tune and size.
pub type Part = (Experiment, Vec<Timing>);

pub struct Results {
    pub path: PathBuf,
    /// Newest first.
    pub runs: Vec<TimedRun>,
    /// `None` for a single file.
    pub tree: Option<Tree>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// Why a file could not be, with its number.
    unreadable: Vec<(Option<u64>, anyhow::Error)>,
}

impl Results {
    /// `number` chooses among run folders, where there are no result files.
    pub fn open(path: &Path, number: Option<Number>, warnings: &mut Warnings) -> Result<Self> {
        let mut results = Self {
            path: path.to_owned(),
            runs: Vec::new(),
            tree: None,
            files: Vec::new(),
            unreadable: Vec::new(),
        };
        if path.is_dir() {
            let tree = Tree::open(path, warnings)?;
            let folder = result_folder(path, &tree)?;
            results.add_folder(&folder, None)?;
            for expid in entries(&folder)? {
                if let Err(error) = results.add_folder(&folder.join(&expid), Some(&expid)) {
                    warnings.add("unreadable folders", format_args!("{error:#}"));
                }
            }
            folder_times::add(&tree, &mut results.runs, number, warnings)?;
            results.tree = Some(tree);
        } else {
            let number = ResultFile::named(path).and_then(|file| file.number);
            let mut parts = read_path(path)?;
            if let Some(rsf) = result_file::rsf_beside(path).filter(|_| parts.iter().any(is_report)) {
                match read_path(&rsf) {
                    Ok(exact) => parts = exact,
                    Err(error) => results.unreadable.push((number, error)),
                }
                results.files.push(rsf);
            }
            results.runs = runs_of_invocation(parts, number, None);
            results.files.push(path.to_owned());
        }
        if results.runs.is_empty() {
            results.warn_of_unreadable_since(None, warnings);
            bail!(
                "{}: no run of SPEC CPU is recorded here; expected an .rsf, a text or CSV report, \
                 the log of a run that was not only a build or --fake, or a folder with such files",
                path.display()
            );
        }
        Ok(results)
    }

    /// An unreadable file matters only if it may hold the run of this number, or a newer one.
    pub fn warn_of_unreadable_since(&self, number: Option<u64>, warnings: &mut Warnings) {
        for (_, error) in self.unreadable.iter().filter(|(own, _)| own.is_none() || *own >= number) {
            warnings.add("unreadable results", format_args!("{error:#}; the file is ignored"));
        }
    }

    fn add_folder(&mut self, folder: &Path, expid: Option<&OsStr>) -> Result<()> {
        let mut files = result_file::newest_first(folder)?;
        while let Some(newest) = files.first().cloned() {
            let mut together: Vec<_> =
                files.extract_if(.., |file| file.invocation == newest.invocation).collect();
            together.sort_by_key(|file| file.kind != Kind::Rsf);
            let mut parts = Vec::new();
            for file in together {
                let known = parts.len();
                match read_path(&file.path) {
                    Ok(found) if file.kind != Kind::Log && has_other_times(&parts, &found) => {
                        let reason = "another result of this number has other times for its workloads; name each by its path";
                        self.unreadable.push((file.number, anyhow!("{}: {reason}", file.path.display())));
                    }
                    Ok(found) => parts.extend(found),
                    Err(_) if !file.is_surely_specs() => {}
                    // Beside an `.rsf` no other file is needed.
                    Err(_)
                        if file.kind != Kind::Rsf
                            && parts
                                .first()
                                .and_then(source)
                                .is_some_and(|source| source.kind == SourceKind::Rsf) => {}
                    Err(error) => self.unreadable.push((file.number, error)),
                }
                // Any other text or CSV file may be an earlier output of ours.
                if file.kind != Kind::Report || parts.len() > known {
                    self.files.push(file.path);
                }
            }
            self.runs.extend(runs_of_invocation(parts, newest.number, expid));
        }
        Ok(())
    }
}

/// Two files disagree when, say, two machines' results were copied into one folder.
fn has_other_times(known: &[Part], new: &[Part]) -> bool {
    let differ = |a: &Timing, b: &Timing| {
        a.workload == b.workload && a.source.kind == b.source.kind && a.iterations != b.iterations
    };
    known.iter().any(|(experiment, known)| {
        let mut new = new.iter().filter(|(other, _)| other == experiment).flat_map(|(_, timings)| timings);
        new.any(|new| known.iter().any(|known| differ(known, new)))
    })
}

/// `path/result`, or `path` itself if it holds results, or else that of the one tree below.
fn result_folder(path: &Path, tree: &Tree) -> Result<PathBuf> {
    if path.join("result").is_dir() {
        return Ok(path.join("result"));
    }
    if result_file::newest_first(path)?.iter().any(ResultFile::is_surely_specs) {
        return Ok(path.to_owned());
    }
    let mut folders = tree.result_folders(std::iter::empty());
    if folders.len() > 1 {
        let below = folders.iter().map(|folder| folder.strip_prefix(&tree.root).unwrap_or(folder).display());
        bail!("{}: several folders of results lie below; name one: {}", path.display(), list(below));
    }
    Ok(folders.pop().unwrap_or_else(|| path.to_owned()))
}

/// Reads an `.rsf`, a log or a report, which are told apart by their lines.
pub fn read_file(mut input: Input<'_>, path: &Path) -> Result<Vec<Part>> {
    while input.buffered().len() < SNIFFED_BYTES && input.read_more()? {}
    if input.buffered().lines().any(|line| line.trim_ascii_start().starts_with(rsf::PREFIX)) {
        return rsf::read(input, path);
    }
    let mut report = report::Reader::default();
    let log = result_log::scan(&mut input, None, |line, ending| report.take(line, ending))?;
    // A log may hold a copy of the report, which has fewer digits.
    if log.has_iterations() || report.is_empty() {
        log.labelled(input.name())?.into_timings(path)
    } else {
        report.into_timings(path)
    }
}

fn read_path(path: &Path) -> Result<Vec<Part>> {
    read_file(Input::open(path)?, path)
}

/// Whether the file is one of SPEC's results. A report may have any name, so it is read.
pub fn is_result(file: &ResultFile) -> bool {
    match file.kind {
        Kind::Report => file.path.is_file() && read_path(&file.path).is_ok_and(|parts| !parts.is_empty()),
        Kind::Rsf | Kind::Log => file.is_surely_specs(),
    }
}

fn source((_, timings): &Part) -> Option<&Source> {
    timings.first().map(|timing| &*timing.source)
}

fn is_report(part: &Part) -> bool {
    source(part).is_some_and(Source::is_report)
}

/// Gives each report the label that the other files have for its run. If they have several, it is dropped.
fn label_reports(parts: &mut Vec<Part>) {
    let labelled: BTreeSet<Experiment> =
        parts.iter().filter(|part| !is_report(part)).map(|(own, _)| own.clone()).collect();
    parts.retain_mut(|part| {
        let Experiment { tune, size, .. } = part.0;
        let is_its_size = |other: Size| other == size || (size == Size::Unknown && !other.has_ratios());
        let mut fitting =
            labelled.iter().filter(|other| is_report(part) && other.tune == tune && is_its_size(other.size));
        let (first, second) = (fitting.next().cloned(), fitting.next());
        let is_kept = second.is_none();
        if let Some(experiment) = first {
            part.0 = experiment;
        }
        is_kept
    });
}

/// Joins what the files of one invocation say. Where two speak of one suite, the more exact wins.
pub fn runs_of_invocation(mut parts: Vec<Part>, number: Option<u64>, expid: Option<&OsStr>) -> Vec<TimedRun> {
    label_reports(&mut parts);
    parts.sort_by_key(|part| source(part).map(|source| source.kind));
    let mut joined: BTreeMap<Experiment, Vec<Timing>> = BTreeMap::new();
    for (experiment, mut timings) in parts {
        let known = joined.entry(experiment).or_default();
        for known in known.iter_mut() {
            let same = timings.iter().find(|timing| timing.workload == known.workload);
            known.folder = known.folder.or(same.and_then(|timing| timing.folder));
            known.ended = known.ended.or(same.and_then(|timing| timing.ended));
        }
        timings.retain(|timing| !known.iter().any(|known| known.supersedes(timing)));
        known.extend(timings);
    }
    let run = |(experiment, timings)| TimedRun {
        id: RunId { expid: expid.map(OsString::from), experiment, number },
        timings,
    };
    let mut runs: Vec<TimedRun> = joined.into_iter().map(run).collect();
    // A reportable run begins with test and train, but the largest size that it got to is what it is for.
    runs.sort_by_key(|run| {
        Reverse((run.timings.iter().any(|timing| !timing.iterations.is_empty()), run.id.experiment.size))
    });
    runs
}
