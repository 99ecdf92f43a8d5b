//! The metrics that are built in. They are expressions, like a user's.

/// Where a metric comes from, which decides how much is said when it has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A-Tune's script. It is listed, and explained, whenever perf was asked for its events.
    Original,
    /// perf's comments. Unless it is asked for, it is shown only where nothing speaks against it.
    Perf,
    /// It stands in for the clocks, cycles and instructions. Unasked, it is shown only where all are missing.
    StandIn,
    User,
}

pub struct BuiltIn {
    pub name: &'static str,
    pub unit: &'static str,
    /// The first whose counts were recorded is used.
    pub formulas: &'static [&'static str],
    pub origin: Origin,
}

pub const CPU_TIME: &str = "CPU-TIME";
pub const HIGHER_IS_BETTER: [&str; 3] = ["IPC", "GHZ", "RETIRING"];

const fn original(name: &'static str, unit: &'static str, formulas: &'static [&'static str]) -> BuiltIn {
    BuiltIn { name, unit, formulas, origin: Origin::Original }
}

const fn perfs(name: &'static str, unit: &'static str, formulas: &'static [&'static str]) -> BuiltIn {
    BuiltIn { name, unit, formulas, origin: Origin::Perf }
}

/// Since Ice Lake, the kernel gives the four kinds of slot, and perf divides each by their sum.
macro_rules! share_of_slots {
    ($event:literal) => {
        concat!(
            $event,
            " / ({topdown-retiring} + {topdown-bad-spec} + {topdown-fe-bound} + {topdown-be-bound}) * 100"
        )
    };
}

/// Dividing first and multiplying second gives the original's last digit.
pub const BUILT_IN: [BuiltIn; 21] = [
    original("IPC", "per cycle", &["{instructions} / {cycles}"]),
    original("BRANCH-MISS-RATIO", "%", &["{branch-misses} / {branches} * 100"]),
    original("CACHE-MISS-RATIO", "%", &["{cache-misses} / {cache-references} * 100"]),
    original("DTLB-LOAD-MISS-RATIO", "%", &["{dTLB-load-misses} / {dTLB-loads} * 100"]),
    original("ITLB-LOAD-MISS-RATIO", "%", &["{iTLB-load-misses} / {iTLB-loads} * 100"]),
    original("MPKI", "per 1000 instructions", &["{cache-misses} / {instructions} * 1000"]),
    original("SBPI", "per instruction", &["{stalled-cycles-backend} / {instructions}"]),
    original("SBPC", "per cycle", &["{stalled-cycles-backend} / {cycles}"]),
    original("MEMORY-BOUND", "%", &["({memstall-load} + {memstall-store}) / {cycles} * 100"]),
    original("STORE-BOUND", "%", &["{memstall-store} / {cycles} * 100"]),
    perfs("GHZ", "GHz", &["{cycles} / {task-clock} / 1e6", "{cycles} / {cpu-clock} / 1e6"]),
    perfs("CPUS-UTILIZED", "CPUs", &["{task-clock} / {elapsed} / 1000", "{cpu-clock} / {elapsed} / 1000"]),
    BuiltIn { name: CPU_TIME, unit: "s", formulas: &["{user} + {sys}"], origin: Origin::StandIn },
    perfs("L1D-LOAD-MISS-RATIO", "%", &["{L1-dcache-load-misses} / {L1-dcache-loads} * 100"]),
    perfs("LLC-LOAD-MISS-RATIO", "%", &["{LLC-load-misses} / {LLC-loads} * 100"]),
    perfs(
        "FRONTEND-STALL-RATIO",
        "%",
        &["{stalled-cycles-frontend} / {cycles} * 100", "{idle-cycles-frontend} / {cycles} * 100"],
    ),
    perfs("PACKAGE-WATTS", "W", &["{power/energy-pkg/} / {elapsed}"]),
    perfs(
        "RETIRING",
        "%",
        &[share_of_slots!("{topdown-retiring}"), "{topdown-slots-retired} / {topdown-total-slots} * 100"],
    ),
    perfs(
        "BAD-SPECULATION",
        "%",
        &[
            share_of_slots!("{topdown-bad-spec}"),
            "({topdown-slots-issued} - {topdown-slots-retired} + {topdown-recovery-bubbles}) \
             / {topdown-total-slots} * 100",
        ],
    ),
    perfs(
        "FRONTEND-BOUND",
        "%",
        &[share_of_slots!("{topdown-fe-bound}"), "{topdown-fetch-bubbles} / {topdown-total-slots} * 100"],
    ),
    perfs(
        "BACKEND-BOUND",
        "%",
        &[
            share_of_slots!("{topdown-be-bound}"),
            "100 - ({topdown-fetch-bubbles} + {topdown-slots-issued} + {topdown-recovery-bubbles}) \
             / {topdown-total-slots} * 100",
        ],
    ),
];

impl BuiltIn {
    /// The original's SBPI and SBPC divide instructions where stalled cycles were meant.
    pub fn formulas(&self, legacy_stall_ratios: bool) -> &'static [&'static str] {
        match self.name {
            "SBPI" if legacy_stall_ratios => &["{instructions} / {instructions}"],
            "SBPC" if legacy_stall_ratios => &["{instructions} / {cycles}"],
            _ => self.formulas,
        }
    }
}
