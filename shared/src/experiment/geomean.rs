//! Geometric means over the benchmarks, which are the values of the baseline's parameters.

use std::collections::{HashMap, HashSet};

use super::{Field, Params, Row, Summary};
use crate::base::Warnings;
use crate::base::text::list;
use crate::number::statistics::Change;

/// The mean change of one field over the benchmarks.
#[derive(Clone, Debug)]
pub struct Geomean {
    /// Those that the baseline does not have.
    pub params: Params,
    pub field: Field,
    pub change: Change,
    /// How many benchmarks it is over.
    pub n: usize,
    /// The benchmarks that it is not over, for want of a run or a ratio.
    pub missing: Vec<Params>,
}

impl Geomean {
    /// One for each value of the parameters that the baseline lacks.
    pub(super) fn all(summary: &Summary, field: &Field, warnings: &mut Warnings) -> Vec<Self> {
        let (mut benchmarks, mut variants, mut rows) = (Vec::new(), Vec::new(), HashMap::new());
        for row in summary.rows_of(field) {
            let benchmark = row.params.only(&summary.baseline_params);
            let variant = row.params.without(&summary.baseline_params);
            benchmarks.push(benchmark.clone());
            // A baseline without a partner lacks the parameters of the others, and is no variant of its own.
            if row.sample.is_some() || !variant.is_empty() {
                variants.push(variant.clone());
                rows.entry(variant).or_insert_with(HashMap::new).insert(benchmark, row);
            }
        }
        let benchmarks = distinct(benchmarks);
        let of = |params: Params| Self::over(&benchmarks, &rows[&params], (params, field), warnings);
        distinct(variants).into_iter().map(of).collect()
    }

    fn over(
        benchmarks: &[Params],
        rows: &HashMap<Params, &Row>,
        (params, field): (Params, &Field),
        warnings: &mut Warnings,
    ) -> Self {
        let (mut changes, mut missing, mut is_run_missing) = (Vec::new(), Vec::new(), false);
        for benchmark in benchmarks {
            let row = rows.get(benchmark);
            is_run_missing |= row.is_none_or(|row| row.sample.is_none() != row.baseline.is_none());
            match row.map(|row| row.change).filter(|change| change.ratio() > Some(0.0)) {
                Some(change) => changes.push(change),
                None => missing.push(benchmark.clone()),
            }
        }
        let n = changes.len();
        // A count of zero is no fault of the input, so only the result tells of that.
        if n > 0 && is_run_missing {
            let of = if params.is_empty() { String::new() } else { format!(" of {params}") };
            let (all, missing) = (benchmarks.len(), list(&missing));
            let message = format_args!("the geometric mean{of} is over {n} of {all}, without {missing}");
            warnings.add("geometric means over only some benchmarks", message);
        }
        Self { params, field: field.clone(), change: Change::geometric_mean(&changes), n, missing }
    }
}

fn distinct(mut all: Vec<Params>) -> Vec<Params> {
    let mut seen = HashSet::new();
    all.retain(|params| seen.insert(params.clone()));
    all
}
