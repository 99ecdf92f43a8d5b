//! One element of mpstat's `statistics` list.

use bstr::ByteSlice;

use super::cursor::{Cursor, Step, Stop};

/// mpstat has ten.
pub const MAX_METRICS: usize = 64;

/// The `cpu-load` rows of one interval, in percent.
#[derive(Debug, Default, PartialEq)]
pub struct Sample {
    pub timestamp: Option<String>,
    /// The numeric columns of the first row.
    pub metrics: Vec<String>,
    /// What sysstat writes before each metric's number.
    leads: Vec<Vec<u8>>,
    /// The row for all CPUs together.
    pub aggregate: Option<Vec<f64>>,
    per_cpu: Vec<f64>,
}

impl Sample {
    pub fn cpus(&self) -> impl Iterator<Item = &[f64]> {
        self.per_cpu.chunks_exact(self.metrics.len().max(1))
    }

    pub(super) fn parse(cursor: &mut Cursor<'_>) -> Step<Self> {
        let mut sample = Self::default();
        cursor.object(|cursor, key| match key {
            b"sysstat" => Err(Stop::AnotherRecording),
            b"timestamp" => timestamp(cursor).map(|time| sample.timestamp = time),
            b"cpu-load" | b"cpu-load-all" => cursor.list(|cursor| sample.add_row(cursor)),
            _ => cursor.skip_value(),
        })?;
        Ok(sample)
    }

    fn add_row(&mut self, cursor: &mut Cursor<'_>) -> Step {
        let Self { metrics, leads, aggregate, per_cpu, .. } = self;
        let (is_first, start) = (metrics.is_empty(), per_cpu.len());
        per_cpu.resize(start + metrics.len(), f64::NAN);
        let (mut is_aggregate, mut next) = (false, 0);
        cursor.object(|cursor, key| {
            if key == b"cpu" && cursor.peek()? == b'"' {
                // Some releases from 11.7.3 to 12.1.3 label the aggregate row -1.
                is_aggregate = matches!(cursor.string()?, b"all" | b"-1");
            } else if let Some(column) = metrics.iter().position(|metric| metric.as_bytes() == key) {
                per_cpu[start + column] = cursor.number()?;
            } else if is_first && is_metric(key) && matches!(cursor.peek()?, b'0'..=b'9' | b'-') {
                if metrics.len() == MAX_METRICS {
                    return Err(Stop::TooManyColumns);
                }
                metrics.push(key.to_str_lossy().into_owned());
                leads.push([b", \"", key, b"\": "].concat());
                per_cpu.push(cursor.number()?);
            } else {
                cursor.skip_value()?;
            }
            // As a rule the first row's columns follow in its order, which saves looking each key up.
            if !is_first {
                next += read_in_order(cursor, &leads[next..], &mut per_cpu[start + next..])?;
            }
            Ok(())
        })?;
        // Unlike `any`, a fold without branches is vectorised.
        if per_cpu[start..].iter().fold(false, |is_missing, value| is_missing | value.is_nan()) {
            return Err(Stop::Damaged);
        }
        if is_aggregate {
            *aggregate = Some(per_cpu.split_off(start));
        }
        Ok(())
    }
}

/// Reads `values` for as long as `leads` come before them, and returns how many it read.
#[inline(always)]
fn read_in_order(cursor: &mut Cursor<'_>, leads: &[Vec<u8>], values: &mut [f64]) -> Step<usize> {
    for (count, (lead, value)) in leads.iter().zip(values).enumerate() {
        if !cursor.skip_exactly(lead) {
            return Ok(count);
        }
        *value = cursor.number()?;
    }
    Ok(leads.len())
}

/// Not the columns of `-T`, and not a name that could not stand in a log.
fn is_metric(key: &[u8]) -> bool {
    !matches!(key, b"cpu" | b"core" | b"socket" | b"node")
        && key.iter().all(|&byte| byte.is_ascii_graphic() && byte != b'=')
}

/// mpstat writes a string, sadf an object with a date and a time.
fn timestamp(cursor: &mut Cursor<'_>) -> Step<Option<String>> {
    let mut parts = Vec::new();
    match cursor.peek()? {
        b'"' => parts.push(cursor.string()?),
        b'{' => cursor.object(|cursor, key| match key {
            b"date" | b"time" => cursor.string().map(|part| parts.push(part)),
            _ => cursor.skip_value(),
        })?,
        _ => cursor.skip_value()?,
    }
    Ok((!parts.is_empty()).then(|| bstr::join(" ", parts).to_str_lossy().into_owned()))
}
