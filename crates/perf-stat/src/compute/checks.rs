//! Whether the runs of a configuration can be held against their baseline.

use anyhow::{Result, bail};
use indexmap::IndexSet;
use shared::base::Warnings;
use shared::base::text::list;
use shared::experiment::{Configuration, Filter, Run};

use super::gated::Gated;
use super::recording::Recording;
use crate::model::interval::Scope;
use crate::model::label::Label;

/// Fails if a gate would judge broken runs. `gated` is `None` without a gate.
pub fn check(
    configuration: &Configuration<'_, Recording>,
    gated: Option<&Gated>,
    filter: &Filter,
    warnings: &mut Warnings,
) -> Result<()> {
    if configuration.runs.is_empty() || configuration.baseline.is_empty() {
        return Ok(());
    }
    let mut files = configuration.runs.iter().chain(&configuration.baseline);
    // A pass that counts energy is of the whole system on both sides, beside the passes of the process.
    let only = |side: &[&Run<Recording>], scope| side.iter().all(|file| file.data.scope == scope);
    let sides = [&configuration.runs, &configuration.baseline];
    let of_scope = |scope| sides.into_iter().find(|side| only(side, scope)).map(|side| side[0].name());
    if let Some((system, process)) = of_scope(Scope::System).zip(of_scope(Scope::Process)) {
        let cause = format!("{system} counts the whole system, but {process} a process");
        if gated.is_some() {
            bail!("{cause}, so the gate cannot judge them");
        }
        warnings.add("runs that do not compare", cause);
    }
    if let Some(gated) = gated {
        return files.try_for_each(|file| check_is_whole(file, gated));
    }
    if let Some(stopped) = files.clone().find(|file| file.data.is_stopped)
        && files.any(|file| !file.data.is_stopped)
    {
        let fault = stopped.data.fault.as_deref().unwrap_or_default();
        let message = format_args!("{}: {fault}, but not on the other side", stopped.name());
        warnings.add("runs that do not compare", message);
    }
    let [own, theirs] = [&configuration.runs, &configuration.baseline].map(|side| commands(side, filter));
    for (side, other, lack) in [(&own, &theirs, "no baseline"), (&theirs, &own, "only a baseline")] {
        if !side.is_subset(other) {
            let commands = list(side.difference(other).map(|command| format!("'{command}'")));
            let message = format_args!("{}: there is {lack} for {commands}", configuration.name());
            warnings.add("commands without a partner", message);
        }
    }
    Ok(())
}

fn check_is_whole(file: &Run<Recording>, gated: &Gated) -> Result<()> {
    if let Some(fault) = &file.data.fault {
        bail!("{}: {fault}, so the gate cannot judge it", file.name());
    }
    let mut all = file.data.samples.series();
    if let Some(series) = all.find(|series| series.has_broken_run && gated.has(&series.field.name)) {
        let (name, field) = (file.name(), &series.field.name);
        bail!(
            "{name}: a run has a duration of 0, a damaged row or no match for {field}, so the gate cannot judge it"
        );
    }
    Ok(())
}

fn commands<'a>(side: &[&'a Run<Recording>], filter: &Filter) -> IndexSet<&'a Label> {
    let parts = side.iter().flat_map(|run| run.data.samples.parts()).filter(|part| part.command.is_some());
    parts
        .filter(|part| filter.keeps(&part.names().collect()))
        .filter_map(|part| part.command.as_ref())
        .collect()
}
