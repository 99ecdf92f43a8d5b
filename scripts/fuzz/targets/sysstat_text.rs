#![no_main]

use std::io::Read;

use extend_log::compute::series::{Part, Series};
use extend_log::compute::timeline;
use extend_log::read::recording::Request;
use extend_log::read::time_keys::system_zone;
use shared::base::Warnings;
use shared::io::input::Input;

/// Makes any input text, and lets its first line be a row.
const HEADING: &[u8] = b"23:59:59  CPU  %usr  %sys  %idle\n";

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let request = Request { skipped_samples: 0, idle_thresholds: vec![99.0], keeps_stamps: true };
    let input = Input::new("f", HEADING.chain(text));
    let Ok(recording) = request.read(input, &mut Warnings::default()) else { return };
    let zone = system_zone().unwrap();
    for timeline in timeline::readings(&recording.stamps, &zone) {
        assert_eq!(timeline.len(), recording.loads.len());
    }
    let part = Part { from: "23:00".parse().ok(), to: "2026-12-26".parse().ok(), zone };
    let mut series = Series::new(recording, &part, true);
    let _ = series.keep(&part);
    assert!(
        (0..series.loads.len())
            .all(|position| series.timestamp(position).is_some() || series.times.is_none())
    );
});
