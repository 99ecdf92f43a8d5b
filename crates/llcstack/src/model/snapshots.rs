//! Choosing the snapshots to measure between.

use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use shared::base::Warnings;
use shared::base::text::{excerpt, list};

const ROI_BEGIN: &str = "roi-begin";
const ROI_END: &str = "roi-end";
const STOP: &str = "stop";
const UNFINISHED: &str = "the simulation did not finish, or is still running";

/// Ids rise in the order in which the snapshots were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SnapshotId(pub i64);

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub id: SnapshotId,
    pub name: String,
}

/// Two snapshots, the earlier one first.
pub type Span<'a> = (&'a Snapshot, &'a Snapshot);

/// The windows to measure.
#[derive(Clone, Debug)]
pub enum Windows {
    /// One window, the sum of every pass of the region of interest. All of them must have ended.
    Region,
    FirstPass(Bounds),
    /// One window, the sum of every finished pass between the bounds.
    AllPasses(Bounds),
    /// A window for each period, within the bounds or else within the region of interest.
    Series(Option<Bounds>),
}

impl Windows {
    /// For each window, the spans that add up to it. No list is empty.
    pub fn spans<'a>(
        &self,
        snapshots: &'a [Snapshot],
        file: &str,
        warnings: &mut Warnings,
    ) -> Result<Vec<Vec<Span<'a>>>> {
        match self {
            Self::FirstPass(bounds) => {
                let first = bounds.first(snapshots)?;
                let (passes, open) = bounds.passes(snapshots);
                let entries = passes.len() + usize::from(open.is_some());
                if entries > 1 {
                    let Bounds { from, to } = bounds;
                    let message = format_args!(
                        "{file}: {from}:{to} was entered {entries} times; showing the first, --all-rois adds them up"
                    );
                    warnings.add("runs with several regions of interest", message);
                }
                Ok(vec![vec![first]])
            }
            Self::Region | Self::AllPasses(_) => {
                let bounds = if let Self::AllPasses(bounds) = self { bounds } else { &Bounds::default() };
                let (passes, open) = bounds.passes(snapshots);
                if passes.is_empty() {
                    return Ok(vec![vec![bounds.first(snapshots)?]]);
                }
                if open.is_some() {
                    let Bounds { from, to } = bounds;
                    if matches!(self, Self::Region) {
                        bail!(
                            "the region of interest was entered {} times, and the last {from} has no {to}: {UNFINISHED}; \
                             --all-rois adds up the passes that ended",
                            passes.len() + 1
                        );
                    }
                    let message = format_args!("{file}: the last {from} has no {to}, and is left out");
                    warnings.add("unfinished regions", message);
                }
                Ok(vec![passes])
            }
            Self::Series(bounds) => {
                let stretches = match bounds {
                    Some(bounds) => vec![bounds.first(snapshots)?],
                    None => measured_stretches(snapshots),
                };
                Ok(series(snapshots, &stretches)?.into_iter().map(|span| vec![span]).collect())
            }
        }
    }

    pub fn is_whole_roi(&self) -> bool {
        match self {
            Self::Region => true,
            Self::FirstPass(bounds) | Self::AllPasses(bounds) => *bounds == Bounds::default(),
            Self::Series(_) => false,
        }
    }
}

/// The names in `--partial FROM:TO`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub from: String,
    pub to: String,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { from: ROI_BEGIN.to_owned(), to: ROI_END.to_owned() }
    }
}

impl FromStr for Bounds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut names = text.split(':').map(str::to_owned);
        let (from, to) = names.next().zip(names.next()).ok_or("expected two snapshots, as in start:stop")?;
        Ok(Self { from, to })
    }
}

