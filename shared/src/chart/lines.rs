//! Lines over time or over a parameter, in panels that share that axis.

use super::{Axis, Palette, drawable};

#[derive(Clone, Debug)]
pub struct LineChart {
    pub(super) title: String,
    pub(super) axis: Axis,
    pub(super) is_sweep: bool,
    pub(super) palette: Palette,
    pub(super) panels: Vec<(Axis, Vec<Curve>)>,
}

#[derive(Clone, Debug)]
pub struct Curve {
    pub(super) name: String,
    pub(super) points: Vec<Point>,
    /// By position in `points`.
    pub(super) captions: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub(super) x: f64,
    pub(super) y: Option<f64>,
    pub(super) spread: f64,
}

impl Point {
    /// A point without a value breaks the line.
    pub fn new(x: f64, y: Option<f64>) -> Self {
        Self { x: drawable(x).unwrap_or(0.0), y: y.and_then(drawable), spread: 0.0 }
    }

    /// Adds an error bar of one standard deviation to each side.
    pub fn with_spread(self, stddev: Option<f64>) -> Self {
        Self { spread: stddev.and_then(drawable).unwrap_or(0.0), ..self }
    }
}

impl Curve {
    /// A curve without a name is not in the legend.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = Point>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), captions: Vec::new() }
    }

    /// Adds text over each point, as far as there is room.
    pub fn with_captions(self, captions: impl IntoIterator<Item = String>) -> Self {
        Self { captions: captions.into_iter().collect(), ..self }
    }
}

impl LineChart {
    /// If all points are at one time, the chart has bars instead.
    pub fn over_time(title: impl Into<String>, axis: Axis) -> Self {
        Self { title: title.into(), axis, is_sweep: false, palette: Palette::default(), panels: Vec::new() }
    }

    /// Over the values of a parameter, which get the ticks.
    pub fn sweep(title: impl Into<String>, parameter: impl Into<String>) -> Self {
        Self { is_sweep: true, ..Self::over_time(title, Axis::new(parameter, "")) }
    }

    /// Adds a panel. Curves of the same name look the same in every panel.
    pub fn panel(mut self, axis: Axis, curves: impl IntoIterator<Item = Curve>) -> Self {
        self.panels.push((axis, curves.into_iter().collect()));
        self
    }

    /// Gives the curves that it lists the colours that they have as parts of bars.
    pub fn palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }
}
