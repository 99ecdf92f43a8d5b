#![no_main]

use cpu2017_collector::read::invocation::{read_file, runs_of_invocation};
use cpu2017_collector::times::compare::Comparison;
use cpu2017_collector::times::score::Scored;
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let parts = read_file(Input::new("f", text), "f".as_ref()).unwrap_or_default();
    for run in runs_of_invocation(parts, None, None) {
        let own = Scored::new(run.clone());
        assert!(own.scores.iter().all(|score| score.value.is_none() || score.missing.is_empty()));
        let comparison = Comparison::new(&own, Scored::new(run), &mut Warnings::default());
        for timing in &own.run.timings {
            assert!(comparison.speedup(&timing.workload).factor.is_none_or(|speedup| speedup == 1.0));
        }
    }
});
