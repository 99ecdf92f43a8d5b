//! Recordings without a log, by configuration: the mean and the peak of each.

use foldhash::{HashMap, HashSet};
use shared::experiment::{Params, Run};
use shared::number::statistics::Moments;

use super::series::Series;
use super::summary::Group;
use super::totals::{Totals, Weighted};

/// The key that tells a configuration's two groups apart.
pub const STATISTIC: &str = "load";

/// The recordings that have equal parameters.
pub struct Repeats<'a> {
    pub params: &'a Params,
    pub series: Vec<&'a Series>,
}

/// Recordings of different hosts are no repeats, so where some would be, all get the parameter `host`.
pub fn tell_hosts_apart(runs: &mut [Run<Series>]) {
    let has_two_hosts = |repeats: &Repeats<'_>| {
        repeats.series.iter().filter_map(|series| series.host.as_ref()).collect::<HashSet<_>>().len() > 1
    };
    if grouped(runs).iter().any(has_two_hosts) {
        for Run { params, data, .. } in runs {
            *params = with(params, "host", data.host.as_deref().unwrap_or("unknown"));
        }
    }
}

/// In the order of their first recordings.
pub fn grouped(runs: &[Run<Series>]) -> Vec<Repeats<'_>> {
    let (mut all, mut positions) = (Vec::new(), HashMap::default());
    for run in runs {
        let position = *positions.entry(&run.params).or_insert_with(|| {
            all.push(Repeats { params: &run.params, series: Vec::new() });
            all.len() - 1
        });
        all[position].series.push(&run.data);
    }
    all
}

/// Both are over all samples of a configuration's recordings.
pub fn means_and_peaks(runs: &[Run<Series>]) -> Vec<Group> {
    let peak = |values: Weighted| Moments::one(values.greatest);
    let of = |Repeats { params, series }| {
        let mut totals = Totals::default();
        series.into_iter().for_each(|series: &Series| totals.add(&series.loads, 1));
        [("mean", Weighted::moments as fn(_) -> _), ("peak", peak)].map(|(name, figure)| Group {
            params: with(params, STATISTIC, name),
            values: totals.figures(figure).collect(),
            is_of_peaks: name == "peak",
        })
    };
    grouped(runs).into_iter().flat_map(of).collect()
}

/// Adds a parameter, after underscores if the pattern has one of that name.
fn with(params: &Params, name: &str, value: &str) -> Params {
    let mut name = name.to_owned();
    while params.get(&name).is_some() {
        name.push('_');
    }
    params.iter().chain([(name.as_str(), value)]).collect()
}
