//! `{"timestamp": "20:33:32", "cpu-load": [{"cpu": "all", "usr": 58.29, "idle": 41.71}]}`
//!
//! One element of the `statistics` list.

use bstr::ByteSlice;

use super::cursor::{Cursor, Step, Stop};
use crate::model::sample::Sample;
use crate::model::stamp::{Day, Since};
use crate::read::sysstat::{MAX_METRICS, clock};

/// Stands for a column until its row has given it; no number that is read is infinite.
const ABSENT: f64 = f64::INFINITY;

pub fn parse(cursor: &mut Cursor<'_>) -> Step<Sample> {
    let mut sample = Sample::default();
    let mut leads = Vec::new();
    if starts_with_a_row(cursor)? {
        // Alpine's mpstat 11.6 leaves out everything before the first row.
        while !cursor.eat(b']')? {
            add_row(&mut sample, &mut leads, cursor)?;
            cursor.eat(b',')?;
        }
        cursor.expect(b'}')?;
        return Ok(sample);
    }
    cursor.loose_object(|cursor, key| match key {
        b"timestamp" => add_timestamp(&mut sample, cursor),
        b"cpu-load" | b"cpu-load-all" => cursor.list(|cursor| add_row(&mut sample, &mut leads, cursor)),
        _ => cursor.skip_value(),
    })?;
    Ok(sample)
}

fn starts_with_a_row(cursor: &Cursor<'_>) -> Step<bool> {
    let mut ahead = Cursor { rest: cursor.rest };
    Ok(ahead.eat(b'{')? && ahead.peek()? == b'"' && ahead.string()? == b"cpu")
}

/// The first row names the metrics. `leads` are what sysstat writes before each one's number.
fn add_row(sample: &mut Sample, leads: &mut Vec<Vec<u8>>, cursor: &mut Cursor<'_>) -> Step {
    let Sample { metrics, aggregate, per_cpu, .. } = sample;
    let (is_first, start) = (metrics.is_empty(), per_cpu.len());
    per_cpu.resize(start + metrics.len(), ABSENT);
    let (mut is_aggregate, mut next) = (false, 0);
    cursor.object(|cursor, key| {
        if key == b"cpu" && cursor.peek()? == b'"' {
            // Some releases from 11.7.3 to 12.1.3 label the aggregate row -1.
            is_aggregate = matches!(cursor.string()?, b"all" | b"-1");
        } else if let Some(column) = metrics.iter().position(|metric| metric.as_bytes() == key) {
            per_cpu[start + column] = cursor.number()?;
        } else if is_first
            && is_metric(key)
            && matches!(cursor.peek()?, b'0'..=b'9' | b'-' | b'n' | b'N' | b'i' | b'I')
        {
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
    if per_cpu[start..].contains(&ABSENT) {
        return Err(Stop::Damaged);
    }
    if is_aggregate {
        *aggregate = Some(per_cpu.split_off(start));
    }
    Ok(())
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

/// mpstat writes a string, and sadf `{"date": "2026-12-25", "time": "12:51:31", "utc": 1, "interval": 1}`.
fn add_timestamp(sample: &mut Sample, cursor: &mut Cursor<'_>) -> Step {
    let (mut date, mut time, mut is_utc) = (None, None, false);
    match cursor.peek()? {
        b'"' => time = Some(cursor.string()?.to_str_lossy()),
        b'{' => cursor.object(|cursor, key| {
            match key {
                b"date" => date = Some(cursor.string()?.to_str_lossy()),
                b"time" => time = Some(cursor.string()?.to_str_lossy()),
                b"utc" => is_utc = cursor.number()? == 1.0,
                b"tz" => is_utc = cursor.string()? == b"UTC",
                b"interval" => sample.stamp.since = Since::SecondsBefore(cursor.number()? as u32),
                _ => cursor.skip_value()?,
            }
            Ok(())
        })?,
        _ => cursor.skip_value()?,
    }
    sample.stamp.time = time.as_deref().and_then(clock::time);
    if let Some(date) = date.as_ref().and_then(|date| date.parse().ok()) {
        sample.stamp.day = if is_utc { Day::Utc(date) } else { Day::Local(date) };
    }
    sample.timestamp = [date, time].into_iter().flatten().map(String::from).reduce(|a, b| format!("{a} {b}"));
    Ok(())
}
