//! The runs of one command, as hyperfine exports them.

use super::amount::Amount;
use super::interval::Uncounted;

#[derive(Debug)]
pub struct Benchmark {
    /// The command or its name, with `{NAME}` where the commands of a sweep differ.
    pub command: String,
    pub params: Vec<(String, String)>,
    /// Whether another benchmark has the same parameters, so that only the command tells them apart.
    pub needs_command: bool,
    /// How many runs succeeded. The columns have only those.
    pub runs: usize,
    pub columns: Vec<Column>,
    /// How the first of the other runs ended, and how many there are.
    pub failures: Option<(String, usize)>,
}

/// One count over the runs.
#[derive(Debug)]
pub struct Column {
    /// perf's name for it.
    pub event: &'static str,
    pub unit: &'static str,
    pub mean: Result<Amount, Uncounted>,
    /// The list is empty where only the mean was kept.
    pub values: Vec<Option<Amount>>,
}
