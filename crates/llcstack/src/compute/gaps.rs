//! Why fields have no value, gathered into a warning for each cause.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::{IndexMap, IndexSet};
use shared::base::Warnings;
use shared::base::text::{counted, excerpt, list};

use crate::model::simulation::Extent;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    NoUncore,
    NoCounter(String),
    NoNumber(String),
    NoRequests,
    NoInstructions,
    NoTime,
    Falls(String),
    ChangedFrequency,
    KeptByThread(String),
    DivisionByZero,
    Overflow,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoUncore => "no uncore statistics",
            Self::NoNumber(name) => return write!(f, "the parameter {} is no number", excerpt(name)),
            Self::NoCounter(name) if !name.contains('.') => {
                return write!(f, "no parameter {}", excerpt(name));
            }
            Self::NoCounter(name) => return write!(f, "no counter {}", excerpt(name)),
            Self::NoRequests => "no requests",
            Self::NoInstructions => "no instructions",
            Self::NoTime => "no simulated time",
            Self::Falls(name) => return write!(f, "the counter {} falls", excerpt(name)),
            Self::ChangedFrequency => "an unknown frequency (it was changed by DVFS)",
            Self::KeptByThread(name) => {
                return write!(f, "{} is kept by thread and not by core", excerpt(name));
            }
            Self::DivisionByZero => "a division by zero",
            Self::Overflow => "a number too large",
        })
    }
}

/// The gaps of one run.
#[derive(Default)]
pub struct Gaps<'a> {
    in_windows: IndexMap<Gap, Affected<'a>>,
    on_cores: IndexMap<Gap, Affected<'a>>,
}

#[derive(Default)]
struct Affected<'a> {
    fields: IndexSet<&'a str>,
    /// The numbers of windows, or of cores.
    places: BTreeSet<usize>,
}

impl<'a> Gaps<'a> {
    pub fn add_window(&mut self, gap: &Gap, field: &'a str, window: usize) {
        self.in_windows.entry(gap.clone()).or_default().add(field, window);
    }

    pub fn add_core(&mut self, gap: &Gap, field: &'a str, core: usize) {
        self.on_cores.entry(gap.clone()).or_default().add(field, core);
    }

    pub fn warn(&self, dir: &str, windows: &[&Extent], warnings: &mut Warnings) {
        for (gap, Affected { fields, places }) in &self.in_windows {
            let when = match (gap, places.first(), places.len()) {
                (Gap::NoUncore | Gap::NoCounter(_) | Gap::NoNumber(_), ..) | (_, None, _) => String::new(),
                (_, Some(&only), 1) => format!(" in {}", windows[only]),
                (_, Some(&first), all) => {
                    format!(" in {} and {}", windows[first], counted(all - 1, "more window"))
                }
            };
            warnings.add("runs that lack values", format_args!("{dir}: {gap}{when}, so no {}", list(fields)));
        }
        for (gap, Affected { fields, places }) in &self.on_cores {
            let when = if windows.len() > 1 { " in some windows" } else { "" };
            let message =
                format_args!("{dir}: {gap}{when}, so no {}, on core {}", list(fields), list(places));
            warnings.add("runs with cores that lack values", message);
        }
    }
}

impl<'a> Affected<'a> {
    fn add(&mut self, field: &'a str, place: usize) {
        self.fields.insert(field);
        self.places.insert(place);
    }
}
