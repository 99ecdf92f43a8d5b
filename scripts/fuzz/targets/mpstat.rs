#![no_main]

use shared::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(mut reader) = extend_log::mpstat::Reader::new(Input::new("f", text)) else { return };
    while let Ok(Some(sample)) = reader.next_sample() {
        extend_log::load::Load::new(&sample, 0, reader.cpus, &[99.0], None).map(|load| load.attributes());
    }
});
