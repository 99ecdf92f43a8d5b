//! Where the values and ticks of an axis lie.

use super::labels;
use crate::chart::{Axis, Spacing};
use crate::number::quantity::{Scale, decimals_for, seconds_in};

/// The share of an axis that stays free beyond the outermost values.
const AIR: f64 = 0.05;
const DAY_S: f64 = 86_400.0;
const CLOCK_STEPS_S: [u16; 17] =
    [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];
/// In units of the font's size: the room for a number along a level axis, and the least between two labels.
pub const TICK_PITCH: f64 = 5.5;
const LABEL_GAP: f64 = 0.45;

/// An axis laid out for some values.
pub struct Ruler {
    pub title: String,
    pub ticks: Vec<(f64, String)>,
    low: f64,
    high: f64,
    is_logarithmic: bool,
    /// Whether the ticks are a parameter's values, and not round numbers.
    has_own_ticks: bool,
}

/// The text of a tick, with the tick's place and its own.
pub struct Label<'a> {
    pub at: f64,
    pub middle: f64,
    pub text: &'a str,
}

impl Ruler {
    /// Holds zero and every value, with about `ticks` round numbers, unless the axis is logarithmic.
    pub fn from_zero(axis: &Axis, values: impl Iterator<Item = f64>, ticks: f64) -> Self {
        if axis.spacing == Spacing::Logarithmic {
            // The least bar must still have a length.
            let (low, high) = positive_bounds(values);
            return Self::logarithmic(axis, 10f64.powf((low / 1.2).log10().floor()), high * 1.2, ticks);
        }
        let (low, high) = bounds(values.chain([0.0]));
        let (low, high) = if high - low < 1e-100 { (0.0, 1.0) } else { (low * 1.04, high * 1.04) };
        Self::linear(axis, low, high, ticks)
    }

    /// Holds every value. It holds zero too, unless that would leave half of the axis empty.
    pub fn around(axis: &Axis, values: impl Iterator<Item = f64>, ticks: f64) -> Self {
        if axis.spacing == Spacing::Logarithmic {
            let (low, high) = positive_bounds(values);
            let air = (high / low).powf(AIR).max(1.02);
            return Self::logarithmic(axis, low / air, high * air, ticks);
        }
        let (low, high) = bounds(values);
        let (span, size) = (high - low, high.max(-low));
        if span > 0.5 * size || span <= (1e-4 * size).max(1e-100) {
            return Self::from_zero(axis, [low, high].into_iter().filter(|end| end.is_finite()), ticks);
        }
        Self::linear(axis, low - AIR * span, high + AIR * span, ticks)
    }

    /// For a parameter, along `room` font sizes. Its own values get the ticks, unless most would find no room.
    pub fn for_sweep(axis: &Axis, values: impl Iterator<Item = f64>, room: f64) -> Self {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let ticks = room / TICK_PITCH;
        let (low, high) = match values[..] {
            [low, .., high] if high - low > (1e-9 * high.abs()).max(1e-100) => (low, high),
            _ => return Self::from_zero(axis, values.into_iter(), ticks),
        };
        let are_powers = are_spaced_like_powers(&values);
        let mut ruler =
            if axis.spacing == Spacing::Logarithmic || (axis.spacing == Spacing::Automatic && are_powers) {
                Self::around(&axis.clone().spaced(Spacing::Logarithmic), values.iter().copied(), ticks)
            } else {
                Self::linear(axis, low - AIR * (high - low), high + AIR * (high - low), ticks)
            };
        let own = values.iter().map(|&value| (value, (value + 0.0).to_string())).collect();
        let round = std::mem::replace(&mut ruler.ticks, own);
        ruler.has_own_ticks = true;
        let labelled: usize = ruler.labelled(room, (0.0, f64::INFINITY)).iter().map(Vec::len).sum();
        // Every third power of two reads better than the powers of ten between them.
        let least_share = if are_powers && ruler.is_logarithmic { 0.2 } else { 0.5 };
        if labelled < 2 || (labelled as f64) < least_share * values.len() as f64 {
            (ruler.ticks, ruler.has_own_ticks) = (round, false);
        } else if axis.spacing == Spacing::Automatic && are_powers {
            // 1, 2, 4, 8 at even steps needs no remark, and the title stays as the user named it.
            ruler.title = axis.title(&[]);
        }
        ruler
    }

