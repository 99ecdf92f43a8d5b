//! Grouping repeats into configurations, and pairing each with its baseline.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail};

use super::{Incomplete, Params, Run};
use crate::base::Warnings;
use crate::base::text::list;

/// The parameter that tells apart runs that were named one by one.
const NAME_PARAM: &str = "dir";

/// Which runs are repeats of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    /// All that have equal parameters.
    EqualParams,
    /// The same, but several runs that are named one by one are each a configuration, with its path as `dir`.
    EachNameApart,
}

/// The repeats of one set of parameters, and those that they are compared with.
#[derive(Debug)]
pub struct Configuration<'a, T> {
    pub params: Params,
    /// Empty for a baseline that no run is compared with.
    pub runs: Vec<&'a Run<T>>,
    /// Empty if there is no partner.
    pub baseline: Vec<&'a Run<T>>,
    /// Whether the runs are exactly their own baseline.
    pub is_reference: bool,
}

/// Every configuration, in the order of its first run.
#[derive(Debug)]
pub struct Experiment<'a, T> {
    pub configurations: Vec<Configuration<'a, T>>,
    pub has_baseline: bool,
    /// The baseline's parameters, which as a rule name the benchmark.
    pub baseline_params: Vec<String>,
}

impl<'a, T> Experiment<'a, T> {
    pub fn new(
        runs: &'a [Run<T>],
        baseline: &'a [Run<T>],
        repeats: Repeats,
        incomplete: Incomplete,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let is_apart = repeats == Repeats::EachNameApart && runs.len() > 1;
        let mut configurations = grouped(runs, |run| match is_apart && !run.is_from_pattern() {
            true => Params::from_iter([(NAME_PARAM, run.name())]),
            false => run.params.clone(),
        });
        let baseline_params = Params::names(baseline.iter().map(|run| &run.params));
        let partners = grouped(baseline, |run| run.params.clone());
        let positions: HashMap<&Params, usize> =
            partners.iter().map(|partner| &partner.params).zip(0..).collect();
        // Each pattern of the baseline has its own names.
        let name_lists: BTreeSet<Vec<String>> =
            partners.iter().map(|partner| Params::names([&partner.params])).collect();
        let (mut unpaired, mut used) = (Vec::new(), HashSet::new());
        for configuration in configurations.iter_mut().filter(|_| !baseline.is_empty()) {
            let agreeing =
                name_lists.iter().filter_map(|names| positions.get(&configuration.params.only(names)));
            let agreeing: BTreeSet<usize> = agreeing.copied().collect();
            configuration
                .pair(agreeing.iter().flat_map(|&at| partners[at].runs.iter().copied()).collect(), warnings);
            used.extend(agreeing);
            if configuration.baseline.is_empty() {
                unpaired.push(format!("{} has no baseline to be compared with", configuration.name()));
            }
        }
        for (_, partner) in partners.into_iter().enumerate().filter(|(position, _)| !used.contains(position))
        {
            unpaired.push(format!("the baseline {} has no run to be compared with", partner.name()));
            configurations.push(Configuration { runs: Vec::new(), baseline: partner.runs, ..partner });
        }

        let own_params = Params::names(runs.iter().map(|run| &run.params));
        let advice = match baseline_params.iter().find(|name| !own_params.contains(name)) {
            Some(name) => format!("; only the baseline has {{{name}}}, so write * there if it names repeats"),
            None => String::new(),
        };
        for message in unpaired {
            if incomplete == Incomplete::Fail {
                bail!("{message}, so the gate cannot judge it{advice}");
            }
            warnings.add("configurations without a partner", format_args!("{message}{advice}"));
        }
        Ok(Self { configurations, has_baseline: !baseline.is_empty(), baseline_params })
    }

    /// The configuration that one of the runs belongs to.
    pub fn configuration_of(&self, run: &Run<T>) -> Option<&Configuration<'a, T>> {
        let has_run = |known: &&Configuration<'a, T>| known.runs.iter().any(|own| std::ptr::eq(*own, run));
        let has_params = |known: &&Configuration<'a, T>| !known.runs.is_empty() && known.params == run.params;
        // A file that was named twice is listed once.
        self.configurations.iter().find(has_run).or_else(|| self.configurations.iter().find(has_params))
    }
}

impl<'a, T> Configuration<'a, T> {
    /// The parameters or, without any, the files: for messages.
    pub fn name(&self) -> String {
        if self.params.is_empty() {
            list(self.runs.iter().map(|run| run.name()))
        } else {
            self.params.to_string()
        }
    }

    fn pair(&mut self, partners: Vec<&'a Run<T>>, warnings: &mut Warnings) {
        let own: HashSet<_> = self.runs.iter().filter_map(|run| run.identity()).collect();
        let (common, others): (Vec<_>, Vec<_>) =
            partners.into_iter().partition(|run| run.identity().is_some_and(|file| own.contains(&file)));
        self.is_reference = others.is_empty() && common.len() == self.runs.len();
        if self.is_reference {
            self.baseline = common;
            return;
        }
        for run in common {
            let message =
                format_args!("{} is named on both sides, and is left out of its baseline", run.name());
            warnings.add("runs on both sides", message);
        }
        self.baseline = others;
    }
}

/// A file that is named twice counts once: as its own repeat, it would fake a spread of zero.
fn grouped<'a, T>(runs: &'a [Run<T>], params: impl Fn(&Run<T>) -> Params) -> Vec<Configuration<'a, T>> {
    let mut groups: Vec<Configuration<'a, T>> = Vec::new();
    let (mut positions, mut seen) = (HashMap::new(), HashSet::new());
    // One pattern names no file twice, and a look at thousands of files takes as long as reading them.
    let is_one_pattern = runs.iter().all(|run| run.is_from_pattern() && run.origin == runs[0].origin);
    for run in runs {
        let position = *positions.entry(params(run)).or_insert_with_key(|params| {
            let params = params.clone();
            groups.push(Configuration {
                params,
                runs: Vec::new(),
                baseline: Vec::new(),
                is_reference: false,
            });
            groups.len() - 1
        });
        if is_one_pattern || run.identity().is_none_or(|file| seen.insert((position, file))) {
            groups[position].runs.push(run);
        }
    }
    groups
}
