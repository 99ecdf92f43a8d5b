//! The rows of a summary by panel, row and column, with their geometric means.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, bail};

use super::entry::Entry;
use super::placement::Placement;
use super::{Show, Shown};
use crate::chart::GEOMEAN;
use crate::experiment::{Key, Row, number};
use crate::table::MAX_CELLS;

/// A panel, a row and a column.
pub type Place = [usize; 3];

pub struct Matrix<'a> {
    pub panels: Dimension<'a>,
    pub rows: Dimension<'a>,
    pub columns: Dimension<'a>,
    entries: HashMap<Place, Entry<'a>>,
}

pub struct Dimension<'a> {
    pub keys: Vec<Key>,
    /// For each position, the value of each key.
    pub headings: Vec<Vec<&'a str>>,
    /// The positions from this one on are geometric means.
    pub first_geomean: usize,
}

impl<'a> Matrix<'a> {
    pub fn new(shown: &Shown<'a>, placement: Placement, show: Option<Show>) -> Result<Self> {
        let rows: Vec<&Row> = shown.rows().collect();
        let (panels, in_panel) = Dimension::new(shown, placement.panels, &rows);
        let (across, in_column) = Dimension::new(shown, placement.columns, &rows);
        let (down, in_row) = Dimension::new(shown, placement.rows, &rows);
        if [&panels, &down, &across].iter().fold(1, |cells, one| one.len().saturating_mul(cells)) > MAX_CELLS
        {
            bail!(
                "the layout has more than the limit of {MAX_CELLS} cells; keep fewer with --where, or write CSV without it"
            );
        }
        let entry = |(at, row): (usize, &&'a Row)| {
            Some(([in_panel[at]?, in_row[at]?, in_column[at]?], Entry::Row(row)))
        };
        let entries = rows.iter().enumerate().filter_map(entry).collect();
        let mut matrix = Self { panels, rows: down, columns: across, entries };
        if show != Some(Show::Value) {
            matrix.add_geomeans(shown);
        }
        Ok(matrix)
    }

    pub fn get(&self, place: Place) -> Option<&Entry<'a>> {
        self.entries.get(&place)
    }

    /// Row by row.
    pub fn entries_of(&self, panel: usize) -> impl Iterator<Item = Option<&Entry<'a>>> + Clone {
        (0..self.rows.len())
            .flat_map(move |row| (0..self.columns.len()).map(move |column| self.get([panel, row, column])))
    }

    /// The panels that are not empty.
    pub fn used_panels(&self) -> impl Iterator<Item = usize> {
        (0..self.panels.len()).filter(|&panel| self.entries_of(panel).any(|entry| entry.is_some()))
    }

    /// They are over the baseline's parameters, along the first of the rows and the columns in which one varies.
    fn add_geomeans(&mut self, shown: &Shown<'_>) {
        let is_benchmark = |key: &Key| shown.summary.is_benchmark(key);
        let holds_them = |dimension: &Dimension<'_>| {
            dimension.keys.iter().any(|key| is_benchmark(key) && shown.varies(key))
        };
        let (along, dimension) = match (holds_them(&self.rows), holds_them(&self.columns)) {
            (true, _) => (1, &mut self.rows),
            (false, true) => (2, &mut self.columns),
            (false, false) => return,
        };
        let targets = dimension.add_geomeans(is_benchmark);
        let mut members: BTreeMap<Place, BTreeMap<usize, &Row>> = BTreeMap::new();
        let mut benchmarks: HashMap<[usize; 2], BTreeSet<usize>> = HashMap::new();
        for (&place, entry) in &self.entries {
            let Entry::Row(row) = *entry else { continue };
            let mut target = place;
            target[along] = targets[place[along]];
            members.entry(target).or_default().insert(place[along], row);
            benchmarks.entry([place[0], target[along]]).or_default().insert(place[along]);
        }
        for (place, rows) in members {
            let all = benchmarks[&[place[0], place[along]]].len();
            self.entries.extend(Entry::geomean(rows.into_values(), all).map(|entry| (place, entry)));
        }
    }
}

impl<'a> Dimension<'a> {
    /// Also returns the position of each of `rows`.
    fn new(shown: &Shown<'a>, keys: Vec<Key>, rows: &[&'a Row]) -> (Self, Vec<Option<usize>>) {
        let ranks: Vec<_> = keys.iter().map(|key| shown.summary.ranks_of(key)).collect();
        let rank = |row: &&Row| {
            let own: Vec<_> = keys.iter().zip(&ranks).map(|(key, ranks)| Some(ranks[key.of(row)?])).collect();
            // A baseline without a partner lacks the parameters of the others, and has no place along them.
            (row.sample.is_some() || !own.contains(&None)).then_some(own)
        };
        let row_ranks: Vec<_> = rows.iter().map(rank).collect();
        let sorted: BTreeMap<_, &Row> =
            row_ranks.iter().zip(rows).filter_map(|(rank, row)| Some((rank.as_ref()?, *row))).collect();
        let positions: HashMap<_, usize> = sorted.keys().copied().zip(0..).collect();
        let heading = |row: &&'a Row| keys.iter().map(|key| key.of(row).unwrap_or_default()).collect();
        let headings: Vec<Vec<&str>> = sorted.values().map(heading).collect();
        let positions = row_ranks.iter().map(|rank| Some(positions[rank.as_ref()?])).collect();
        (Self { keys, first_geomean: headings.len(), headings }, positions)
    }

    pub fn len(&self) -> usize {
        self.headings.len()
    }

    /// Adds one for each value of the keys that name no benchmark, and returns where that of each position is.
    fn add_geomeans(&mut self, is_benchmark: impl Fn(&Key) -> bool) -> Vec<usize> {
        let first = self.keys.iter().position(&is_benchmark);
        let mut added: HashMap<Vec<&str>, usize> = HashMap::new();
        let target = |position: usize| {
            let value = |(at, key): (usize, &Key)| match is_benchmark(key) {
                true if first == Some(at) => GEOMEAN,
                true => "",
                false => self.headings[position][at],
            };
            let heading: Vec<&str> = self.keys.iter().enumerate().map(value).collect();
            *added.entry(heading).or_insert_with_key(|heading| {
                self.headings.push(heading.clone());
                self.headings.len() - 1
            })
        };
        (0..self.first_geomean).map(target).collect()
    }

    /// The values at `position` as people read them.
    pub fn words(&self, shown: &Shown<'_>, position: usize) -> Vec<String> {
        let word = |value: &&str| shown.labels.word(value).to_owned();
        self.headings[position].iter().map(word).collect()
    }

    /// The values alone: `heap 1000`.
    pub fn label(&self, shown: &Shown<'_>, position: usize) -> String {
        self.words(shown, position).join(" ").trim().to_owned()
    }

    pub fn labels(&self, shown: &Shown<'_>) -> Vec<String> {
        (0..self.len()).map(|position| self.label(shown, position)).collect()
    }

    /// The parameters, of which a number says nothing without its key: `heap, size=1000`.
    pub fn caption(&self, shown: &Shown<'_>, position: usize) -> String {
        let words = self.keys.iter().zip(self.words(shown, position));
        let named =
            words.filter(|(key, word)| **key != Key::Field && !word.is_empty()).map(
                |(key, word)| match number(&word) {
                    Some(_) => format!("{}={word}", shown.labels.of(key.name())),
                    None => word,
                },
            );
        named.collect::<Vec<_>>().join(", ")
    }
}
