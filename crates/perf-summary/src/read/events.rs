//! Choosing among the events of a profile, and one event for all runs.

use std::cmp::Reverse;

use shared::base::Warnings;
use shared::base::text::list;

use super::Request;
use crate::model::event::{self, Fit};
use crate::model::{Recording, Sampling};

const KIND: &str = "profiles with several events";

/// How well an event answers a request: by its name, and then by whether it tells time.
pub type Rank = (Fit, bool);

impl Request<'_> {
    /// The position of the first event that answers best. Without names there is only a first.
    pub(super) fn choose(self, events: &[String]) -> Option<(Rank, usize)> {
        if events.is_empty() && self.event.is_none() {
            return Some(((Fit::Exact, false), 0));
        }
        let ranks =
            events.iter().enumerate().filter_map(|(position, name)| Some((self.rank(name)?, position)));
        ranks.min_by_key(|&(rank, _)| Reverse(rank))
    }

    /// Whether `other` is the chosen event on another type of core, and was asked for as much.
    pub(super) fn adds(self, chosen: &str, other: &str) -> bool {
        event::are_core_types(chosen, other) && self.rank(chosen) == self.rank(other)
    }

    fn rank(self, name: &str) -> Option<Rank> {
        let fit = self.event.map_or(Some(Fit::Exact), |wanted| event::fit(name, wanted))?;
        Some((fit, event::is_time(name)))
    }
}

/// The events of an input, and those that were read.
pub struct Choice {
    /// How many there are. A report without its header names none.
    pub count: usize,
    pub names: Vec<String>,
    /// One event, on each type of core.
    pub chosen: Vec<String>,
}

impl Choice {
    /// Notes the choice in `sampling`, and warns if other events would have answered as well.
    pub fn note(self, sampling: &mut Sampling, file: &str, request: Request<'_>, warnings: &mut Warnings) {
        let Self { count, names, chosen } = self;
        let further_cores = chosen.len().saturating_sub(1);
        sampling.event = chosen
            .first()
            .filter(|name| !name.is_empty())
            .map(|name| if further_cores > 0 { event::on_all_cores(name) } else { name.clone() });
        sampling.events = count - further_cores;

        let fit = |name: &String| request.rank(name).map(|(fit, _)| fit);
        let best = chosen.first().and_then(fit);
        let rivals: Vec<&String> = names.iter().filter(|name| fit(name) >= best).collect();
        let count = if request.event.is_none() { count } else { rivals.len() };
        if count > 1 + further_cores {
            let rivals = if rivals.is_empty() { "no header names them".to_owned() } else { list(rivals) };
            let shown = sampling.event.as_deref().unwrap_or("the first");
            warnings.add(
                KIND,
                format_args!(
                    "{file}: {count} events ({rivals}); showing {shown}, choose another with --event"
                ),
            );
        }
        sampling.event_names = names;
    }
}

/// An event that every run has, if they did not all choose the same. Time or cycles come first.
pub fn common_event(runs: &[&Recording]) -> Option<String> {
    let first = &runs.first()?.sampling;
    let chose_alike = |run: &&Recording| {
        run.sampling.event.as_ref().zip(first.event.as_ref()).is_none_or(|(a, b)| event::is_same(a, b))
    };
    if runs.iter().all(chose_alike) {
        return None;
    }
    let is_in_all = |name: &&String| {
        runs.iter().all(|run| run.sampling.event_names.iter().any(|own| event::is_same(own, name)))
    };
    let common = first.event_names.iter().filter(is_in_all).min_by_key(|name| !event::is_time(name))?;
    Some(event::on_all_cores(common))
}
