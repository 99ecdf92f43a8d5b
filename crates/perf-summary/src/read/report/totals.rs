//! What a table's rows add up to, and whether that is all of them.

use crate::model::{Columns, Sampling, WHOLE_SHARE, Weight};

/// perf rounds each percentage to two decimals.
const ROUNDING_SHARE: u64 = 5_000;
/// A gap that only the counts show is not worth a word below this. SPDK's filter drops up to 0.4%.
const NOTABLE_PERCENT: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub columns: Columns,
    /// A row of zeros may stand for a caller or for another event, and not for a share rounded down.
    pub has_weightless_rows: bool,
    pub total: Weight,
    /// The rows that can have been rounded down, and those that can have been rounded up.
    rounded_rows: u64,
    rows_above_zero: u64,
    heaviest: Weight,
    /// The bounds on one sample's share, if all have the same period.
    least_share: f64,
    most_share: Option<f64>,
    /// The first row with samples, and whether another had a different period for each.
    first: Weight,
    has_other_periods: bool,
}

impl Totals {
    #[inline(always)]
    pub fn own_weight(&self, weight: Weight) -> Option<Weight> {
        (weight != Weight::default() || !self.has_weightless_rows).then_some(weight)
    }

    /// Narrows down what one sample can stand for. Rows with equal numbers need be noted only once.
    #[inline(always)]
    pub fn note_period(&mut self, row: Weight) {
        if row.samples == 0 {
            return;
        }
        let (share, rounding, each) =
            (row.share as f64, ROUNDING_SHARE as f64 + 0.5, 1.0 / row.samples as f64);
        self.least_share = self.least_share.max((share - rounding) * each);
        self.most_share = Some(self.most_share.unwrap_or(f64::MAX).min((share + rounding) * each));
        if self.first.samples == 0 {
            self.first = row;
        }
        let product = |period: u64, samples: u64| u128::from(period) * u128::from(samples);
        self.has_other_periods |=
            product(row.period, self.first.samples) != product(self.first.period, row.samples);
    }

    /// Adds what the rows tell of the whole recording to what its header said.
    pub fn sampling(&self, header: Sampling) -> Sampling {
        let (kept, even_samples) = (self.total.samples, self.even_samples(header.rounded_samples));
        let by_count = even_samples.map(|all| (1.0 - kept as f64 / all as f64) * 100.0);
        let missing_percent = self.missing_percent().or(by_count.filter(|&gap| gap >= NOTABLE_PERCENT));
        Sampling {
            has_even_periods: even_samples.is_some(),
            all_samples: even_samples.or((self.columns.samples && missing_percent.is_none()).then_some(kept)),
            missing_percent,
            ..header
        }
    }

    /// The number of all samples, if one period explains every row: 4,000 samples at 16.00% are of 25,000.
    fn even_samples(&self, stated: Option<u64>) -> Option<u64> {
        let kept = self.total.samples;
        if !self.columns.samples || self.has_other_periods {
            return None;
        }
        if !self.columns.share {
            return Some(kept);
        }
        let fewest = ((WHOLE_SHARE as f64 / self.most_share?).ceil() as u64).max(kept);
        let most = (WHOLE_SHARE as f64 / self.least_share) as u64;
        let middle = (self.least_share > 0.0).then(|| fewest.midpoint(most));
        [Some(kept), stated, middle].into_iter().flatten().find(|all| (fewest..=most).contains(all))
    }

    /// `None` if the total overflows.
    #[inline(always)]
    pub fn add(&mut self, own: Option<Weight>) -> Option<()> {
        // Only a count tells 0.004% from nothing.
        self.rounded_rows += u64::from(own.is_some() || !self.columns.samples);
        let weight = own.unwrap_or_default();
        self.total = self.total.checked_add(weight)?;
        self.rows_above_zero += u64::from(weight.share > 0);
        if weight.share > self.heaviest.share {
            self.heaviest = weight;
        }
        Some(())
    }

    pub fn has_samples(&self) -> bool {
        (if self.columns.samples { self.total.samples } else { self.total.share }) > 0
    }

    /// By how much the percentages fall short of 100, if rounding cannot explain it.
    pub fn missing_percent(&self) -> Option<f64> {
        let missing = WHOLE_SHARE.saturating_sub(self.total.share);
        (self.columns.share && missing > self.rounded_rows * ROUNDING_SHARE).then(|| missing as f64 / 1e6)
    }

    /// Whether the percentages pass 100 by more than rounding explains.
    pub fn exceeds_whole(&self) -> bool {
        self.total.share > WHOLE_SHARE + self.rows_above_zero * ROUNDING_SHARE
    }

    /// Whether the numbers show that no row can follow. The heaviest row's percentage tells the true total best.
    pub fn is_whole(&self) -> bool {
        let expected = || self.heaviest.samples as f64 / self.total.samples as f64 * WHOLE_SHARE as f64;
        let agrees = || (expected() - self.heaviest.share as f64).abs() <= ROUNDING_SHARE as f64;
        let adds_up = WHOLE_SHARE.saturating_sub(self.total.share) <= 2 * ROUNDING_SHARE;
        self.columns.share && (adds_up || self.columns.samples && agrees())
    }
}
