//! Folding the many spellings of an event into one name.

use std::str::FromStr;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use foldhash::HashMap;
use indexmap::IndexSet;

use crate::field::{self, COUNTS, CPU_CLOCK, Count, TASK_CLOCK};

/// Large servers list some tens of thousands of uncore events.
const MAX_SPELLINGS: usize = 65_536;
const MODIFIERS: &str = "ukhIGHpPSDWebRX";

/// Which of user, kernel and hypervisor mode were counted: three bits for the host, and three for guests.
pub type Levels = u8;
const ALL_LEVELS: Levels = 0b111_111;

/// `--event FIELD=EVENT`.
#[derive(Clone, Debug)]
pub struct Override {
    pub count: Count,
    pub event: String,
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (field, event) =
            text.split_once('=').filter(|(_, event)| !event.is_empty()).ok_or("expected FIELD=EVENT")?;
        let counts = || COUNTS.map(|(name, _)| name).join(", ");
        let count = field::count(field)
            .ok_or_else(|| format!("'{field}' is no count field; those are {}", counts()))?;
        Ok(Self { count, event: event.to_owned() })
    }
}

/// What a spelling means. Names and PMUs are ids in [`Events`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub name: usize,
    /// The name with its modifiers, for when the folded name is taken by a wider count.
    pub own_name: usize,
    /// 0 unless it matters which PMU counted.
    pub pmu: usize,
    /// The PMU is one type of core, of which a machine may have several.
    pub is_core_type: bool,
    pub levels: Levels,
    /// A field that `--event` takes from this event.
    pub stands_for: Option<Count>,
}

impl Event {
    pub fn is_clock(&self) -> bool {
        self.name == TASK_CLOCK || self.name == CPU_CLOCK
    }
}

/// Every event seen so far. The first names are those of [`COUNTS`].
#[derive(Debug)]
pub struct Events {
    spellings: HashMap<Box<[u8]>, Event>,
    names: IndexSet<String>,
    units: HashMap<usize, String>,
    pmus: IndexSet<String>,
    overrides: Vec<(Count, Folded)>,
}

impl Events {
    pub fn new(overrides: &[Override]) -> Self {
        Self {
            spellings: HashMap::default(),
            names: COUNTS.iter().map(|(name, _)| (*name).to_owned()).collect(),
            units: [TASK_CLOCK, CPU_CLOCK].map(|clock| (clock, "ms".to_owned())).into_iter().collect(),
            pmus: IndexSet::from([String::new()]),
            overrides: overrides
                .iter()
                .map(|given| (given.count, fold(printed_name(&given.event))))
                .collect(),
        }
    }

    #[inline]
    pub fn get(&mut self, spelling: &[u8], unit: &[u8]) -> Result<Event> {
        match self.spellings.get(spelling) {
            Some(&event) => Ok(event),
            None => self.learn(spelling, unit),
        }
    }

    #[cold]
    fn learn(&mut self, spelling: &[u8], unit: &[u8]) -> Result<Event> {
        if self.spellings.len() == MAX_SPELLINGS {
            bail!("more than the limit of {MAX_SPELLINGS} different events");
        }
        let text = spelling.to_str_lossy();
        let mut folded = fold(&text);
        let source = self.overrides.iter().rev().find(|(_, wanted)| wanted.covers(&folded));
        let stands_for = source.map(|(count, _)| *count).filter(|&count| COUNTS[count].0 != folded.name);
        // The event that a field would have come from makes room for the one that it was given.
        let is_displaced =
            |(count, wanted): &(Count, Folded)| COUNTS[*count].0 == folded.name && !wanted.covers(&folded);
        if self.overrides.iter().any(is_displaced) {
            folded.name = format!("{} (not used)", folded.name);
        }
        let own_name = if folded.modifiers.is_empty() {
            folded.name.clone()
        } else {
            format!("{}:{}", folded.name, folded.modifiers)
        };
        let event = Event {
            levels: folded.levels(),
            name: self.names.insert_full(folded.name).0,
            own_name: self.names.insert_full(own_name).0,
            is_core_type: is_core_type(&folded.pmu),
            pmu: self.pmus.insert_full(folded.pmu).0,
            stands_for,
        };
        if !unit.is_empty() && !event.is_clock() {
            self.units
                .extend([event.name, event.own_name].map(|name| (name, unit.to_str_lossy().into_owned())));
        }
        self.spellings.insert(spelling.into(), event);
        Ok(event)
    }

