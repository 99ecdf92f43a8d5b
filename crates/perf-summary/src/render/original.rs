//! The layout of SPDK's `postprocess.py`.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use shared::base::Warnings;
use shared::base::text::printable;

use super::kept_part;
use crate::model::{Name, Profile, Recording, Timing};
use crate::study::{Configuration, Study};

const MODULE_TITLES: &str = " Percent      Module";

/// The layout has room for one run.
fn recording<'a>(study: &Study<'a>) -> Option<&'a Recording> {
    study.configurations.iter().flat_map(Configuration::recordings).next()
}

pub fn write(out: &mut dyn Write, study: &Study<'_>, top: usize) -> Result<()> {
    let Some(recording @ Recording { profile, .. }) = recording(study) else { return Ok(()) };
    if let Some(part) = kept_part(profile) {
        writeln!(out, "{part}; percentages are of that part")?;
    }
    threads(out, profile)?;

    writeln!(out, "\n{MODULE_TITLES}               Function\n{:=<65}", "")?;
    for (function, weight) in profile.functions().into_iter().take(top) {
        writeln!(
            out,
            "{:8.4}      {:20} {}",
            profile.percent(weight),
            text(&function.module),
            text(&function.name)
        )?;
    }

    writeln!(out, "\n\n{MODULE_TITLES}\n{:=<33}", "")?;
    for (module, weight) in &profile.modules() {
        writeln!(out, "{:8.4}      {}", profile.percent(*weight), text(module))?;
    }

    writeln!(out)?;
    for timing in &recording.timing.timings {
        times(out, timing)?;
    }
    Ok(writeln!(out)?)
}

fn threads(out: &mut dyn Write, profile: &Profile) -> Result<()> {
    let rule = "=".repeat(28);
    let mut threads = profile.threads();
    threads.sort_by(|a, b| a.name.cmp(&b.name));
    for thread in threads {
        writeln!(out, "\nThread: {}\n{MODULE_TITLES}\n{rule}", text(&thread.name))?;
        // The original adds the percentages, not the samples; the last digit can differ.
        let mut total = 0.0;
        for (module, weight) in &thread.modules {
            writeln!(out, "{:8.4}      {:20}", profile.percent(*weight), text(module))?;
            total += profile.percent(*weight);
        }
        writeln!(out, "{rule}\n{total:8.4}       Total")?;
    }
    Ok(())
}

/// Only GNU time's default format has a place in this layout.
fn times(out: &mut dyn Write, timing: &Timing) -> Result<()> {
    let Timing { printed: Some((wall, cpu)), user_s: Some(user), system_s: Some(system), .. } = timing else {
        return Ok(());
    };
    writeln!(out, "Wall time elapsed: {wall}\nCPU utilization: {}", printable(cpu))?;
    for (label, seconds) in [("User:  ", user), ("System:", system)] {
        if user + system > 0.0 {
            writeln!(out, "{label} {seconds:8.2} ({:5.2}%)", seconds * 100.0 / (user + system))?;
        } else {
            writeln!(out, "{label} {seconds:8.2} (   n/a)")?;
        }
    }
    Ok(())
}

pub fn explain_gaps(study: &Study<'_>, warnings: &mut Warnings) {
    let Some(recording) = recording(study) else { return };
    let took_no_time = |timing: &Timing| {
        timing.printed.is_some() && timing.user_s == Some(0.0) && timing.system_s == Some(0.0)
    };
    if recording.timing.timings.iter().any(took_no_time) {
        let message = format_args!(
            "{}: the timed command used no measurable CPU time, so user and system have no shares",
            recording.name
        );
        warnings.add("runs without CPU time", message);
    }
}

fn text(name: &Name) -> Cow<'_, str> {
    printable(name.as_deref().unwrap_or("n/a"))
}
