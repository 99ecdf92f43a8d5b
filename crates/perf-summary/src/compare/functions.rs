//! Which functions stand out once the machine's speed is taken out, and what they add together.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use shared::number::statistics::Interval;

use super::noise::{Costs, Difference, Noise};
use super::{DEVIATIONS, Matching, ScaledRecording, mean, totals};
use crate::model::{Function, UNRESOLVED, Weight, merged};

/// The half-width of a 99% interval, in standard errors.
const SURE: f64 = 2.576;
/// With fewer busy functions, a change in one cannot be told from one in the machine's speed.
const LEAST_REFERENCES: usize = 3;
/// A function changed "by as much" as another if their changes differ by less than this part.
const AS_MUCH: f64 = 1.0 / 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Design {
    /// Whether each new run ran together with the baseline's run at the same position.
    pub is_paired: bool,
    /// How many comparisons are made at once.
    pub comparisons: usize,
}

#[derive(Debug)]
pub struct Changes {
    /// By the difference in cost, largest first.
    pub all: Vec<FunctionChange>,
    /// Of each run, the baseline's last.
    pub slowness: Vec<f64>,
    pub net: Net,
    /// Whether enough functions have samples to show the machine's speed.
    pub shows_speed: bool,
    /// How many standard errors a function's change must span.
    deviations: f64,
}

/// Costs and samples are means over a side's runs.
#[derive(Debug)]
pub struct FunctionChange {
    pub function: Function,
    pub baseline_samples: Option<f64>,
    pub samples: Option<f64>,
    pub baseline_cost: f64,
    pub cost: f64,
    pub adjusted: Difference,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    WithinNoise,
    StandsOut,
    /// Within noise, but it changed by as much as a function that came or went: its caller, after inlining.
    Counterpart,
}

/// The functions that stand out and their counterparts together, in percent of the baseline's total.
#[derive(Clone, Copy, Debug)]
pub struct Net {
    pub percent: f64,
    /// The half-width of their own interval.
    pub margin: f64,
    /// Whether a function is gone or has a counterpart, as after inlining or a rename.
    pub has_moved: bool,
    /// The largest fall and rise that any one other function may hide.
    pub unnamed_fall: f64,
    pub unnamed_rise: f64,
}

#[derive(Default)]
struct Sums {
    costs: Costs,
    /// Of the new runs, and of the baseline's.
    samples: [f64; 2],
}