impl Bounds {
    /// The first snapshot of each name.
    fn first<'a>(&self, snapshots: &'a [Snapshot]) -> Result<Span<'a>> {
        let find = |name: &str| {
            snapshots
                .iter()
                .find(|snapshot| snapshot.name == name)
                .ok_or_else(|| self.missing(name, snapshots))
        };
        let (from, to) = (find(&self.from)?, find(&self.to)?);
        if to.id < from.id {
            bail!(
                "the window is reversed: {1} was written before {0}; try --partial {1}:{0}",
                self.from,
                self.to
            );
        }
        Ok((from, to))
    }

    /// Returns every pass from the one name to the other, and the start of a last one that has not ended.
    fn passes<'a>(&self, snapshots: &'a [Snapshot]) -> (Vec<Span<'a>>, Option<&'a Snapshot>) {
        let (mut passes, mut open) = (Vec::new(), None);
        for snapshot in snapshots {
            if snapshot.name == self.from {
                open.get_or_insert(snapshot);
            }
            if snapshot.name == self.to {
                passes.extend(open.take().map(|from| (from, snapshot)));
            }
        }
        (passes, open)
    }

    fn missing(&self, name: &str, snapshots: &[Snapshot]) -> anyhow::Error {
        let names = || snapshots.iter().map(|snapshot| snapshot.name.as_str());
        // Periodic snapshots come by the hundred and would crowd out the others.
        let (periodic, others): (Vec<&str>, Vec<&str>) =
            names().partition(|name| name.starts_with("periodic"));
        let known = list(others.into_iter().chain(periodic));
        anyhow!("no snapshot '{}'; the run has {known}; {}", excerpt(name), self.advice(snapshots))
    }

    /// The nearest window that the run does have, but never one that is only warm-up.
    fn advice(&self, snapshots: &[Snapshot]) -> String {
        let position = |wanted: &str| snapshots.iter().position(|snapshot| snapshot.name == wanted);
        let begin = position(ROI_BEGIN);
        let ends = [position(&self.to), position(ROI_END), snapshots.len().checked_sub(1)];
        let Some(to) = ends.into_iter().flatten().find(|&to| to > begin.unwrap_or(0)) else {
            return format!("{UNFINISHED}, and has measured nothing so far");
        };
        let from = [position(&self.from), begin].into_iter().flatten().find(|&from| from < to).unwrap_or(0);
        let (from, to) = (&snapshots[from].name, &snapshots[to].name);
        let is_finished = position(ROI_END).or(position(STOP)).is_some();
        let state = if is_finished { String::new() } else { format!("{UNFINISHED}; ") };
        let caveat = if from == "start" { ", which includes any warm-up" } else { "" };
        format!("{state}try --partial {}:{}{caveat}", excerpt(from), excerpt(to))
    }
}

/// Returns the passes of the region of interest, the last as far as it has come. A run without a region has one
/// stretch, from its first periodic snapshot on.
fn measured_stretches(snapshots: &[Snapshot]) -> Vec<Span<'_>> {
    let (mut passes, open) = Bounds::default().passes(snapshots);
    let first_periodic = || snapshots.iter().find(|snapshot| snapshot.name.starts_with("periodic"));
    let last =
        snapshots.iter().rfind(|snapshot| snapshot.name == STOP || snapshot.name.starts_with("periodic"));
    let open = open.or_else(|| first_periodic().filter(|_| passes.is_empty()));
    passes.extend(open.zip(last).filter(|(from, to)| from.id < to.id));
    for (from, _) in &mut passes {
        // `periodic-0` is written just before `roi-begin`, at the same time.
        let earlier = &snapshots[..snapshots.partition_point(|snapshot| snapshot.id < from.id)];
        *from = earlier.last().filter(|snapshot| snapshot.name == "periodic-0").unwrap_or(from);
    }
    passes
}

/// Cuts each of `stretches` at the periodic snapshots inside it.
fn series<'a>(snapshots: &'a [Snapshot], stretches: &[Span<'a>]) -> Result<Vec<Span<'a>>> {
    let position = |of: &Snapshot| snapshots.partition_point(|snapshot| snapshot.id < of.id);
    let stretches = || stretches.iter().map(|(from, to)| &snapshots[position(from)..=position(to)]);
    let is_used = |kind: &&str| stretches().flatten().any(|snapshot| snapshot.name.starts_with(kind));
    let mut spans = Vec::new();
    if let Some(kind) = ["periodic-", "periodicins-"].into_iter().find(is_used) {
        for stretch in stretches() {
            let is_cut = |(at, snapshot): &(usize, &Snapshot)| {
                *at == 0 || at + 1 == stretch.len() || snapshot.name.starts_with(kind)
            };
            let cuts: Vec<&Snapshot> =
                stretch.iter().enumerate().filter(is_cut).map(|(_, cut)| cut).collect();
            spans.extend(cuts.windows(2).map(|pair| (pair[0], pair[1])));
        }
    }
    if spans.is_empty() {
        bail!(
            "too few periodic snapshots for --series in the region; simulate with '-s periodic-stats:INTERVAL'"
        );
    }
    Ok(spans)
}
