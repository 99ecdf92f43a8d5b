//! What was measured of commands. It is kept in the JSON as it is, and everything else is worked out from it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// A later version must read all earlier ones; `testdata/perf-stat/results-v1.json` is the proof.
pub const FORMAT_VERSION: u64 = 1;
/// The field of the peak memory, in KiB.
pub const MAX_RSS: &str = "max-rss";
/// The `failure` of a measurement that a signal to us ended.
pub const INTERRUPTED: &str = "interrupted";

#[derive(Debug, Deserialize)]
pub struct Measurement {
    #[serde(rename = "measurement")]
    pub setup: Setup,
    pub runs: Vec<MeasuredRun>,
}

/// How the runs were made, and what was asked of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Setup {
    /// With `{NAME}` still in them.
    pub command: String,
    pub against: Option<String>,
    /// These six are as their flags take them.
    pub fields: Option<Vec<String>>,
    pub metrics: Vec<String>,
    pub events: Vec<String>,
    pub higher_is_better: Vec<String>,
    pub lower_is_better: Vec<String>,
    pub legacy_stall_ratios: bool,
    /// No run can show a lower peak.
    pub max_rss_floor_kib: u64,
    /// Whether `-r auto` used up its budget.
    pub gave_up: bool,
    /// What ended the measurement early.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeasuredRun {
    /// Its name in rows and messages.
    pub source: String,
    pub side: Side,
    pub command: String,
    pub params: IndexMap<String, String>,
    pub round: u32,
    /// Whether it shared one CPU with the other side.
    pub together: bool,
    /// The fields that it adds to the summary. They are for other programs, and are not read back.
    #[serde(skip_deserializing)]
    pub values: IndexMap<String, f64>,
    pub usage: Usage,
    pub captured: IndexMap<String, Option<f64>>,
    /// The rows of `perf stat -x';'`, if perf had something to count.
    pub perf: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    New,
    Baseline,
}

/// The kernel's accounting.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Usage {
    pub elapsed_ns: u64,
    pub user_ns: u64,
    pub sys_ns: u64,
    pub max_rss_kib: u64,
    pub page_faults: u64,
    pub context_switches: u64,
}

impl Measurement {
    pub fn has_pairs(&self) -> bool {
        self.runs.iter().any(|run| run.together)
    }

    pub fn captures(&self) -> impl Iterator<Item = &str> + Clone {
        self.runs.first().into_iter().flat_map(|run| run.captured.keys()).map(String::as_str)
    }

    /// Why no gate may judge it. The finished rounds before an interruption are as good as any.
    pub fn fault(&self) -> Option<&str> {
        self.setup.failure.as_deref().filter(|&failure| failure != INTERRUPTED || self.runs.len() == 1)
    }
}
