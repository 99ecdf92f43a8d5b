//! Which events to ask perf for.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::Result;
use indexmap::IndexSet;

use super::capture::Capture;
use crate::compute::fields::{Fields, Operand};
use crate::compute::metric::Origin;
use crate::model::count::{self, CYCLES, INSTRUCTIONS, LOAD_STALLS, MIGRATIONS, STORE_STALLS, TASK_CLOCK};
use crate::model::event::{Override, Vocabulary};
use crate::model::ids::EventId;
use crate::model::measurement::MAX_RSS;
use crate::model::spelling::Spelling;

/// The original's raw codes. On any other CPU they count something else, or nothing.
const KUNPENG_STALLS: [Option<&str>; 2] = [Some("r7004"), Some("r7005")];

/// Load and store stall events. The first pair that perf knows in full is used.
const STALLS: [[Option<&str>; 2]; 6] = [
    // Sapphire Rapids, Alder Lake and later.
    [Some("exe_activity.bound_on_loads"), Some("exe_activity.bound_on_stores")],
    // Skylake to Ice Lake.
    [Some("cycle_activity.stalls_mem_any"), Some("exe_activity.bound_on_stores")],
    // Haswell and Broadwell.
    [Some("cycle_activity.stalls_ldm_pending"), Some("resource_stalls.sb")],
    // Neoverse N3 and V3, whose stall_backend_membound includes the stores and would count them twice.
    [Some("stall_backend_mem"), Some("stall_backend_st")],
    // Zen 4.
    [Some("ex_no_retire.load_not_complete"), None],
    // Neoverse N2 and V2.
    [Some("stall_backend_mem"), None],
];

/// These are read from one register, and only in a group that `slots` leads.
const TOPDOWN: [&str; 4] = ["topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound"];
/// It is asked for last, so that its row shows that an interval is complete.
pub const LAST_EVENT: EventId = MIGRATIONS;
/// What the kernel's accounting of a whole run gives without perf.
const ACCOUNTED: [&str; 4] = ["task-clock", "page-faults", "context-switches", MAX_RSS];

pub struct Events {
    /// Empty if perf has nothing to count.
    pub names: Vec<String>,
    /// The fields' own, with this CPU's stall events.
    pub vocabulary: Vocabulary,
    /// The events that are not among the fixed ones, so that perf may not know them.
    pub unfixed: Vec<String>,
}

/// What is counted, as far as that decides the events.
#[derive(Clone, Copy)]
pub enum Counted<'a> {
    /// The system or a process.
    Running,
    Command {
        is_whole_run: bool,
        is_repeated: bool,
        captures: &'a [Capture],
    },
}

impl Events {
    /// Only what the fields need, so that less is multiplexed.
    pub fn new(fields: &Fields, counted: Counted<'_>) -> Result<Self> {
        let mut asked = needed_counts(fields);
        let usual = count::events().filter(|&count| count.is_fixed_hardware() && fields.chosen.is_none());
        let software = count::events().filter(|count| (TASK_CLOCK..=MIGRATIONS).contains(count));
        let mut optional = BTreeSet::new();
        match counted {
            Counted::Running => asked.extend(usual.chain(software)),
            Counted::Command { is_whole_run, is_repeated, captures } => {
                // Repeats are for comparing, and two events need no multiplexing, which would blur them.
                let usual = usual.filter(|&count| !is_repeated || count == CYCLES || count == INSTRUCTIONS);
                optional.extend(usual.filter(|count| !asked.contains(count) && *HAS_COUNTERS));
                asked.extend(software.filter(|_| !is_whole_run));
                let mut known = fields.vocabulary.clone();
                let known = ACCOUNTED
                    .into_iter()
                    .filter(|_| is_whole_run)
                    .chain(captures.iter().map(|capture| &*capture.name))
                    .map(|name| known.add(name));
                for count in known.filter(|&count| !is_given(&fields.vocabulary, count)) {
                    asked.remove(&count);
                }
            }
        }
        // perf's events are never in capitals alone, so this is a mistyped metric.
        let is_like_metric = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '-');
        if let Some((name, _)) =
            fields.unfixed().find(|(name, id)| asked.contains(id) && is_like_metric(name))
        {
            return Err(fields.unknown(name, &[]));
        }

