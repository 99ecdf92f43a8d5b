//! What every kind of chart has: a title, and panels that are laid out alike.

use super::{Axis, Palette, drawable};

/// A chart whose panels hold `Item`s, placed as `Layout` says. `BarChart`, `LineChart` and `HeatMap` are its kinds.
#[derive(Clone, Debug)]
pub struct Panels<Layout, Item> {
    pub(super) title: String,
    pub(super) layout: Layout,
    pub(super) panels: Vec<Panel<Item>>,
    pub(super) palette: Palette,
    pub(super) legend_title: String,
    pub(super) reference: Option<f64>,
    pub(super) shares_scale: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Panel<Item> {
    pub heading: String,
    pub axis: Axis,
    pub items: Vec<Item>,
}

impl<Layout, Item> Panels<Layout, Item> {
    pub(super) fn laid_out(title: impl Into<String>, layout: Layout) -> Self {
        Self {
            title: title.into(),
            layout,
            panels: Vec::new(),
            palette: Palette::default(),
            legend_title: String::new(),
            reference: None,
            shares_scale: false,
        }
    }

    /// Adds a panel of values along `axis`. Parts and curves of the same name look the same in every panel.
    pub fn panel(self, axis: Axis, items: impl IntoIterator<Item = Item>) -> Self {
        self.headed_panel("", axis, items)
    }

    /// Adds a panel under a heading, such as `size=4000`. Such panels stand side by side where the width allows.
    pub fn headed_panel(
        mut self,
        heading: impl Into<String>,
        axis: Axis,
        items: impl IntoIterator<Item = Item>,
    ) -> Self {
        self.panels.push(Panel { heading: heading.into(), axis, items: items.into_iter().collect() });
        self
    }

    /// Gives panels with equal axes one scale, so that they can be compared by eye.
    pub fn shared_scale(self, shares_scale: bool) -> Self {
        Self { shares_scale, ..self }
    }

    pub fn palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    /// Says what tells the curves, or the bars of a group, apart.
    pub fn legend_title(self, title: impl Into<String>) -> Self {
        Self { legend_title: title.into(), ..self }
    }

    /// Adds a line across the plots, as at 1 where values are normalised.
    pub fn reference(self, value: f64) -> Self {
        Self { reference: drawable(value), ..self }
    }

    /// Returns the items that the scale of `panel` must hold.
    pub(super) fn on_scale_of<'a>(
        &'a self,
        panel: &'a Panel<Item>,
    ) -> impl Iterator<Item = &'a Item> + Clone {
        let is_on_scale = move |other: &&Panel<Item>| {
            std::ptr::eq(*other, panel) || (self.shares_scale && other.axis == panel.axis)
        };
        self.panels.iter().filter(is_on_scale).flat_map(|panel| &panel.items)
    }
}
