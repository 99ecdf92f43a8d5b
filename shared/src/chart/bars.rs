//! Stacked bars.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{
    Area, COLOURS, GREY, GRID, LINE_HEIGHT, MARGIN, Page, fitted, font, label, range_from_zero, text_width,
    tick,
};

const NAME_WIDTH: i32 = 460;
const AXIS_HEIGHT: i32 = 46;
const AXIS_WIDTH: i32 = 72;
/// Keeps every stack, and the axis around it, finite.
const LARGEST: f64 = 1e100;

/// A chart of stacked bars. Negative parts stack on the other side of zero.
#[derive(Clone, Debug)]
pub struct Bars {
    pub title: String,
    /// What is measured, with its unit.
    pub value_axis: String,
    pub direction: Direction,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug)]
pub enum Direction {
    /// Lying bars, each with its name: for things that have long names.
    Rows,
    /// Standing bars along the named axis, labelled as densely as fits: for sequences.
    Columns { axis: String },
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: String,
    /// Parts of the same name have the same colour in every bar. A bar without parts is marked `n/a`.
    pub parts: Vec<(String, f64)>,
}

struct Segment {
    bar: f64,
    span: Range<f64>,
    colour: RGBColor,
}

impl Bars {
    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let mut legend = self.legend();
        let segments = self.segments(&legend);
        let values = range_from_zero(segments.iter().map(|segment| segment.span.end));
        let count = self.bars.len().max(1) as i32;
        match &self.direction {
            Direction::Rows => {
                let names: Vec<String> = self.bars.iter().map(|bar| fitted(&bar.label, NAME_WIDTH)).collect();
                let name_width = names.iter().map(|name| text_width(name)).max().unwrap_or(0) + MARGIN;
                let bar_height = if count > 24 { LINE_HEIGHT } else { 28 };
                let plot_size = (name_width + 520, count * bar_height + AXIS_HEIGHT);
                Page { title: &self.title, plot_size, legend }
                    .write(out, |area| self.draw_rows(area, &names, name_width, values, &segments))
            }
            Direction::Columns { axis } => {
                // The legend reads in the order of the stack, from the top down.
                legend.reverse();
                let plot_size = (AXIS_WIDTH + (count * 40).clamp(260, 800), 360);
                Page { title: &self.title, plot_size, legend }
                    .write(out, |area| self.draw_columns(area, axis, values, &segments))
            }
        }
    }

    /// The parts in order of appearance. Past the last colour, the smallest become one grey part.
    fn legend(&self) -> Vec<(&str, RGBColor)> {
        let mut sizes: HashMap<&str, (usize, f64)> = HashMap::new();
        for (name, value) in self.bars.iter().flat_map(|bar| &bar.parts) {
            let order = sizes.len();
            sizes.entry(name).or_insert((order, 0.0)).1 += value.abs();
        }
        let mut parts: Vec<_> = sizes.into_iter().filter(|(_, (_, size))| *size > 0.0).collect();
        parts.sort_by(|(_, a), (_, b)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let others = (parts.len() > COLOURS.len()).then_some(("all others", GREY));
        parts.truncate(COLOURS.len());
        parts.sort_by_key(|(_, (order, _))| *order);
        parts.into_iter().map(|(name, _)| name).zip(COLOURS).chain(others).collect()
    }

    fn segments(&self, legend: &[(&str, RGBColor)]) -> Vec<Segment> {
        let mut segments = Vec::new();
        for (index, bar) in self.bars.iter().enumerate() {
            let mut values = vec![0.0; legend.len()];
            for (name, value) in bar.parts.iter().filter(|(_, value)| value.abs() > 0.0) {
                let part = legend.iter().position(|(known, _)| known == name);
                values[part.unwrap_or(legend.len() - 1)] += value.clamp(-LARGEST, LARGEST);
            }
            let (mut above, mut below) = (0.0, 0.0);
            for (value, &(_, colour)) in values.into_iter().zip(legend) {
                if value != 0.0 {
                    let end = if value > 0.0 { &mut above } else { &mut below };
                    segments.push(Segment { bar: index as f64, span: *end..*end + value, colour });
                    *end += value;
                }
            }
        }
        segments
    }

    fn draw_rows(
        &self,
        area: &Area<'_>,
        names: &[String],
        name_width: i32,
        values: Range<f64>,
        segments: &[Segment],
    ) -> Result<()> {
        let count = names.len().max(1) as f64;
        let mut chart = ChartBuilder::on(area)
            .margin_left(name_width)
            .margin_right(2 * MARGIN)
            .x_label_area_size(AXIS_HEIGHT)
            .build_cartesian_2d(values, 0.0..count)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().max_light_lines(0).bold_line_style(GRID).label_style(font());
        mesh.x_labels(8).x_label_formatter(&tick).x_desc(&self.value_axis).draw()?;
        chart.draw_series(segments.iter().map(|Segment { bar, span, colour }| {
            Rectangle::new(
                [(span.start, count - bar - 0.15), (span.end, count - bar - 0.85)],
                colour.filled(),
            )
        }))?;
        let (left, top) = area.get_base_pixel();
        for (index, (name, bar)) in names.iter().zip(&self.bars).enumerate() {
            let (zero, y) = chart.backend_coord(&(0.0, count - index as f64 - 0.5));
            label(area, name, (name_width - MARGIN / 2, y - top), HPos::Right)?;
            if bar.parts.is_empty() {
                label(area, "n/a", (zero - left + MARGIN / 2, y - top), HPos::Left)?;
            }
        }
        Ok(())
    }

    fn draw_columns(
        &self,
        area: &Area<'_>,
        axis: &str,
        values: Range<f64>,
        segments: &[Segment],
    ) -> Result<()> {
        let count = self.bars.len().max(1);
        let bottom = values.start;
        let mut chart = ChartBuilder::on(area)
            .margin_right(2 * MARGIN)
            .x_label_area_size(AXIS_HEIGHT)
            .y_label_area_size(AXIS_WIDTH)
            .build_cartesian_2d(0.0..count as f64, values)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().max_light_lines(0).bold_line_style(GRID).label_style(font());
        mesh.x_labels(0).x_desc(axis).y_labels(8).y_label_formatter(&tick).y_desc(&self.value_axis).draw()?;

        let (pixels, _) = chart.plotting_area().dim_in_pixel();
        let pitch = f64::from(pixels) / count as f64;
        // Narrow bars touch: gaps of less than a pixel would show as stripes.
        let gap = if pitch < 8.0 { 0.0 } else { ((pitch - 60.0) / pitch / 2.0).max(0.12) };
        chart.draw_series(segments.iter().map(|Segment { bar, span, colour }| {
            Rectangle::new([(bar + gap, span.end), (bar + 1.0 - gap, span.start)], colour.filled())
        }))?;

        let names: Vec<String> = self.bars.iter().map(|bar| fitted(&bar.label, 5 * MARGIN)).collect();
        let widest = names.iter().map(|name| text_width(name)).max().unwrap_or(0);
        let step = (f64::from(widest + MARGIN) / pitch).ceil() as usize;
        let (left, top) = area.get_base_pixel();
        for (index, (name, bar)) in names.iter().zip(&self.bars).enumerate() {
            let (x, y) = chart.backend_coord(&(index as f64 + 0.5, bottom));
            if index % step == 0 {
                label(area, name, (x - left, y - top + MARGIN), HPos::Center)?;
            }
            if bar.parts.is_empty() && pitch > f64::from(text_width("n/a")) {
                label(area, "n/a", (x - left, y - top - MARGIN), HPos::Center)?;
            }
        }
        Ok(())
    }
}
