//! The names of events, which perf's versions spell in different ways.

const MODIFIERS: &str = "ukhIGHpPSDWeb";
/// Precision, and the `H` (host) that some versions of perf add, do not change what is counted.
const IDLE_MODIFIERS: &str = "pPH";
/// How the PMUs of a CPU's cores begin: `cpu`, `cpu_core`, `cpu_atom`, `armv8_cortex_a53`, `apple_icestorm_pmu`.
const CORE_PMUS: [&str; 3] = ["cpu", "armv", "apple_"];

/// How well an event's name answers `--event`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// `cycles` for `cycles:u` or `cpu_core/cycles/P`.
    Loose,
    Exact,
}

pub fn fit(name: &str, wanted: &str) -> Option<Fit> {
    let is_loose = name.split([':', '/']).any(|part| part == wanted)
        || name
            .strip_prefix(wanted)
            .is_some_and(|rest| rest.starts_with([':', '/']) || wanted.ends_with('/'))
        || is_same(name, wanted);
    if name == wanted { Some(Fit::Exact) } else { is_loose.then_some(Fit::Loose) }
}

/// `cycles`, `cycles:pppH` and `cpu_core/cycles/P` count the same. `cycles:u` does not, nor does one
/// type of core count the same as another.
pub fn is_same(a: &str, b: &str) -> bool {
    Parts::of(a).essence() == Parts::of(b).essence() && !are_core_types(a, b)
}

/// Whether these are one event on two types of core, as `cpu_core/cycles/` and `cpu_atom/cycles/` are.
pub fn are_core_types(a: &str, b: &str) -> bool {
    let (a, b) = (Parts::of(a), Parts::of(b));
    a.core.zip(b.core).is_some_and(|(a, b)| a != b) && a.essence() == b.essence()
}

/// The name that stands for all types of core: `cycles:P` for `cpu_atom/cycles/P`.
pub fn on_all_cores(name: &str) -> String {
    match Parts::of(name) {
        Parts { core: None, .. } => name.to_owned(),
        Parts { event, modifiers, .. } if modifiers.is_empty() => event.to_owned(),
        Parts { event, modifiers, .. } => format!("{event}:{modifiers}"),
    }
}

/// Whether the event's period is a time, which `-F` alone decides.
pub fn is_clock(name: &str) -> bool {
    name.contains("-clock")
}

/// Whether the event tells how long the program ran on a CPU: a clock, or cycles.
pub fn is_time(name: &str) -> bool {
    let event = Parts::of(name).essence().0.split([',', '/']).next().unwrap_or_default();
    is_clock(event) || ["cycles", "ref-cycles"].contains(&event)
}

/// The parts of `cpu_core/cycles/P`, `cpu_core/cycles:P/` or `cycles:P`.
struct Parts<'a> {
    core: Option<&'a str>,
    event: &'a str,
    modifiers: String,
}

impl<'a> Parts<'a> {
    fn of(name: &'a str) -> Self {
        // In `cpu-clock/freq=99/`, the first part is the event.
        let is_core = |pmu: &str| CORE_PMUS.iter().any(|start| pmu.starts_with(start)) && !pmu.contains('-');
        let (core, mut event) = match name.split_once('/') {
            Some((pmu, rest)) if is_core(pmu) => (Some(pmu), rest),
            _ => (None, name),
        };
        let mut modifiers = String::new();
        while let Some((rest, end)) = event.rsplit_once([':', '/'])
            && end.chars().all(|letter| MODIFIERS.contains(letter))
        {
            modifiers.push_str(end);
            event = rest;
        }
        Self { core, event, modifiers }
    }

    /// The event, and the modifiers that matter.
    fn essence(&self) -> (&'a str, Vec<char>) {
        let mut modifiers: Vec<char> =
            self.modifiers.chars().filter(|&letter| !IDLE_MODIFIERS.contains(letter)).collect();
        modifiers.sort_unstable();
        (if ["cpu-cycles", "cpu_cycles"].contains(&self.event) { "cycles" } else { self.event }, modifiers)
    }
}
