//! The fills of the parts of bars.

use std::collections::HashMap;
use std::ops::Range;

use crate::chart::palette::{COLOURS, DARK_GREY, Fill, LIGHT_GREY, SKY_BLUE};
use crate::chart::{BarChart, Stack};

const OTHERS: &str = "all others";

/// The named parts, in the order of the stack.
pub struct Legend<'a>(pub Vec<(&'a str, Fill)>);

impl<'a> Legend<'a> {
    /// Past the last colour, the smallest parts become one.
    pub fn of(chart: &'a BarChart) -> Self {
        let mut sizes: HashMap<&str, (usize, f64)> = HashMap::new();
        let parts = chart.panels.iter().flat_map(|panel| &panel.items).flat_map(|stack| &stack.parts);
        for (name, value) in parts.filter(|(name, value)| !name.is_empty() && *value != 0.0) {
            let order = sizes.len();
            sizes.entry(name).or_insert((order, 0.0)).1 += value.abs();
        }
        let mut parts: Vec<_> = sizes.into_iter().collect();
        parts.sort_by(|(_, a), (_, b)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let others =
            (parts.len() > COLOURS.len()).then_some((OTHERS, Fill { colour: LIGHT_GREY, is_hatched: true }));
        parts.truncate(COLOURS.len());
        parts.sort_by_key(|(_, (order, _))| *order);
        let mut fills = chart.palette.fills(parts.into_iter().map(|(name, _)| name).collect());
        fills.extend(others);
        Self(fills)
    }

    /// The pieces of a bar, from zero outwards.
    pub fn segments(&self, stack: &Stack) -> Vec<(Range<f64>, Fill)> {
        let plain = Fill::from(if self.0.is_empty() { SKY_BLUE } else { DARK_GREY });
        let mut pieces: Vec<(f64, Fill)> =
            self.0.iter().map(|(_, fill)| *fill).chain([plain]).map(|fill| (0.0, fill)).collect();
        for (name, value) in stack.parts.iter().filter(|(_, value)| *value != 0.0) {
            let unlisted = self.0.len() - usize::from(!name.is_empty());
            pieces[self.0.iter().position(|(known, _)| known == name).unwrap_or(unlisted)].0 += value;
        }
        let (mut top, mut bottom) = (0.0, 0.0);
        let segment = |(value, fill): (f64, Fill)| {
            let end = if value > 0.0 { &mut top } else { &mut bottom };
            *end += value;
            (*end - value..*end, fill)
        };
        pieces.into_iter().filter(|(value, _)| *value != 0.0).map(segment).collect()
    }
}
