#![no_main]

use extend_log::read::recording::{Request, Samples};
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let request = Request { samples: Samples::AfterTheFirst(0), idle_thresholds: vec![99.0] };
    let Ok(recording) = request.read(Input::new("f", text), &mut Warnings::default()) else { return };
    assert!(recording.loads.iter().all(|load| !load.attributes().is_empty()));
});
