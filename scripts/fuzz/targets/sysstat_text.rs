#![no_main]

use std::io::Read;

use extend_log::compute::timeline;
use extend_log::read::recording::Request;
use extend_log::read::time_keys::TimeKeys;
use shared::base::Warnings;
use shared::io::input::Input;

/// Makes any input text, and lets its first line be a row.
const HEADING: &[u8] = b"23:59:59  CPU  %usr  %sys  %idle\n";

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let request = Request { skipped_samples: 0, idle_thresholds: vec![99.0], keeps_stamps: true };
    let input = Input::new("f", HEADING.chain(text));
    let Ok(recording) = request.read(input, &mut Warnings::default()) else { return };
    let zone = TimeKeys::in_system_zone(String::new(), String::new()).unwrap().zone;
    for timeline in timeline::readings(&recording.stamps, &zone) {
        assert_eq!(timeline.len(), recording.loads.len());
    }
});
