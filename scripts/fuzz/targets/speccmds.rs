#![no_main]

use shared::input::Input;
use shared::warning::Warnings;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let dir = "/benchspec/run_base_test_gcc-m64.0000".as_ref();
    let _ =
        cpu2017_collector::speccmds::CommandFile::read(Input::new("f", text), dir, &mut Warnings::default());
});
