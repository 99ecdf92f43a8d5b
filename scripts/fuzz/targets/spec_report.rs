#![no_main]

use cpu2017_collector::read::report::Reader;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let (mut input, mut reader) = (Input::new("f", text), Reader::default());
    while let Ok(Some((line, ending))) = input.next_line_and_ending() {
        reader.take(line, ending);
    }
    for timing in reader.into_timings("f".as_ref()).iter().flatten().flat_map(|(_, timings)| timings) {
        assert!(!timing.has_failed() || timing.seconds().is_none());
        assert!(timing.times().chain(timing.ratio()).all(|value| value.is_finite() && value > 0.0));
    }
});
