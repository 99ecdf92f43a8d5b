//! Lines over time, in panels that share the time axis.

use std::io::Write;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{
    COLOURS, GREY, GRID, LINE_HEIGHT, MARGIN, Page, fitted, font, label, range_from_zero, tick,
};

const WIDTH: i32 = 780;
const PANEL_HEIGHT: i32 = 190;
const AXIS_WIDTH: i32 = 64;
/// More points than this are shown by the line alone.
const MARKED_POINTS: usize = 60;

#[derive(Clone, Debug)]
pub struct Lines {
    pub title: String,
    /// What runs from left to right, with its unit.
    pub time_axis: String,
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug)]
pub struct Panel {
    /// What is measured, with its unit.
    pub value_axis: String,
    /// The same series in every panel, in the same order.
    pub series: Vec<Series>,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    /// A point without a value breaks the line.
    pub points: Vec<(f64, Option<f64>)>,
}

impl Lines {
    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let series = self.panels.first().map_or(&[][..], |panel| &panel.series);
        let mut legend: Vec<_> = series.iter().map(|series| series.name.as_str()).zip(COLOURS).collect();
        legend.extend((series.len() > COLOURS.len()).then_some(("all others", GREY)));
        legend.retain(|(name, _)| !name.is_empty());
        let all_times = || series.iter().flat_map(|series| &series.points).map(|point| point.0);
        let times = range_from_zero(all_times());
        // Runs are counted, and there is no run 1.5.
        let are_whole = all_times().all(|time| time.fract() == 0.0);
        let time_tick = |time: &f64| {
            if are_whole && (time - time.round()).abs() > 1e-6 { String::new() } else { tick(time) }
        };
        let panels_height = PANEL_HEIGHT * self.panels.len() as i32;

        Page { title: &self.title, plot_size: (WIDTH, panels_height + LINE_HEIGHT), legend }.write(
            out,
            |area| {
                label(
                    area,
                    &self.time_axis,
                    ((WIDTH + AXIS_WIDTH) / 2, panels_height + LINE_HEIGHT / 2),
                    HPos::Center,
                )?;
                for (index, panel) in self.panels.iter().enumerate() {
                    let area = area.clone().shrink((0, PANEL_HEIGHT * index as i32), (WIDTH, PANEL_HEIGHT));
                    let name = fitted(&panel.value_axis, WIDTH - AXIS_WIDTH);
                    label(&area, &name, (AXIS_WIDTH, LINE_HEIGHT / 2), HPos::Left)?;
                    let points = panel.series.iter().flat_map(|series| &series.points);
                    let mut chart = ChartBuilder::on(&area)
                        .margin_top(LINE_HEIGHT + MARGIN / 2)
                        .margin_right(2 * MARGIN)
                        .x_label_area_size(2 * MARGIN)
                        .y_label_area_size(AXIS_WIDTH)
                        .build_cartesian_2d(
                            times.clone(),
                            range_from_zero(points.filter_map(|point| point.1)),
                        )?;
                    let mut mesh = chart.configure_mesh();
                    mesh.max_light_lines(0).bold_line_style(GRID).label_style(font());
                    mesh.y_labels(5).x_label_formatter(&time_tick).y_label_formatter(&tick).draw()?;

                    // Grey lines go first, so that the named ones lie on top.
                    for (index, series) in panel.series.iter().enumerate().rev() {
                        let colour = COLOURS.get(index).unwrap_or(&GREY);
                        let stretches =
                            series.points.chunk_by(|a, b| a.0 < b.0 && a.1.is_some() == b.1.is_some());
                        for stretch in stretches {
                            let line: Vec<_> = stretch.iter().filter_map(|&(x, y)| Some((x, y?))).collect();
                            if line.len() == 1 || series.points.len() <= MARKED_POINTS {
                                chart.draw_series(
                                    line.iter().map(|&at| Circle::new(at, 3, colour.filled())),
                                )?;
                            }
                            chart.draw_series([PathElement::new(line, colour.stroke_width(2))])?;
                        }
                    }
                }
                Ok(())
            },
        )
    }
}
