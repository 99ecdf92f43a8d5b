//! A `sim.stats` that holds the output of `dumpstats.py`: `object.metric = v0, v1, ...`.

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use indexmap::IndexMap;
use shared::input::Input;
use shared::text::excerpt;

use super::{Counter, MAX_CORES, PREFIX, TOO_OLD, Uncore};

/// The uncore counters of `llc`, as differences over the region of interest.
pub fn read(mut input: Input<'_>, llc: &str) -> Result<(Uncore, Vec<Counter>)> {
    let mut listed: IndexMap<String, Vec<i128>> = IndexMap::new();
    let (mut is_listing, mut is_old_format) = (false, false);
    while let Some(line) = input.next_line()? {
        let Some((name, values)) = line.text.split_once_str("=") else {
            is_old_format |= line.text.contains_str("].");
            continue;
        };
        is_listing = true;
        let name = name.trim_ascii().to_str_lossy();
        let metric = name.strip_prefix(llc).and_then(|rest| rest.strip_prefix('.'));
        if let Some(metric) = metric.filter(|metric| metric.starts_with(PREFIX)) {
            listed.insert(metric.to_owned(), per_core(values).with_context(|| line.at.to_string())?);
        }
    }
    let file = input.name();
    match (is_listing, is_old_format) {
        (true, _) => {}
        (false, true) => bail!("{file}: {TOO_OLD}"),
        (false, false) => bail!("{file}: not a listing of statistics"),
    }
    let uncore = Uncore::new(llc, listed.keys().map(String::as_str)).with_context(|| file.to_owned())?;
    let mut counters = Vec::new();
    for (name, values) in &listed {
        let Some(metric) = uncore.metric(name) else { continue };
        if values.len() < listed["uncore-requests"].len() {
            bail!("{file}: {} lacks some of the cores; the listing is cut short", excerpt(name));
        }
        counters.extend(values.iter().enumerate().map(|(core, &value)| Counter { metric, core, value }));
    }
    Ok((uncore, counters))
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
