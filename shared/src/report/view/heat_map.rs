//! A summary as a heat map.

use super::chart::Plot;
use crate::chart::{Categories, HeatMap, Tile};

impl Plot<'_> {
    pub(super) fn heat_map(&self) -> HeatMap {
        let (Self { shown, matrix, .. }, all_figures) = (self, self.figures());
        let [rows, columns] = [&matrix.rows, &matrix.columns]
            .map(|dimension| Categories::new(shown.labels.of_keys(&dimension.keys), dimension.labels(shown)));
        let add = |map: HeatMap, panel: usize| {
            let figures = all_figures[&*self.field(panel).name];
            let values = self.marks_of(panel).map(|(_, mark)| Some(mark?.value));
            let tiles = values
                .map(|value| Tile::new(value, value.map_or("n/a".to_owned(), |value| figures.text(value))));
            map.headed_panel(self.heading(panel), self.axis_in(panel, figures.unit()), tiles)
        };
        matrix.used_panels().fold(HeatMap::new(&self.title, rows, columns).shared_scale(true), add)
    }
}
