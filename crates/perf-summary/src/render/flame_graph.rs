//! The interactive flame graph, which inferno draws. Against a baseline, red is dearer and blue cheaper.

use std::io::Write;

use anyhow::{Result, bail};
use inferno::flamegraph::color::{BackgroundColor, Color, StrokeColor};
use inferno::flamegraph::{self, Options};
use shared::base::text::printable;
use shared::chart::Figure;

use super::folded::Folded;
use super::kept_part;
use crate::study::Study;

const MAX_BYTES: usize = 1_000_000;
/// At 16 px a frame, this keeps the picture under 4,000 px.
const MAX_DEPTH: usize = 240;
/// The narrowest frame that is drawn, in percent: the first that keeps the file small enough.
/// Anything narrower is under a pixel wide, and one stray deep stack would decide the picture's height.
const LEAST_WIDTHS: [f64; 7] = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 20.0];
/// Of a name. Templates have thousands, and each frame's tooltip holds its name.
const MAX_NAME_CHARS: usize = 400;
/// 7.5 pt.
const PRINT_FONT_PIXELS: usize = 10;

pub fn write(out: &mut dyn Write, study: &Study<'_>, figure: &Figure) -> Result<()> {
    let is_differential = study.summary.has_baseline;
    let mut folded = Folded::default();
    for configuration in &study.configurations {
        folded.add_runs(configuration);
        folded.add_baseline(configuration);
    }
    let (lines, is_too_deep) = lines(&folded, is_differential);

    let sizes = || folded.sorted().map(|(_, amounts)| amounts.now).filter(|&size| size > 0.0);
    let thinnest_percent = sizes().fold(f64::INFINITY, f64::min) / sizes().sum::<f64>() * 100.0;

    let mut notes: Vec<String> =
        study.single().and_then(|only| kept_part(only.profile()?)).into_iter().collect();
    notes.extend(is_too_deep.then(|| format!("stacks are cut at {MAX_DEPTH} frames")));
    for least_width in LEAST_WIDTHS {
        let narrow =
            (least_width > thinnest_percent).then(|| format!("frames under {least_width}% are left out"));
        let notes: Vec<&str> = notes.iter().chain(&narrow).map(String::as_str).collect();
        let mut options = options(study, figure);
        options.min_width = least_width;
        options.subtitle = (!notes.is_empty()).then(|| notes.join("; "));
        let mut svg = Vec::new();
        // A flame chart keeps the order of its lines, backwards. Sorted as text, `f;g` would lie apart from `f`.
        flamegraph::from_lines(&mut options, lines.iter().rev().map(String::as_str), &mut svg)?;
        if svg.len() < MAX_BYTES {
            return Ok(out.write_all(with_stated_width(String::from_utf8(svg)?, figure).as_bytes())?);
        }
    }
    bail!("the flame graph would pass the limit of 1 MB; use --short-names, --only or --format folded")
}

fn options(study: &Study<'_>, figure: &Figure) -> Options<'static> {
    let usual_title = if study.summary.has_baseline { "Red is dearer, blue cheaper" } else { "Flame graph" };
    let is_events = study.configurations.iter().flat_map(|one| &one.runs).any(|run| run.unit.is_events());
    let mut options = Options::default();
    options.title = printable(figure.title.as_deref().unwrap_or(usual_title)).into_owned();
    options.count_name = if is_events { "events" } else { "samples" }.to_owned();
    options.flame_chart = true;
    options.bgcolors = Some(BackgroundColor::Flat(Color::new(255, 255, 255)));
    // Frames that did not change are white too.
    options.stroke_color = StrokeColor::Color(Color::new(200, 200, 200));
    // A function has the same colour in every picture.
    options.deterministic = true;
    options.text_truncate_direction = flamegraph::TextTruncateDirection::Right;
    if let Some(width) = &figure.width {
        options.image_width = Some(width.pixels().round() as usize);
        options.font_size = PRINT_FONT_PIXELS;
    }
    options
}

/// What inferno reads, and whether a stack was cut.
fn lines(folded: &Folded, is_differential: bool) -> (Vec<String>, bool) {
    let mut stacks: Vec<(String, f64, f64)> = Vec::new();
    let mut is_too_deep = false;
    for (frames, amounts) in folded.sorted() {
        is_too_deep |= frames.len() > MAX_DEPTH;
        // inferno would take the 1 of `io worker 1` for a count, and `# x` for a comment.
        let frame = |name: &str| {
            let name: String = name.chars().take(MAX_NAME_CHARS).collect();
            let is_misread = name.starts_with("# ")
                || name.rsplit(' ').next().is_some_and(|end| end.parse::<f64>().is_ok());
            if is_misread { name.replace(' ', "\u{a0}") } else { name }
        };
        let text = frames.take(MAX_DEPTH).map(frame).collect::<Vec<_>>().join(";");
        match stacks.last_mut().filter(|(last, ..)| *last == text) {
            Some((_, expected, now)) => {
                (*expected, *now) = (*expected + amounts.expected, *now + amounts.now)
            }
            None => stacks.push((text, amounts.expected, amounts.now)),
        }
    }
    let line = |(text, expected, now): (String, f64, f64)| match is_differential {
        true => format!("{text} {expected:.0} {now:.0}"),
        false => format!("{text} {now:.0}"),
    };
    (stacks.into_iter().map(line).collect(), is_too_deep)
}

/// inferno states the width in pixels.
fn with_stated_width(svg: String, figure: &Figure) -> String {
    let Some(width) = &figure.width else { return svg };
    svg.replacen(
        &format!("width=\"{}\"", width.pixels().round()),
        &format!("width=\"{}\"", width.as_typed()),
        1,
    )
}