    /// For seconds since the midnight that begins the first of `days`. Each midnight is labelled with its day.
    pub fn for_clock(name: &str, days: &[String], (low, high): (f64, f64), room: f64) -> Self {
        let air = (0.02 * (high - low)).max(1e-9 * high.abs()).max(0.5);
        let (low, high) = (low - air, high + air);
        let rough = (high - low) / (room / 7.0).max(2.0);
        let step = CLOCK_STEPS_S.into_iter().map(f64::from).find(|step| *step >= rough);
        let step = step.unwrap_or((rough / DAY_S).ceil() * DAY_S);
        let tick = |value: f64| {
            let second = value.rem_euclid(DAY_S) as u32;
            let minute = format!("{:02}:{:02}", second / 3600, second / 60 % 60);
            let text = match days.get((value / DAY_S) as usize) {
                Some(day) if second == 0 && value >= 0.0 => day.clone(),
                _ if step < 60.0 => format!("{minute}:{:02}", second % 60),
                _ => minute,
            };
            (value, text)
        };
        let ticks = multiples(step, low, high).map(tick).collect();
        Self { title: name.to_owned(), ticks, low, high, is_logarithmic: false, has_own_ticks: false }
    }

    /// For `count` categories, which lie at 0, 1 and so on.
    pub fn for_categories(name: &str, count: usize) -> Self {
        let high = count.max(1) as f64 - 0.5;
        Self {
            title: name.to_owned(),
            ticks: Vec::new(),
            low: -0.5,
            high,
            is_logarithmic: false,
            has_own_ticks: false,
        }
    }

    fn linear(axis: &Axis, low: f64, high: f64, ticks: f64) -> Self {
        let scale = Scale::fitting(high.max(-low), &axis.unit);
        let rough = (high - low) / ticks.max(2.0);
        let decade = scale.undo(10f64.powf(scale.apply(rough).log10().floor()));
        let steps = [0.5, 1.0, 2.0, 5.0, 10.0].map(|factor| factor * decade);
        let position = steps.iter().position(|step| *step >= 0.8 * rough).unwrap_or(4).max(1);
        // One number alone gives no scale.
        let step = steps[position - usize::from(multiples(steps[position], low, high).count() < 2)];
        let digits = (high.max(-low) / step).log10().floor().max(1.0) as usize;
        let tick = |value: f64| {
            let (shown, prefix) = (scale.apply(value), scale.prefix());
            let text = match decimals_for(scale.apply(step) * 1.001, 1) {
                _ if value == 0.0 => "0".to_owned(),
                decimals @ 0..=6 if shown.abs() < 1e7 => format!("{shown:.decimals$}{prefix}"),
                _ => format!("{shown:.digits$e}{prefix}"),
            };
            (value, text)
        };
        let ticks = multiples(step, low, high).map(tick).collect();
        Self {
            title: axis.title(&[scale.unit()]),
            ticks,
            low,
            high,
            is_logarithmic: false,
            has_own_ticks: false,
        }
    }

