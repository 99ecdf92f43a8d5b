//! Telling repeats from runs that only have the same parameters: their `sim.cfg` differ.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail};
use shared::base::text::excerpt;
use shared::experiment::{Params, Run};
use shared::io::input::Input;

use super::CONFIG_FILE;
use super::config::Config;
use crate::model::simulation::Fingerprint;

/// Gives the runs of patterns a further parameter for each setting that is needed to tell them apart.
pub fn tell_apart<T>(runs: &mut [Run<T>], fingerprint: impl Fn(&T) -> Fingerprint) -> Result<()> {
    // Folders that are named one by one are configurations of their own anyway.
    let mut runs: Vec<&mut Run<T>> = runs.iter_mut().filter(|run| run.is_from_pattern()).collect();
    while let Some((_, _, key)) = first_difference(runs.iter().map(|run| &**run), &fingerprint)? {
        let short = key.rsplit('/').next().unwrap_or(&key);
        let is_taken = runs.iter().any(|run| run.params.get(short).is_some());
        let name = if is_taken { &key } else { short };
        for run in &mut runs {
            let value = config(run)?.comparable(&key);
            run.params = run.params.iter().chain([(name, value.as_str())]).collect::<Params>();
        }
    }
    Ok(())
}

/// A baseline of different things has no one value, and nothing says which of them was meant.
pub fn check_baseline<T>(runs: &[Run<T>], fingerprint: impl Fn(&T) -> Fingerprint) -> Result<()> {
    let Some((one, other, key)) = first_difference(runs.iter(), &fingerprint)? else { return Ok(()) };
    bail!(
        "the baselines {} and {} are no repeats: their {CONFIG_FILE} differ in {} ({} and {}); name one of them, or \
         pair each with its own runs by a {{name}} in both patterns",
        one.name(),
        other.name(),
        excerpt(&key),
        excerpt(config(one)?.comparable(&key)),
        excerpt(config(other)?.comparable(&key)),
    )
}

type Difference<'a, T> = (&'a Run<T>, &'a Run<T>, String);

/// Returns two runs with equal parameters, and a setting in which they differ. Only such runs are read again.
fn first_difference<'a, T>(
    runs: impl Iterator<Item = &'a Run<T>>,
    fingerprint: impl Fn(&T) -> Fingerprint,
) -> Result<Option<Difference<'a, T>>> {
    let (mut firsts, mut seen) = (HashMap::new(), HashSet::new());
    for run in runs {
        let first: &Run<T> = firsts.entry(&run.params).or_insert(run);
        let pair = (fingerprint(&first.data), fingerprint(&run.data));
        if pair.0 == pair.1 || !seen.insert(pair) {
            continue;
        }
        let (one, other) = (config(first)?, config(run)?);
        let keys: BTreeSet<&str> = one.telling_keys().chain(other.telling_keys()).collect();
        if let Some(key) = keys.into_iter().find(|key| one.comparable(key) != other.comparable(key)) {
            return Ok(Some((first, run, key.to_owned())));
        }
    }
    Ok(None)
}

fn config<T>(run: &Run<T>) -> Result<Config> {
    Config::read(Input::open(&run.path.join(CONFIG_FILE))?)
}
