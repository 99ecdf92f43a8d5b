//! A `sim.stats` that holds the output of `dumpstats.py`: `L3.uncore-requests = 3148, 2978`.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use shared::base::text::excerpt;
use shared::io::input::{Ending, Input};

use super::cut_short;
use super::stats::TOO_OLD;
use crate::model::counters::{Catalog, MAX_CORES, Reading};

/// The wanted counters, as differences over the region of interest.
pub fn read(mut input: Input<'_>, is_wanted: impl Fn(&str) -> bool) -> Result<(Catalog, Vec<Reading>)> {
    let mut listed: HashMap<String, Vec<i128>> = HashMap::new();
    let (mut is_listing, mut is_old_format) = (false, false);
    while let Some((line, ending)) = input.next_line_and_ending()? {
        let Some((name, values)) = line.text.split_once_str("=") else {
            is_old_format |= line.text.contains_str("].");
            continue;
        };
        is_listing = true;
        let name = name.trim_ascii().to_str_lossy();
        if !is_wanted(&name) || !is_counter(&name, values) {
            continue;
        }
        if ending == Ending::EndOfInput {
            return Err(cut_short(line.at, &name));
        }
        listed.insert(name.into_owned(), per_core(values).with_context(|| line.at.to_string())?);
    }
    let file = input.name();
    match (is_listing, is_old_format) {
        (true, _) => {}
        (false, true) => bail!("{file}: {TOO_OLD}"),
        (false, false) => bail!("{file}: not a listing of statistics"),
    }

    let catalog = Catalog::new(listed.keys().cloned());
    let requests = listed.iter().filter(|(name, _)| name.ends_with(".uncore-requests"));
    let cores = requests.map(|(_, values)| values.len()).max().unwrap_or(0);
    let mut readings = Vec::new();
    for (counter, name) in catalog.iter() {
        if is_uncore(name) && listed[name].len() < cores {
            bail!("{file}: {} lacks some of the cores; the listing is cut short", excerpt(name));
        }
        readings.extend(listed[name].iter().enumerate().map(|(core, &value)| Reading {
            counter,
            core,
            value,
        }));
    }
    Ok((catalog, readings))
}

/// `dumpstats.py` adds figures of its own, such as `ncores = 4` and `roi.walltime = 8.57`.
fn is_counter(name: &str, values: &[u8]) -> bool {
    is_uncore(name) || (name.contains('.') && !values.contains(&b'.'))
}

fn is_uncore(name: &str) -> bool {
    name.contains(".uncore-")
}

fn per_core(values: &[u8]) -> Result<Vec<i128>> {
    let parse = |(core, value): (usize, &[u8])| {
        if core == MAX_CORES {
            bail!("more than the limit of {MAX_CORES} cores");
        }
        let number = value.trim_ascii().to_str().ok().and_then(|text| text.parse::<i128>().ok());
        let number = number.filter(|number| number.unsigned_abs() <= u64::MAX.into());
        number.with_context(|| format!("'{}' is not a counter's value", excerpt(value.trim_ascii())))
    };
    values.split_str(",").enumerate().map(parse).collect()
}
