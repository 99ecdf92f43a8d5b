#![no_main]

use cpu2017_collector::read::speccmds::{self, CommandFile};
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let dir = "/benchspec/run_base_test_gcc-m64.0000".as_ref();
    let name = speccmds::recorded_name(Input::new("f", text));
    let _ = CommandFile::read(Input::new("f", text), dir, name.as_ref(), &mut Warnings::default());
});
