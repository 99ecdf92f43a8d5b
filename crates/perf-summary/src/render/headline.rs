//! A comparison in one sentence.

use shared::base::text::{counted, excerpt, list};
use shared::experiment::Row;

use crate::compare::{Check, Comparison, Rules, Verdict};
use crate::study::{Configuration, Study};

/// Less of a change in the total is not worth explaining.
const NOTABLE_PERCENT: f64 = 2.0;
/// A field that is not gated makes the headline with more of a change, whatever the threshold.
const LARGE_PERCENT: f64 = 20.0;

pub fn of_study(study: &Study<'_>, rules: &Rules) -> String {
    let verdict = if study.has_regression() { "Regression" } else { "No regression" };
    if let Some(only) = study.single() {
        let verdict = if only.judged.is_some() { verdict } else { "No verdict" };
        return format!("{verdict}: {}.", finding(only, rules));
    }
    let compared = study.configurations.iter().filter(|one| one.judged.is_some());
    let all = counted(compared.clone().count(), "workload");
    let worse: Vec<_> = compared.clone().filter(|one| one.is_regression()).collect();
    let moved: Vec<_> = compared.filter(|one| has_moved(one, rules)).collect();
    match (&worse[..], &moved[..]) {
        ([], []) => format!("{verdict} in {all}."),
        ([], [only]) => format!("{verdict} in {all}; in {}, {}.", only.params.label(), finding(only, rules)),
        ([], _) => {
            format!("{verdict} in {all}, though {} moved.", list(moved.iter().map(|one| one.params.label())))
        }
        ([only], _) => {
            format!("{verdict} in 1 of {all}: in {}, {}.", only.params.label(), finding(only, rules))
        }
        _ => format!(
            "{verdict} in {} of {all}: {}.",
            worse.len(),
            list(worse.iter().map(|one| one.params.label()))
        ),
    }
}

pub fn has_moved(configuration: &Configuration<'_>, rules: &Rules) -> bool {
    let Some((comparison, verdict)) = &configuration.judged else { return false };
    verdict.is_regression()
        || !comparison.changes.standing_out().is_empty()
        || is_beyond_noise(&configuration.rows[0])
        || !notable_fields(configuration, rules).is_empty()
}

pub fn finding(configuration: &Configuration<'_>, rules: &Rules) -> String {
    let Some((comparison, verdict)) = &configuration.judged else {
        return "there is nothing to compare".to_owned();
    };
    let fields = notable_fields(configuration, rules);
    let change = |row: &&Row| {
        let by = row.change.percent.map_or(String::new(), |change| format!(" ({change:+.0}%)"));
        format!("{} went from {} to {}{by}", row.field.name, row.baseline_cell(), row.mean_cell())
    };
    let cost = of_cost(comparison, verdict, &configuration.rows[0]);
    match (&fields.iter().map(change).collect::<Vec<_>>().join(", and ")[..], cost) {
        ("", None) => "no function stands out, and the total cost is much the same".to_owned(),
        ("", Some(cost)) => cost,
        (fields, None) => format!("{fields}, though the cost on the CPU is much the same"),
        (fields, Some(cost)) => format!("{cost}; {fields}"),
    }
}

fn of_cost(comparison: &Comparison<'_>, verdict: &Verdict, total: &Row) -> Option<String> {
    let (net, change) = (comparison.changes.net_percent(), comparison.change_percent());
    let standing_out = comparison.changes.standing_out();
    let is_total_tripped = verdict.tripped.contains(&Check::Total);
    let total_moved =
        format!("the total cost {} by {:.1}%", if change > 0.0 { "rose" } else { "fell" }, change.abs());
    let leading: Vec<_> =
        standing_out.iter().filter(|one| (one.adjusted.change_percent > 0.0) == (net > 0.0)).collect();
    if let [first, others @ ..] = &leading[..] {
        let others = if others.is_empty() {
            String::new()
        } else {
            format!(" and {}", counted(others.len(), "other"))
        };
        let (got, effect) = if net > 0.0 { ("slower", "adding") } else { ("faster", "saving") };
        let size =
            format!("{}{:.1}%", if leading.len() < standing_out.len() { "a net " } else { "" }, net.abs());
        let slower = standing_out.iter().find(|one| net <= 0.0 && one.adjusted.change_percent > 0.0);
        let though = slower.map_or(String::new(), |one| {
            format!(", though {} adds {:.1}%", excerpt(one.function.label()), one.adjusted.change_percent)
        });
        let functions = format!(
            "{}{others} got {got}, {effect} {size} of the run's cost{though}",
            excerpt(first.function.label())
        );
        let is_total_alone = is_total_tripped && !verdict.tripped.contains(&Check::Functions);
        let is_total_news = is_total_alone || (change - net).abs() > LARGE_PERCENT && !is_within_noise(total);
        return Some(if is_total_news { format!("{total_moved}, and {functions}") } else { functions });
    }
    if is_beyond_noise(total) {
        Some(format!("{total_moved}, in all functions alike"))
    } else if is_total_tripped {
        Some(format!("{total_moved}, but no function stands out, so only the machine's speed may differ"))
    } else {
        (change.abs() >= NOTABLE_PERCENT)
            .then(|| format!("only the machine's speed seems to differ (total cost {change:+.1}%)"))
    }
}

/// The fields beside cost that tripped the gate, and of the others memory and the time that worsened most.
pub fn notable_fields<'a>(configuration: &'a Configuration<'_>, rules: &Rules) -> Vec<&'a Row> {
    let Some((comparison, verdict)) = &configuration.judged else { return Vec::new() };
    let is_among = |checks: &[Check], row: &Row| checks.iter().any(|check| check.name() == row.field.name);
    let size = |row: &Row| row.change.ratio().map_or(0.0, |ratio| ratio.ln().abs());
    // A time that has only followed the cost is no news.
    let followed = (comparison.change_percent() / 100.0).ln_1p().max(0.0);
    let least =
        |row: &Row| (LARGE_PERCENT / 100.0).ln_1p() + if row.field.unit == "kB" { 0.0 } else { followed };
    let is_large = |row: &&Row| {
        let worsens = row.change.percent.is_some_and(|change| row.field.worsens(0.0, change));
        worsens && size(row) > least(row) && !is_within_noise(row) && is_sizeable(row, configuration)
    };
    let others = &configuration.rows[1..];
    let ungated = others.iter().filter(|row| !is_among(&rules.checks, row)).filter(is_large);
    let (memory, times): (Vec<&Row>, Vec<&Row>) = ungated.partition(|row| row.field.unit == "kB");
    let largest = times.into_iter().max_by(|a, b| size(a).total_cmp(&size(b)));
    others.iter().filter(|row| is_among(&verdict.tripped, row)).chain(largest).chain(memory).collect()
}

/// System time that goes from 10 to 30 ms in a run of seconds has tripled, and means nothing.
fn is_sizeable(row: &Row, configuration: &Configuration<'_>) -> bool {
    let seconds = |row: &Row| row.mean().filter(|_| row.field.unit == "s");
    let longest = configuration.rows.iter().filter_map(seconds).fold(0.0, f64::max);
    seconds(row).is_none_or(|own| own > longest * LARGE_PERCENT / 100.0)
}

fn is_within_noise(row: &Row) -> bool {
    row.change.is_within_noise()
}

/// With one run on a side, a change is neither within noise nor beyond it.
fn is_beyond_noise(row: &Row) -> bool {
    row.change.p_value.is_some() && !row.change.is_within_noise()
}
