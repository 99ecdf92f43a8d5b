//! Warnings of what a profile lacks.

use std::fmt::Arguments;

use shared::base::Warnings;
use shared::base::text::{counted, list};

use crate::model::{Body, Loss, Measured, Profile, Weighting};

const KIND: &str = "incomplete profiles";

/// Samples that perf lost, and rows that a filter dropped. `recorded` is what perf record said that it wrote.
pub fn warn_of_samples(
    name: &str,
    measured: &Measured,
    recorded: Option<u64>,
    weighting: Weighting,
    warnings: &mut Warnings,
) {
    const FILTERED: &str = "rows were filtered out, as by sed '/#/d' or --percent-limit";
    const OVERLOADED: &str = "record at a lower frequency, or with a larger -m";
    let Measured { sampling, columns, total, .. } = measured;
    let mut warn = |message: Arguments<'_>| warnings.add(KIND, format_args!("{name}: {message}"));
    match sampling.loss {
        Loss { samples: 0, chunks: 0 } => {}
        Loss { samples: 0, chunks } => {
            warn(format_args!("perf lost {} of samples; {OVERLOADED}", counted(chunks as usize, "chunk")));
        }
        Loss { samples: lost, .. } if columns.samples && sampling.events == 1 => {
            let percent = lost as f64 / (lost as f64 + total.samples as f64) * 100.0;
            warn(format_args!(
                "perf lost {lost} samples ({percent:.1}%), which only the cost counts; {OVERLOADED}"
            ));
        }
        Loss { samples: lost, .. } => warn(format_args!("perf lost {lost} samples; {OVERLOADED}")),
    }

    let is_of_rest = weighting == Weighting::Original && columns.samples;
    let effect =
        if is_of_rest { "Percentages are of the rest" } else { "Percentages add up to less than 100" };
    // perf record counts the samples of all events together.
    let (recorded, samples) = (recorded.filter(|_| columns.samples && sampling.events == 1), total.samples);
    match (recorded, sampling.missing_percent) {
        (Some(recorded), _) if recorded > samples => {
            let (missing, percent) =
                (recorded - samples, (recorded - samples) as f64 / recorded as f64 * 100.0);
            warn(format_args!(
                "{missing} of {recorded} recorded samples ({percent:.2}%) are missing; {FILTERED}. {effect}"
            ));
        }
        (Some(recorded), _) if recorded < samples => warn(format_args!(
            "{samples} samples, but the timing file says that {recorded} were recorded; is it another run's?"
        )),
        (None, Some(percent)) => {
            warn(format_args!("about {percent:.1}% of the samples are missing; {FILTERED}. {effect}"));
        }
        _ => {}
    }
}

pub fn warn_of_columns(name: &str, Measured { columns, body, .. }: &Measured, warnings: &mut Warnings) {
    // Stacks without threads or modules are usual: folded ones never have them.
    if let Body::Stacks(_) = body {
        if !columns.function {
            warnings.add(
                KIND,
                format_args!("{name}: the samples name no functions; use perf script -F +ip,+sym"),
            );
        }
        return;
    }
    if !columns.samples {
        let message =
            "no Samples column, so percentages are perf's own and counts are unknown; use perf report -n";
        warnings.add(KIND, format_args!("{name}: {message}"));
    }
    let names = [(columns.thread, "threads"), (columns.module, "modules"), (columns.function, "functions")];
    let absent: Vec<&str> =
        names.into_iter().filter_map(|(is_there, name)| (!is_there).then_some(name)).collect();
    if !absent.is_empty() {
        let (absent, remedy) = (absent.join(" or "), "use perf report --sort comm,dso,sym");
        warnings.add(KIND, format_args!("{name}: the report names no {absent}; {remedy}"));
    }
}

/// What `--children` and `--callers` could not tell.
pub fn warn_of_view(name: &str, profile: &Profile, warnings: &mut Warnings) {
    let totals = profile.inclusive.iter().flat_map(|inclusive| &inclusive.functions);
    let unknown: Vec<String> =
        totals.filter(|(_, total)| total.is_lower_bound).map(|(function, _)| function.label()).collect();
    if !unknown.is_empty() {
        let message = format_args!(
            "{name}: no total for functions with several rows, which may call each other ({}); \
             pass the perf.data file or the text of perf script",
            list(unknown)
        );
        warnings.add(KIND, message);
    }
    if profile.callers().is_some_and(|callers| callers.is_empty()) {
        warnings.add(
            "profiles without callers",
            format_args!("{name}: --callers matches no function that has a caller"),
        );
    }
}
