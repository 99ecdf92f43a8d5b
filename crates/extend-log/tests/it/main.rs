#[path = "../../../../shared/tests/support/contract.rs"]
mod contract;
#[path = "../../../../shared/tests/support/mod.rs"]
mod support;

mod alone;
mod casts;
mod cuts;
mod joining;
mod layouts;
mod means;
mod real;
mod salvage;
mod summary;
mod text;
mod window;

const JOB: &str = "log.txt mpstat --mpstat-file 'threads={threads}-value_size={value_size}.json'";
const THREADED_JOB: &str = "printf '%2000000s' >>mpstat/threads=1-value_size=100.json
    extend-log log.txt mpstat --mpstat-file 'threads={threads}-value_size={value_size}.json'";
const TEXT_INPUTS: &[&str] = &["log.txt", "mpstat/threads=1-value_size=100.json"];
const VITAL_INPUTS: &[&str] = &["log.txt"];
