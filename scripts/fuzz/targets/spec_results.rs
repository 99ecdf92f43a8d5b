#![no_main]

use cpu2017_collector::read::{result_log, sde, specinvoke};
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let _ = result_log::read(Input::new("f", text), Some("gcc-m64".as_ref()));
    let _ = specinvoke::read(Input::new("f", text), 1);
    let _ = sde::instructions(Input::new("f", text), 1);
});
