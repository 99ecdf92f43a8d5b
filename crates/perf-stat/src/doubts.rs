//! Why values are missing or shaky: gathered over all rows, and said once.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use shared::text::{excerpt, list};
use shared::warning::Warnings;

use crate::interval::Uncounted;
use crate::row::{Caveat, Gap};
use crate::tally::Tally;

/// The original's thirteen events on four counters still get more than this.
const TRUSTED_COVERAGE_PERCENT: f64 = 25.0;

type Names = IndexSet<String>;

#[derive(Default)]
pub struct Doubts {
    /// The events that cause each kind of gap, and the fields that have it.
    gaps: BTreeMap<Gap, (Names, Names)>,
    caveats: BTreeMap<Caveat, Names>,
    thinly_covered: Names,
    lowest_coverage: Option<f64>,
}

impl Doubts {
    pub fn of(tally: &Tally, fields: Option<&[String]>) -> Self {
        let mut doubts = Self::default();
        doubts.note(tally, fields);
        doubts
    }

    pub fn note(&mut self, tally: &Tally, fields: Option<&[String]>) {
        let remember = |names: &mut Names, name: &str| {
            if !names.contains(name) {
                names.insert(name.to_owned());
            }
        };
        let values = tally.rows(fields).flat_map(|row| row.values);
        // Live, an event is absent only if this CPU has none to ask for, which is worth saying.
        for value in values.filter(|value| value.is_relevant || (tally.is_live && !tally.split.pmu)) {
            if let Some((gap, event)) = value.gap {
                let (events, fields) = self.gaps.entry(gap).or_default();
                remember(events, event);
                remember(fields, value.field);
            }
            if let Some(caveat) = value.caveat {
                remember(self.caveats.entry(caveat).or_default(), value.field);
            }
            if let Some(coverage) =
                value.coverage_percent.filter(|&coverage| coverage < TRUSTED_COVERAGE_PERCENT)
            {
                remember(&mut self.thinly_covered, value.field);
                self.lowest_coverage =
                    Some(self.lowest_coverage.map_or(coverage, |lowest| lowest.min(coverage)));
            }
        }
    }

    pub fn explain(&self, tally: &Tally, warnings: &mut Warnings) {
        let mut warn =
            |kind, message: String| warnings.add(kind, format_args!("{}: {message}", tally.source));
        for (gap, (events, fields)) in &self.gaps {
            let cause = match gap {
                Gap::Uncounted(Uncounted::NotSupported) => "not supported, as on many virtual machines",
                Gap::Uncounted(Uncounted::NotCounted) => {
                    "not counted, since nothing ran or no counter was free"
                }
                Gap::Absent if tally.is_live => "no such event is known for this CPU (name one with --event)",
                Gap::Absent => "not recorded (add it to perf stat -e)",
                Gap::Zero => "a count of zero cannot be divided by",
                Gap::NeverTogether => "never counted in the same run as what it is divided by",
                Gap::DifferentCores => {
                    "counted on other core types than what it is divided by (try --by pmu)"
                }
            };
            let ratios: Vec<&String> = fields.difference(events).collect();
            let effect = if ratios.is_empty() { String::new() } else { format!("; so no {}", list(ratios)) };
            warn("reasons for missing values", format!("{}: {cause}{effect}", list(events)));
        }
        for (caveat, fields) in &self.caveats {
            let cause = match caveat {
                Caveat::Holes => "too low, since no counter was free at times; count fewer events",
                Caveat::SomeIntervals => {
                    "made only from the intervals or runs that counted both sides; see --by interval"
                }
                Caveat::SeparateRuns => {
                    "made from counts of separate runs, which must have done the same work"
                }
                Caveat::DifferentParts => {
                    "its events were not all counted in the same places; see --by place,pmu,cgroup"
                }
                Caveat::DifferentLevels => "made from counts whose modifiers differ, such as :u and none",
            };
            warn("doubtful values", format!("{}: {cause}", list(fields)));
        }
        if let Some(lowest) = self.lowest_coverage {
            let fields = list(&self.thinly_covered);
            warn(
                "low coverage",
                format!(
                    "{fields}: coverage is as low as {lowest:.2}%, too low to trust; count fewer events at once"
                ),
            );
        }
        if let Some(name) = tally.repeated {
            let name = excerpt(tally.events.name(name));
            warn(
                "repeated events",
                format!("{name} was counted twice in one run; using the count that ran longer"),
            );
        }
        if tally.guessed_scope {
            let message = "the output does not say whether a process or the system was counted, \
                           so core types were combined by a guess; see --by pmu";
            warn("guesses", message.to_owned());
        }
        if tally.has_odd_summary {
            let message = "the rows after the intervals are left out as their summary, but differ from their sum; \
                           if they are another run, record both with perf stat --append -o FILE";
            warn("doubtful summaries", message.to_owned());
        }
        if let Some(inner) = tally.cgroups.nested().filter(|_| !tally.split.cgroup) {
            let inner = excerpt(inner);
            warn(
                "nested cgroups",
                format!("cgroup {inner} lies inside another, so the sum counts it twice; use --by cgroup"),
            );
        }
    }
}
