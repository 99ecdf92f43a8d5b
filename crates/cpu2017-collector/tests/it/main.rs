#[path = "../../../../shared/tests/support/contract.rs"]
mod contract;
#[path = "../../../../shared/tests/support/mod.rs"]
mod support;

mod baselines;
mod chronology;
mod commands;
mod finding;
mod jobs;
mod outcomes;
mod prefixes;
mod reports;
mod studies;
mod times;

const JOB: &str = "cpu2017 --size test --workloads 505 --status --instructions";
const THREADED_JOB: &str = "cpu2017-collector cpu2017 --size test --instructions";
const TEXT_INPUTS: &[&str] = &[
    "cpu2017/benchspec/CPU/505.mcf_r/run/run_base_test_gcc-m64.0000/speccmds.cmd",
    "cpu2017/benchspec/CPU/505.mcf_r/run/run_base_test_gcc-m64.0000/speccmds.out",
    "cpu2017/benchspec/CPU/505.mcf_r/run/run_base_test_gcc-m64.0000/inp.err",
    "cpu2017/result/CPU2017.001.log",
];
const VITAL_INPUTS: &[&str] =
    &["cpu2017/benchspec/CPU/505.mcf_r/run/run_base_test_gcc-m64.0000/speccmds.cmd"];
