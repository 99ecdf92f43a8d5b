//! Drawing a heat map. Its shades are of one hue, so their order survives in grey.

use std::ops::Range;

use super::ruler::bounds;
use super::sheet::{Plot, Sheet};
use super::svg::Anchor;
use super::{categories, labels};
use crate::base::text::counted;
use crate::chart::heat_map::Matrix;
use crate::chart::palette::{Colour, WHITE, grey};
use crate::chart::panels::Panel;
use crate::chart::{HeatMap, Spacing, Tile};

const PALEST: Colour = Colour(0xeef4fb);
const DARKEST: Colour = Colour(0x10346b);
/// For all panels together. A tile takes some 190 bytes.
const MAX_TILES: usize = 4000;
/// These are in units of the font's size.
const ROW_HEIGHT: f64 = 1.8;
const LOWEST_ROW: f64 = 1.15;
const TILE_WIDTHS: Range<f64> = 1.6..9.0;
const GAP: f64 = 1.0;
/// A block's titles and turned labels take no more than this.
const SURROUNDINGS: f64 = 18.0;

/// Columns of one panel. A panel that is too wide for its values to be printed is cut into several blocks.
struct Block<'a> {
    panel: &'a Panel<Tile>,
    columns: Range<usize>,
}

pub fn draw(sheet: &mut Sheet, map: &HeatMap) {
    let (em, Matrix { rows, columns }) = (sheet.em, &map.layout);
    let mut names = labels::fitted_apart(&rows.labels, 0.3 * sheet.room());
    let row_name = labels::fitted(&rows.name, 0.3 * sheet.room());
    let name_room = labels::widest(names.iter().chain([&row_name])) + 0.5;
    let texts = map.panels.iter().flat_map(|panel| &panel.items).map(|tile| &tile.text);
    let tile_room = (labels::widest(texts) + 0.5).clamp(TILE_WIDTHS.start, TILE_WIDTHS.end);
    let (room, count) = (sheet.room() - name_room, columns.labels.len());
    let cuts = count.div_ceil(((room / tile_room) as usize).max(1)).max(1);
    let each = count.div_ceil(cuts).max(1);
    let blocks_of = |panel| {
        (0..count).step_by(each).map(move |first| Block { panel, columns: first..count.min(first + each) })
    };
    let blocks: Vec<Block<'_>> = map.panels.iter().flat_map(blocks_of).collect();
    let fitting = if cuts > 1 { 1.0 } else { (room + GAP) / ((each as f64 * tile_room).max(9.0) + GAP) };
    let (blocks, abreast) = sheet.arrange(&blocks, fitting);

    let bands = blocks.len().div_ceil(abreast).max(1);
    let most_rows = (sheet.height_left() / em / bands as f64 - SURROUNDINGS) / ROW_HEIGHT;
    names.truncate((most_rows as usize).min(MAX_TILES / (each * blocks.len()).max(1)));
    if names.len() < rows.labels.len() {
        sheet.note(format!("Left out: {}.", counted(rows.labels.len() - names.len(), "more row")));
    }
    let row_height = sheet.flexible(ROW_HEIGHT * em, LOWEST_ROW * em, names.len() * bands);
    let (start, pitch) = (sheet.left + name_room * em, (room + GAP) * em / abreast as f64);
    let tile_width = ((pitch - GAP * em) / each as f64).min(2.0 * TILE_WIDTHS.end * em);
    let is_one_axis = map.panels.iter().all(|panel| panel.axis == map.panels[0].axis);
    let title = |panel: &Panel<Tile>| panel.axis.title(&[&panel.axis.unit]);
    let mut taken_down_to = sheet.y;
    if let Some(panel) = map.panels.first().filter(|_| is_one_axis) {
        sheet.paragraph(&title(panel), (start, sheet.right), Anchor::Middle);
    }
    for band in blocks.chunks(abreast) {
        let slot = |at: usize| {
            let (left, before) = (start + at as f64 * pitch, if at == 0 { name_room * em } else { 0.0 });
            let right = left + band[at].columns.len() as f64 * tile_width;
            Plot { left, right, top: 0.0, bottom: 0.0, before }
        };
        sheet.side_by_side(band.len(), |sheet, at| {
            let (panel, span) = (band[at].panel, (slot(at).left, slot(at).left + each as f64 * tile_width));
            sheet.paragraph(&if is_one_axis { String::new() } else { title(panel) }, span, Anchor::Middle);
            sheet.paragraph(&panel.heading, span, Anchor::Middle);
        });
        // The rows' name heads their labels, on the line of the headings if there is one.
        if sheet.y == taken_down_to && !row_name.is_empty() {
            sheet.next_line();
        }
        sheet.svg.text(&row_name, (start - 0.5 * em, sheet.y - 0.675 * em), Anchor::End);
        let top = sheet.y + 0.15 * em;
        for (row, name) in names.iter().enumerate() {
            sheet.svg.text(name, (start - 0.5 * em, top + (row as f64 + 0.5) * row_height), Anchor::End);
        }
        sheet.side_by_side(band.len(), |sheet, at| {
            let plot = Plot { top, bottom: top + names.len() as f64 * row_height, ..slot(at) };
            draw_block(sheet, map, &band[at], plot, names.len());
        });
        taken_down_to = sheet.y;
    }
    sheet.paragraph(&columns.name, (start, sheet.right), Anchor::Middle);
}