    pub fn id(&self, field: &str) -> Option<usize> {
        field::count(field).or_else(|| self.names.get_index_of(field))
    }

    pub fn name(&self, id: usize) -> &str {
        &self.names[id]
    }

    /// Empty for a plain count.
    pub fn unit(&self, id: usize) -> &str {
        self.units.get(&id).map_or("", String::as_str)
    }

    pub fn pmu(&self, id: usize) -> Option<&str> {
        (id != 0).then(|| self.pmus[id].as_str())
    }

    pub fn other_names(&self) -> impl Iterator<Item = &String> {
        self.names.iter().skip(COUNTS.len())
    }
}

/// Whether a spelling folds into one of the fixed names.
pub fn is_fixed(spelling: &[u8]) -> bool {
    field::count(&fold(&spelling.to_str_lossy()).name).is_some()
}

#[derive(Debug)]
struct Folded {
    name: String,
    pmu: String,
    modifiers: String,
}

impl Folded {
    fn levels(&self) -> Levels {
        let bits = "ukh".chars().enumerate().filter(|(_, level)| self.modifiers.contains(*level));
        let modes = Some(bits.map(|(bit, _)| 1 << bit).sum()).filter(|&modes| modes != 0).unwrap_or(0b111);
        match (self.modifiers.contains('H'), self.modifiers.contains('G')) {
            (true, false) => modes,
            (false, true) => modes << 3,
            _ => modes | modes << 3,
        }
    }

    /// Whether `other` is this event, as perf may print it: with a PMU, or with `:u` added.
    fn covers(&self, other: &Self) -> bool {
        self.name == other.name
            && (self.pmu.is_empty() || self.pmu == other.pmu)
            && (self.levels() == ALL_LEVELS || self.levels() == other.levels())
    }
}

/// perf prints an event that has a `name=` term under that name.
fn printed_name(event: &str) -> &str {
    let terms = event.split('/').nth(1).unwrap_or_default();
    terms.split(',').find_map(|term| term.strip_prefix("name=")).unwrap_or(event)
}

fn is_core_type(pmu: &str) -> bool {
    ["cpu_", "armv7_", "armv8_", "armv9_", "apple_"].iter().any(|start| pmu.starts_with(start))
}

fn split_modifiers(event: &str) -> (&str, &str) {
    let split =
        event.rsplit_once(':').filter(|(_, modifiers)| modifiers.chars().all(|c| MODIFIERS.contains(c)));
    split.unwrap_or((event, ""))
}

/// Takes apart `cycles:u`, `cpu_core/cycles/u`, `cpu_core/cycles:u/`, `cpu/event=cpu-cycles/` and `cs [software]`.
fn fold(spelling: &str) -> Folded {
    let tagged = spelling.strip_suffix(']').and_then(|rest| rest.split_once(" ["));
    let (event, tag) = tagged.unwrap_or((spelling, ""));
    let slashed = event.split_once('/').and_then(|(pmu, rest)| Some((pmu, rest.rsplit_once('/')?)));
    let (pmu, (inner, outer_modifiers)) = slashed.unwrap_or((tag, (event, "")));
    let (inner, modifiers) = split_modifiers(inner);

    let is_ordinary = matches!(pmu, "" | "cpu" | "software" | "tracepoint" | "tool" | "default_core");
    let count = field::count_of_event(inner.strip_prefix("event=").unwrap_or(inner));
    let name = match count {
        Some(count) if is_ordinary || is_core_type(pmu) => COUNTS[count].0.to_owned(),
        // An uncore PMU's `cycles` are not the CPU's, and raw codes mean nothing without their PMU.
        _ if count.is_some()
            || (slashed.is_some() && (inner.contains('=') || !(is_core_type(pmu) || pmu == "cpu"))) =>
        {
            format!("{pmu}/{inner}/")
        }
        _ => inner.to_owned(),
    };
    let modifiers = [modifiers, outer_modifiers.trim_start_matches(':')].concat();
    Folded { name, pmu: if is_ordinary { "" } else { pmu }.to_owned(), modifiers }
}
