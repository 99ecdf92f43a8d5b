//! Labels under bars, points or columns: level if they fit, or else turned, or else only some.

use super::labels;
use super::sheet::{Plot, Sheet};
use super::svg::Anchor;

/// These are in units of the font's size.
const LONGEST_TURNED_LABEL: f64 = 10.0;
const GAP: f64 = 0.4;
/// Of a longer sequence of numbers, some are enough.
const MOST_TURNED_NUMBERS: usize = 20;

/// Returns the least distance between turned labels, in units of the font's size. Digits have no descenders.
pub fn turned_pitch<'a>(mut names: impl Iterator<Item = &'a str>) -> f64 {
    if names.all(is_number) { 0.9 } else { 1.05 }
}

/// Draws each label under its place. Places are `pitch` apart. In a sequence, such as cores, not each needs its label.
pub fn draw(sheet: &mut Sheet, plot: Plot, labelled: &[(&str, f64)], pitch: f64, is_sequence: bool) {
    let (em, names): (f64, Vec<&str>) = (sheet.em, labelled.iter().map(|(name, _)| *name).collect());
    let is_long_sequence =
        is_sequence && names.len() > MOST_TURNED_NUMBERS && names.iter().copied().all(is_number);
    let least_pitch = turned_pitch(names.iter().copied()) * em;
    let level = labels::fitted_apart(&names, LONGEST_TURNED_LABEL.max(pitch / em - GAP));
    let (left, right) = plot.reach(em);
    let placed = || level.iter().zip(labelled).map(|(name, &(_, x))| (name, x, labels::width(name) * em));
    let is_inside = |x: f64, width: f64| x - width / 2.0 >= left && x + width / 2.0 <= right;
    let is_apart =
        |((_, x, width), (_, next, next_width))| next - x >= f64::midpoint(width, next_width) + GAP * em;
    let all_fit =
        placed().zip(placed().skip(1)).all(is_apart) && placed().all(|(_, x, width)| is_inside(x, width));
    let widest = labels::widest(&level) * em;
    if all_fit || is_long_sequence {
        let (step, y) =
            (if all_fit { 1 } else { ((widest + em) / pitch).ceil() as usize }, sheet.next_line());
        for (name, x, _) in placed().step_by(step).filter(|&(_, x, width)| is_inside(x, width)) {
            sheet.svg.text(name, (x, y), Anchor::Middle);
        }
        return;
    }
    // A slanted label reaches to the left, where the first has little room.
    let has_room = |&degrees: &u8| {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        is_sequence
            && pitch * sin >= 1.1 * em
            && placed().all(|(_, x, width)| x - cos * width - 0.4 * em >= left)
    };
    let degrees = [45, 60].into_iter().find(has_room).unwrap_or(90);
    let ((sin, cos), y) = (f64::from(degrees).to_radians().sin_cos(), sheet.y + 0.3 * em);
    for (name, x, _) in placed().step_by((least_pitch / pitch - 1e-9).ceil().max(1.0) as usize) {
        sheet.svg.turned_text(name, (x, y), Anchor::End, degrees);
    }
    sheet.y = y + sin * widest + (0.15 + 0.4 * cos) * em;
}

fn is_number(name: &str) -> bool {
    name.parse::<f64>().is_ok_and(f64::is_finite)
}
