//! Verdicts on runs whose intervals are known from the t table.

use anyhow::Result;
use shared::base::Warnings;
use shared::experiment::{Field, Gate, Gating, Params, Row, Summary, Verdict};
use shared::number::statistics::{Moments, Observation, Sample};

const QUIET: [f64; 5] = [1.0, 1.01, 0.99, 1.005, 0.995];

fn time() -> Field {
    Field::new("time", "s").steady(true)
}

fn row(field: Field, before: &[f64], after: &[f64]) -> Row {
    let [before, after] = [before, after].map(|side| Sample::of(side.iter().copied()));
    Row::new(Params::default(), field, after, before, false)
}

fn judge(rows: Vec<Row>, gating: impl Fn(&Field) -> Gating) -> Result<Gate> {
    let (fields, mut warnings) = (vec![rows[0].field.clone()], Warnings::default());
    let summary = Summary::of_rows(rows, fields, Some(Vec::new()), &mut warnings);
    Gate::of(&summary, 5.0, gating, &mut warnings)
}

fn gate(before: &[f64], after: &[f64]) -> Gate {
    judge(vec![row(time(), before, after)], |_| Gating::Required).unwrap()
}

fn verdict(before: &[f64], after: &[f64]) -> Verdict {
    gate(before, after).verdict()
}

fn times(factor: f64) -> [f64; 5] {
    QUIET.map(|time| time * factor)
}

#[test]
fn a_pass_rules_the_threshold_out_and_a_regression_rules_no_change_out() {
    // The logarithms' error is 0.5%, and t for 8 degrees of freedom is 3.355: 1.69% to each side.
    assert_eq!(verdict(&QUIET, &times(1.032)), Verdict::Pass);
    assert_eq!(verdict(&QUIET, &times(1.034)), Verdict::Inconclusive);
    assert_eq!(verdict(&QUIET, &times(1.05)), Verdict::Inconclusive);
    assert_eq!(verdict(&QUIET, &times(1.051)), Verdict::Regression);
    assert_eq!(gate(&QUIET, &QUIET).sentence(), "No regression beyond 5% in time.");
    assert_eq!(gate(&QUIET, &times(1.1)).sentence(), "Regression beyond 5%: time +10.0% (+8.2 to +11.9).");
    // 0.96% is left to the threshold. Ten runs have 2.878 times 0.354%, and eleven 2.845 times 0.337%.
    let open = gate(&QUIET, &times(1.04)).sentence();
    assert!(
        open.starts_with("Inconclusive: time +4.0% (+2.3 to +5.8), so a rise of 5.8% cannot be"),
        "{open}"
    );
    assert!(["about 11 runs", "about 12 runs"].iter().any(|runs| open.contains(runs)), "{open}");
}

#[test]
fn a_field_that_should_rise_trips_when_it_falls() {
    let verdict = |factor| {
        let rate = row(Field::new("rate", "").higher_is_better(true), &QUIET, &times(factor));
        judge(vec![rate], |_| Gating::Required).unwrap().verdict()
    };
    assert_eq!([2.0, 0.96, 0.9].map(verdict), [Verdict::Pass, Verdict::Inconclusive, Verdict::Regression]);
}

#[test]
fn a_stray_run_hides_nothing_and_earns_no_pass() {
    let hidden = gate(&[1.0, 1.01, 0.99, 1.0, 3.0], &times(1.5));
    assert!(hidden.sentence().ends_with("without its stray runs."), "{}", hidden.sentence());
    assert_eq!(verdict(&QUIET, &[1.0, 1.01, 0.99, 1.0, 2.5]), Verdict::Inconclusive);
    assert_eq!(verdict(&[1.0, 1.01, 0.99, 1.0, 3.0], &times(1.04)), Verdict::Inconclusive);
}

#[test]
fn one_run_trips_only_from_outside_the_spread_and_never_passes() {
    let noisy = [0.9, 0.95, 1.0, 1.2, 1.25];
    assert_eq!([0.5, 1.3].map(|run| verdict(&noisy, &[run])), [Verdict::Inconclusive; 2]);
    assert_eq!([verdict(&noisy, &[2.0]), verdict(&[0.5], &noisy)], [Verdict::Regression; 2]);
    assert_eq!(
        [verdict(&[1.0], &[1.05]), verdict(&[1.0], &[1.06])],
        [Verdict::Inconclusive, Verdict::Regression]
    );
}

