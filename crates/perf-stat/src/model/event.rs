//! What each event of a file is, and the names that its ids stand for.

use std::borrow::Cow;
use std::str::FromStr;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::count::{self, CONTEXT_SWITCHES, COUNTS, MIGRATIONS};
use super::ids::{CgroupId, CommandId, EventId, Labels, PlaceId, PmuId};
use super::label::Label;
use super::spelling::{Modes, Spelling};

/// Large servers list some tens of thousands of uncore events.
const MAX_EVENTS: usize = 65_536;
/// The units of perf's sensors: `msr/cpu_thermal_margin/`, and those of hwmon.
const UNITS_OF_LEVELS: [&[u8]; 8] = [b"C", b"'C", "°C".as_bytes(), b"V", b"A", b"W", b"Watts", b"rpm"];

/// A count that is taken from the event of this spelling, as with `--event FIELD=EVENT`.
#[derive(Clone, Debug)]
pub struct Override {
    pub count: EventId,
    pub event: String,
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (field, event) =
            text.split_once('=').filter(|(_, event)| !event.is_empty()).ok_or("expected FIELD=EVENT")?;
        let counts = || count::events().map(count::name).collect::<Vec<_>>().join(", ");
        let count = count::of_event(field)
            .ok_or_else(|| format!("'{field}' is no count field; those are {}", counts()))?;
        Ok(Self { count, event: event.to_owned() })
    }
}

/// How counts of an event behave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// They add up.
    Count,
    /// A reading, such as a temperature, of which there is only a mean.
    Level,
    /// It happens in the kernel, but only user mode was counted: always 0, whatever happened.
    Unseen,
}

/// What a spelling means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub name: EventId,
    /// The name with its modifiers, for when the folded name is taken by a wider count.
    pub own_name: EventId,
    pub pmu: PmuId,
    /// The PMU is one type of core, of which a machine may have several.
    pub is_core_type: bool,
    pub modes: Modes,
    pub nature: Nature,
}

impl Event {
    pub fn plain(name: EventId) -> Self {
        let (pmu, modes) = (PmuId::NONE, Modes::ALL);
        Self { name, own_name: name, pmu, is_core_type: false, modes, nature: Nature::Count }
    }

    pub fn renamed(self, name: EventId) -> Self {
        Self { name, own_name: name, ..self }
    }
}

/// The names that are known before any file is read, and so have the same id in all: the fixed
/// counts, and whatever the fields and metrics name.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    names: IndexSet<Label, RandomState>,
    pub overrides: Vec<Override>,
    /// Of plain counts, run times and clocks.
    units: [Label; 3],
}

impl Vocabulary {
    pub fn new(overrides: Vec<Override>) -> Self {
        let names = COUNTS.iter().map(|(name, _)| Label::from(*name)).collect();
        Self { names, overrides, units: ["", "s", "ms"].map(Label::from) }
    }

    /// The id under which the event that a user names will be found.
    pub fn add(&mut self, event: &str) -> EventId {
        let spelling = Spelling::typed(event);
        // `cycles:u` and `cpu_core/cycles/` are folded into `cycles`, so they need a copy of their own.
        let is_narrower = !spelling.modifiers.is_empty() || spelling.is_of_core_type();
        let count = self.add_name(if is_narrower { event } else { &spelling.name });
        if is_narrower {
            self.overrides.push(Override { count, event: event.to_owned() });
        }
        count
    }

    pub fn add_name(&mut self, name: &str) -> EventId {
        EventId::at(self.names.insert_full(name.into()).0)
    }
}

/// The names behind one file's ids.
#[derive(Debug)]
pub struct Names<'a> {
    pub places: Labels<PlaceId>,
    pub cgroups: Labels<CgroupId>,
    pub pmus: Labels<PmuId>,
    pub commands: Labels<CommandId>,
    vocabulary: &'a Vocabulary,
    /// Which of the vocabulary's names this file has.
    is_present: Vec<bool>,
    /// Their ids follow the vocabulary's.
    other_events: IndexSet<Label, RandomState>,
    spellings: HashMap<Cow<'static, [u8]>, Event>,
    units: HashMap<EventId, Label>,
    /// Each event that also stands for another count, with that count.
    copies: Vec<(Event, EventId)>,
}