        let vocabulary = with_stall_events(&fields.vocabulary, &(&asked | &optional));
        let event = |count: &EventId| event_for(*count, fields, &vocabulary);
        let mut names: IndexSet<String> = asked.iter().filter_map(event).collect();
        names.extend(supported(optional.iter().filter_map(event).collect()));
        if !names.is_empty() {
            names.retain(|name| Spelling::typed(name).name != count::name(LAST_EVENT));
            names.insert(count::name(LAST_EVENT).to_owned());
        }
        let unfixed = asked.iter().filter(|count| !count.is_fixed()).filter_map(event).collect();
        Ok(Self { names: names.into_iter().collect(), unfixed, vocabulary })
    }

    /// For `perf stat -e`.
    pub fn argument(&self) -> String {
        let (topdown, mut events): (Vec<_>, Vec<_>) =
            self.names.iter().cloned().partition(|event| TOPDOWN.contains(&&**event));
        if !topdown.is_empty() {
            events.retain(|event| event != "slots");
            events.insert(events.len() - 1, format!("{{slots,{}}}", topdown.join(",")));
        }
        events.join(",")
    }

    /// The events that stand for fixed fields, as `--event` takes them.
    pub fn overrides(&self) -> Vec<String> {
        let fixed = self.vocabulary.overrides.iter().filter(|given| given.count.is_fixed());
        fixed.map(|given| format!("{}={}", count::name(given.count), given.event)).collect()
    }

    /// What perf would print if it counted a million of each.
    pub fn made_up_rows(&self) -> Option<String> {
        let row = |event: &String| format!("1000000;;{};1;100.00;;\n", Spelling::typed(event).name);
        (!self.names.is_empty()).then(|| self.names.iter().map(row).collect())
    }
}

/// Those of the chosen fields, or else those of the user's metrics and of `--event`.
fn needed_counts(fields: &Fields) -> BTreeSet<EventId> {
    let mut open: Vec<Operand> = match &fields.chosen {
        Some(chosen) => chosen.iter().map(|(_, operand)| *operand).collect(),
        None => {
            let own = (0..fields.metrics.len()).filter(|&at| fields.metrics[at].origin == Origin::User);
            let given = fields.vocabulary.overrides.iter().map(|given| Operand::Count(given.count));
            given.chain(own.map(Operand::Metric)).collect()
        }
    };
    let (mut counts, mut metrics) = (BTreeSet::new(), BTreeSet::new());
    while let Some(operand) = open.pop() {
        match operand {
            Operand::Count(count) => _ = counts.insert(count),
            Operand::Metric(at) if metrics.insert(at) => {
                open.extend(&fields.formulas[fields.metrics[at].formulas.start].operands);
            }
            Operand::Metric(_) | Operand::Param(_) => {}
        }
    }
    counts
}

fn is_given(vocabulary: &Vocabulary, count: EventId) -> bool {
    vocabulary.overrides.iter().any(|given| given.count == count)
}

fn event_for(count: EventId, fields: &Fields, vocabulary: &Vocabulary) -> Option<String> {
    let event = match vocabulary.overrides.iter().rev().find(|given| given.count == count) {
        Some(given) => given.event.as_str(),
        None if count.is_run_time() || count == LOAD_STALLS || count == STORE_STALLS => return None,
        None if count.is_fixed() => count::name(count),
        None => &fields.spellings[&count],
    };
    // `--event cycles=cs` needs no second row of context switches.
    Some(
        count::of_event(event)
            .filter(|count| count.is_software())
            .map_or(event, |count| count::name(count))
            .to_owned(),
    )
}

/// Whether the kernel lists a unit for the CPU's counters. Most virtual machines have none.
static HAS_COUNTERS: LazyLock<bool> = LazyLock::new(|| {
    let mut units = std::fs::read_dir("/sys/bus/event_source/devices").into_iter().flatten().flatten();
    units.any(|unit| {
        unit.file_name().as_encoded_bytes().starts_with(b"cpu") || unit.path().join("cpus").exists()
    })
});

