//! The cost of functions together with everything that they call.

use std::ops::AddAssign;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::weight::merged;
use super::{ChildrenCell, Function, Place, Weight};

#[derive(Clone, Debug)]
pub struct Inclusive {
    pub rows: IndexMap<Place, Total, RandomState>,
    pub functions: IndexMap<Function, Total, RandomState>,
    /// Whether the weights are the shares of a Children column, and not counted from stacks.
    pub is_from_column: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Total {
    pub weight: Weight,
    /// A report does not say whether two rows that became one function call each other.
    pub is_lower_bound: bool,
}

impl AddAssign for Total {
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.is_lower_bound |= other.is_lower_bound;
    }
}

impl Inclusive {
    /// No two of `totals` may count the same sample for the same function.
    pub fn new(totals: impl IntoIterator<Item = (Place, Total)>, is_from_column: bool) -> Self {
        let rows: IndexMap<Place, Total, RandomState> = merged(totals);
        let functions = merged(rows.iter().map(|(place, total)| (place.function.clone(), *total)));
        Self { rows, functions, is_from_column }
    }
}

/// The total of each place. `are_threads_apart` says that rows of one name belong to different threads.
pub fn of_column(
    cells: impl Iterator<Item = ChildrenCell>,
    are_threads_apart: bool,
) -> impl Iterator<Item = (Place, Total)> {
    #[derive(Default)]
    struct Shares {
        sum: u64,
        largest: u64,
        own: u64,
    }
    let mut places: IndexMap<(Place, usize), Shares, RandomState> = IndexMap::default();
    for cell in cells {
        let shares = places.entry((cell.place, cell.core_type)).or_default();
        shares.sum = shares.sum.saturating_add(cell.share);
        shares.largest = shares.largest.max(cell.share);
        shares.own += cell.own_share;
    }
    places.into_iter().map(move |((place, _), Shares { sum, largest, own })| {
        let share = if are_threads_apart { sum } else { largest.max(own) };
        (place, Total { weight: Weight { share, ..Weight::default() }, is_lower_bound: share < sum })
    })
}
