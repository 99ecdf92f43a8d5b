//! `-r auto` on made-up rounds whose true change is known: stopping early must raise no false alarms.

use fastrand::Rng;
use shared::experiment::{Field, Gate, Gating, Item, Params, Row, Verdict};
use shared::number::statistics::{Moments, Observation, Sample};
use shared::runner::stopping::Tally;
use shared::runner::{Goal, Repeat, Side};

const TRIALS: usize = 200;
/// The rounds that a budget has room for.
const BUDGET: u32 = 150;

/// All in percent. The machine's own speed moves by 20% from one round to the next.
#[derive(Clone, Copy)]
struct Truth {
    cpu_change: f64,
    wall_change: f64,
    /// Of one pair's ratio. Every twentieth pair has four times as much.
    pair_noise: f64,
}

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// The verdict of `--together -r auto`, and after how many rounds.
fn trial(rng: &mut Rng, truth: Truth, threshold: f64) -> (Verdict, u32) {
    let fields =
        vec![(Field::new("cpu", "s"), Gating::Required), (Field::new("wall", "s"), Gating::Advisory)];
    let goal = Goal { fields, threshold_percent: Some(threshold) };
    let (mut tally, mut round) = (Tally::new(&goal, 1, true), 0);
    let mut seen: [[Vec<Observation>; 2]; 2] = Default::default();
    while let Some(is_together) = tally.next_round(Repeat::Auto, round >= BUDGET) {
        round += 1;
        let (field, change, noise) = match is_together {
            true => (0, truth.cpu_change, truth.pair_noise * if rng.u8(..20) == 0 { 4.0 } else { 1.0 }),
            false => (1, truth.wall_change, 12.0),
        };
        let old = (0.2 * normal(rng)).exp();
        let new = old * (1.0 + change / 100.0) * (noise / 100.0 * normal(rng)).exp();
        for (side, value) in [(Side::New, new), (Side::Baseline, old)] {
            tally.add(0, side, round, &[0, 1].map(|own| (own == field).then_some(value)));
            seen[field][side as usize].push(Observation { moments: Moments::one(value), round: Some(round) });
        }
        tally.end_round(is_together);
        if tally.look() {
            break;
        }
    }
    let items = goal.fields.iter().zip(seen).map(|((field, gating), [new, old])| {
        let row = Row::new(Params::default(), field.clone(), Sample::of(new), Sample::of(old), false);
        let mut item = Item::of(&row, threshold).unwrap();
        item.is_advisory = *gating == Gating::Advisory;
        item
    });
    (Gate::new(items.collect()).unwrap().verdict(), round)
}

/// The percentages of passes and of regressions, and the median of the rounds.
fn rates(cpu_change: f64, wall_change: f64, pair_noise: f64, threshold: f64) -> (f64, f64, u32) {
    let (mut rng, truth) = (Rng::with_seed(1), Truth { cpu_change, wall_change, pair_noise });
    let mut trials: Vec<_> = (0..TRIALS).map(|_| trial(&mut rng, truth, threshold)).collect();
    trials.sort_by_key(|(_, rounds)| *rounds);
    let percent = |wanted| {
        trials.iter().filter(|(verdict, _)| *verdict == wanted).count() as f64 * 100.0 / TRIALS as f64
    };
    (percent(Verdict::Pass), percent(Verdict::Regression), trials[TRIALS / 2].1)
}

#[test]
fn an_unchanged_program_raises_no_more_alarms_than_one_look_would() {
    for (pair_noise, threshold) in [(1.0, 0.5), (7.0, 0.5), (1.0, 0.0)] {
        let (_, alarms, _) = rates(0.0, 0.0, pair_noise, threshold);
        assert!(alarms <= 1.0, "{alarms}% at a noise of {pair_noise}% and a threshold of {threshold}%");
    }
}

#[test]
fn a_change_just_under_the_threshold_is_not_caught_straying_past_it() {
    let (_, alarms, _) = rates(4.0, 0.0, 2.0, 5.0);
    assert!(alarms <= 1.0, "{alarms}%");
}

#[test]
fn a_change_just_past_the_threshold_does_not_pass() {
    let (passes, ..) = rates(5.2, 5.2, 2.0, 5.0);
    assert!(passes <= 1.0, "{passes}%");
}

#[test]
fn one_percent_is_resolved_well_within_the_budget() {
    let (passes, _, rounds) = rates(0.0, 0.0, 1.0, 0.5);
    assert!(passes >= 90.0 && rounds < BUDGET * 2 / 3, "{passes}% after {rounds} rounds");
    let (passes, alarms, rounds) = rates(1.0, 1.0, 1.0, 0.5);
    assert!(passes == 0.0 && alarms >= 95.0 && rounds < BUDGET * 2 / 3, "{alarms}% after {rounds} rounds");
}

#[test]
fn waiting_trips_the_gate_although_the_pairs_pass() {
    let (_, alarms, _) = rates(0.0, 40.0, 1.0, 5.0);
    assert!(alarms >= 95.0, "{alarms}%");
    // Three rounds alone would hardly ever show this one.
    let (_, alarms, _) = rates(0.0, 20.0, 1.0, 5.0);
    assert!(alarms >= 70.0, "{alarms}%");
}

#[test]
fn a_mean_is_measured_until_it_is_known_to_one_percent() {
    let goal = Goal { fields: vec![(Field::new("wall", "s"), Gating::IfMeasured)], threshold_percent: None };
    let rounds = |spread: f64| {
        let mut tally = Tally::new(&goal, 1, false);
        (1..).find(|&round| {
            tally.add(0, Side::New, round, &[Some(if round % 2 == 0 { 1.0 + spread } else { 1.0 - spread })]);
            tally.end_round(false);
            tally.look()
        })
    };
    assert_eq!(rounds(0.001), Some(10));
    // 2.6 standard errors of 5% are 1% at 169 runs, and looks are 5% apart.
    assert!((169..=180).contains(&rounds(0.05).unwrap()));
}
