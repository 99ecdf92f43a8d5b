//! Choosing the snapshots to measure between.

use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use shared::base::Warnings;
use shared::base::text::{excerpt, list};

const ROI_BEGIN: &str = "roi-begin";
const ROI_END: &str = "roi-end";
const STOP: &str = "stop";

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
    FirstPass(Bounds),
    /// One window, the sum of every pass between the bounds.
    AllPasses(Bounds),
    /// A window for each period, within the bounds if there are any.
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
                let (passes, is_left_open) = bounds.passes(snapshots);
                let entries = passes.len() + usize::from(is_left_open);
                if entries > 1 {
                    let Bounds { from, to } = bounds;
                    let message = format_args!(
                        "{file}: {from}:{to} was entered {entries} times; showing the first, --all-rois adds them up"
                    );
                    warnings.add("runs with several regions of interest", message);
                }
                Ok(vec![vec![first]])
            }
            Self::AllPasses(bounds) => {
                let (passes, is_left_open) = bounds.passes(snapshots);
                if passes.is_empty() {
                    return Ok(vec![vec![bounds.first(snapshots)?]]);
                }
                if is_left_open {
                    let Bounds { from, to } = bounds;
                    let message = format_args!("{file}: the last {from} has no {to}, and is left out");
                    warnings.add("unfinished regions", message);
                }
                Ok(vec![passes])
            }
            Self::Series(bounds) => {
                let within = bounds.as_ref().map(|bounds| bounds.first(snapshots)).transpose()?;
                let spans = series(snapshots, within)?;
                if let Some(mismatch) = series_mismatch(snapshots, &spans, within.is_some()) {
                    let message = format_args!("{file}: {mismatch}");
                    warnings.add("series that do not match the region of interest", message);
                }
                Ok(spans.into_iter().map(|span| vec![span]).collect())
            }
        }
    }

    pub fn is_series(&self) -> bool {
        matches!(self, Self::Series(_))
    }

    pub fn is_whole_roi(&self) -> bool {
        matches!(self, Self::FirstPass(bounds) | Self::AllPasses(bounds) if *bounds == Bounds::default())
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

    /// Every pass from the one name to the other, and whether a last one was left open.
    fn passes<'a>(&self, snapshots: &'a [Snapshot]) -> (Vec<Span<'a>>, bool) {
        let (mut passes, mut open) = (Vec::new(), None);
        for snapshot in snapshots {
            if snapshot.name == self.from {
                open.get_or_insert(snapshot);
            }
            if snapshot.name == self.to {
                passes.extend(open.take().map(|from| (from, snapshot)));
            }
        }
        (passes, open.is_some())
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
        const UNFINISHED: &str = "the simulation did not finish, or is still running";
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

/// Each pair of successive periodic snapshots, then the tail up to the end of the region of
/// interest. With `within`, only the periodic snapshots inside it, and the tail up to its end.
fn series<'a>(snapshots: &'a [Snapshot], within: Option<Span<'a>>) -> Result<Vec<Span<'a>>> {
    let is_inside =
        |snapshot: &Snapshot| within.is_none_or(|(from, to)| (from.id..=to.id).contains(&snapshot.id));
    let of_kind = |kind: &str| -> Vec<&Snapshot> {
        snapshots.iter().filter(|snapshot| snapshot.name.starts_with(kind) && is_inside(snapshot)).collect()
    };
    let mut points = of_kind("periodic-");
    if points.is_empty() {
        points = of_kind("periodicins-");
    }
    if let Some(&last) = points.last() {
        let later =
            |name: &str| snapshots.iter().find(|snapshot| snapshot.id > last.id && snapshot.name == name);
        let end = within.map(|(_, to)| to).or(later(ROI_END)).or(later(STOP));
        points.extend(end.filter(|end| end.id > last.id));
    }
    // `periodic-0` is written just before `roi-begin`, so a window from there lacks its first stretch.
    if let (Some((from, _)), Some(first)) = (within, points.first())
        && from.id < first.id
    {
        points.insert(0, from);
    }
    if points.len() < 2 {
        bail!("too few periodic snapshots for --series; simulate with '-s periodic-stats:INTERVAL'");
    }
    Ok(points.windows(2).map(|pair| (pair[0], pair[1])).collect())
}

/// How a series fails to cover the region of interest and nothing else.
fn series_mismatch(snapshots: &[Snapshot], spans: &[Span<'_>], has_bounds: bool) -> Option<&'static str> {
    let mut entries = snapshots.iter().filter(|snapshot| snapshot.name == ROI_BEGIN);
    let (begin, first, last) = (entries.next()?, spans.first()?.0, spans.last()?.1);
    if entries.next().is_some() {
        Some(if has_bounds {
            "the region of interest was entered several times; the series covers the first pass between its bounds"
        } else {
            "the region of interest was entered several times; windows that span a gap include what ran there"
        })
    } else if !has_bounds && last.id < begin.id {
        Some("the series ends before roi-begin, so it is only warm-up")
    } else {
        let starts_late = !has_bounds && begin.id < first.id && first.name != "periodic-0";
        starts_late.then_some(
            "the series starts after roi-begin; --partial roi-begin:roi-end adds the stretch before",
        )
    }
}
