#[path = "../../../../shared/tests/support/contract.rs"]
mod contract;
#[path = "../../../../shared/tests/support/mod.rs"]
mod support;

mod comparing;
mod cost;
mod events;
mod experiments;
mod flame_graphs;
mod layouts;
mod live;
mod percentages;
mod real_perf;
mod script_fields;
mod stacks;
mod timing;
mod views;

const JOB: &str = ". pipeline";
const THREADED_JOB: &str = "perf-summary 'indexer/new*'";
const TEXT_INPUTS: &[&str] = &["pipeline.perf.txt", "pipeline_db_bench.txt"];
const VITAL_INPUTS: &[&str] = &["pipeline.perf.txt"];
