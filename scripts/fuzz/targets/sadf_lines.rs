#![no_main]

use std::io::Read;

use extend_log::read::recording::Request;
use shared::base::Warnings;
use shared::io::input::Input;

/// Lets the input's first line be a row of `sadf -d`.
const HEADING: &[u8] = b"# hostname;interval;timestamp;CPU;%user;%idle\n";

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let request = Request { skipped_samples: 0, idle_thresholds: vec![99.0], keeps_stamps: true };
    let Ok(recording) = request.read(Input::new("f", HEADING.chain(text)), &mut Warnings::default()) else {
        return;
    };
    assert_eq!(recording.stamps.len(), recording.loads.len());
    assert!(recording.loads.iter().all(|load| load.length != Some(0) && load.known().count() > 0));
});
