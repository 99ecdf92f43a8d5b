//! A comparison in a sentence or two, which claim only what is known.

use shared::base::text::{counted, excerpt, list};
use shared::experiment::{Row, Verdict};

use crate::compare::gate::{FUNCTIONS, TOTAL};
use crate::compare::{Changes, Comparison, FunctionChange, Role};
use crate::study::{Configuration, Study};

/// A field that has not tripped the gate makes the headline with more of a change, whatever the threshold.
const LARGE_PERCENT: f64 = 20.0;
/// Cost has moved between functions if the net change is less than this part of the largest fall.
const MOVED_WITHIN: f64 = 0.1;

pub fn of_study(study: &Study<'_>) -> String {
    let (verdict, rest) = match &study.gate {
        None => ("No verdict".to_owned(), None),
        Some(gate) => match gate.verdict() {
            Verdict::Regression => ("Regression".to_owned(), None),
            Verdict::Inconclusive => {
                ("Inconclusive".to_owned(), Some(format!("Not settled: {}", gate.what_is_open())))
            }
            Verdict::Pass => {
                (format!("No regression beyond {}%", gate.threshold_percent()), gate.what_was_missed())
            }
        },
    };
    let findings = study.single().map_or_else(|| of_workloads(study), |only| format!(": {}", finding(only)));
    format!("{verdict}{findings}.{}", rest.map(|rest| format!(" {rest}.")).unwrap_or_default())
}

/// What follows the verdict.
fn of_workloads(study: &Study<'_>) -> String {
    let compared =
        || study.configurations.iter().filter(|one| one.comparison.is_some() && !one.is_reference());
    let all = counted(compared().count(), "workload");
    let with = |verdict| compared().filter(move |one| one.verdict == Some(verdict)).collect::<Vec<_>>();
    let worst =
        [Verdict::Regression, Verdict::Inconclusive].map(with).into_iter().find(|some| !some.is_empty());
    let (count, told) = match worst {
        Some(worst) => (format!("{} of {all}:", worst.len()), worst),
        None => (all, compared().filter(|one| has_moved(one)).collect()),
    };
    let (labels, is_worst) = (list(told.iter().map(|one| one.params.label())), count.ends_with(':'));
    match (&told[..], is_worst) {
        ([], _) => format!(" in {count}"),
        ([only], true) => format!(" in {count} in {labels}, {}", finding(only)),
        ([only], false) => format!(" in {count}; in {labels}, {}", finding(only)),
        (_, true) => format!(" in {count} {labels}"),
        (_, false) => format!(" in {count}, though {labels} moved"),
    }
}

pub fn has_moved(configuration: &Configuration<'_>) -> bool {
    let Some(comparison) = &configuration.comparison else { return false };
    configuration.verdict == Some(Verdict::Regression)
        || comparison.changes.all.iter().any(FunctionChange::stands_out)
        || is_beyond_noise(&configuration.rows[0])
        || !notable_fields(configuration).is_empty()
}

pub fn finding(configuration: &Configuration<'_>) -> String {
    let Some(comparison) = &configuration.comparison else { return "there is nothing to compare".to_owned() };
    let change = |row: &Row| {
        let by = row.change.percent.map_or(String::new(), |change| format!(" ({change:+.0}%)"));
        format!("{} went from {} to {}{by}", row.field.name, row.baseline_cell(), row.mean_cell())
    };
    let fields = notable_fields(configuration).into_iter().map(change).collect::<Vec<_>>().join(", and ");
    match of_cost(configuration, comparison) {
        None if fields.is_empty() => "no function stands out".to_owned(),
        None => format!("{fields}; no function stands out"),
        Some(cost) if fields.is_empty() => cost,
        Some(cost) => format!("{cost}; {fields}"),
    }
}

fn of_cost(configuration: &Configuration<'_>, comparison: &Comparison<'_>) -> Option<String> {
    let (total, tripped) = (&configuration.rows[0], configuration.tripped());
    // The gate may have tripped on the runs without the strays.
    let item = configuration.item(TOTAL).filter(|_| tripped.contains(&TOTAL));
    let change = item.map_or(total.change, |item| item.change).percent.unwrap_or_default();
    let strays = if item.is_some_and(|item| item.is_without_strays) { " without its stray runs" } else { "" };
    let total_moved = format!(
        "the total cost {} by {:.1}%{strays}",
        if change > 0.0 { "rose" } else { "fell" },
        change.abs()
    );
    let Some(functions) = of_functions(&comparison.changes, tripped.contains(&FUNCTIONS)) else {
        let doubt =
            if comparison.has_repeats() { "" } else { ", so the machine itself may have been slower" };
        return (item.is_some() || is_beyond_noise(total))
            .then(|| format!("{total_moved}, and no function stands out{doubt}"));
    };
    let is_total_news = (item.is_some() && (comparison.is_together() || !tripped.contains(&FUNCTIONS)))
        || (change - comparison.changes.net.percent).abs() > LARGE_PERCENT && !total.change.is_within_noise();
    Some(if is_total_news { format!("{total_moved}, and {functions}") } else { functions })
}