#[test]
fn a_sweep_buys_no_more_false_alarms() {
    // The logarithms differ by 4.88 errors, for which p with 4 degrees of freedom is 0.008.
    let slower = row(time(), &[0.98, 1.0, 1.02], &[0.98, 1.0, 1.02].map(|time| time * 1.083));
    assert_eq!(judge(vec![slower.clone()], |_| Gating::Required).unwrap().verdict(), Verdict::Regression);
    let sweep = judge(vec![slower, row(time(), &QUIET, &QUIET)], |_| Gating::Required).unwrap();
    assert_eq!(sweep.verdict(), Verdict::Inconclusive);
}

#[test]
fn what_is_not_sure_but_looks_very_bad_is_alarming() {
    assert!(gate(&[1.0, 2.0], &[2.0, 3.0]).alarming().is_some());
    assert!(gate(&[1.0, 2.0], &[2.0, 2.4]).alarming().is_none());
    assert!(gate(&[1.0, 1.01, 0.99, 1.02, 9.0], &[2.0, 2.6, 1.5, 3.5, 1.2]).alarming().is_some());
}

#[test]
fn a_pass_is_about_the_mean_where_some_runs_are_slow() {
    // The mean is 4.6% up, and known to 7%. The geometric mean is 1.1% down.
    let after: Vec<f64> = (0..200).map(|run| if run % 10 < 7 { 0.8 } else { 1.62 }).collect();
    assert_eq!(verdict(&QUIET.repeat(40), &after), Verdict::Inconclusive);
}

#[test]
fn broken_runs_never_pass() {
    let error = |row, gating| judge(vec![row], move |_| gating).unwrap_err().to_string();
    assert!(error(row(time(), &QUIET, &[]), Gating::Required).contains("only the baseline"));
    assert!(error(row(time(), &QUIET, &[]), Gating::IfMeasured).contains("nothing to judge"));
    assert!(error(row(time(), &QUIET, &QUIET), Gating::Off).contains("nothing to judge"));
    assert!(error(row(time(), &[0.0; 2], &[0.0; 2]), Gating::Required).contains("it is 0"));
    let reference = Row { is_reference: true, ..row(time(), &QUIET, &QUIET) };
    assert!(error(reference, Gating::Required).contains("the same files"));
    assert_eq!(
        [0.03, 0.2].map(|factor| verdict(&QUIET, &times(factor))),
        [Verdict::Inconclusive, Verdict::Pass]
    );
}

#[test]
fn a_count_may_be_zero() {
    let verdict = |after: &[f64]| {
        judge(vec![row(Field::new("faults", ""), &[0.0; 3], after)], |_| Gating::Required).unwrap().verdict()
    };
    let sides = [&[0.0; 3], &[0.0, 0.0, 1.0], &[100.0, 101.0, 99.0]];
    assert_eq!(
        sides.map(|after| verdict(after)),
        [Verdict::Pass, Verdict::Inconclusive, Verdict::Regression]
    );
}

#[test]
fn an_advisory_field_can_trip_but_its_noise_holds_back_no_pass() {
    let gate = |after: &[f64]| {
        let rows = vec![row(time(), &QUIET, &QUIET), row(Field::new("wall", "s"), &QUIET, after)];
        judge(rows, |field| if field.name == "wall" { Gating::Advisory } else { Gating::Required }).unwrap()
    };
    let noisy = gate(&[0.9, 1.0, 1.1]).sentence();
    assert!(
        noisy.starts_with("No regression beyond 5% in time. Too noisy to judge: wall, where a rise"),
        "{noisy}"
    );
    assert_eq!(gate(&times(1.2)).verdict(), Verdict::Regression);
}

#[test]
fn pairs_see_through_the_machines_noise_but_pass_no_slowdown_of_some_runs() {
    let verdict = |factor: fn(u32) -> f64| {
        let side = |factor: fn(u32) -> f64| {
            let time = |round: u32| f64::from(1 + round % 3) * factor(round);
            Sample::of(
                (0..20).map(|round| Observation { moments: Moments::one(time(round)), round: Some(round) }),
            )
        };
        let row = Row::new(Params::default(), time(), side(factor), side(|_| 1.0), false);
        judge(vec![row], |_| Gating::Required).unwrap().verdict()
    };
    assert_eq!([verdict(|_| 1.04), verdict(|_| 1.06)], [Verdict::Pass, Verdict::Regression]);
    assert_ne!(verdict(|round| if round % 5 == 0 { 2.5 } else { 1.0 }), Verdict::Pass);
}
