#![no_main]

use extend_log::read::recording::Request;
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let request = Request { skipped_samples: 0, idle_thresholds: vec![99.0], keeps_stamps: false };
    let Ok(recording) = request.read(Input::new("f", text), &mut Warnings::default()) else { return };
    assert!(recording.loads.iter().all(|load| !load.attributes().is_empty()));
});
