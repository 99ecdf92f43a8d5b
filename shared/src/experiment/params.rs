//! The parameters that a run's name gives it.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

const USUAL_KEY_BYTES: usize = 128;

/// Names and values, in the pattern's order. Values stay text, so `016` keeps its zero.
/// As JSON it is an object, and as text `bench=mcf ws=016`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Params(Arc<[(String, String)]>);

impl Params {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name).and_then(number)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The values alone, as a label: `mcf 016`.
    pub fn label(&self) -> String {
        self.iter().map(|(_, value)| value).collect::<Vec<_>>().join(" ")
    }

    /// `elapsed at threads=2`, for messages.
    pub fn qualify(&self, subject: &str) -> String {
        if self.is_empty() { subject.to_owned() } else { format!("{subject} at {self}") }
    }

    /// Every name that any of `all` has, in order of appearance.
    pub fn names<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for (name, _) in all.into_iter().flat_map(Self::iter) {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// Whether it has every parameter of `other` with the same value, as a run has those of its baseline.
    pub fn includes(&self, other: &Self) -> bool {
        other.iter().all(|(name, value)| self.get(name) == Some(value))
    }

    /// Those of `names`, in that order.
    pub(crate) fn only(&self, names: &[String]) -> Self {
        names.iter().filter_map(|name| Some((name, self.get(name)?))).collect()
    }

    pub(crate) fn without(&self, names: &[String]) -> Self {
        self.iter().filter(|(name, _)| !names.iter().any(|dropped| dropped == name)).collect()
    }

    /// Bytes that sort in the natural order of the values, parameter by parameter.
    pub(crate) fn sort_key(&self) -> Vec<u8> {
        let mut key = Vec::with_capacity(USUAL_KEY_BYTES);
        self.iter().for_each(|(_, value)| add_value_key(&mut key, value));
        key
    }
}

impl<Name: Into<String>, Value: Into<String>> FromIterator<(Name, Value)> for Params {
    fn from_iter<Pairs: IntoIterator<Item = (Name, Value)>>(pairs: Pairs) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" "))
    }
}

impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// The number that a parameter's value spells: 16 for `016`, but none for `inf`.
pub fn number(value: &str) -> Option<f64> {
    value.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Bytes that sort in the natural order of values.
pub(super) fn value_key(value: &str) -> Vec<u8> {
    let mut key = Vec::new();
    add_value_key(&mut key, value);
    key
}

/// Numbers come first, by size: digit by digit, 0.5 would come before 0.25.
fn add_value_key(key: &mut Vec<u8>, value: &str) {
    let bits = value.parse::<f64>().unwrap_or(f64::NAN).to_bits();
    key.extend(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }.to_be_bytes());
    add_natural_key(key, value.as_bytes());
}

/// Each number leads with its length. The text itself follows, to tell `016` from `16`.
pub(super) fn add_natural_key(key: &mut Vec<u8>, text: &[u8]) {
    for piece in text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let significant = crate::base::scan::split_while(piece, |byte| byte == b'0').1;
        if piece[0].is_ascii_digit() {
            key.extend([b'0', u8::try_from(significant.len()).unwrap_or(u8::MAX)]);
        }
        key.extend_from_slice(significant);
    }
    key.push(0);
    key.extend_from_slice(text);
    key.push(0);
}
