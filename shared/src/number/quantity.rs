//! Measured values as people read them: `495 ± 7 ms`, `3.21G`.

/// Each unit of time with its length in seconds. perf spells milliseconds `msec`.
const TIMES: [(&str, f64); 4] = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)];
const PREFIXES: [(&str, f64); 3] = [("T", 1e12), ("G", 1e9), ("M", 1e6)];

/// The multiple of a unit in which values of some size read best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale<'a> {
    divisor: f64,
    /// Follows the digits without a space, as in `3.21G`.
    prefix: &'static str,
    unit: &'a str,
}

impl<'a> Scale<'a> {
    /// A time changes its unit, so that 1.5e9 ns is 1.5 s. Any other large number gets a prefix.
    pub fn fitting(value: f64, unit: &'a str) -> Self {
        // What rounds to 1000 ms is 1 s.
        let (size, unscaled) = (value.abs() * 1.00005, Self { divisor: 1.0, prefix: "", unit });
        let Some(seconds) = seconds_in(unit) else {
            let prefix = PREFIXES.into_iter().find(|(_, factor)| size >= *factor);
            return prefix.map_or(unscaled, |(prefix, divisor)| Self { divisor, prefix, unit });
        };
        let time = TIMES.into_iter().find(|(_, length)| size * seconds >= *length);
        time.map_or(unscaled, |(unit, length)| Self { divisor: length / seconds, prefix: "", unit })
    }

    pub fn apply(self, value: f64) -> f64 {
        value / self.divisor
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
    let unit = match unit {
        "msec" => "ms",
        "us" => "µs",
        "seconds" => "s",
        unit => unit,
    };
    TIMES.into_iter().find(|(name, _)| *name == unit).map(|(_, seconds)| seconds)
}

/// How many places show `digits` significant digits of `value`.
pub fn decimals_for(value: f64, digits: i32) -> usize {
    if value == 0.0 || !value.is_finite() {
        return 0;
    }
    (digits - 1 - value.abs().log10().floor() as i32).max(0) as usize
}

/// A value with its unit and, if it has one, its spread, which decides how many digits mean something.
pub fn text(value: f64, spread: Option<f64>, unit: &str) -> String {
    let scale = Scale::fitting(value, unit);
    let (value, spread) = (scale.apply(value), spread.map(|spread| scale.apply(spread)));
    let decimals = match spread.filter(|&spread| spread > 0.0) {
        Some(spread) if value == 0.0 => decimals_for(spread, 1),
        Some(spread) => decimals_for(spread, 1).clamp(decimals_for(value, 3), decimals_for(value, 5)),
        None if value.fract() == 0.0 && scale.prefix.is_empty() => 0,
        None => decimals_for(value, 4),
    };
    let number = |value: f64| match decimals {
        0..=9 if value.abs() < 1e9 => format!("{value:.decimals$}{}", scale.prefix),
        _ => format!("{value:.2e}{}", scale.prefix),
    };
    let spread = spread.map(|spread| format!(" ± {}", number(spread))).unwrap_or_default();
    let gap = if matches!(scale.unit, "" | "%") { "" } else { " " };
    format!("{}{spread}{gap}{}", number(value), scale.unit)
}
