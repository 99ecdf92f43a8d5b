#![no_main]

use perf_summary::model::Benchmark;
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let _ = perf_summary::read::timing::read(Input::new("f", text), &mut Warnings::default())
        .map(|log| log.total(Benchmark::operations_worked_out));
});
