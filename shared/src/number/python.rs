//! Floats as Python prints them, on which the originals' bytes depend.

/// `repr(value)`: the fewest digits that read back the same.
pub fn float_text(value: f64) -> String {
    with_float_text(value, str::to_owned)
}

/// Lends [`float_text`] to `take`, as a rule without an allocation.
pub fn with_float_text<T>(value: f64, take: impl FnOnce(&str) -> T) -> T {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(value);
    // Python writes these without an exponent, as zmij does.
    if value == 0.0 || (1e-4..1e15).contains(&value.abs()) {
        take(text)
    } else {
        take(&in_pythons_layout(text))
    }
}

fn in_pythons_layout(text: &str) -> String {
    if let Some((digits, exponent)) = text.split_once('e') {
        let (sign, exponent) = match exponent.strip_prefix('-') {
            Some(exponent) => ('-', exponent),
            None => ('+', exponent.trim_start_matches('+')),
        };
        return format!("{digits}e{sign}{exponent:0>2}");
    }
    // zmij writes one more decade in full than Python does.
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with('-')));
    match unsigned.strip_prefix("0.0000") {
        Some(digit) if digit.len() == 1 => format!("{sign}{digit}e-05"),
        Some(digits) => format!("{sign}{}.{}e-05", &digits[..1], &digits[1..]),
        None => text.to_ascii_lowercase(),
    }
}
