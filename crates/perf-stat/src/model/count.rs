//! The counts that have fixed names. In every file they have the same ids: their positions here.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::ids::EventId;

/// Each with the other names that perf has for it.
pub const COUNTS: [(&str, &[&str]); 24] = [
    // From the lines that end perf's text, in seconds.
    ("elapsed", &[]),
    ("user", &[]),
    ("sys", &[]),
    // The original's thirteen.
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
    // The software events.
    ("task-clock", &["task-clock-msecs"]),
    ("page-faults", &["faults"]),
    ("context-switches", &["cs"]),
    ("cpu-migrations", &["migrations"]),
    ("cpu-clock", &["cpu-clock-msecs"]),
    // The three times as events, in nanoseconds.
    ("duration_time", &[]),
    ("user_time", &[]),
    ("system_time", &[]),
];

pub const ELAPSED: EventId = id("elapsed");
pub const USER: EventId = id("user");
pub const SYS: EventId = id("sys");
pub const CYCLES: EventId = id("cycles");
pub const INSTRUCTIONS: EventId = id("instructions");
pub const LOAD_STALLS: EventId = id("memstall-load");
pub const STORE_STALLS: EventId = id("memstall-store");
pub const TASK_CLOCK: EventId = id("task-clock");
pub const CONTEXT_SWITCHES: EventId = id("context-switches");
pub const MIGRATIONS: EventId = id("cpu-migrations");
pub const CPU_CLOCK: EventId = id("cpu-clock");
pub const DURATION_TIME: EventId = id("duration_time");
pub const USER_TIME: EventId = id("user_time");
pub const SYSTEM_TIME: EventId = id("system_time");

const fn id(name: &str) -> EventId {
    let mut position = 0;
    while !COUNTS[position].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
        position += 1;
    }
    EventId::at(position)
}

/// The hardware and software events, which perf's rows are recognised by.
pub fn events() -> impl Iterator<Item = EventId> + Clone {
    (CYCLES.index()..=CPU_CLOCK.index()).map(EventId::at)
}

/// The one of [`events`] that a name of perf's stands for, in any case.
pub fn of_event(event: &str) -> Option<EventId> {
    spellings().find(|(spelling, _)| spelling.eq_ignore_ascii_case(event)).map(|(_, count)| count)
}

/// The same by one look-up, for a name that is spelt exactly as in [`COUNTS`].
pub fn of_usual_spelling(event: &[u8]) -> Option<(&'static [u8], EventId)> {
    static USUAL: LazyLock<HashMap<&[u8], EventId>> =
        LazyLock::new(|| spellings().map(|(spelling, count)| (spelling.as_bytes(), count)).collect());
    USUAL.get_key_value(event).map(|(&spelling, &count)| (spelling, count))
}

fn spellings() -> impl Iterator<Item = (&'static str, EventId)> {
    events().flat_map(|count| {
        let (name, aliases) = &COUNTS[count.index()];
        [name].into_iter().chain(*aliases).map(move |&spelling| (spelling, count))
    })
}

/// For one of the [`COUNTS`] only.
pub fn name(count: EventId) -> &'static str {
    COUNTS[count.index()].0
}

impl EventId {
    /// Whether this is a field even where no file has it.
    pub fn is_fixed(self) -> bool {
        self <= CPU_CLOCK
    }

    pub fn is_run_time(self) -> bool {
        self <= SYS
    }

    /// Whether each CPU or thread has a count of its own.
    pub fn has_places(self) -> bool {
        !self.is_run_time() && !(DURATION_TIME..=SYSTEM_TIME).contains(&self)
    }

    pub fn is_clock(self) -> bool {
        self == TASK_CLOCK || self == CPU_CLOCK
    }

    /// Whether it measures time, which passes in user and kernel mode alike.
    pub fn is_time(self) -> bool {
        self.is_run_time() || self.is_clock() || (DURATION_TIME..=SYSTEM_TIME).contains(&self)
    }

    pub fn is_fixed_hardware(self) -> bool {
        (CYCLES..=STORE_STALLS).contains(&self)
    }

    /// Whether it needs no hardware counter, and so is never multiplexed.
    pub fn is_software(self) -> bool {
        (TASK_CLOCK..=SYSTEM_TIME).contains(&self)
    }
}
