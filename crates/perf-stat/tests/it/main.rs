#[path = "../../../../shared/tests/support/contract.rs"]
mod contract;
#[path = "../../../../shared/tests/support/mod.rs"]
mod support;

mod atune;
mod broken;
mod experiments;
mod faults;
mod fields;
mod hyperfine;
mod live;
mod metrics;
mod patterns;
mod properties;
mod results;
mod runs;
mod saved;
mod sums;
mod unlike;
mod views;

const JOB: &str = "--input before.txt";
const THREADED_JOB: &str = "perf-stat --input 'sweep/new/threads{threads}-*.txt'";
const TEXT_INPUTS: &[&str] = &["before.txt"];
const VITAL_INPUTS: &[&str] = &["before.txt"];