/// Those that perf counts here. If it is absent or forbidden, there are none.
fn supported(mut events: Vec<String>) -> Vec<String> {
    if !events.is_empty() {
        let mut perf = Command::new("perf");
        perf.args(["stat", "-x;", "-e", &format!("{},task-clock", events.join(",")), "--", "true"]);
        let said = perf.env("LC_ALL", "C").stdin(Stdio::null()).output().map(|output| output.stderr);
        let said = String::from_utf8_lossy(said.as_deref().unwrap_or_default());
        events.retain(|event| is_supported(event, &said));
    }
    events
}

fn is_supported(event: &str, rows: &str) -> bool {
    let is_its_row = |row: &str| {
        row.split(';')
            .nth(2)
            .is_some_and(|printed| Spelling::printed(printed).name == Spelling::typed(event).name)
    };
    rows.lines().any(|row| is_its_row(row) && !row.starts_with("<not supported>"))
}

fn with_stall_events(vocabulary: &Vocabulary, counts: &BTreeSet<EventId>) -> Vocabulary {
    let is_open = |count: EventId| counts.contains(&count) && !is_given(vocabulary, count);
    let mut extended = vocabulary.clone();
    if is_open(LOAD_STALLS) || is_open(STORE_STALLS) {
        let cpuinfo = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        for (count, event) in
            [LOAD_STALLS, STORE_STALLS].into_iter().zip(stall_events(&cpuinfo, known_events))
        {
            let event = event.filter(|_| is_open(count));
            extended.overrides.extend(event.map(|event| Override { count, event: event.to_owned() }));
        }
    }
    extended
}

fn stall_events(cpuinfo: &str, known_events: impl FnOnce() -> String) -> [Option<&'static str>; 2] {
    let says = |key: &str, value: &str| {
        cpuinfo.lines().any(|line| line.starts_with(key) && line.trim_end().ends_with(value))
    };
    // HiSilicon's TaiShan v110, the core of Kunpeng 920.
    if says("CPU implementer", "0x48") && says("CPU part", "0xd01") {
        return KUNPENG_STALLS;
    }
    let listing = known_events().to_lowercase();
    let known: BTreeSet<&str> = listing.split(|c: char| c.is_whitespace() || c == '/').collect();
    STALLS
        .into_iter()
        .find(|pair| pair.iter().flatten().all(|event| known.contains(event)))
        .unwrap_or_default()
}

/// If perf cannot list its events, starting it for the measurement will say why.
fn known_events() -> String {
    let listing = Command::new("perf").args(["list", "--raw-dump", "pmu"]).stdin(Stdio::null()).output();
    listing.map(|listing| String::from_utf8_lossy(&listing.stdout).into_owned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_that_nobody_asked_for_is_counted_only_where_it_works() {
        let rows = "<not counted>;;cpu_atom/cycles/u;0;0.00;;\n861;;instructions:u;9;100.00;;\n\
                    <not supported>;;branches;0;100.00;;\n";
        let events = ["cycles", "instructions", "branches", "cache-misses"];
        assert_eq!(events.map(|event| is_supported(event, rows)), [true, true, false, false]);
    }

    #[test]
    fn raw_codes_are_for_kunpeng_alone() {
        let cpuinfo = |implementer, part| format!("CPU implementer\t: {implementer}\nCPU part\t: {part}\n");
        assert_eq!(stall_events(&cpuinfo("0x48", "0xd01"), String::new), [Some("r7004"), Some("r7005")]);
        assert_eq!(stall_events(&cpuinfo("0x41", "0xd01"), String::new), [None, None]);
    }

    #[test]
    fn other_cpus_get_the_events_that_perf_lists() {
        let stalls = |listing: &str| stall_events("", || listing.to_owned());
        assert_eq!(
            stalls("resource_stalls.sb cycle_activity.stalls_mem_any exe_activity.bound_on_stores"),
            [Some("cycle_activity.stalls_mem_any"), Some("exe_activity.bound_on_stores")]
        );
        assert_eq!(stalls("armv8_pmuv3_0/stall_backend_mem/"), [Some("stall_backend_mem"), None]);
        assert_eq!(
            stalls("stall_backend_mem stall_backend_st"),
            [Some("stall_backend_mem"), Some("stall_backend_st")]
        );
        assert_eq!(stalls("resource_stalls.sb"), [None, None]);
    }
}
