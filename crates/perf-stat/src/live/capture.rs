//! `--capture NAME=REGEX`: a number that the command prints.

use std::str::FromStr;

use anyhow::Result;
use regex::bytes::{Regex, RegexBuilder};
use shared::runner::Printed;

use crate::compute::metric::BUILT_IN;
use crate::model::count::{self, COUNTS};
use crate::model::measurement::MAX_RSS;

#[derive(Clone, Debug)]
pub struct Capture {
    pub name: String,
    pattern: Regex,
}

impl FromStr for Capture {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, pattern) = text.split_once('=').ok_or(r"expected NAME=REGEX, as in 'ops=(\d+) ops/s'")?;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
            return Err("a name is made of letters, digits, _, - and .".to_owned());
        }
        let mut fields =
            COUNTS.iter().map(|(name, _)| *name).chain(BUILT_IN.iter().map(|metric| metric.name));
        if name == MAX_RSS || fields.any(|field| field == name) || count::of_event(name).is_some() {
            return Err(format!("a field named {name} exists; choose another name"));
        }
        let pattern = RegexBuilder::new(pattern).unicode(false).build().map_err(|error| error.to_string())?;
        if pattern.captures_len() < 2 {
            return Err(r"put the number in parentheses, as in '(\d+) ops/s'".to_owned());
        }
        Ok(Self { name: name.to_owned(), pattern })
    }
}

/// Returns the number in the last match of each capture.
pub fn values(captures: &[Capture], printed: &Printed) -> Result<Vec<Option<f64>>> {
    let mut values = vec![None; captures.len()];
    if !captures.is_empty() {
        printed.each_line(|line| {
            for (capture, value) in captures.iter().zip(&mut values) {
                if let Some(found) = capture.pattern.captures_iter(line).last() {
                    *value = found.get(1).and_then(|group| number(str::from_utf8(group.as_bytes()).ok()?));
                }
            }
        })?;
    }
    Ok(values)
}

/// Commas must group thousands, so that `1,5` is no 15.
fn number(text: &str) -> Option<f64> {
    let is_group = |rest: &str| rest.bytes().take_while(u8::is_ascii_digit).count() == 3;
    let is_grouped = text.split(',').skip(1).all(is_group)
        && !text.split_once('.').is_some_and(|(_, end)| end.contains(','));
    text.trim().replace(',', "").parse().ok().filter(|value: &f64| is_grouped && value.is_finite())
}
