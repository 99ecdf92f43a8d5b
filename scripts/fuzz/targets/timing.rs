#![no_main]

use shared::input::Input;
use shared::warning::Warnings;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let _ = perf_summary::timing::TimingLog::read(Input::new("f", text), &mut Warnings::default())
        .map(|log| log.operations());
});