fn of_functions(changes: &Changes, has_tripped: bool) -> Option<String> {
    let (net, named) =
        (changes.net, changes.ranked().into_iter().filter(|one| one.role != Role::WithinNoise));
    let (rose, fell): (Vec<_>, Vec<_>) = named.partition(|one| one.adjusted.change_percent > 0.0);
    let size = net.percent.abs();
    Some(match (rose.first(), fell.first()) {
        (None, None) => return None,
        (Some(_), None) => format!("{} got slower, adding {size:.1}% of the run's cost", names(&rose)),
        (None, Some(_)) => format!("{} got faster, saving {size:.1}% of the run's cost", names(&fell)),
        (Some(_), Some(fall))
            if !has_tripped && (!net.is_beyond_noise() || size < MOVED_WITHIN * fall.size()) =>
        {
            let is_sure = rose.iter().chain(&fell).all(|one| one.stands_out());
            let moved = if is_sure { "moved" } else { "may have moved" };
            format!("cost {moved} from {} to {}, for a net {:+.1}%", names(&fell), names(&rose), net.percent)
        }
        (Some(_), Some(_)) if net.percent > 0.0 => {
            format!("{} got slower, adding a net {size:.1}% of the run's cost", names(&rose))
        }
        (Some(rise), Some(_)) => format!(
            "{} got faster, saving a net {size:.1}% of the run's cost, though {} adds {:.1}%",
            names(&fell),
            names(&rose[..1]),
            rise.size()
        ),
    })
}

/// `parse`, or `parse and 2 others`.
fn names(changes: &[&FunctionChange]) -> String {
    let first = excerpt(changes[0].function.label());
    if changes.len() == 1 { first } else { format!("{first} and {}", counted(changes.len() - 1, "other")) }
}

/// The fields beside cost that tripped the gate, and of the others memory and the time that worsened most.
pub fn notable_fields<'a>(configuration: &'a Configuration<'_>) -> Vec<&'a Row> {
    let size = |row: &Row| row.change.ratio().map_or(0.0, |ratio| ratio.ln().abs());
    // A time that has only followed the cost is no news.
    let followed = configuration.rows[0].change.ratio().map_or(0.0, f64::ln).max(0.0);
    let least =
        |row: &Row| (LARGE_PERCENT / 100.0).ln_1p() + if row.field.unit == "kB" { 0.0 } else { followed };
    let is_large = |row: &&Row| {
        let worsens = row.change.percent.is_some_and(|change| row.field.worsens(0.0, change));
        worsens && size(row) > least(row) && !row.change.is_within_noise() && is_sizeable(row, configuration)
    };
    let names = configuration.tripped();
    let (tripped, others): (Vec<&Row>, Vec<&Row>) =
        configuration.rows[1..].iter().partition(|row| names.contains(&row.field.name.as_str()));
    let (memory, times): (Vec<&Row>, Vec<&Row>) =
        others.into_iter().filter(is_large).partition(|row| row.field.unit == "kB");
    let largest = times.into_iter().max_by(|a, b| size(a).total_cmp(&size(b)));
    tripped.into_iter().chain(largest).chain(memory).collect()
}

/// System time that goes from 10 to 30 ms in a run of seconds has tripled, and means nothing.
fn is_sizeable(row: &Row, configuration: &Configuration<'_>) -> bool {
    let seconds = |row: &Row| row.mean().filter(|_| row.field.unit == "s");
    let longest = configuration.rows.iter().filter_map(seconds).fold(0.0, f64::max);
    seconds(row).is_none_or(|own| own > longest * LARGE_PERCENT / 100.0)
}

/// With one run on a side, a change is neither within noise nor beyond it.
fn is_beyond_noise(row: &Row) -> bool {
    row.change.shift().is_some() && !row.change.is_within_noise()
}
