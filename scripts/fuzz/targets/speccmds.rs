#![no_main]

use cpu2017_collector::read::speccmds::CommandFile;
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let dir = "/benchspec/run_base_test_gcc-m64.0000".as_ref();
    let _ = CommandFile::read(Input::new("f", text), dir, &mut Warnings::default());
});
