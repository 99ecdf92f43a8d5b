//! One element of mpstat's `statistics` list.

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// mpstat has ten, and fourteen columns with `-T`.
const MAX_COLUMNS: usize = 64;

#[derive(Debug, Deserialize)]
pub struct Sample {
    timestamp: Option<Timestamp>,
    #[serde(rename = "cpu-load", alias = "cpu-load-all", default)]
    pub load: CpuTable,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Timestamp {
    Mpstat(String),
    Sadf { date: String, time: String },
    Unknown(serde::de::IgnoredAny),
}

impl Sample {
    pub fn timestamp(&self) -> Option<String> {
        match self.timestamp.as_ref()? {
            Timestamp::Mpstat(time) => Some(time.clone()),
            Timestamp::Sadf { date, time } => Some(format!("{date} {time}")),
            Timestamp::Unknown(_) => None,
        }
    }
}

/// The `cpu-load` rows, in percent.
#[derive(Debug, Default)]
pub struct CpuTable {
    /// The numeric columns of the first row.
    pub metrics: Vec<String>,
    /// The row for all CPUs together.
    pub aggregate: Option<Vec<f64>>,
    per_cpu: Vec<f64>,
}

impl CpuTable {
    pub fn cpus(&self) -> impl Iterator<Item = &[f64]> {
        self.per_cpu.chunks_exact(self.metrics.len().max(1))
    }
}

impl<'de> Deserialize<'de> for CpuTable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for CpuTable {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of CPUs")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<Self, A::Error> {
        while rows.next_element_seed(Row(&mut self))?.is_some() {}
        Ok(self)
    }
}

/// Reads a row straight into the table: there are half a million of them in a large experiment.
struct Row<'a>(&'a mut CpuTable);

impl<'de> DeserializeSeed<'de> for Row<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Row<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a CPU's row")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut row: A) -> Result<(), A::Error> {
        let CpuTable { metrics, aggregate, per_cpu } = self.0;
        let (is_first, start) = (metrics.is_empty(), per_cpu.len());
        per_cpu.resize(start + metrics.len(), f64::NAN);
        let (mut is_aggregate, mut next) = (false, 0);
        while let Some(Bytes(key)) = row.next_key()? {
            if metrics.get(next).is_some_and(|metric| metric.as_bytes() == &*key) {
                per_cpu[start + next] = row.next_value()?;
                next += 1;
            } else if *key == *b"cpu" {
                // Some releases from 11.7.3 to 12.1.3 label the aggregate row -1.
                is_aggregate = matches!(&*row.next_value::<Bytes<'_>>()?.0, b"all" | b"-1");
            } else if let Some(column) = metrics.iter().position(|metric| metric.as_bytes() == &*key) {
                per_cpu[start + column] = row.next_value()?;
            } else if let Some(value) = row.next_value::<serde_json::Value>()?.as_f64()
                && is_first
                && !matches!(&*key, b"core" | b"socket" | b"node")
            {
                metrics.push(metric_name(&key, metrics.len()).map_err(Error::custom)?);
                per_cpu.push(value);
                next += 1;
            }
        }
        if let Some(column) = per_cpu[start..].iter().position(|value| value.is_nan()) {
            return Err(Error::custom(format_args!("a CPU's row lacks {}", metrics[column])));
        }
        if is_aggregate {
            *aggregate = Some(per_cpu.split_off(start));
        }
        Ok(())
    }
}

fn metric_name(key: &[u8], earlier: usize) -> Result<String, &'static str> {
    let name = key.to_str_lossy();
    if name.contains(|c: char| c == '=' || c.is_whitespace() || c.is_control()) {
        return Err("a column's name cannot stand in a log");
    }
    if earlier == MAX_COLUMNS {
        return Err("more than the limit of 64 columns");
    }
    Ok(name.into_owned())
}

/// A string, borrowed and not checked for UTF-8.
#[derive(Deserialize)]
struct Bytes<'a>(#[serde(borrow)] Cow<'a, [u8]>);
