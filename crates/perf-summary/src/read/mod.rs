//! Reads a run: its profile, in whichever form, and its timing file.

mod events;
mod files;
mod gaps;
mod kind;
mod lines;
mod names;
mod perf_data;
mod relay;
mod report;
mod stacks;
mod texts;
pub mod timing;

use std::path::Path;

use anyhow::{Context, Result, bail};
use shared::base::Warnings;
use shared::io::input::Input;

pub use self::events::common_event;
pub use self::files::{Files, TimingFile};
use self::kind::Kind;
use self::perf_data::Source;
pub use self::perf_data::quoted;
pub use self::stacks::script::Reader as ScriptReader;
use crate::model::{Body, Measured, Recording, TimingLog, View};

const HOW_TO_RECORD_STACKS: &str = "record with perf record -g (or --call-graph dwarf), \
                                    and pass the perf.data file or the text of perf script";

/// How much of a profile must be kept. Each takes more time and memory than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// By thread and module, and by module and function.
    #[default]
    Sums,
    /// By thread, module and function together.
    Rows,
    /// Also the cost of callees, from stacks or a Children column.
    Children,
    Stacks,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// `None` for time or cycles, or else the first.
    pub event: Option<&'a str>,
    pub detail: Detail,
}

/// What is read of each run of a side.
#[derive(Clone, Debug)]
pub struct Reading {
    pub detail: Detail,
    pub view: View,
}

impl Reading {
    pub fn request<'a>(&self, event: Option<&'a str>) -> Request<'a> {
        Request { event, detail: self.detail }
    }
}

pub fn recording(
    files: &Files,
    request: Request<'_>,
    view: &View,
    warnings: &mut Warnings,
) -> Result<Recording> {
    let mut of_timing = Warnings::default();
    let timing = files.read_timing(&mut of_timing);
    // A run that --save kept may have been too short for a sample.
    let is_saved = timing.as_ref().is_ok_and(|timing| timing.round.is_some());
    let (name, measured) = if is_saved && files.profile.metadata().is_ok_and(|file| file.len() == 0) {
        (files.profile.display().to_string(), ScriptReader::default().finish_or_empty("", request, warnings)?)
    } else {
        profile(&files.profile, request, warnings)?
    };
    warnings.append(of_timing);
    assemble(name, measured, timing?, request, view, warnings)
}

/// Makes a run of a profile and its timing, wherever they came from.
pub fn assemble(
    name: String,
    mut measured: Measured,
    timing: TimingLog,
    request: Request<'_>,
    view: &View,
    warnings: &mut Warnings,
) -> Result<Recording> {
    check_detail(&measured.body, request.detail).with_context(|| name.clone())?;
    measured.sampling.loss = measured.sampling.loss.max(timing.loss);
    if let Some(recorded) = timing.recorded_samples {
        measured.note_recorded(recorded);
    }
    gaps::warn_of_samples(&name, &measured, timing.recorded_samples, view.weighting, warnings);
    gaps::warn_of_columns(&name, &measured, warnings);
    let sampling = measured.sampling.clone();
    let (mut profile, stacks) = view.apply(measured).with_context(|| name.clone())?;
    gaps::warn_of_view(&name, &profile, warnings);
    if request.detail == Detail::Stacks {
        profile.forget_rows();
    }
    let stacks = stacks.filter(|_| request.detail == Detail::Stacks);
    Ok(Recording { name, sampling, profile, stacks, timing })
}

/// The input's name, and what it holds.
fn profile(path: &Path, request: Request<'_>, warnings: &mut Warnings) -> Result<(String, Measured)> {
    Ok(match Source::open(path)? {
        Source::Binary(data) => (data.name.clone(), data.read(request, warnings)?),
        Source::Text(input) => (input.name().to_owned(), text(input, request, warnings)?),
    })
}

/// Reads a report, the text of `perf script` or folded stacks.
pub fn text(mut input: Input<'_>, request: Request<'_>, warnings: &mut Warnings) -> Result<Measured> {
    Kind::of(&mut input)?.read(input, request, warnings)
}

fn check_detail(body: &Body, detail: Detail) -> Result<()> {
    let (has_stacks, has_children) = match body {
        Body::Stacks(stacks) => (stacks.has_callers, stacks.has_callers),
        Body::Rows { children, .. } => (false, !children.is_empty()),
        Body::Sums(_) => (false, false),
    };
    match detail {
        Detail::Stacks if !has_stacks => bail!("the profile has no call stacks; {HOW_TO_RECORD_STACKS}"),
        Detail::Children if !has_children => {
            bail!("the profile has neither call stacks nor a Children column; {HOW_TO_RECORD_STACKS}")
        }
        _ => Ok(()),
    }
}
