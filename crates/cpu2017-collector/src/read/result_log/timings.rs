//! The times in a log.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, bail};

use super::{Log, Mention};
use crate::model::catalog::{self, Workload};
use crate::model::local_time::LocalTime;
use crate::model::run_name::Experiment;
use crate::model::status::{LoggedState, Status};
use crate::model::timing::{Source, SourceKind, Timing};

impl Log {
    /// Returns those of each experiment in which something ran, or was meant to and failed.
    pub fn into_timings(self, path: &Path) -> Result<Vec<(Experiment, Vec<Timing>)>> {
        let Self { mentions, only_prepares, breaks_off, is_joined, ended, .. } = self;
        if is_joined {
            bail!(
                "{}: several logs are joined, which mixes their iterations; give each its own file",
                path.display()
            );
        }
        let source = Rc::new(Source { breaks_off, ..Source::new(path, SourceKind::Log) });
        let was_tried = |mention: &Mention| {
            !mention.iterations.is_empty() || (!only_prepares && mention.state >= LoggedState::Running)
        };
        Ok(mentions
            .into_iter()
            .filter(|(_, mentions)| mentions.values().any(was_tried))
            .map(|(experiment, mentions)| (experiment, timings(mentions, &source, ended)))
            .collect())
    }
}

fn timings(
    mut mentions: BTreeMap<String, Mention>,
    source: &Rc<Source>,
    ended: Option<LocalTime>,
) -> Vec<Timing> {
    mentions.retain(|_, mention| mention.state != LoggedState::Built);
    let workloads = catalog::editions_of(mentions.keys().map(String::as_str));
    let timing = |workload: Workload| {
        let Mention { state, copies, mode, iterations, folders, .. } = mentions.remove(&workload.name)?;
        let status = match state {
            // What was still due where the log breaks off may well have run.
            LoggedState::Selected | LoggedState::Due => None,
            state => Status::new(Some(state), None, false),
        };
        let folder = folders.first().copied();
        Some(Timing {
            status,
            copies,
            mode,
            iterations,
            folder,
            ended,
            ..Timing::new(workload, source.clone())
        })
    };
    workloads.into_iter().filter_map(timing).map(Timing::with_median_selected).collect()
}