impl<'a> Names<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self {
            places: Labels::default(),
            cgroups: Labels::default(),
            pmus: Labels::default(),
            commands: Labels::default(),
            vocabulary,
            is_present: vec![false; vocabulary.names.len()],
            other_events: IndexSet::default(),
            spellings: HashMap::with_capacity_and_hasher(COUNTS.len(), RandomState::default()),
            units: HashMap::default(),
            copies: Vec::new(),
        }
    }

    #[inline]
    pub fn event(&mut self, spelling: &[u8], unit: &[u8]) -> Result<Event> {
        match self.spellings.get(spelling) {
            Some(&event) => Ok(event),
            None => self.learn(spelling, unit),
        }
    }

    fn learn(&mut self, printed: &[u8], unit: &[u8]) -> Result<Event> {
        let overrides = &self.vocabulary.overrides;
        // Every file of a sweep learns its events anew, and most are as plain as this.
        if let Some((spelling, name)) = count::of_usual_spelling(printed)
            && unit.is_empty()
            && overrides.is_empty()
        {
            self.is_present[name.index()] = true;
            self.spellings.insert(spelling.into(), Event::plain(name));
            return Ok(Event::plain(name));
        }
        let text = printed.to_str_lossy();
        let spelling = Spelling::printed(&text);
        let is_source = |given: &Override| Spelling::typed(&given.event).covers(&spelling);
        let mut name = self.id(&spelling.name)?;
        // The event that a field would have come from makes room for the one that it was given.
        if overrides.iter().any(|given| given.count == name && !is_source(given)) {
            name = self.id(&format!("{} (not used)", spelling.name))?;
        }
        let own_name = match spelling.modifiers.as_str() {
            "" => name,
            modifiers => self.id(&format!("{}:{modifiers}", self.name(name)))?,
        };
        let modes = spelling.modes();
        let is_of_kernel =
            [CONTEXT_SWITCHES, MIGRATIONS].contains(&name) || spelling.name == "cgroup-switches";
        let nature = match UNITS_OF_LEVELS.contains(&unit) {
            true => Nature::Level,
            false if is_of_kernel && modes.is_user_only() => Nature::Unseen,
            false => Nature::Count,
        };
        let (pmu, is_core_type) = (self.pmus.id(spelling.pmu.as_bytes())?, spelling.is_of_core_type());
        let event = Event { name, own_name, pmu, is_core_type, modes, nature };

        let unit = if name.is_clock() { b"ms" } else { unit };
        [name, own_name].into_iter().for_each(|name| self.set_unit(name, unit));
        for given in overrides.iter().filter(|given| given.count != name && is_source(given)) {
            self.is_present[given.count.index()] = true;
            if !given.count.is_fixed() {
                self.set_unit(given.count, unit);
            }
            if !self.copies.contains(&(event, given.count)) {
                self.copies.push((event, given.count));
            }
        }
        self.spellings.insert(printed.to_vec().into(), event);
        Ok(event)
    }

    /// The id of a value that perf derived.
    pub fn derived(&mut self, name: &[u8], unit: &[u8]) -> Result<EventId> {
        let id = self.id(&name.to_str_lossy())?;
        if !self.units.contains_key(&id) && !self.spellings.contains_key(name) {
            self.set_unit(id, unit);
        }
        Ok(id)
    }

    fn id(&mut self, name: &str) -> Result<EventId> {
        if self.other_events.len().max(self.spellings.len()) >= MAX_EVENTS {
            bail!("more than the limit of {MAX_EVENTS} different events");
        }
        if let Some(index) = self.vocabulary.names.get_index_of(name) {
            self.is_present[index] = true;
            return Ok(EventId::at(index));
        }
        let known = self.other_events.get_index_of(name);
        let index = known.unwrap_or_else(|| self.other_events.insert_full(name.into()).0);
        Ok(EventId::at(self.is_present.len() + index))
    }

    fn set_unit(&mut self, name: EventId, unit: &[u8]) {
        if !unit.is_empty() && !name.is_clock() {
            self.units.insert(name, unit.to_str_lossy().into());
        }
    }

    pub fn name(&self, id: EventId) -> &Label {
        let known = self.vocabulary.names.get_index(id.index());
        known.unwrap_or_else(|| &self.other_events[id.index() - self.is_present.len()])
    }

    /// Empty for a plain count.
    pub fn unit(&self, id: EventId) -> &Label {
        let [none, seconds, milliseconds] = &self.vocabulary.units;
        match id {
            _ if id.is_run_time() => seconds,
            _ if id.is_clock() => milliseconds,
            _ => self.units.get(&id).unwrap_or(none),
        }
    }

    /// Whether a row so far has had this name.
    pub fn has(&self, id: EventId) -> bool {
        self.is_present.get(id.index()).is_none_or(|&is_present| is_present)
    }

    pub fn has_spelling(&self, spelling: &[u8]) -> bool {
        self.spellings.contains_key(spelling)
    }

    /// The names in this file beside the fixed ones.
    pub fn unfixed(&self) -> impl Iterator<Item = &Label> {
        let ids = (0..self.is_present.len() + self.other_events.len()).map(EventId::at);
        ids.filter(|&id| !id.is_fixed() && self.has(id)).map(|id| self.name(id))
    }

    /// The events so far, as perf spelt them.
    pub fn spellings(&self) -> impl Iterator<Item = &[u8]> {
        self.spellings.keys().map(|spelling| &**spelling)
    }

    pub fn copies(&self) -> &[(Event, EventId)] {
        &self.copies
    }
}
