//! The counts that have fixed names, and the ratios made from them.

/// A count's position in [`COUNTS`], which is also the id of its name.
pub type Count = usize;

/// The original's thirteen, then the software events, with the other names that perf has for each.
pub const COUNTS: [(&str, &[&str]); 18] = [
    ("cycles", &["cpu-cycles", "cpu_cycles", "r0011", "r11"]),
    ("instructions", &["inst_retired", "r0008", "r08", "r8"]),
    ("branches", &["branch-instructions"]),
    ("branch-misses", &[]),
    ("cache-misses", &[]),
    ("cache-references", &[]),
    ("dTLB-load-misses", &[]),
    ("dTLB-loads", &[]),
    ("iTLB-load-misses", &[]),
    ("iTLB-loads", &[]),
    ("stalled-cycles-backend", &["idle-cycles-backend"]),
    ("memstall-load", &["r7004"]),
    ("memstall-store", &["r7005"]),
    ("task-clock", &["task-clock-msecs"]),
    ("page-faults", &["faults"]),
    ("context-switches", &["cs"]),
    ("cpu-migrations", &["migrations"]),
    ("cpu-clock", &["cpu-clock-msecs"]),
];

const CYCLES: Count = 0;
const INSTRUCTIONS: Count = 1;
const BRANCHES: Count = 2;
const BRANCH_MISSES: Count = 3;
const CACHE_MISSES: Count = 4;
const CACHE_REFERENCES: Count = 5;
const DTLB_MISSES: Count = 6;
const DTLB_LOADS: Count = 7;
const ITLB_MISSES: Count = 8;
const ITLB_LOADS: Count = 9;
const BACKEND_STALLS: Count = 10;
pub const LOAD_STALLS: Count = 11;
pub const STORE_STALLS: Count = 12;
pub const TASK_CLOCK: Count = 13;
pub const MIGRATIONS: Count = 16;
pub const CPU_CLOCK: Count = 17;

/// Later A-Tune's name for `cpu-migrations`.
const MIGRATIONS_FIELD: &str = "migrations";

#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    pub name: &'static str,
    pub unit: &'static str,
    /// Added up.
    pub above: &'static [Count],
    pub below: Count,
    pub factor: f64,
}

const fn ratio(
    name: &'static str,
    unit: &'static str,
    above: &'static [Count],
    below: Count,
    factor: f64,
) -> Ratio {
    Ratio { name, unit, above, below, factor }
}

pub type Ratios = [Ratio; 10];

const RATIOS: Ratios = [
    ratio("IPC", "per cycle", &[INSTRUCTIONS], CYCLES, 1.0),
    ratio("BRANCH-MISS-RATIO", "%", &[BRANCH_MISSES], BRANCHES, 100.0),
    ratio("CACHE-MISS-RATIO", "%", &[CACHE_MISSES], CACHE_REFERENCES, 100.0),
    ratio("DTLB-LOAD-MISS-RATIO", "%", &[DTLB_MISSES], DTLB_LOADS, 100.0),
    ratio("ITLB-LOAD-MISS-RATIO", "%", &[ITLB_MISSES], ITLB_LOADS, 100.0),
    ratio("MPKI", "per 1000 instructions", &[CACHE_MISSES], INSTRUCTIONS, 1000.0),
    ratio("SBPI", "per instruction", &[BACKEND_STALLS], INSTRUCTIONS, 1.0),
    ratio("SBPC", "per cycle", &[BACKEND_STALLS], CYCLES, 1.0),
    ratio("MEMORY-BOUND", "%", &[LOAD_STALLS, STORE_STALLS], CYCLES, 100.0),
    ratio("STORE-BOUND", "%", &[STORE_STALLS], CYCLES, 100.0),
];

/// With `legacy`, SBPI and SBPC divide instructions where stalled cycles were meant, as the original does.
pub fn ratios(legacy: bool) -> Ratios {
    RATIOS.map(|ratio| {
        if legacy && ratio.above == [BACKEND_STALLS] {
            Ratio { above: &[INSTRUCTIONS], ..ratio }
        } else {
            ratio
        }
    })
}

impl Ratio {
    pub fn inputs(&self) -> impl Iterator<Item = Count> + Clone + use<> {
        self.above.iter().copied().chain([self.below])
    }
}

/// The count that a field's name stands for.
pub fn count(field: &str) -> Option<Count> {
    if field == MIGRATIONS_FIELD {
        Some(MIGRATIONS)
    } else {
        COUNTS.iter().position(|(name, _)| *name == field)
    }
}

/// The count that one of perf's event names stands for, in any case.
pub fn count_of_event(event: &str) -> Option<Count> {
    COUNTS.iter().position(|(name, aliases)| {
        [name].into_iter().chain(*aliases).any(|name| name.eq_ignore_ascii_case(event))
    })
}

pub fn fixed_names() -> impl Iterator<Item = &'static str> {
    RATIOS
        .iter()
        .map(|ratio| ratio.name)
        .chain(COUNTS.iter().map(|(name, _)| *name))
        .chain([MIGRATIONS_FIELD])
}

pub fn is_fixed(field: &str) -> bool {
    fixed_names().any(|name| name == field)
}
