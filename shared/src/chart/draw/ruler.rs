//! Where the values and ticks of an axis lie.

use super::labels;
use crate::chart::Axis;
use crate::number::quantity::{Scale, decimals_for};

/// An axis laid out for some values.
pub struct Ruler {
    pub title: String,
    pub ticks: Vec<(f64, String)>,
    low: f64,
    high: f64,
    is_logarithmic: bool,
}

impl Ruler {
    /// Holds zero and every value, with about `ticks` round numbers.
    pub fn from_zero(axis: &Axis, values: impl IntoIterator<Item = f64>, ticks: f64) -> Self {
        let (low, high) = bounds(values.into_iter().chain([0.0]));
        let (low, high) = if high - low < 1e-100 { (0.0, 1.0) } else { (low * 1.04, high * 1.04) };
        Self::linear(axis, low, high, ticks)
    }

    /// For a parameter: ticks at its own values where they are few, and logarithmic where it doubles.
    pub fn for_sweep(axis: &Axis, values: impl IntoIterator<Item = f64>, ticks: f64) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let (low, high) = match values[..] {
            [low, .., high] if high - low > 1e-9 * high.abs() => (low, high),
            _ => return Self::from_zero(axis, values, ticks),
        };
        let is_logarithmic = values.len() > 2
            && low > 0.0
            && high >= 16.0 * low
            && values[(values.len() - 1) / 2] <= high / 4.0;
        let mut ruler = match is_logarithmic {
            true => {
                let air = (high / low).powf(0.06);
                Self {
                    title: axis.title("log scale"),
                    ticks: Vec::new(),
                    low: low / air,
                    high: high * air,
                    is_logarithmic,
                }
            }
            false => Self::linear(axis, low - 0.06 * (high - low), high + 0.06 * (high - low), ticks),
        };
        if is_logarithmic || values.len() as f64 <= 2.0 * ticks {
            ruler.ticks = values.iter().map(|&value| (value, value.to_string())).collect();
        }
        ruler
    }

    fn linear(axis: &Axis, low: f64, high: f64, ticks: f64) -> Self {
        let scale = Scale::fitting(high.max(-low), &axis.unit);
        let rough = (high - low) / ticks.max(2.0);
        let decade = 10f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|factor| factor * decade).into_iter().find(|step| *step >= 0.8 * rough);
        let step = step.unwrap_or(10.0 * decade);
        let tick = |count: i64| {
            let value = count as f64 * step;
            let (shown, prefix) = (scale.apply(value), scale.prefix());
            let text = match decimals_for(scale.apply(step) * 1.001, 1) {
                _ if count == 0 => "0".to_owned(),
                decimals @ 0..=6 if shown.abs() < 1e7 => format!("{shown:.decimals$}{prefix}"),
                _ => format!("{shown:.1e}{prefix}"),
            };
            (value, text)
        };
        let ticks = ((low / step).ceil() as i64..=(high / step).floor() as i64).map(tick).collect();
        Self { title: axis.title(scale.unit()), ticks, low, high, is_logarithmic: false }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        match self.is_logarithmic {
            true => (value / self.low).ln() / (self.high / self.low).ln(),
            false => (value - self.low) / (self.high - self.low),
        }
    }

    /// In units of the font's size.
    pub fn widest_tick(&self) -> f64 {
        labels::widest(self.ticks.iter().map(|(_, text)| text))
    }
}

/// The least and the greatest.
pub fn bounds(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values
        .into_iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (value.min(low), value.max(high)))
}
