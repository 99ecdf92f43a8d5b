#![no_main]

use llcstack::read::config::{Config, FREQUENCY};
use llcstack::read::listing;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(config) = Config::read(Input::new("f", text)) {
        let _ = (
            config.cores(),
            config.llc(),
            config.frequencies(4),
            config.comparable(FREQUENCY),
            config.fingerprint(),
        );
    }
    let _ = listing::read(Input::new("f", text), |_| true);
});
