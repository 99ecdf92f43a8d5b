//! From summed counters to mean latency, and its change from a baseline.

use indexmap::IndexMap;

use crate::simulation::Run;
use crate::stack::{Stack, Window};

pub const FS_PER_NS: f64 = 1e6;
pub const UNACCOUNTED: &str = "unaccounted";

/// The mean latency of a request, in the unit asked for. Without requests there is none.
#[derive(Clone, Debug)]
pub struct Latency<'a> {
    pub requests: i128,
    pub total: Option<f64>,
    pub total_ns: Option<f64>,
    /// Those that took any time in the window.
    pub components: IndexMap<&'a str, Option<f64>>,
    pub unaccounted: Option<f64>,
}

impl<'a> Latency<'a> {
    /// For one core, or for all together.
    pub fn new(run: &'a Run, window: &Window, core: Option<usize>) -> Self {
        let stack = core.map_or(&window.all_cores, |core| window.core(core));
        let per_request = |fs: f64| (stack.requests > 0).then(|| fs / stack.requests as f64 / FS_PER_NS);
        let mean = |time: &dyn Fn(&Stack) -> i128| {
            let scaled = |core: usize, stack: &Stack, ghz: &[f64]| time(stack) as f64 * ghz[core];
            per_request(match (&run.frequencies, core) {
                (None, _) => time(stack) as f64,
                (Some(ghz), Some(core)) => scaled(core, stack, ghz),
                (Some(ghz), None) => window.cores.iter().map(|(&core, stack)| scaled(core, stack, ghz)).sum(),
            })
        };
        let component =
            |index: usize| (run.components[index].as_str(), mean(&|stack| stack.component_fs(index)));
        Self {
            requests: stack.requests,
            total: mean(&|stack| stack.total_fs),
            total_ns: per_request(stack.total_fs as f64),
            components: window.used_components(run.components.len()).map(component).collect(),
            unaccounted: mean(&Stack::unaccounted_fs),
        }
    }

    /// The components and the remainder, which add up to the total.
    pub fn parts(&self) -> impl Iterator<Item = (&'a str, Option<f64>)> {
        self.components.iter().map(|(&name, &value)| (name, value)).chain([(UNACCOUNTED, self.unaccounted)])
    }

    /// A part by name; one that took no time is zero.
    pub fn part(&self, name: &str) -> Option<f64> {
        match self.components.get(name) {
            Some(&value) => value,
            None if name == UNACCOUNTED => self.unaccounted,
            None => self.total.map(|_| 0.0),
        }
    }

    pub fn share_percent(&self, name: &str) -> Option<f64> {
        Some(self.part(name)? / self.total.filter(|&total| total != 0.0)? * 100.0)
    }

    /// This latency minus `baseline`'s, with the largest change of a component first.
    pub fn change_from(&self, baseline: &Self) -> Self {
        let minus = |ours: Option<f64>, theirs: Option<f64>| Some(ours? - theirs?);
        let names = self.components.keys().chain(baseline.components.keys());
        let mut components: IndexMap<_, _> =
            names.map(|&name| (name, minus(self.part(name), baseline.part(name)))).collect();
        let size = |change: &Option<f64>| change.map_or(0.0, f64::abs);
        components.sort_by(|_, a, _, b| size(b).total_cmp(&size(a)));
        Self {
            requests: self.requests - baseline.requests,
            total: minus(self.total, baseline.total),
            total_ns: minus(self.total_ns, baseline.total_ns),
            components,
            unaccounted: minus(self.unaccounted, baseline.unaccounted),
        }
    }
}
