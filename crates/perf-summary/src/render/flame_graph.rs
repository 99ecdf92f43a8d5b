//! The interactive flame graph, which inferno draws. Against a baseline, red is dearer and blue cheaper.

use std::io::Write;

use anyhow::{Result, bail};
use inferno::flamegraph::color::{BackgroundColor, Color, StrokeColor};
use inferno::flamegraph::{self, Options};
use shared::base::UsageError;
use shared::base::text::printable;
use shared::chart::Figure;

use super::folded::{Amounts, Folded};
use super::kept_part;
use crate::study::Study;

const MAX_BYTES: usize = 1_000_000;
/// Lines repeat their callers, so they may be many times the size of their picture.
const MAX_LINE_BYTES: usize = 100 * MAX_BYTES;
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
    if figure.height.is_some() {
        bail!(UsageError("a flame graph is as high as its deepest stack; leave out --height".to_owned()));
    }
    let is_differential = study.summary.has_baseline;
    let mut folded = Folded::default();
    for configuration in &study.configurations {
        folded.add_runs(configuration);
        folded.add_baseline(configuration);
    }
    let stacks = folded.sorted();
    let sizes = || stacks.iter().map(|(_, amounts)| amounts.now).filter(|&size| size > 0.0);
    let whole: f64 = sizes().sum();
    let thinnest_percent = sizes().fold(f64::INFINITY, f64::min) / whole * 100.0;
    let is_too_deep = stacks.iter().any(|(frames, _)| frames.len() > MAX_DEPTH);

    let mut notes: Vec<String> =
        study.single().and_then(|only| kept_part(only.profile()?)).into_iter().collect();
    notes.extend(is_too_deep.then(|| format!("stacks are cut at {MAX_DEPTH} frames")));
    for least_width in LEAST_WIDTHS {
        let narrow =
            (least_width > thinnest_percent).then(|| format!("frames under {least_width}% are left out"));
        let notes: Vec<&str> = notes.iter().chain(&narrow).map(String::as_str).collect();
        let mut options = options(study, figure);
        options.min_width = 0.0;
        options.subtitle = (!notes.is_empty()).then(|| notes.join("; "));
        let mut lines = Lines {
            folded: &folded,
            is_differential,
            least: whole * least_width / 100.0,
            all: Vec::new(),
            bytes: 0,
        };
        lines.add(&stacks, &mut Vec::new());
        if lines.bytes > MAX_LINE_BYTES {
            continue;
        }
        let mut svg = Vec::new();
        // A flame chart keeps the order of its lines, backwards. Sorted as text, `f;g` would lie apart from `f`.
        flamegraph::from_lines(&mut options, lines.all.iter().rev().map(String::as_str), &mut svg)?;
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

/// What inferno reads. It would keep every frame in memory, so those that are not drawn count for their caller.
struct Lines<'a> {
    folded: &'a Folded<'a>,
    is_differential: bool,
    /// The size of the narrowest frame that is drawn.
    least: f64,
    all: Vec<String>,
    bytes: usize,
}

impl Lines<'_> {
    /// `stacks` are sorted, and all start with the frames of `path`.
    fn add(&mut self, stacks: &[(&[u32], Amounts)], path: &mut Vec<String>) {
        let depth = path.len();
        let (mut own, mut callees) = (Amounts::default(), Vec::new());
        for group in stacks.chunk_by(|a, b| a.0.get(depth) == b.0.get(depth)) {
            let now: f64 = group.iter().map(|(_, amounts)| amounts.now).sum();
            match group[0].0.get(depth).filter(|_| depth < MAX_DEPTH && now >= self.least) {
                Some(&frame) => callees.push((frame, group)),
                None => {
                    own.now += now;
                    own.expected += group.iter().map(|(_, amounts)| amounts.expected).sum::<f64>();
                }
            }
        }
        if own.now + own.expected > 0.0 && self.bytes <= MAX_LINE_BYTES {
            let text = if path.is_empty() { "[narrow frames]".to_owned() } else { path.join(";") };
            self.bytes += text.len();
            self.all.push(match self.is_differential {
                true => format!("{text} {:.0} {:.0}", own.expected, own.now),
                false => format!("{text} {:.0}", own.now),
            });
        }
        for (frame, group) in callees {
            path.push(frame_text(self.folded.name(frame)));
            self.add(group, path);
            path.pop();
        }
    }
}

/// inferno would take the 1 of `io worker 1` for a count, and `# x` for a comment.
fn frame_text(name: &str) -> String {
    let name: String = name.chars().take(MAX_NAME_CHARS).collect();
    let is_misread =
        name.starts_with("# ") || name.rsplit(' ').next().is_some_and(|end| end.parse::<f64>().is_ok());
    if is_misread { name.replace(' ', "\u{a0}") } else { name }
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
