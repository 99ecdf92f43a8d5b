//! One row of the result: the values of the wanted fields.

use crate::model::amount::Amount;
use crate::model::interval::{Share, Uncounted};
use crate::model::label::Label;
use crate::model::spelling::Modes;

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// From 1, if the rows are split by interval.
    pub interval: Option<u64>,
    pub time_s: Option<f64>,
    pub part: Part,
    pub values: Vec<Value>,
    /// With a baseline: the fields of this row, then those that only the baseline's has.
    pub compared: Option<Vec<Compared>>,
}

/// Which rows stay apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Split {
    pub interval: bool,
    pub place: bool,
    pub pmu: bool,
    pub cgroup: bool,
    pub command: bool,
}

/// What `--by` keeps apart, beside intervals.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Part {
    pub place: Option<Label>,
    pub pmu: Option<Label>,
    pub cgroup: Option<Label>,
    pub command: Option<Label>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Label,
    pub unit: Label,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Count,
    Metric,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Count(Amount),
    Real(f64),
}

#[derive(Clone, Debug)]
pub struct Value {
    pub field: Field,
    /// Or why there is none, with the event that is the cause.
    pub number: Result<Number, (Gap, Label)>,
    /// The lowest running share of the counters behind it.
    pub coverage: Option<Share>,
    pub caveat: Option<Caveat>,
    /// Those of its events. Clocks and times have none, since they run in every mode.
    pub modes: Option<Modes>,
    /// With `perf stat -r`, the standard error of the mean, in percent of it.
    pub spread_percent: Option<f64>,
    /// Whether it is of the last of those runs alone.
    pub is_of_last_run: bool,
    /// In a comparison, how many runs it is the mean of; else 1.
    pub runs: u64,
    pub presence: Presence,
}

/// How much is said of a field that has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// Only JSON has a key for it.
    Unlisted,
    Listed,
    /// It is listed, and a warning gives the reason.
    Expected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Uncounted(Uncounted),
    Absent,
    Zero,
    TooLarge,
    /// The events were not counted in the same intervals, or on the same CPUs or cgroups.
    NeverTogether,
    /// The row sums different commands, and not all of them have the events.
    DifferentCommands,
    DifferentModes,
    /// A count of the last run of `perf stat -r` would be set against the mean time.
    LastRun,
    /// One event covers one type of core, another covers more.
    DifferentCores,
    /// perf derived it for each of the rows that this one sums up.
    Summed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    /// The ratio leaves out the intervals that lack one of its events.
    SomeIntervals,
    SeparateRuns,
    /// One event has more rows than another, which is right for some, such as those of a whole socket.
    DifferentParts,
}

/// A field beside its baseline.
#[derive(Clone, Debug)]
pub struct Compared {
    pub field: Field,
    pub before: Option<Number>,
    pub after: Option<Number>,
    pub change_percent: Option<f64>,
    pub is_listed: bool,
}

impl Part {
    /// Each of its names, with the word for it that `--by` takes.
    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> {
        [("place", &self.place), ("pmu", &self.pmu), ("cgroup", &self.cgroup), ("command", &self.command)]
            .into_iter()
            .filter_map(|(key, name)| Some((key, name.as_deref()?)))
    }

    pub fn label(&self) -> String {
        self.names().map(|(_, name)| name).collect::<Vec<_>>().join(" ")
    }
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Count(amount) => amount.to_f64(),
            Self::Real(value) => value,
        }
    }
}

impl Value {
    pub fn known(&self) -> Option<Number> {
        self.number.as_ref().ok().copied()
    }

    pub fn to_f64(&self) -> Option<f64> {
        self.known().map(Number::to_f64)
    }

    pub fn coverage_percent(&self) -> Option<f64> {
        self.coverage.map(|hundredths| f64::from(hundredths) / 100.0)
    }

    /// Returns which of user and kernel mode its number counts, if it has one and that matters.
    pub fn counted_modes(&self) -> Option<Modes> {
        self.modes.filter(|_| self.number.is_ok()).map(Modes::user_and_kernel)
    }

    pub fn is_listed(&self) -> bool {
        self.presence > Presence::Unlisted
    }
}
