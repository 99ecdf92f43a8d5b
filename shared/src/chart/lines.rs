//! Lines over time, a parameter or categories, in panels that share that axis.

use super::panels::Panels;
use super::{Axis, Categories, Spacing, drawable};

/// If all points have the same x, the chart has bars instead.
pub type LineChart = Panels<Along, Curve>;

/// What the level axis measures.
#[derive(Clone, Debug)]
pub enum Along {
    Time(Axis),
    /// The labels are those of the days.
    Clock(Categories),
    Parameter(Axis),
    Categories(Categories),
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
    /// Both axes start at zero.
    pub fn over_time(title: impl Into<String>, axis: Axis) -> Self {
        Self::laid_out(title, Along::Time(axis))
    }

    /// Over the time of day: x is in seconds since the midnight that begins the first of `days`.
    pub fn over_clock(title: impl Into<String>, axis: impl Into<String>, days: Vec<String>) -> Self {
        Self::laid_out(title, Along::Clock(Categories::new(axis, days)))
    }

    /// Over the values of a parameter, which get the ticks.
    pub fn sweep(title: impl Into<String>, parameter: impl Into<String>) -> Self {
        Self::laid_out(title, Along::Parameter(Axis::new(parameter, "")))
    }

    /// Over values that are no numbers, such as commits: x is a position among `labels`.
    pub fn categories(
        title: impl Into<String>,
        axis: impl Into<String>,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self::laid_out(title, Along::Categories(Categories::new(axis, labels)))
    }

    /// Only the axis of a [`LineChart::sweep`] has a choice.
    pub fn x_spacing(mut self, spacing: Spacing) -> Self {
        if let Along::Parameter(axis) = &mut self.layout {
            axis.spacing = spacing;
        }
        self
    }
}
