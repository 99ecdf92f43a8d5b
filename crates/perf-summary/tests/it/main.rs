#[path = "../../../../shared/tests/support/contract.rs"]
mod contract;
#[path = "../../../../shared/tests/support/mod.rs"]
mod support;

mod comparing;
mod layouts;
mod real_perf;
mod timing;

const JOB: &str = ". pipeline";
const TEXT_INPUTS: &[&str] = &["pipeline.perf.txt", "pipeline_db_bench.txt"];
const VITAL_INPUTS: &[&str] = &["pipeline.perf.txt"];
