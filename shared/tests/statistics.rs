//! Statistics against textbook values, and users' expressions against arithmetic.

use shared::number::expression::{Expression, Metric, NoValue};
use shared::number::quantity;
use shared::number::statistics::{
    Change, Moments, Observation, Sample, change_percent, geometric_mean, holm, median, outliers,
};

fn sample(values: &[f64]) -> Moments {
    Moments::of(values.iter().copied()).unwrap()
}

fn welch_p_value(before: Moments, after: Moments) -> Option<f64> {
    Change::of_moments(before, after).p_value
}

#[track_caller]
fn assert_near(value: Option<f64>, expected: f64, share: f64) {
    assert!(
        value.is_some_and(|value| (value - expected).abs() <= share * expected),
        "{value:?} is not {expected}"
    );
}

#[test]
fn the_deviation_is_the_samples_and_survives_large_counts() {
    let values = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0];
    let small = sample(&values);
    assert_eq!((small.n(), small.mean(), small.min(), small.max()), (8, 5.0, Some(2.0), Some(9.0)));
    assert_near(small.stddev(), (32.0f64 / 7.0).sqrt(), 1e-12);
    assert_near(sample(&values.map(|value| value + 1e12)).stddev(), (32.0f64 / 7.0).sqrt(), 1e-4);
    assert_eq!((sample(&[0.1; 3]).stddev(), Moments::one(1.0).stddev()), (Some(0.0), None));
}

#[test]
fn reported_runs_pool_like_the_runs_themselves() {
    // 1, 2, 3 and then 10: the mean is 4, and the squares add up to 9 + 4 + 1 + 36.
    let pooled = Moments::pooled([Moments::reported(3, 2.0, 1.0), Moments::one(10.0)]).unwrap();
    assert_eq!((pooled.n(), pooled.mean(), pooled.min()), (4, 4.0, None));
    assert_near(pooled.stddev(), (50.0f64 / 3.0).sqrt(), 1e-12);
    assert_eq!(
        Moments::pooled([Moments::without_spread(3, 2.0), Moments::one(10.0)]).unwrap().stddev(),
        None
    );
}

#[test]
fn welch_agrees_with_the_t_table_and_scipy() {
    // Two sides of n runs with deviation 1 have 2n - 2 degrees of freedom.
    for (n, t, p) in [(2, 4.303, 0.05), (3, 4.604, 0.01), (6, 2.228, 0.05), (16, 3.646, 0.001)] {
        let gap = t * (2.0 / n as f64).sqrt();
        assert_near(welch_p_value(Moments::reported(n, 0.0, 1.0), Moments::reported(n, gap, 1.0)), p, 1e-3);
    }
    let unequal = welch_p_value(sample(&[490.0, 500.0]), sample(&[370.0, 375.0, 380.0]));
    assert_near(unequal, 0.004982171956569158, 1e-9);
    assert_eq!(welch_p_value(sample(&[1.0]), sample(&[1.0, 2.0])), None);
    assert_eq!(welch_p_value(sample(&[1.0, 1.0]), sample(&[1.0, 1.0])), Some(1.0));
    assert_eq!(welch_p_value(sample(&[1.0, 1.0]), sample(&[2.0, 2.0])), Some(0.0));
}

#[test]
fn the_interval_allows_for_the_error_of_both_means() {
    // Its ends are the ratios r at which (220 - 200 r) / sqrt(1.5 + 1.5 r²) is t: 3.1693 for 10 degrees of freedom.
    let change = Change::of_moments(Moments::reported(6, 200.0, 3.0), Moments::reported(6, 220.0, 3.0));
    let t_at = |percent: f64| (20.0 - 2.0 * percent) / (1.5 + 1.5 * (1.0 + percent / 100.0).powi(2)).sqrt();
    let interval = change.interval.unwrap();
    assert_near(Some(t_at(interval.low)), 3.1693, 1e-4);
    assert_near(Some(-t_at(interval.high)), 3.1693, 1e-4);
    // A baseline that is known to 10% leaves a tenfold rise open by about as much.
    let large = Change::of_moments(Moments::reported(6, 1.0, 0.06), Moments::reported(6, 10.0, 0.0));
    assert!(
        large.interval.is_some_and(|interval| interval.low < 820.0 && interval.high > 1000.0),
        "{large:?}"
    );
}

#[test]
fn runs_of_the_same_rounds_are_compared_as_pairs() {
    let side = |factor: f64, first: u32| {
        let run = |(time, round): (f64, u32)| Observation {
            moments: Moments::one(time * factor),
            round: Some(round),
        };
        Sample::of([1.0, 3.0, 2.0, 5.0].into_iter().zip(first..).map(run)).unwrap()
    };
    let interval = Change::between(&side(1.0, 0), &side(1.01, 0)).interval.unwrap();
    assert!(interval.low > 0.999 && interval.high < 1.001, "{interval:?}");
    assert!(Change::between(&side(1.0, 0), &side(1.01, 1)).is_within_noise());
}

