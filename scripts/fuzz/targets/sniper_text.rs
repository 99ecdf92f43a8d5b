#![no_main]

use shared::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(config) = llcstack::config::Config::read(Input::new("f", text)) {
        let _ =
            (config.cores(), config.llc(), config.frequencies(4), config.cell("perf_model/core/frequency"));
    }
    let _ = llcstack::stats::listing::read(Input::new("f", text), "L3");
});