    fn logarithmic(axis: &Axis, low: f64, high: f64, ticks: f64) -> Self {
        const LOG_SCALE: &str = "log scale";
        let decades = (high / low).log10();
        if decades < 0.7 {
            let title = axis.title(&[Scale::fitting(high, &axis.unit).unit(), LOG_SCALE]);
            return Self { title, is_logarithmic: true, ..Self::linear(axis, low, high, 0.7 * ticks) };
        }
        let factors: &[f64] = if decades < (ticks / 2.0).max(2.0) { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = (decades / ticks.max(2.0) / 1.5).ceil();
        // A time's ticks each have the unit that suits them: 1 ms, 10 ms, 100 ms, 1 s. Others share the title's.
        let is_time = seconds_in(&axis.unit).is_some();
        let common =
            Scale::in_family(low, &axis.unit).filter(|_| !is_time).unwrap_or(Scale::plain(&axis.unit));
        let [first, last] = [low, high].map(|end| common.apply(end).log10());
        let powers = multiples(stride, first.floor(), last).map(|power| 10f64.powf(power));
        let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * power));
        let tick = |value: f64| {
            let scale = Scale::fitting(value, if is_time { &axis.unit } else { "" });
            let number = match (scale.apply(value), decimals_for(scale.apply(value) * 1.001, 1)) {
                (shown @ ..1e6, decimals @ 0..=4) => format!("{shown:.decimals$}{}", scale.prefix()),
                _ => format!("{:.0e}{}", scale.apply(value), scale.prefix()),
            };
            (common.undo(value), if is_time { format!("{number} {}", scale.unit()) } else { number })
        };
        let ticks = values.map(tick).filter(|(value, _)| (0.999 * low..=high).contains(value)).collect();
        let title = axis.title(&[if is_time { "" } else { common.unit() }, LOG_SCALE]);
        Self { title, ticks, low, high, is_logarithmic: true, has_own_ticks: false }
    }

    /// How far along the axis `value` lies, from 0 to 1. On a logarithmic axis, zero lies at the start.
    pub fn share(&self, value: f64) -> f64 {
        match self.is_logarithmic {
            true => (value.max(self.low) / self.low).ln() / (self.high / self.low).ln(),
            false => (value - self.low) / (self.high - self.low),
        }
    }

    /// Returns the ticks whose labels find room along a level axis, line by line. There is a second line only if that
    /// gives every tick its label. Lengths are font sizes from the axis's start.
    pub fn labelled(&self, length: f64, reach: (f64, f64)) -> Vec<Vec<Label<'_>>> {
        let mut lines: Vec<Vec<Label<'_>>> = vec![Vec::new(), Vec::new()];
        let (last, others) = self.ticks.split_last().unzip();
        let (first, inner) = others.and_then(<[_]>::split_first).unzip();
        for (value, text) in first.into_iter().chain(last).chain(inner.unwrap_or_default()) {
            let (at, half) = (self.share(*value) * length, labels::width(text) / 2.0);
            // A label may move a little to stay within reach.
            let middle = at.max(reach.0 + half).min(reach.1 - half);
            let is_apart = |other: &Label<'_>| {
                (middle - other.middle).abs() >= half + labels::width(other.text) / 2.0 + LABEL_GAP
            };
            if (middle - at).abs() <= half
                && middle - half >= reach.0 - 1e-9
                && let Some(line) = lines.iter_mut().find(|line| line.iter().all(is_apart))
            {
                line.push(Label { at, middle, text });
            }
        }
        let is_whole = lines[0].len() + lines[1].len() == self.ticks.len();
        lines.truncate(if self.has_own_ticks && is_whole && !lines[1].is_empty() { 2 } else { 1 });
        lines.iter_mut().for_each(|line| line.sort_by(|a, b| a.at.total_cmp(&b.at)));
        lines
    }

    /// In units of the font's size.
    pub fn widest_tick(&self) -> f64 {
        labels::widest(self.ticks.iter().map(|(_, text)| text))
    }
}

/// Returns the least and the greatest of `values`.
pub fn bounds(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values
        .into_iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (value.min(low), value.max(high)))
}

fn positive_bounds(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (low, high) = bounds(values.filter(|value| *value > 0.0).map(|value| value.max(1e-100)));
    if low <= high { (low, high) } else { (1.0, 10.0) }
}

fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(move |count| count as f64 * step)
}

/// Whether sorted `values` lie far more evenly on a logarithmic axis, as 1, 2, 4, 8 do and 1, 2, 4, 8, 12, 16 do not.
fn are_spaced_like_powers(values: &[f64]) -> bool {
    let &[low, _, .., high] = values else { return false };
    let unevenness = |place: fn(f64) -> f64| -> f64 {
        let share = |value| (place(value) - place(low)) / (place(high) - place(low));
        let even = |index: usize| index as f64 / (values.len() - 1) as f64;
        values.iter().enumerate().map(|(index, &value)| (share(value) - even(index)).powi(2)).sum()
    };
    low > 0.0 && high >= 4.0 * low && unevenness(f64::ln) < unevenness(|value| value) / 4.0
}
