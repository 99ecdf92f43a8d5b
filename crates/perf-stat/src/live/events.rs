//! Which events to ask perf for.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use crate::event::Override;
use crate::field::{self, COUNTS, CPU_CLOCK, Count, LOAD_STALLS, MIGRATIONS, STORE_STALLS, TASK_CLOCK};
use crate::tally::Rules;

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
    // Neoverse N3, whose stall_backend_membound includes the stores and would count them twice.
    [None, Some("stall_backend_st")],
    // Zen 4.
    [Some("ex_no_retire.load_not_complete"), None],
    // Neoverse N2 and V2.
    [Some("stall_backend_mem"), None],
];

pub struct Plan {
    /// `cpu-migrations` is the last, so its row shows that an interval is complete.
    pub events: Vec<String>,
    pub overrides: Vec<Override>,
}

/// Only what the fields need, so that less is multiplexed, and the software events, which cost no counter.
pub fn plan(fields: Option<&[String]>, rules: &Rules) -> Plan {
    let ratios = field::ratios(rules.legacy_stall_ratios);
    let needs = |name: &String| -> Vec<Count> {
        let ratio = ratios.iter().find(|ratio| ratio.name == name);
        ratio.map_or_else(|| field::count(name).into_iter().collect(), |ratio| ratio.inputs().collect())
    };
    let mut counts: BTreeSet<Count> =
        fields.map_or((0..CPU_CLOCK).collect(), |fields| fields.iter().flat_map(needs).collect());
    counts.extend(TASK_CLOCK..=MIGRATIONS);

    let mut overrides = rules.overrides.clone();
    let is_open =
        |count: Count| counts.contains(&count) && !rules.overrides.iter().any(|given| given.count == count);
    if is_open(LOAD_STALLS) || is_open(STORE_STALLS) {
        let cpuinfo = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        for (count, event) in
            [LOAD_STALLS, STORE_STALLS].into_iter().zip(stall_events(&cpuinfo, known_events))
        {
            overrides.extend(
                event.filter(|_| is_open(count)).map(|event| Override { count, event: event.to_owned() }),
            );
        }
    }

    let last = COUNTS[MIGRATIONS].0;
    let mut events = Vec::new();
    for count in counts {
        let given =
            overrides.iter().rev().find(|given| given.count == count).map(|given| given.event.as_str());
        let event = given.or((count != LOAD_STALLS && count != STORE_STALLS).then_some(COUNTS[count].0));
        // `--event cycles=cs` needs no second row of context switches.
        let event = event.map(|event| {
            field::count_of_event(event)
                .filter(|&count| count >= TASK_CLOCK)
                .map_or(event, |count| COUNTS[count].0)
        });
        events.extend(event.filter(|event| *event != last && !events.contains(event)));
    }
    Plan { events: events.into_iter().chain([last]).map(str::to_owned).collect(), overrides }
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
        assert_eq!(stalls("stall_backend_mem stall_backend_st"), [None, Some("stall_backend_st")]);
        assert_eq!(stalls("resource_stalls.sb"), [None, None]);
    }
}
