//! Choosing the snapshots to measure between.

use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use shared::text::{excerpt, list};

#[derive(Clone, Debug)]
pub struct Snapshot {
    /// Rises in the order written.
    pub id: i64,
    pub name: String,
}

/// Two snapshots, the earlier one first.
pub type Span<'a> = (&'a Snapshot, &'a Snapshot);

/// The names in `--partial FROM:TO`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub from: String,
    pub to: String,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { from: "roi-begin".to_owned(), to: "roi-end".to_owned() }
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
    pub fn first<'a>(&self, snapshots: &'a [Snapshot]) -> Result<Span<'a>> {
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
    pub fn passes<'a>(&self, snapshots: &'a [Snapshot]) -> (Vec<Span<'a>>, bool) {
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

        let position = |wanted: &str| names().position(|name| name == wanted);
        let last = snapshots.len().saturating_sub(1);
        let to = position(&self.to).or(position("roi-end")).unwrap_or(last);
        let starts = [position(&self.from), position("roi-begin"), Some(0)];
        let advice = match starts.into_iter().flatten().find(|&from| from < to) {
            Some(from) => format!(
                "try --partial {}:{}{}",
                excerpt(&snapshots[from].name),
                excerpt(&snapshots[to].name),
                if snapshots[from].name == "start" { ", which includes any warm-up" } else { "" }
            ),
            None => "--partial needs two".to_owned(),
        };
        anyhow!("no snapshot '{}'; the run has {known}; {advice}", excerpt(name))
    }
}

/// Each pair of successive periodic snapshots, then the tail up to the end of the region of
/// interest. With `within`, only the periodic snapshots inside it, and the tail up to its end.
pub fn series<'a>(snapshots: &'a [Snapshot], within: Option<Span<'a>>) -> Result<Vec<Span<'a>>> {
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
        let end = within.map(|(_, to)| to).or(later("roi-end")).or(later("stop"));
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

/// How a series that starts at `first` fails to cover the region of interest and nothing else.
pub fn series_doubt(snapshots: &[Snapshot], first: &Snapshot, has_bounds: bool) -> Option<&'static str> {
    let mut entries = snapshots.iter().filter(|snapshot| snapshot.name == "roi-begin");
    let begin = entries.next()?;
    if entries.next().is_some() {
        Some(if has_bounds {
            "the region of interest was entered several times; the series covers the first pass between its bounds"
        } else {
            "the region of interest was entered several times; windows that span a gap include what ran there"
        })
    } else {
        let starts_late = !has_bounds && begin.id < first.id && first.name != "periodic-0";
        starts_late.then_some(
            "the series starts after roi-begin; --partial roi-begin:roi-end adds the stretch before",
        )
    }
}
