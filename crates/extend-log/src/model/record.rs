//! A record of the log, with its values cast as dfatool casts them.

use std::collections::BTreeMap;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use shared::io::logfile::{Malformed, RecordText, pairs, write_record};
use shared::number::python::with_float_text;

use super::python;

/// A value after dfatool's cast.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    /// In decimal, since Python's integers have any size.
    Integer(String),
    Float(f64),
    Text(Vec<u8>),
}

impl Value {
    /// A parameter is an integer where it can be.
    pub fn param(text: &[u8]) -> Self {
        python::int_text(text).map_or_else(|| Self::uncast(text), Self::Integer)
    }

    /// An attribute is a float where it can be.
    pub fn attribute(text: &[u8]) -> Self {
        python::parse_float(text).map_or_else(|| Self::uncast(text), Self::Float)
    }

    fn uncast(text: &[u8]) -> Self {
        if text.is_empty() { Self::None } else { Self::Text(text.to_vec()) }
    }

    /// The value as a log spells it.
    pub fn spelling(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.spell(&mut text);
        text
    }

    /// One spelling for all parameters that dfatool takes for equal, such as `0.50` and `.5`, or `1.0` and `1`.
    pub fn canonical(&self) -> Vec<u8> {
        let Some(value) = self.decimal() else {
            return self.spelling();
        };
        // Adding zero drops the sign of -0.0.
        (value + 0.0).to_string().into_bytes()
    }

    /// The value, if it is a finite number however it is spelt.
    pub fn number(&self) -> Option<f64> {
        python::parse_float(&self.spelling()).filter(|value| value.is_finite())
    }

    /// The value of a parameter such as `1.50`, which a log keeps as typed and dfatool casts since 2024.
    pub fn decimal(&self) -> Option<f64> {
        match self {
            Self::Text(text) if text.contains(&b'.') => {
                python::parse_float(text).filter(|value| value.is_finite())
            }
            _ => None,
        }
    }

    fn spell(&self, out: &mut Vec<u8>) {
        match self {
            Self::None => out.extend(b"None"),
            Self::Integer(digits) => out.extend(digits.as_bytes()),
            Self::Float(value) => with_float_text(*value, |text| out.extend(text.as_bytes())),
            Self::Text(text) => out.extend(text),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(digits) => RawValue::from_string(digits.clone())
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
            Self::None => serializer.serialize_none(),
            Self::Float(value) => serializer.serialize_f64(*value),
            Self::Text(text) => match self.decimal() {
                Some(value) => serializer.serialize_f64(value),
                None => serializer.serialize_str(&text.to_str_lossy()),
            },
        }
    }
}

/// Parameters or attributes, in the order that a log lists them.
pub type Fields = BTreeMap<Vec<u8>, Value>;

/// Casts each value of a list. Of a repeated key, the last wins.
pub fn fields(list: &[u8], cast: fn(&[u8]) -> Value) -> Result<Fields, Malformed> {
    pairs(list).map(|pair| pair.map(|(key, value)| (key.to_vec(), cast(value)))).collect()
}

/// A whole record. As JSON it is dfatool's `{name, param, attribute}`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    #[serde(serialize_with = "name_as_text")]
    pub name: Vec<u8>,
    #[serde(rename = "param", serialize_with = "keys_as_text")]
    pub params: Fields,
    #[serde(rename = "attribute", serialize_with = "keys_as_text")]
    pub attributes: Fields,
}

fn name_as_text<S: Serializer>(name: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&name.to_str_lossy())
}

fn keys_as_text<S: Serializer>(fields: &Fields, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|(key, value)| (key.to_str_lossy(), value)))
}

impl Record {
    pub fn cast(text: RecordText<'_>) -> Result<Self, Malformed> {
        Ok(Self {
            name: text.name.to_vec(),
            params: fields(text.params, Value::param)?,
            attributes: fields(text.attributes, Value::attribute)?,
        })
    }

    /// Writes the record's line as dfatool does.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write_record(out, &self.name, [&self.params, &self.attributes], Value::spell)
    }
}
