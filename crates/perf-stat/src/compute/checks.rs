//! Whether the runs of a configuration can be held against each other.

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::base::text::list;
use shared::experiment::{Configuration, Incomplete};

use super::recording::Recording;

pub fn check(
    configuration: &Configuration<'_, Recording>,
    incomplete: Incomplete,
    warnings: &mut Warnings,
) -> Result<()> {
    warn_of_other_modes(configuration, warnings);
    match obstacle(configuration) {
        Some(reason) if incomplete == Incomplete::Fail => bail!("{reason}"),
        Some(reason) => warnings.add("runs that do not compare", reason),
        None => {}
    }
    Ok(())
}

/// Returns the reason, if there is one, why a change from the baseline would mean nothing.
fn obstacle(configuration: &Configuration<'_, Recording>) -> Option<String> {
    let first = configuration.baseline.first()?;
    let files = || configuration.runs.iter().chain(&configuration.baseline);
    if let Some((file, crash)) = files().find_map(|file| Some((file, file.data.crash.as_ref()?))) {
        return Some(format!("{}: the command crashed ({crash}), so its counts do not compare", file.name()));
    }
    let summed = |recording: &Recording| recording.samples.summed_runs.unwrap_or(1);
    let other = files().find(|file| summed(&file.data) != summed(&first.data))?;
    Some(format!(
        "{} and {} sum up different numbers of runs, {} and {}, since their commands differ; \
         use --by command, or a file for each run",
        other.name(),
        first.name(),
        summed(&other.data),
        summed(&first.data)
    ))
}

/// `cycles:u` against `cycles` shows a change that is none.
fn warn_of_other_modes(configuration: &Configuration<'_, Recording>, warnings: &mut Warnings) {
    let mut modes = foldhash::HashMap::default();
    let mut differing = Vec::new();
    let mut has_repeats = configuration.runs.len() + configuration.baseline.len() > 1;
    let runs = configuration.runs.iter().chain(&configuration.baseline);
    for series in runs.flat_map(|run| run.data.samples.series()) {
        has_repeats |= series.has_other_modes;
        let name = &series.field.name;
        let differs = series.modes.is_some_and(|own| own != *modes.entry(name).or_insert(own));
        if (differs || series.has_other_modes) && !differing.contains(&name) {
            differing.push(name);
        }
    }
    if !differing.is_empty() && has_repeats {
        let others = if configuration.baseline.is_empty() { "repeats" } else { "runs and their baseline" };
        let message = format_args!(
            "{}: the {others} have different modifiers, such as :u (user mode only) and none, for {}; \
             record them as the same user",
            configuration.name(),
            list(differing)
        );
        warnings.add("runs with different modifiers", message);
    }
}