#[test]
fn holm_multiplies_by_the_rank_and_never_steps_down() {
    assert_eq!(holm(&[0.01, 0.04, 0.03, 0.005]), [0.03, 0.06, 0.06, 0.02]);
    assert_eq!(holm(&[0.6, 0.9]), [1.0, 1.0]);
}

#[test]
fn means_and_changes_that_do_not_exist_are_none() {
    assert_near(geometric_mean([2.0, 8.0]), 4.0, 1e-12);
    assert_eq!([geometric_mean([]), geometric_mean([2.0, 0.0]), geometric_mean([2.0, -1.0])], [None; 3]);
    assert_eq!([median([3.0, 1.0, 2.0]), median([4.0, 1.0]), median([])], [Some(2.0), Some(2.5), None]);
    let changes = [(4.0, 5.0), (0.0, 0.0), (0.0, 1.0), (-4.0, -3.0)].map(|(a, b)| change_percent(a, b));
    assert_eq!(changes, [Some(25.0), Some(0.0), None, Some(25.0)]);
}

#[test]
fn an_outlier_is_far_from_both_the_median_and_the_spread() {
    assert_eq!(outliers(&[10.0, 2.0, 10.1]), [1]);
    assert_eq!(outliers(&[10.0, 10.1, 9.9, 2.0, 3.0]), [3, 4]);
    assert_eq!(outliers(&[10.0, 12.0, 14.0, 9.0, 2.0]), [4]);
    for usual in [&[10.0, 10.0, 12.4][..], &[10.0, 2.0], &[10.0, 11.0], &[0.0, 0.0, 3.0], &[1.0, 2.0, 4.0]] {
        assert_eq!(outliers(usual), [0; 0], "{usual:?}");
    }
}

#[test]
fn quantities_show_the_digits_that_mean_something() {
    assert_eq!(quantity::text(495.0, Some(7.07), "msec"), "495 ± 7 ms");
    assert_eq!(quantity::text(0.2229, Some(0.0312), "s"), "223 ± 31 ms");
    assert_eq!(quantity::text(1.5e9, None, "ns"), "1.500 s");
    assert_eq!(quantity::text(3.214e9, Some(2.2e7), ""), "3.21G ± 0.02G");
    assert_eq!(quantity::text(0.00000844, None, "s/op"), "8.440 µs/op");
    assert_eq!(quantity::text(2560.0, None, "KiB"), "2.500 MiB");
    assert_eq!(quantity::text(25742.0, None, ""), "25742");
    assert_eq!(quantity::text(0.00042, None, "%"), "0.0004200%");
}

fn value(text: &str) -> Result<f64, NoValue> {
    let expression: Expression = text.parse().unwrap();
    let known = [("a", 6.0), ("cpu/event=1,umask=2/", 4.0), ("zero", 0.0)];
    expression.evaluate(|at| {
        known.iter().find(|(name, _)| *name == expression.names()[at]).map(|(_, value)| *value)
    })
}

#[test]
fn expressions_are_worked_out_as_written() {
    assert_eq!(value("2 + 3*{a}/( {cpu/event=1,umask=2/} - -2 )"), Ok(5.0));
    assert_eq!(value("1e9/2E+3/5e-1-{a}-{a}"), Ok(999_988.0));
    // As Python prints 1/3*100 and 100*1/3.
    assert_eq!([value("1/3*100"), value("100*1/3")], [Ok(33.33333333333333), Ok(33.333333333333336)]);
    assert_eq!(value("{a}+{other}"), Err(NoValue::Missing(1)));
    assert_eq!(value("1/(1/{zero})"), Err(NoValue::DivisionByZero));
    assert_eq!(value("1e300*1e300"), Err(NoValue::Overflow));
}

#[test]
fn a_malformed_metric_says_where() {
    let deep = format!("X={}1", "(".repeat(100_000));
    for (text, message) in [
        ("X=2*cycles", "in braces at character 5, where 'cycles' begins"),
        ("X={a} {b}", "at character 7"),
        ("é=({a}", "or ) at the end (character 7)"),
        ("X={a/{b}", "a name and its } at character 4"),
        ("X=1.2.3", "at character 3"),
        ("X=", "at the end"),
        ("{a}/{cpu/event=1/}", "NAME=EXPRESSION"),
        (&deep, "500 operands"),
    ] {
        let error = text.parse::<Metric>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
