//! The samples of several repeats together.

use anyhow::{Result, bail};

use super::inclusive::Total;
use super::profile::Basis;
use super::weight::merged;
use super::{Columns, Inclusive, Profile, Recording, Sums, WHOLE_SHARE, Weight, Weighting, event};

/// Runs whose periods differ by less than this part were sampled at one rate.
const PERIODS_AGREE_WITHIN: f64 = 0.001;

pub fn are_one_rate(periods: impl Iterator<Item = f64> + Clone) -> bool {
    periods.clone().fold(0.0, f64::max)
        <= (1.0 + PERIODS_AGREE_WITHIN) * periods.fold(f64::INFINITY, f64::min)
}

impl Profile {
    /// Each repeat weighs as much as it cost, whatever its sampling rate.
    pub fn pooled(recordings: &[&Recording]) -> Result<Option<Self>> {
        let Some(Recording { profile: first, .. }) = recordings.first() else { return Ok(None) };
        check_alike(recordings)?;
        let each = || recordings.iter().map(|recording| &recording.profile);
        let has_even_periods = each().all(|profile| profile.has_even_periods)
            && are_one_rate(recordings.iter().filter_map(|recording| recording.period()));
        let basis = match first.basis {
            basis if each().any(|profile| profile.basis != basis) => Basis::Share,
            Basis::Samples if first.weighting == Weighting::Natural && !has_even_periods => Basis::Share,
            basis => basis,
        };

        // Percentages of different wholes cannot be added, so each becomes a share of all repeats.
        let parts = parts(recordings);
        let converted = || {
            each().zip(&parts).map(|(profile, &part)| {
                let share =
                    move |weight| (profile.percent(weight) / 100.0 * part * WHOLE_SHARE as f64).round();
                (profile, part, move |weight: Weight| Weight { share: share(weight) as u64, ..weight })
            })
        };
        let (mut sums, mut totals, mut callers) = (Sums::default(), Vec::new(), Vec::new());
        for (profile, part, convert) in converted() {
            sums.append(&profile.sums, convert);
            callers.extend(
                profile.callers.iter().flatten().map(|(caller, sum)| (caller.clone(), convert(*sum))),
            );
            let Some(inclusive) = &profile.inclusive else { continue };
            let of_column = |weight: Weight| {
                let share = weight.share as f64 / profile.hundred_percent.share as f64 * part;
                Weight { share: (share * WHOLE_SHARE as f64).round() as u64, ..weight }
            };
            totals.extend(inclusive.rows.iter().map(|(place, total)| {
                let weight =
                    if inclusive.is_from_column { of_column(total.weight) } else { convert(total.weight) };
                (place.clone(), Total { weight, ..*total })
            }));
        }
        let sum = |weight: fn(&Self) -> Option<Weight>| -> Option<Weight> {
            converted().map(|(profile, _, convert)| weight(profile).map(convert)).sum()
        };
        Ok(Some(Self {
            columns: Columns { period: each().all(|profile| profile.columns.period), ..first.columns },
            total: sum(|profile| Some(profile.total)).unwrap_or_default(),
            whole: sum(|profile| profile.whole),
            hundred_percent: sum(|profile| Some(profile.hundred_percent)).unwrap_or_default(),
            has_even_periods,
            basis,
            weighting: first.weighting,
            event_count: None,
            sums: Sums { thread_modules: merged(sums.thread_modules), functions: merged(sums.functions) },
            rows: Vec::new(),
            left_out: Vec::new(),
            inclusive: first.inclusive.as_ref().map(|all| Inclusive::new(totals, all.is_from_column)),
            callers: first.callers.is_some().then(|| merged(callers)),
        }))
    }
}

fn check_alike(recordings: &[&Recording]) -> Result<()> {
    let mut events = recordings.iter().filter_map(|recording| recording.sampling.event.as_deref());
    if let Some(first) = events.next()
        && let Some(other) = events.find(|other| !event::is_same(&event::on_all_cores(first), other))
    {
        bail!("the repeats count different events, {first} and {other}; choose one with --event");
    }
    let kind = |Recording { profile, .. }: &Recording| {
        (profile.columns.samples, profile.inclusive.as_ref().map(|all| all.is_from_column))
    };
    if recordings.iter().any(|recording| kind(recording) != kind(recordings[0])) {
        bail!("the repeats have different columns, and cannot be added up; make all with the same flags");
    }
    Ok(())
}

/// Each repeat's part of them all: by events, or else by samples. Repeats that tell neither weigh alike.
fn parts(recordings: &[&Recording]) -> Vec<f64> {
    let by = |size: fn(&Profile) -> Option<f64>| {
        recordings.iter().map(|recording| size(&recording.profile)).collect::<Option<Vec<f64>>>()
    };
    let counts_samples = matches!(recordings[0].profile.weighting, Weighting::Samples | Weighting::Original);
    let sizes = by(|profile| profile.events(profile.hundred_percent).filter(|&events| events > 0.0))
        .filter(|_| !(counts_samples && recordings[0].profile.columns.samples))
        .or_else(|| by(|profile| Some(profile.samples(profile.hundred_percent)? as f64)))
        .unwrap_or_else(|| vec![1.0; recordings.len()]);
    let all: f64 = sizes.iter().sum();
    sizes.into_iter().map(|size| size / all).collect()
}
