//! Count, mean, spread and range, added up as the values come.

/// What is known of one or more values without keeping them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    n: u64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: Option<f64>,
    range: Option<(f64, f64)>,
}

impl Moments {
    pub fn one(value: f64) -> Self {
        Self { n: 1, mean: value, squares: Some(0.0), range: Some((value, value)) }
    }

    /// `None` if there are no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        Self::pooled(values.into_iter().map(Self::one))
    }

    /// Runs of which only these figures were kept, as by `perf stat -r`. Their least and greatest are unknown.
    pub fn reported(n: u64, mean: f64, stddev: f64) -> Self {
        match n {
            0 | 1 => Self::one(mean),
            _ => Self { n, mean, squares: Some(stddev * stddev * (n - 1) as f64), range: None },
        }
    }

    /// Figures that were worked out elsewhere, as those of values with weights are.
    pub fn stated(n: u64, mean: f64, stddev: Option<f64>, range: (f64, f64)) -> Self {
        let squares = stddev.map(|stddev| stddev * stddev * n.saturating_sub(1) as f64);
        Self { n, mean, squares, range: Some(range) }
    }

    /// Runs of which only the mean is known, such as a ratio of two means.
    pub fn without_spread(n: u64, mean: f64) -> Self {
        if n < 2 { Self::one(mean) } else { Self { n, mean, squares: None, range: None } }
    }

    /// The values of `all` together.
    pub fn pooled(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().reduce(|a, b| {
            let (n, gap) = (a.n.saturating_add(b.n), b.mean - a.mean);
            let share_of_b = b.n as f64 / n as f64;
            Self {
                n,
                mean: a.mean + gap * share_of_b,
                squares: a
                    .squares
                    .zip(b.squares)
                    .map(|(own, other)| own + other + gap * gap * a.n as f64 * share_of_b),
                range: a.range.zip(b.range).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            }
        })
    }

    pub fn n(self) -> u64 {
        self.n
    }

    pub fn mean(self) -> f64 {
        self.mean
    }

    /// The sample standard deviation; one run has none.
    pub fn stddev(self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    pub fn min(self) -> Option<f64> {
        self.range.map(|(least, _)| least)
    }

    pub fn max(self) -> Option<f64> {
        self.range.map(|(_, greatest)| greatest)
    }

    pub(super) fn variance(self) -> Option<f64> {
        self.squares.filter(|_| self.n > 1).map(|squares| squares / (self.n - 1) as f64)
    }
}
