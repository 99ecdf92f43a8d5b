//! Which functions of different runs are the same, although their modules have other names.

use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::model::{Function, Profile, UNRESOLVED, is_address};

const JIT: &str = "[JIT]";
/// A smaller module is missing from some runs by chance, and its few functions say little of what it is.
const NOTABLE_PERCENT: f64 = 1.0;
/// Two modules are one if the first has the functions that make up this part of the second.
const LEAST_OVERLAP: f64 = 0.25;

#[derive(Debug, Default)]
pub struct Matching {
    ignores_modules: bool,
    renamed: HashMap<Box<str>, Arc<str>>,
}

#[derive(Default)]
struct Module<'a> {
    runs: HashSet<usize>,
    /// Each function's name and percentage, run by run.
    functions: Vec<(&'a str, f64)>,
}

impl Matching {
    /// A module that has several names is known by the one in the earliest of `profiles`.
    pub fn new(profiles: &[&Profile], ignores_modules: bool) -> Self {
        if ignores_modules || profiles.iter().any(|profile| !profile.columns.module) {
            return Self { ignores_modules: true, ..Self::default() };
        }
        let mut renamed = HashMap::default();
        let mut known: Vec<(&str, HashSet<usize>)> = Vec::new();
        let mut owners: HashMap<&str, Vec<usize>> = HashMap::default();
        for (name, module) in modules_of_some_runs(profiles) {
            let mut overlaps: IndexMap<usize, f64> = IndexMap::new();
            for (function, percent) in &module.functions {
                for &owner in owners.get(function).into_iter().flatten() {
                    *overlaps.entry(owner).or_default() += percent;
                }
            }
            // Two modules that one run has together are different.
            let least = LEAST_OVERLAP * module.percent();
            overlaps.retain(|&owner, overlap| *overlap > least && known[owner].1.is_disjoint(&module.runs));
            if let Some((owner, _)) = overlaps.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
                renamed.insert(name.into(), known[owner].0.into());
                known[owner].1.extend(module.runs);
                continue;
            }
            for (function, _) in module.functions {
                let owners = owners.entry(function).or_default();
                owners.extend((owners.last() != Some(&known.len())).then_some(known.len()));
            }
            known.push((name, module.runs));
        }
        Self { ignores_modules, renamed }
    }

    /// The function under the names that all runs share.
    pub fn key(&self, Function { module, name }: &Function) -> Function {
        let common = |module: &Arc<str>| match is_jit(module) {
            true => JIT.into(),
            false => self.renamed.get(&**module).unwrap_or(module).clone(),
        };
        Function {
            module: module.as_ref().filter(|_| !self.ignores_modules).map(common),
            // Raw addresses differ from run to run.
            name: name.clone().map(|name| if is_address(&name) { UNRESOLVED.into() } else { name }),
        }
    }

    /// The common name of a module that has been renamed.
    pub fn new_name(&self, module: &str) -> Option<&str> {
        self.renamed.get(module).map(|name| &**name)
    }
}

impl Module<'_> {
    fn percent(&self) -> f64 {
        self.functions.iter().map(|(_, percent)| percent).sum()
    }
}

/// The notable modules that not every run has, in order of appearance.
fn modules_of_some_runs<'a>(profiles: &[&'a Profile]) -> impl Iterator<Item = (&'a str, Module<'a>)> {
    let mut modules: IndexMap<&str, Module<'_>, RandomState> = IndexMap::default();
    for (run, profile) in profiles.iter().enumerate() {
        let left_out = profile.left_out.iter().map(|(function, weight)| (function, *weight));
        for (function, weight) in profile.own_costs().into_iter().chain(left_out) {
            let Some(module) = function.module.as_deref().filter(|module| !is_jit(module)) else { continue };
            let name = function.name.as_deref().filter(|name| !is_address(name)).unwrap_or(UNRESOLVED);
            let module = modules.entry(module).or_default();
            module.runs.insert(run);
            module.functions.push((name, profile.percent(weight)));
        }
    }
    let runs = profiles.len();
    modules.into_iter().filter(move |(_, module)| {
        module.runs.len() < runs && module.percent() >= NOTABLE_PERCENT * module.runs.len() as f64
    })
}

/// Whether the module is named after the process: `[JIT] tid 7`, `perf-7.map`, or `jitted-7-12.so` of `perf inject`.
pub fn is_jit(module: &str) -> bool {
    [("[JIT] tid ", ""), ("perf-", ".map"), ("jitted-", ".so")].into_iter().any(|(start, end)| {
        let numbers = module.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
        numbers.is_some_and(|numbers| numbers.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'))
    })
}
