//! `--baseline`: finding what a run is compared with.

use std::ffi::OsString;

use anyhow::{Result, bail};
use shared::base::text::list;
use shared::experiment::Run;

use super::{Chosen, choose};
use crate::model::timing::TimedRun;
use crate::read::results::Results;

pub enum Baseline<'a> {
    /// Each run is compared with that label at its own path.
    Label(&'a OsString),
    Places(Vec<Run<Results>>),
}

impl<'a> Baseline<'a> {
    pub fn label(&self) -> Option<&OsString> {
        if let Self::Label(label) = self { Some(label) } else { None }
    }

    pub fn places(&self) -> &[Run<Results>] {
        if let Self::Places(places) = self { places } else { &[] }
    }

    /// Returns the run that `own` is compared with, or several if its suites lie in files of their own.
    pub(super) fn partners(
        &'a self,
        chosen: &Chosen<'a>,
        own: &TimedRun,
        is_many: bool,
    ) -> Result<Vec<(&'a Results, &'a TimedRun)>> {
        let (results, params) = (&chosen.place.data, &chosen.place.params);
        let places = match self {
            // Alone, it would be compared with the run before it.
            Self::Label(label) if is_many && **label == own.id.experiment.label => {
                return Ok(vec![(results, chosen.run)]);
            }
            Self::Label(label) => {
                return Ok(vec![(results, choose::baseline_labelled(results, label, own)?)]);
            }
            Self::Places(places) => places,
        };
        let agreeing = places.iter().filter(|place| params.includes(&place.params));
        let (mut partners, mut failure) = (Vec::<(&Results, &TimedRun)>::new(), None);
        for place in agreeing {
            match choose::baseline_in(&place.data, own, chosen.query) {
                Ok(run) if partners.iter().any(|(_, known)| known.is_same_as(run)) => {}
                Ok(run) => {
                    if let Some((rival, _)) =
                        partners.iter().find(|(_, known)| known.shares_a_workload_with(run))
                    {
                        let rivals = list([rival.path.display(), place.path.display()]);
                        bail!(
                            "{}: several baselines fit: {rivals}; name one, since runs are not averaged",
                            results.path.display()
                        );
                    }
                    partners.push((&place.data, run));
                }
                Err(error) => failure = Some(error),
            }
        }
        match failure {
            _ if !partners.is_empty() => Ok(partners),
            Some(error) => Err(error),
            None => bail!("{}: no baseline has the same parameters", results.path.display()),
        }
    }
}
