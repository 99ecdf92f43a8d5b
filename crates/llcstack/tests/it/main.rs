#[path = "../../../../shared/tests/support/contract.rs"]
mod contract;
#[path = "../../../../shared/tests/support/mod.rs"]
mod support;

mod charts;
mod database;
mod fields;
mod numbers;
mod sweeps;
mod text;
mod views;

const JOB: &str = "-d l3-2mb";
const THREADED_JOB: &str = "llcstack 'sweep/{bench}/{size}mb'";
const TEXT_INPUTS: &[&str] = &["l3-2mb/sim.cfg"];
const VITAL_INPUTS: &[&str] = &["l3-2mb/sim.cfg", "l3-2mb/sim.stats.sqlite3"];
