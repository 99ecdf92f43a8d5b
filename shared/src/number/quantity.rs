//! Measured values as people read them: `495 ± 7 ms`, `3.21G`.

/// Each unit of time with its length in seconds. perf spells milliseconds `msec`.
const TIMES: [(&str, f64); 4] = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)];
const TIMES_PER_OPERATION: [(&str, f64); 4] =
    [("s/op", 1.0), ("ms/op", 1e-3), ("µs/op", 1e-6), ("ns/op", 1e-9)];
const SIZES: [(&str, f64); 3] = [("GiB", 1_048_576.0), ("MiB", 1024.0), ("KiB", 1.0)];
/// Each family from its largest unit down.
const FAMILIES: [&[(&str, f64)]; 3] = [&TIMES, &TIMES_PER_OPERATION, &SIZES];
const PREFIXES: [(&str, f64); 3] = [("T", 1e12), ("G", 1e9), ("M", 1e6)];
/// What rounds to 1000 ms is 1 s.
const ROUNDS_UP: f64 = 1.00005;

/// The multiple of a unit in which values of some size read best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale<'a> {
    divisor: f64,
    /// Follows the digits without a space, as in `3.21G`.
    prefix: &'static str,
    unit: &'a str,
}

impl<'a> Scale<'a> {
    pub fn plain(unit: &'a str) -> Self {
        Self { divisor: 1.0, prefix: "", unit }
    }

    /// A time or a size changes its unit, so that 1.5e9 ns is 1.5 s. Any other large number gets a prefix.
    pub fn fitting(value: f64, unit: &'a str) -> Self {
        Self::in_family(value, unit).unwrap_or_else(|| {
            let prefix = PREFIXES.into_iter().find(|(_, factor)| value.abs() * ROUNDS_UP >= *factor);
            prefix.map_or(Self::plain(unit), |(prefix, divisor)| Self { divisor, prefix, unit })
        })
    }

    /// The unit of a time or a size that suits `value`. Other units have no family.
    pub fn in_family(value: f64, unit: &'a str) -> Option<Self> {
        let (family, own) = FAMILIES.into_iter().find_map(|family| Some((family, size_in(family, unit)?)))?;
        let fitting = family.iter().find(|(_, size)| value.abs() * ROUNDS_UP * own >= *size);
        Some(fitting.map_or(Self::plain(unit), |&(unit, size)| Self {
            divisor: size / own,
            prefix: "",
            unit,
        }))
    }

    /// For values of many sizes: the scale of their geometric middle.
    pub fn fitting_all(values: impl IntoIterator<Item = f64>, unit: &'a str) -> Self {
        let (least, greatest) = sizes(values);
        Self::fitting(least.sqrt() * greatest.sqrt(), unit)
    }

    /// A time in the unit of `other`, if that is the next larger one: `0.820 s` goes with `1.120 s`.
    pub fn aligned_with(self, other: Self) -> Self {
        match seconds_in(other.unit).zip(seconds_in(self.unit)).map(|(theirs, own)| theirs / own) {
            Some(step @ 999.0..1001.0) => Self { divisor: self.divisor * step, unit: other.unit, ..self },
            _ => self,
        }
    }

    pub fn apply(self, value: f64) -> f64 {
        value / self.divisor
    }

    /// The value that is shown as `shown`.
    pub fn undo(self, shown: f64) -> f64 {
        shown * self.divisor
    }

    pub fn unit(self) -> &'a str {
        self.unit
    }

    pub fn prefix(self) -> &'static str {
        self.prefix
    }
}

/// The length of `unit`, if it is one of time.
pub fn seconds_in(unit: &str) -> Option<f64> {
    size_in(&TIMES, unit)
}

fn size_in(family: &[(&str, f64)], unit: &str) -> Option<f64> {
    let unit = match unit {
        "msec" => "ms",
        "us" => "µs",
        "seconds" => "s",
        unit => unit,
    };
    family.iter().find(|(name, _)| *name == unit).map(|&(_, size)| size)
}

/// How many places show `digits` significant digits of `value`.
pub fn decimals_for(value: f64, digits: i32) -> usize {
    if value == 0.0 || !value.is_finite() {
        return 0;
    }
    (digits - 1 - value.abs().log10().floor() as i32).max(0) as usize
}

/// One scale and one number of places for values that are read together, as those of a column are.
#[derive(Clone, Copy, Debug)]
pub struct Notation<'a> {
    scale: Scale<'a>,
    decimals: usize,
}

impl<'a> Notation<'a> {
    /// For values with their spreads, which decide how many digits mean something.
    pub fn new(scale: Scale<'a>, values: &[(f64, Option<f64>)]) -> Self {
        let wanted = |&(value, spread): &(f64, Option<f64>)| {
            let (value, spread) = (scale.apply(value), spread.map(|spread| scale.apply(spread)));
            match spread.filter(|&spread| spread > 0.0) {
                Some(spread) if value == 0.0 => decimals_for(spread, 1),
                Some(spread) => decimals_for(spread, 1).clamp(decimals_for(value, 3), decimals_for(value, 5)),
                None if value.fract() == 0.0 && scale.prefix.is_empty() => 0,
                None => decimals_for(value, 4),
            }
        };
        let decimals = values.iter().map(wanted).max().unwrap_or(0);
        // The smallest value must not bury the largest in digits.
        let (least, greatest) = sizes(values.iter().map(|(value, _)| scale.apply(*value)));
        let digits = if least < greatest { 4 } else { 5 };
        let most = decimals_for(least, 3).max(decimals_for(greatest, digits));
        Self { scale, decimals: if greatest > 0.0 { decimals.min(most) } else { decimals } }
    }

    /// `495 ± 7 ms`
    pub fn text(self, value: f64, spread: Option<f64>) -> String {
        let Self { scale, decimals } = self;
        let number = |value: f64| match scale.apply(value) {
            value if decimals <= 9 && value.abs() < 1e9 => format!("{value:.decimals$}{}", scale.prefix),
            value => format!("{value:.2e}{}", scale.prefix),
        };
        let spread = spread.map(|spread| format!(" ± {}", number(spread))).unwrap_or_default();
        let gap = if matches!(scale.unit, "" | "%") { "" } else { " " };
        format!("{}{spread}{gap}{}", number(value), scale.unit)
    }
}

/// The least and the greatest size that is not zero, or zeros.
fn sizes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let sizes = values.into_iter().map(f64::abs).filter(|&size| size > 0.0).map(|size| (size, size));
    sizes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

/// A value that stands alone, as in a sentence.
pub fn text(value: f64, spread: Option<f64>, unit: &str) -> String {
    Notation::new(Scale::fitting(value, unit), &[(value, spread)]).text(value, spread)
}
