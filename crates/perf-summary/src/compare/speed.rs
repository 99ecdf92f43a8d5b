//! How slow the machine was in each run. A slow machine slows most functions alike, and a change of code does not.

/// With fewer samples in any run, a function's cost is mostly chance.
pub const LEAST_SAMPLES: f64 = 5.0;

/// A function that the machine's speed is read from.
pub struct SpeedReference {
    /// For each run, the logarithm of its cost over its mean cost.
    ratios: Vec<f64>,
    weight: f64,
}

/// Which part of the references, in order of their ratios, is averaged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Middle {
    /// All but a median, which up to half of the weight cannot move.
    Narrow,
    /// The central half, which is steadier once the functions that changed are out.
    Wide,
}

impl SpeedReference {
    pub fn new(costs: &[f64], mean_samples: f64) -> Self {
        let mean = costs.iter().sum::<f64>() / costs.len() as f64;
        Self { ratios: costs.iter().map(|cost| (cost / mean).ln()).collect(), weight: mean_samples.sqrt() }
    }

    fn unsteadiness(&self) -> f64 {
        self.ratios.iter().map(|ratio| ratio * ratio).sum()
    }
}

/// Each run's slowness, as a multiple of the usual. `None` without references.
pub fn slowness(mut references: Vec<SpeedReference>, middle: Middle) -> Option<Vec<f64>> {
    // Two cannot outweigh each other, so the one that moved less is believed.
    if let [first, second] = &references[..] {
        references.remove(usize::from(first.unsteadiness() < second.unsteadiness()));
    }
    // None has over a third of the weight, so that one hot function cannot pass its change off as the machine's.
    let all: f64 = references.iter().map(|reference| reference.weight).sum();
    let weight = |reference: &SpeedReference| reference.weight.min((all - reference.weight) / 2.0).max(1.0);
    let of_run = |run: usize| {
        let weights = references.iter().map(|reference| (reference.ratios[run], weight(reference)));
        middle.mean(weights.collect()).exp()
    };
    Some((0..references.first()?.ratios.len()).map(of_run).collect())
}

impl Middle {
    fn mean(self, mut weighted: Vec<(f64, f64)>) -> f64 {
        let share = match self {
            Self::Narrow => 0.1,
            Self::Wide => 0.5,
        };
        weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let whole: f64 = weighted.iter().map(|(_, weight)| weight).sum();
        let (from, to) = (whole * (1.0 - share) / 2.0, whole * (1.0 + share) / 2.0);
        let (mut passed, mut sum) = (0.0_f64, 0.0);
        for (value, weight) in weighted {
            sum += value * ((passed + weight).clamp(from, to) - passed.clamp(from, to));
            passed += weight;
        }
        sum / (to - from)
    }
}
