//! From sums to the values of the wanted fields.

use std::borrow::Cow;

use bstr::ByteSlice;
use shared::table::Cell;

use crate::field::Ratio;
use crate::group::{Group, Key, Pair, Sum};
use crate::interval::Uncounted;
use crate::tally::Tally;

pub struct Row<'a> {
    /// From 1, if the rows are split by interval.
    pub interval: Option<usize>,
    pub time_s: Option<f64>,
    pub place: Option<Cow<'a, str>>,
    pub pmu: Option<&'a str>,
    pub cgroup: Option<Cow<'a, str>>,
    pub values: Vec<Value<'a>>,
}

pub struct Value<'a> {
    pub field: &'a str,
    pub unit: &'a str,
    pub is_ratio: bool,
    /// [`Cell::Missing`] if there is a gap.
    pub cell: Cell,
    pub number: Option<f64>,
    /// The lowest running share of the counters behind it.
    pub coverage_percent: Option<f64>,
    /// Why there is no value, and the event that is the cause.
    pub gap: Option<(Gap, &'a str)>,
    pub caveat: Option<Caveat>,
    /// False for a ratio that nobody asked for, and whose events perf was not asked for.
    pub is_relevant: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Uncounted(Uncounted),
    Absent,
    Zero,
    /// The events were counted in different intervals, and not equally often.
    NeverTogether,
    /// One event covers one type of core, another covers more.
    DifferentCores,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    Holes,
    /// The ratio leaves out the intervals that lack one of its events.
    SomeIntervals,
    SeparateRuns,
    /// One event was counted on CPUs, threads or cgroups on which another was not.
    DifferentParts,
    DifferentLevels,
}

impl Tally {
    /// With no `fields`, every count and every ratio.
    pub fn rows<'a>(&'a self, fields: Option<&'a [String]>) -> impl Iterator<Item = Row<'a>> {
        self.groups.iter().map(move |(key, group)| self.row(key, group, fields))
    }

    fn row<'a>(&'a self, key: &Key, group: &Group, fields: Option<&'a [String]>) -> Row<'a> {
        let named = |field: &'a String| match self.ratios.iter().position(|ratio| ratio.name == field) {
            Some(index) => Value { is_relevant: true, ..self.ratio(group, index) },
            None => self.count(field, self.events.id(field).and_then(|name| group.sum(name))),
        };
        let values = match fields {
            Some(fields) => fields.iter().map(named).collect(),
            None => {
                let counts = group.sums.iter().map(|sum| self.count(self.events.name(sum.name), Some(sum)));
                counts.chain((0..self.ratios.len()).map(|index| self.ratio(group, index))).collect()
            }
        };
        Row {
            interval: self.split.interval.then_some(key.interval),
            time_s: group.time_ns.map(|ns| ns as f64 / 1e9),
            place: self.places.get(key.place).map(ByteSlice::to_str_lossy),
            pmu: self.events.pmu(key.pmu),
            cgroup: self.cgroups.get(key.cgroup).map(ByteSlice::to_str_lossy),
            values,
        }
    }

    fn count<'a>(&'a self, field: &'a str, sum: Option<&Sum>) -> Value<'a> {
        let amount = sum.ok_or(Gap::Absent).and_then(|sum| sum.value.map_err(Gap::Uncounted));
        Value {
            field,
            unit: self.events.id(field).map_or("", |name| self.events.unit(name)),
            is_ratio: false,
            cell: amount.map_or(Cell::Missing, |amount| amount.cell()),
            number: amount.ok().map(|amount| amount.to_f64()),
            coverage_percent: percent(sum.and_then(|sum| sum.running)),
            gap: amount.err().map(|gap| (gap, field)),
            caveat: sum.filter(|sum| sum.has_holes && amount.is_ok()).map(|_| Caveat::Holes),
            is_relevant: true,
        }
    }

    fn ratio(&self, group: &Group, index: usize) -> Value<'_> {
        let ratio = &self.ratios[index];
        let sides = sides(ratio, group, group.pairs[index]);
        // Dividing first and multiplying second gives the original's last digit.
        let number = sides.ok().map(|(pair, _)| pair.above.to_f64() / pair.below.to_f64() * ratio.factor);
        Value {
            field: ratio.name,
            unit: ratio.unit,
            is_ratio: true,
            cell: Cell::rounded(number, 3),
            number,
            coverage_percent: percent(sides.ok().and_then(|(pair, _)| pair.running)),
            gap: sides.err().map(|(gap, count)| (gap, self.events.name(count))),
            caveat: sides.ok().and_then(|(_, caveat)| caveat),
            is_relevant: ratio.inputs().all(|count| group.sum(count).is_some()),
        }
    }
}

/// What to divide, or why not and because of which count.
fn sides(ratio: &Ratio, group: &Group, together: Pair) -> Result<(Pair, Option<Caveat>), (Gap, usize)> {
    let gap = |count| match group.sum(count) {
        Some(sum) => Some((Gap::Uncounted(sum.value.err()?), count)),
        None => Some((Gap::Absent, count)),
    };
    if let Some(gap) = ratio.inputs().filter_map(gap).min() {
        return Err(gap);
    }
    let sums: Vec<&Sum> = ratio.inputs().filter_map(|count| group.sum(count)).collect();
    let differ = |what: fn(&Sum) -> usize| sums.iter().any(|sum| what(sum) != what(sums[0]));
    if differ(|sum| sum.only_pmu) {
        return Err((Gap::DifferentCores, ratio.above[0]));
    }
    let (pair, caveat) = if together.intervals > 0 {
        (together, sums.iter().any(|sum| sum.intervals > together.intervals).then_some(Caveat::SomeIntervals))
    } else {
        // Counting each event in a run of its own is a common way around multiplexing.
        if differ(|sum| sum.intervals as usize) {
            return Err((Gap::NeverTogether, ratio.above[0]));
        }
        let mut pair = Pair::default();
        pair.add(ratio, |count| group.sum(count));
        (pair, Some(Caveat::SeparateRuns))
    };
    if pair.below.is_zero() {
        return Err((Gap::Zero, ratio.below));
    }
    let caveat = caveat.or(differ(|sum| sum.parts as usize).then_some(Caveat::DifferentParts));
    // Few workloads meet a hypervisor level, so user and kernel together are as good as all.
    Ok((pair, caveat.or(differ(|sum| usize::from(sum.levels & 0b11)).then_some(Caveat::DifferentLevels))))
}

fn percent(running: Option<u16>) -> Option<f64> {
    running.map(|hundredths| f64::from(hundredths) / 100.0)
}
