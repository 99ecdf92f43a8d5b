//! From what is to be drawn to SVG.

mod bars;
mod categories;
mod columns;
mod heat_map;
mod labels;
mod lines;
mod parts;
mod pens;
mod plots;
mod rows;
mod ruler;
mod sheet;
mod svg;
mod thinning;

use anyhow::{Result, bail};

pub use self::labels::without_leading_zeros;
use self::sheet::Sheet;
use super::{Chart, Figure};
use crate::base::UsageError;

/// A change of height can change the numbers on an axis, and so the room for labels. That settles within a few tries.
const TRIES: usize = 6;

/// With `--height`, the plots grow or shrink until the whole picture has that height. Type keeps its size.
pub fn svg(chart: &Chart, figure: &Figure) -> Result<String> {
    let mut sheet = drawn(chart, figure, 1.0);
    let Some(height) = &figure.height else { return Ok(sheet.finish()) };
    for _ in 0..TRIES {
        let spare = height.pixels() - sheet.height();
        if (0.0..1.0).contains(&spare) {
            break;
        }
        sheet = drawn(chart, figure, sheet.stretch_for(spare - 0.5));
    }
    if sheet.height() > height.pixels() {
        let least = height.in_same_unit(sheet.height() + 1.0);
        bail!(UsageError(format!(
            "--height {} is too little for this chart, which needs {least}; draw less, or add to --width",
            height.as_typed()
        )));
    }
    Ok(sheet.finish())
}

fn drawn(chart: &Chart, figure: &Figure, stretch: f64) -> Sheet {
    let start = |title| Sheet::new(figure, title, stretch);
    let mut sheet = match chart {
        Chart::Bars(bars) => start(&bars.title),
        Chart::Lines(lines) => start(&lines.title),
        Chart::HeatMap(map) => start(&map.title),
    };
    match chart {
        Chart::Bars(bars) => bars::draw(&mut sheet, bars),
        Chart::Lines(lines) => lines::draw(&mut sheet, lines),
        Chart::HeatMap(map) => heat_map::draw(&mut sheet, map),
    }
    sheet.write_notes();
    sheet
}
