//! Folding the many spellings of an event into one name.

use std::borrow::Cow;
use std::ops::BitOr;

use bstr::ByteSlice;

use super::count;

const MODIFIERS: &str = "ukhIGHpPSDWebRX";

/// Which of user, kernel and hypervisor mode were counted: three bits for the host, and three for guests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modes(u8);

impl Modes {
    pub const ALL: Self = Self(0b111_111);

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// Few workloads meet a hypervisor mode, so only these two decide whether counts are comparable.
    pub fn user_and_kernel(self) -> Self {
        Self(self.0 & 0b11)
    }

    /// Returns `:u` or `:k` if only one of the two modes was counted.
    pub fn suffix(self) -> &'static str {
        ["", ":u", ":k", ""][usize::from(self.user_and_kernel().0)]
    }

    pub fn is_user_only(self) -> bool {
        (self.0 | self.0 >> 3) & 0b11 == 0b01
    }
}

impl BitOr for Modes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// An event's spelling, taken apart.
#[derive(Debug)]
pub struct Spelling<'a> {
    pub name: Cow<'a, str>,
    /// Empty unless it matters which PMU counted.
    pub pmu: &'a str,
    pub modifiers: String,
}

impl<'a> Spelling<'a> {
    /// Reads `cycles:u`, `cpu_core/cycles/u`, `cpu_core/cycles:u/`, `cpu/event=cpu-cycles/` and `cs [software]`.
    pub fn printed(spelling: &'a str) -> Self {
        if !spelling.bytes().any(|byte| matches!(byte, b':' | b'/' | b'[' | b'=')) {
            let name = count::of_event(spelling).map_or(spelling, |count| count::name(count));
            return Self { name: name.into(), pmu: "", modifiers: String::new() };
        }
        let tagged = spelling.strip_suffix(']').and_then(|rest| rest.split_once(" ["));
        let (event, tag) = tagged.unwrap_or((spelling, ""));
        let slashed = event.split_once('/').and_then(|(pmu, rest)| Some((pmu, rest.rsplit_once('/')?)));
        let (pmu, (inner, outer_modifiers)) = slashed.unwrap_or((tag, (event, "")));
        let (inner, modifiers) = split_modifiers(inner);

        let is_ordinary = matches!(pmu, "" | "cpu" | "software" | "tracepoint" | "tool" | "default_core");
        let count = count::of_event(inner.strip_prefix("event=").unwrap_or(inner));
        let name = match count {
            Some(count) if is_ordinary || is_core_type(pmu) => count::name(count).into(),
            None if pmu == "tool" => inner.into(),
            // An uncore PMU's `cycles` are not the CPU's, and raw codes mean nothing without their PMU.
            _ if count.is_some()
                || (slashed.is_some() && (inner.contains('=') || !(is_core_type(pmu) || pmu == "cpu"))) =>
            {
                format!("{pmu}/{inner}/").into()
            }
            _ => inner.into(),
        };
        let modifiers = [modifiers, outer_modifiers.trim_start_matches(':')].concat();
        Self { name, pmu: if is_ordinary { "" } else { pmu }, modifiers }
    }

    /// An event as given to `-e`. perf prints one that has a `name=` term under that name.
    pub fn typed(event: &'a str) -> Self {
        let terms = event.split('/').nth(1).unwrap_or_default();
        Self::printed(terms.split(',').find_map(|term| term.strip_prefix("name=")).unwrap_or(event))
    }

    pub fn modes(&self) -> Modes {
        if self.modifiers.is_empty() {
            return Modes::ALL;
        }
        let bits = "ukh".chars().enumerate().filter(|(_, mode)| self.modifiers.contains(*mode));
        let modes = Some(bits.map(|(bit, _)| 1 << bit).sum()).filter(|&modes| modes != 0).unwrap_or(0b111);
        Modes(match (self.modifiers.contains('H'), self.modifiers.contains('G')) {
            (true, false) => modes,
            (false, true) => modes << 3,
            _ => modes | modes << 3,
        })
    }

    /// Whether the PMU is one type of core, of which a machine may have several.
    pub fn is_of_core_type(&self) -> bool {
        is_core_type(self.pmu)
    }

    /// Whether `other` is this event, as perf may print it: with a PMU, or with `:u` added.
    pub fn covers(&self, other: &Spelling<'_>) -> bool {
        self.name == other.name
            && (self.pmu.is_empty() || self.pmu == other.pmu)
            && (self.modes() == Modes::ALL || self.modes() == other.modes())
    }
}

/// Whether a spelling folds into one of the fixed events.
pub fn is_fixed(spelling: &[u8]) -> bool {
    count::of_event(&Spelling::printed(&spelling.to_str_lossy()).name).is_some()
}

fn is_core_type(pmu: &str) -> bool {
    ["cpu_", "armv7_", "armv8_", "armv9_", "apple_"].iter().any(|start| pmu.starts_with(start))
}

fn split_modifiers(event: &str) -> (&str, &str) {
    let split =
        event.rsplit_once(':').filter(|(_, modifiers)| modifiers.chars().all(|c| MODIFIERS.contains(c)));
    split.unwrap_or((event, ""))
}
