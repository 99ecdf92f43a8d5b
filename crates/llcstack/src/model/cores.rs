//! A choice of cores: `all`, `none` or `0,4-7`.

use std::ops::RangeInclusive;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub enum Cores {
    All,
    Listed(Vec<RangeInclusive<usize>>),
}

impl Cores {
    pub const NONE: Self = Self::Listed(Vec::new());

    /// Returns the chosen cores, in order, of a run that has `count` cores.
    pub fn among(&self, count: usize) -> Vec<usize> {
        let is_chosen = |core: &usize| match self {
            Self::All => true,
            Self::Listed(ranges) => ranges.iter().any(|range| range.contains(core)),
        };
        (0..count).filter(is_chosen).collect()
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::Listed(ranges) if ranges.is_empty())
    }

    pub fn goes_beyond(&self, count: usize) -> bool {
        matches!(self, Self::Listed(ranges) if ranges.iter().any(|range| *range.end() >= count))
    }
}

impl FromStr for Cores {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?).filter(|range| !range.is_empty())
        };
        match text {
            "all" => Ok(Self::All),
            "none" => Ok(Self::NONE),
            _ => {
                let ranges: Option<_> = text.split(',').map(range).collect();
                ranges.map(Self::Listed).ok_or("expected all, none, or a list such as 0,4-7")
            }
        }
    }
}