fn draw_block(sheet: &mut Sheet, map: &HeatMap, block: &Block<'_>, plot: Plot, rows: usize) {
    let (panel, labels) = (block.panel, &map.layout.columns.labels);
    let is_logarithmic = panel.axis.spacing == Spacing::Logarithmic;
    let level = |tile: &Tile| tile.value.map(|value| if is_logarithmic { value.ln() } else { value });
    let (low, high) = bounds(map.on_scale_of(panel).filter_map(level).filter(|level| level.is_finite()));
    let width = (plot.right - plot.left) / block.columns.len() as f64;
    let height = (plot.bottom - plot.top) / rows as f64;
    let left = |column: usize| plot.left + (column - block.columns.start) as f64 * width;
    for (row, tiles) in panel.items.chunks(labels.len()).take(rows).enumerate() {
        for (column, tile) in tiles.iter().enumerate().take(block.columns.end).skip(block.columns.start) {
            let (x, y) = (left(column), plot.top + row as f64 * height);
            let colour = level(tile).map_or(WHITE, |level| shade((level - low) / (high - low)));
            sheet.svg.rectangle((x + 0.3, y + 0.3), (x + width - 0.3, y + height - 0.3), colour.into());
            let (text, middle) =
                (labels::fitted(&tile.text, width / sheet.em - 0.4), (x + width / 2.0, y + height / 2.0));
            match grey(colour) < 120.0 {
                true => sheet.svg.white_text(&text, middle),
                false => sheet.svg.text(&text, middle, Anchor::Middle),
            }
        }
    }
    sheet.svg.outline((plot.left, plot.top), (plot.right, plot.bottom));
    sheet.y = plot.bottom + 0.2 * sheet.em;
    let names = labels::without_leading_zeros(labels.iter().map(AsRef::as_ref));
    let labelled: Vec<_> =
        block.columns.clone().map(|column| (names[column], left(column) + width / 2.0)).collect();
    categories::draw(sheet, plot, &labelled, width, false);
}

/// `share` runs from 0 to 1. It is no number where all values are equal, and then all tiles are pale.
fn shade(share: f64) -> Colour {
    let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
    let [from, to] = [PALEST, DARKEST].map(|colour| colour.0.to_be_bytes().map(f64::from));
    Colour(u32::from_be_bytes(std::array::from_fn(|at| {
        (from[at] + share * (to[at] - from[at])).round() as u8
    })))
}
