//! The name of a run folder: `run_<tune>_<size>_<label>.<number>`.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;
use clap::ValueEnum;
use shared::base::scan;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Tune {
    #[default]
    Base,
    Peak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Size {
    /// Of a report or a run folder that does not say.
    #[value(skip)]
    Unknown,
    Test,
    Train,
    Ref,
    Refrate,
    Refspeed,
}

impl Tune {
    pub fn parse(word: &[u8]) -> Option<Self> {
        Self::value_variants().iter().copied().find(|tune| tune.name().as_bytes() == word)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Peak => "peak",
        }
    }
}

impl Size {
    pub fn parse(word: &[u8]) -> Option<Self> {
        Self::value_variants().iter().copied().find(|size| size.name().as_bytes() == word)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Test => "test",
            Self::Train => "train",
            Self::Ref => "ref",
            Self::Refrate => "refrate",
            Self::Refspeed => "refspeed",
        }
    }

    /// The size that a user asks runcpu for.
    pub fn family(self) -> Self {
        if matches!(self, Self::Refrate | Self::Refspeed) { Self::Ref } else { self }
    }

    /// Test and train have no reference time, whatever ratio a file gives them.
    pub fn has_ratios(self) -> bool {
        self.family() == Self::Ref
    }

    /// Whether asking for this size finds a folder of size `found`.
    pub fn covers(self, found: Self) -> bool {
        self == found || self == found.family()
    }
}

/// What was built and run: the part of a run's name that all its workloads and reruns share.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Experiment {
    pub label: OsString,
    pub tune: Tune,
    pub size: Size,
}

impl Experiment {
    /// With `refrate` and `refspeed` as `ref`, which one log may hold side by side.
    pub fn family(&self) -> Self {
        Self { size: self.size.family(), ..self.clone() }
    }
}

impl fmt::Display for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "label {}, size {}, tune {}", self.label.display(), self.size.name(), self.tune.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunName {
    pub label: OsString,
    pub tune: Tune,
    pub size: Size,
    /// A slot, not a counter: reruns reuse it.
    pub number: u64,
}

impl RunName {
    pub fn parse(folder: &[u8]) -> Option<Self> {
        let (tune, rest) = folder.strip_prefix(b"run_")?.split_once_str("_")?;
        let (size, rest) = rest.split_once_str("_")?;
        let (label, number) = rest.rsplit_once_str(".")?;
        let name = Self {
            label: OsStr::from_bytes(label).to_owned(),
            tune: Tune::parse(tune)?,
            size: Size::parse(size)?,
            number: scan::integer(number)?,
        };
        (name.folder().as_bytes() == folder).then_some(name)
    }

    pub fn experiment(&self) -> Experiment {
        Experiment { label: self.label.clone(), tune: self.tune, size: self.size.family() }
    }

    pub fn folder(&self) -> OsString {
        let mut folder = OsString::from(format!("run_{}_{}_", self.tune.name(), self.size.name()));
        folder.push(&self.label);
        folder.push(format!(".{:04}", self.number));
        folder
    }
}
