//! From a run's counters to its latency stacks and fields.

use std::iter;

use shared::base::Warnings;
use shared::experiment::Params;

use crate::compute::gaps::Gaps;
use crate::compute::latency::Latency;
use crate::compute::value::{Scope, Value};
use crate::model::cores::Cores;
use crate::model::field::Fields;
use crate::model::simulation::{Extent, Fingerprint, Settings, Simulation, Window};

pub struct Measured {
    pub llc: String,
    pub core_count: usize,
    pub settings: Settings,
    pub fingerprint: Fingerprint,
    /// Never empty.
    pub windows: Vec<MeasuredWindow>,
    /// The counters that the user named and the run lacks.
    pub missing_counters: Vec<String>,
}

pub struct MeasuredWindow {
    pub extent: Extent,
    pub all_cores: Measurement,
    /// The cores that `--cores` chose, in order.
    pub cores: Vec<Measurement>,
}

/// One window, on one core or on all together.
pub struct Measurement {
    pub core: Option<usize>,
    /// `None` without uncore statistics.
    pub latency: Option<Latency>,
    /// One for each field that is shown.
    pub values: Vec<Value>,
}

/// A value takes some 50 bytes, and each stack as much as five values.
pub const MAX_VALUES: usize = 6_000_000;
const VALUES_OF_A_STACK: usize = 5;

impl Measured {
    /// Returns how many values [`Measured::new`] would make of `run`.
    pub fn size(run: &Simulation, fields: &Fields, cores: &Cores) -> usize {
        let is_used = |id| run.windows.iter().any(|window| window.counts(None).get(id) != Some(0));
        let parts =
            run.uncore.iter().flat_map(|uncore| &uncore.components).filter(|(_, id)| is_used(*id)).count();
        run.windows.len()
            * (1 + cores.among(run.cores).len())
            * (VALUES_OF_A_STACK + parts + fields.shown.len())
    }

    /// `dir` is for the warnings, and `params` are for metrics.
    pub fn new(
        dir: &str,
        params: &Params,
        run: Simulation,
        fields: &Fields,
        cores: &Cores,
        warnings: &mut Warnings,
    ) -> Self {
        if cores.goes_beyond(run.cores) {
            let message = format_args!("{dir}: --cores names a core beyond the last, {}", run.cores - 1);
            warnings.add("runs with fewer cores", message);
        }
        let cores = cores.among(run.cores);
        let measure = |window: &Window| {
            let on = |core| Measurement::new(Scope { run: &run, params, window, core }, fields);
            let cores = cores.iter().map(|&core| on(Some(core))).collect();
            MeasuredWindow { extent: window.extent.clone(), all_cores: on(None), cores }
        };
        let windows: Vec<_> = run.windows.iter().map(measure).collect();
        explain_gaps(dir, &windows, fields, warnings);
        let missing = fields
            .counter_names()
            .filter(|name| run.catalog.id(name).is_none() && params.get(name).is_none());
        let missing_counters = missing.map(String::from).collect();
        Self {
            llc: run.llc,
            core_count: run.cores,
            settings: run.settings,
            fingerprint: run.fingerprint,
            windows,
            missing_counters,
        }
    }
}

impl MeasuredWindow {
    /// All cores together, then each chosen core.
    pub fn measurements(&self) -> impl Iterator<Item = &Measurement> + Clone {
        iter::once(&self.all_cores).chain(&self.cores)
    }

    pub fn on(&self, core: Option<usize>) -> Option<&Measurement> {
        if core.is_none() {
            return Some(&self.all_cores);
        }
        self.cores.binary_search_by_key(&core, |measurement| measurement.core).ok().map(|at| &self.cores[at])
    }
}

impl Measurement {
    fn new(scope: Scope<'_>, fields: &Fields) -> Self {
        let Scope { run, window, core, .. } = scope;
        let latency = run.uncore.as_ref().map(|uncore| Latency::new(run, uncore, window, core, fields.unit));
        let values = scope.evaluate(&fields.formulas, latency.as_ref());
        Self {
            core,
            latency,
            values: fields.shown.iter().map(|shown| values[shown.formula].clone()).collect(),
        }
    }

    /// Returns the value of the field at `position`.
    pub fn value(&self, position: usize) -> Option<f64> {
        self.values[position].as_ref().ok().copied()
    }

    /// The mean of a part of the latency stack.
    pub fn part(&self, name: &str) -> Option<f64> {
        self.latency.as_ref()?.mean(name)
    }

    pub fn share_percent(&self, name: &str) -> Option<f64> {
        self.latency.as_ref()?.share_percent(name)
    }

    pub fn total(&self) -> Option<f64> {
        self.latency.as_ref()?.total.mean
    }

    pub fn requests(&self) -> Option<i128> {
        self.latency.as_ref()?.requests
    }
}

/// A core is named only where the window as a whole has the value.
fn explain_gaps(dir: &str, windows: &[MeasuredWindow], fields: &Fields, warnings: &mut Warnings) {
    let mut gaps = Gaps::default();
    for (position, shown) in fields.shown.iter().enumerate().filter(|(_, shown)| shown.is_asked) {
        for (number, window) in windows.iter().enumerate() {
            if let Err(gap) = &window.all_cores.values[position] {
                gaps.add_window(gap, &shown.field.name, number);
                continue;
            }
            for measurement in &window.cores {
                if let (Err(gap), Some(core)) = (&measurement.values[position], measurement.core) {
                    gaps.add_core(gap, &shown.field.name, core);
                }
            }
        }
    }
    gaps.warn(dir, &windows.iter().map(|window| &window.extent).collect::<Vec<_>>(), warnings);
}
