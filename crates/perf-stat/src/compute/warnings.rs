//! Why values are missing or shaky: gathered over all rows of a file, and said once.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use shared::base::Warnings;
use shared::base::text::{excerpt, list};

use super::row::{Caveat, Gap, Presence, Value};
use crate::model::interval::{Share, Uncounted, lowest};
use crate::model::label::Label;

/// The original's thirteen events on four counters still get more than these 25%.
const TRUSTED_COVERAGE: Share = 2500;

type Names = IndexSet<Label, RandomState>;

#[derive(Default)]
pub struct Findings {
    is_live: bool,
    /// The events that cause each kind of gap, and the fields that have it.
    gaps: BTreeMap<Gap, (Names, Names)>,
    caveats: BTreeMap<Caveat, Names>,
    thinly_covered: Names,
    lowest_coverage: Option<Share>,
    /// Core types were combined without knowing whether a process or the system was counted.
    pub has_guessed_scope: bool,
    pub summed_commands: Vec<Label>,
    pub nested_cgroup: Option<String>,
}

impl Findings {
    pub fn new(is_live: bool) -> Self {
        Self { is_live, ..Self::default() }
    }

    pub fn note(&mut self, values: &[Value]) {
        for value in values.iter().filter(|value| value.presence == Presence::Expected) {
            let name = &value.field.name;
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

    pub fn warn(&self, source: &str, warnings: &mut Warnings) {
        let mut warn = |kind, message: String| warnings.add(kind, format_args!("{source}: {message}"));
        for (gap, (events, fields)) in &self.gaps {
            let metrics: Vec<&Label> = fields.difference(events).collect();
            let effect =
                if metrics.is_empty() { String::new() } else { format!("; so no {}", list(metrics)) };
            warn(
                "reasons for missing values",
                format!("{}: {}{effect}", list(events), self.cause(*gap, events)),
            );
        }
        for (caveat, fields) in &self.caveats {
            warn("doubtful values", format!("{}: {}", list(fields), objection(*caveat)));
        }
        if let Some(lowest) = self.lowest_coverage.map(|share| f64::from(share) / 100.0) {
            let fields = list(&self.thinly_covered);
            let advice = "too low to trust; count fewer events at once";
            warn("low coverage", format!("{fields}: coverage is as low as {lowest:.2}%, {advice}"));
        }
        if self.has_guessed_scope {
            let message = "the output does not say whether a process or the system was counted, \
                           so core types were combined by a guess; see --by pmu";
            warn("guesses", message.to_owned());
        }
        if !self.summed_commands.is_empty() {
            let commands = list(self.summed_commands.iter().map(|command| format!("'{command}'")));
            let message = format!("runs of different commands are summed ({commands}); use --by command");
            warn("sums of different commands", message);
        }
        if let Some(inner) = self.nested_cgroup.as_ref().map(excerpt) {
            let message =
                format!("cgroup {inner} lies inside another, so the sum counts it twice; use --by cgroup");
            warn("nested cgroups", message);
        }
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
            Gap::Absent if are_times && self.is_live => "known only for the whole run of a command",
            Gap::Absent if are_times => {
                "not recorded for this row (with -x or -j, add duration_time, user_time and system_time to -e)"
            }
            Gap::Absent if self.is_live => "no such event is known for this CPU (name one with --event)",
            Gap::Absent => "not recorded (add it to perf stat -e)",
            Gap::Zero => "a count of zero cannot be divided by",
            Gap::TooLarge => "too large for a number",
            Gap::NeverTogether => "never counted in the same run as what it is divided by",
            Gap::DifferentCores => "counted on other core types than what it is divided by (try --by pmu)",
            Gap::Summed => "perf derived it for each part of this row, and it cannot be added up (see --by)",
        }
    }
}

fn objection(caveat: Caveat) -> &'static str {
    match caveat {
        Caveat::Holes => {
            "too low, since some intervals missed it; if no counter was free, count fewer events"
        }
        Caveat::SomeIntervals => {
            "made only from the intervals or runs that counted both sides; see --by interval"
        }
        Caveat::SeparateRuns => "made from counts of separate runs, which must have done the same work",
        Caveat::DifferentParts => {
            "its events were not all counted in the same places; see --by place,pmu,cgroup"
        }
        Caveat::DifferentModes => "made from counts whose modifiers differ, such as :u and none",
    }
}
