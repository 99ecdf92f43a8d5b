//! Why values are missing or shaky: gathered over all rows of a file, and said once.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use shared::base::Warnings;
use shared::base::text::{counted, list};

use super::recording::Absence;
use super::row::{Caveat, Gap, Presence, Value};
use crate::model::interval::{Share, Uncounted, lowest};
use crate::model::label::Label;

/// The original's thirteen events on four counters still get more than these 25%.
const TRUSTED_COVERAGE: Share = 2500;

pub const MISSING_VALUES: &str = "reasons for missing values";

type Names = IndexSet<Label, RandomState>;

#[derive(Default)]
pub struct Findings {
    is_live: bool,
    /// The events that cause each kind of gap, and the fields that have it.
    gaps: BTreeMap<Gap, (Names, Names)>,
    caveats: BTreeMap<Caveat, Names>,
    thinly_covered: Names,
    lowest_coverage: Option<Share>,
    has_last_counts: bool,
    /// What ended each run that is left out.
    pub left_out: Vec<String>,
}

impl Findings {
    pub fn new(is_live: bool) -> Self {
        Self { is_live, ..Self::default() }
    }

    pub fn note(&mut self, values: &[Value]) {
        for value in values.iter().filter(|value| value.presence == Presence::Expected) {
            let name = &value.field.name;
            self.has_last_counts |= value.is_of_last_run;
            match &value.number {
                Ok(_) => {}
                // A summed row simply leaves out what perf derived for its parts.
                Err((Gap::Summed, cause)) if cause == name => {}
                Err((gap, cause)) => {
                    let (events, fields) = self.gaps.entry(*gap).or_default();
                    events.insert(cause.clone());
                    fields.insert(name.clone());
                }
            }
            if let Some(caveat) = value.caveat {
                self.caveats.entry(caveat).or_default().insert(name.clone());
            }
            if value.coverage.is_some_and(|coverage| coverage < TRUSTED_COVERAGE) {
                self.thinly_covered.insert(name.clone());
                self.lowest_coverage = lowest(self.lowest_coverage, value.coverage);
            }
        }
    }

    /// Takes out what is said of events that were not recorded.
    pub fn take_absence(&mut self, source: &str) -> Option<Absence> {
        let (events, fields) = self.gaps.remove(&Gap::Absent)?;
        let warning = format!("{source}: {}", self.explain(Gap::Absent, &events, &fields));
        Some(Absence { fields: fields.into_iter().collect(), warning })
    }

    pub fn warn(&self, source: &str, warnings: &mut Warnings) {
        let mut warn = |kind, message: String| warnings.add(kind, format_args!("{source}: {message}"));
        if let Some(first) = self.left_out.first() {
            let runs = counted(self.left_out.len(), "run");
            warn("runs left out", format!("left out {runs} that did not finish ({first})"));
        }
        for (gap, (events, fields)) in &self.gaps {
            warn(MISSING_VALUES, self.explain(*gap, events, fields));
        }
        for (caveat, fields) in &self.caveats {
            warn("doubtful values", format!("{}: {}", list(fields), objection(*caveat)));
        }
        if let Some(lowest) = self.lowest_coverage.map(|share| f64::from(share) / 100.0) {
            let fields = list(&self.thinly_covered);
            let advice = "too low to trust; count fewer events at once";
            warn("low coverage", format!("{fields}: coverage is as low as {lowest:.2}%, {advice}"));
        }
        if self.has_last_counts {
            let message = "with -r, this version of perf prints the counts of the last run, so they count as \
                           one run; measure with perf-stat -r, or save each run with perf stat --append";
            warn("counts of a last run", message.to_owned());
        }
    }

    fn explain(&self, gap: Gap, events: &Names, fields: &Names) -> String {
        let metrics: Vec<&Label> = fields.difference(events).collect();
        let effect = if metrics.is_empty() { String::new() } else { format!("; so no {}", list(metrics)) };
        format!("{}: {}{effect}", list(events), self.cause(gap, events))
    }

    fn cause(&self, gap: Gap, events: &Names) -> &'static str {
        let are_times = events.iter().all(|event| ["elapsed", "user", "sys"].contains(&&**event));
        match gap {
            Gap::Uncounted(Uncounted::NotSupported) => "not supported, as on many virtual machines",
            Gap::Uncounted(Uncounted::NotCounted) => "not counted, since nothing ran or no counter was free",
            Gap::Uncounted(Uncounted::UserModeOnly) => {
                "happens in the kernel, but only user mode (:u) was counted; \
                 count as root, or with kernel.perf_event_paranoid=1"
            }
            Gap::Uncounted(Uncounted::UnknownStart) => {
                "not known for the first interval, since the file may begin in mid-run"
            }
            Gap::Uncounted(Uncounted::Missed) => {
                "not counted in some intervals or places, so there is no sum; see --by interval,place, \
                 and count fewer events at once"
            }
            Gap::Uncounted(Uncounted::UnknownScope) => {
                "the output does not say whether a process or the system was counted, so combining its \
                 core types would be a guess; use --by pmu, or record with -x, and -e task-clock"
            }
            Gap::Uncounted(Uncounted::UnlikeModes) => {
                "its runs have different modifiers, such as :u and none, so there is no sum"
            }
            Gap::Uncounted(Uncounted::Unreadable) => "a row of it cannot be read, so there is no sum",
            Gap::Uncounted(Uncounted::NoTime) => {
                "the run was not timed, since its duration is next to 0; perf may miss a run, and hyperfine needs -N for a short one"
            }
            Gap::Uncounted(Uncounted::Unmatched) => {
                "no line of the output matches --capture with a number in its first group; see --show-output"
            }
            Gap::Absent if are_times && self.is_live => "known only for the whole run of a command",
            Gap::Absent if are_times => {
                "not recorded for this row (with -x or -j, add duration_time, user_time and system_time to -e)"
            }
            Gap::Absent if self.is_live => "no such event is known for this CPU (name one with --event)",
            Gap::Absent => "not recorded (add it to perf stat -e)",
            Gap::Zero => "a count of zero cannot be divided by",
            Gap::TooLarge => "too large for a number",
            Gap::NeverTogether => {
                "not counted in the same intervals and places as the metric's other events; \
                 see --by interval,place,cgroup"
            }
            Gap::DifferentCommands => "counted for only some of the commands in this row; use --by command",
            Gap::DifferentModes => {
                "its modifiers differ from those of the metric's other events, as :u does from none; \
                 to divide them all the same, name the modifiers in a --metric"
            }
            Gap::LastRun => "this perf stat -r gives the last run's counts, which do not fit the mean time",
            Gap::DifferentCores => "counted on other core types than what it is divided by (try --by pmu)",
            Gap::Summed => "perf derived it for each part of this row, and it cannot be added up (see --by)",
        }
    }
}

pub fn objection(caveat: Caveat) -> &'static str {
    match caveat {
        Caveat::SomeIntervals => {
            "made only from the intervals or runs that counted both sides; see --by interval"
        }
        Caveat::SeparateRuns => "made from counts of separate runs, which must have done the same work",
        Caveat::DifferentParts => {
            "its events were not all counted in the same places; see --by place,pmu,cgroup"
        }
    }
}