impl Changes {
    /// Every run must have a [`ScaledRecording::total`].
    pub fn new(
        runs: &[ScaledRecording<'_>],
        baseline: &[ScaledRecording<'_>],
        matching: &Matching,
        design: Design,
    ) -> Self {
        let both = [runs, baseline].concat();
        let (mut kept, mut left_out): (IndexMap<Function, Sums, RandomState>, _) = Default::default();
        for (position, run) in both.iter().enumerate() {
            let add = |all: &mut IndexMap<Function, Sums, RandomState>, own: Vec<(&Function, Weight)>| {
                let own: Vec<_> =
                    merged(own.into_iter().map(|(function, weight)| (matching.key(function), weight)));
                for (function, weight) in own {
                    let sums = all.entry(function).or_default();
                    sums.costs.add(position, run.cost(weight));
                    sums.samples[usize::from(position >= runs.len())] += weight.samples as f64;
                }
            };
            let profile = &run.recording.profile;
            add(&mut kept, profile.own_costs());
            if let Some(cost) = run.unsampled_cost() {
                let kernel = Function { module: Some("[kernel]".into()), name: Some(UNRESOLVED.into()) };
                kept.entry(kernel).or_default().costs.add(position, cost);
            }
            add(
                &mut left_out,
                profile.left_out.iter().map(|(function, weight)| (function, *weight)).collect(),
            );
        }

        // The tail of the normal distribution beyond this is as much smaller as there are more comparisons.
        let widened = |errors: f64| (errors.powi(2) + 2.0 * (design.comparisons as f64).ln()).sqrt();
        let deviations = widened(DEVIATIONS);
        let stands_out = |one: Difference| one.change_percent.abs() > deviations * one.error_percent;
        let costs: Vec<&Costs> = kept.values().chain(left_out.values()).map(|sums| &sums.costs).collect();
        let noise = Noise::new(&both, runs.len(), design.is_paired, &costs, stands_out);
        let shows_speed = costs.iter().filter_map(|costs| noise.reference(costs)).count() >= LEAST_REFERENCES;

        let sample_counts = [runs, baseline].map(|side| {
            side.iter().all(|run| run.recording.profile.columns.samples).then_some(side.len() as f64)
        });
        let change = |(function, sums): (&Function, &Sums)| {
            let ([cost, baseline_cost], adjusted) = (noise.means(&sums.costs), noise.difference(&sums.costs));
            let [samples, baseline_samples] =
                [0, 1].map(|side| Some(sums.samples[side] / sample_counts[side]?));
            let role = if stands_out(adjusted) { Role::StandsOut } else { Role::WithinNoise };
            FunctionChange {
                function: function.clone(),
                baseline_samples,
                samples,
                baseline_cost,
                cost,
                adjusted,
                role,
            }
        };
        let mut all: Vec<FunctionChange> = kept.iter().map(change).collect();
        let total = |side| mean(&totals(side));
        mark_counterparts(&mut all, design.is_paired.then(|| (total(runs) / total(baseline) - 1.0) * 100.0));
        let net = Net::new(&all, kept.into_values().map(|sums| sums.costs), &noise, widened(SURE));
        let size = |change: &FunctionChange| (change.cost - change.baseline_cost).abs();
        all.sort_by(|a, b| size(b).total_cmp(&size(a)));
        Self { all, slowness: noise.slowness, net, shows_speed, deviations }
    }

    /// Those that stand out first, and each kind by its adjusted change.
    pub fn ranked(&self) -> Vec<&FunctionChange> {
        let mut ranked: Vec<&FunctionChange> = self.all.iter().collect();
        ranked.sort_by(|a, b| b.stands_out().cmp(&a.stands_out()).then(b.size().total_cmp(&a.size())));
        ranked
    }

    pub fn standing_out(&self) -> Vec<&FunctionChange> {
        self.ranked().into_iter().take_while(|change| change.stands_out()).collect()
    }

    /// It leaves out zero if, and only if, the function stands out.
    pub fn interval(&self, change: &FunctionChange) -> Option<Interval> {
        let Difference { change_percent, error_percent, .. } = change.adjusted;
        let margin = self.deviations * error_percent;
        margin.is_finite().then_some(Interval { low: change_percent - margin, high: change_percent + margin })
    }
}

impl FunctionChange {
    pub fn stands_out(&self) -> bool {
        self.role == Role::StandsOut
    }

    pub fn size(&self) -> f64 {
        self.adjusted.change_percent.abs()
    }

    fn came_or_went(&self) -> bool {
        self.stands_out() && (self.cost == 0.0 || self.baseline_cost == 0.0)
    }
}

impl Net {
    /// `costs` are those of `all`, and the margin is `errors` standard errors.
    fn new(all: &[FunctionChange], costs: impl Iterator<Item = Costs>, noise: &Noise, errors: f64) -> Self {
        let is_named = |change: &FunctionChange| change.role != Role::WithinNoise;
        let named = || all.iter().filter(|change| is_named(change));
        let has_moved = named().any(|change| change.cost == 0.0 || change.role == Role::Counterpart);
        let error = if has_moved {
            // The same work under another name varies as one function does.
            let costs = all.iter().zip(costs).filter(|(change, _)| is_named(change));
            noise.difference(&Costs::sum(costs.map(|(_, costs)| costs))).error_percent
        } else {
            named().fold(0.0, |error, change| change.adjusted.error_percent.hypot(error))
        };
        let unnamed = |sign: f64| {
            let others = all.iter().filter(|change| !is_named(change)).map(|change| change.adjusted);
            others.map(|one| sign * one.change_percent + SURE * one.error_percent).fold(0.0, f64::max)
        };
        Self {
            percent: named().fold(0.0, |net, change| net + change.adjusted.change_percent),
            margin: errors * error,
            has_moved,
            unnamed_fall: unnamed(-1.0),
            unnamed_rise: unnamed(1.0),
        }
    }

    pub fn is_beyond_noise(self) -> bool {
        self.percent.abs() > self.margin
    }

    /// Whether these functions make up most of a rise, or no other function can make up much of the rest.
    pub fn explains(self, rise_percent: f64) -> bool {
        let rest = rise_percent - self.percent;
        rest < rise_percent / 3.0 || self.unnamed_rise < rest * 2.0 / 3.0
    }

    pub fn low(self) -> f64 {
        // That another function may have fallen unseen takes nothing from those that surely rose.
        self.percent - if self.margin > 0.0 { self.margin } else { self.unnamed_fall }
    }

    pub fn high(self) -> f64 {
        self.percent + self.margin.hypot(self.unnamed_rise)
    }
}

/// A small function that comes or goes stands out, but the same change is within the noise of its large caller.
/// `total_percent` is the change of the total, where pairs have measured it.
fn mark_counterparts(all: &mut [FunctionChange], total_percent: Option<f64>) {
    let sum = |is_counted: fn(&FunctionChange) -> bool| -> f64 {
        all.iter().filter(|change| is_counted(change)).map(|change| change.adjusted.change_percent).sum()
    };
    let (moved, net) = (sum(FunctionChange::came_or_went), sum(FunctionChange::stands_out));
    // A counterpart that stands out itself has evened the net change already.
    if (net - moved).abs() > AS_MUCH * moved.abs() {
        return;
    }
    // Cost that shows in the total has not moved: it is new, or gone.
    if total_percent.is_some_and(|total| (total - moved).abs() < total.abs()) {
        return;
    }
    let rest = |change: &FunctionChange| (change.adjusted.change_percent + moved).abs();
    let others = all.iter_mut().filter(|change| !change.stands_out() && rest(change) < AS_MUCH * moved.abs());
    if let Some(counterpart) = others.min_by(|a, b| rest(a).total_cmp(&rest(b))) {
        counterpart.role = Role::Counterpart;
    }
}
