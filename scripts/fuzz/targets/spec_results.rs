#![no_main]

use cpu2017_collector::result_log::{self, Experiment, Size, Tune};
use cpu2017_collector::{sde, specinvoke};
use shared::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let experiment = Experiment { tune: Tune::Base, size: Size::Test, label: "gcc-m64".into(), expid: None };
    let _ = result_log::read(Input::new("f", text), &experiment);
    let _ = specinvoke::Outcome::read(Input::new("f", text), 1).map(|outcome| outcome.failure());
    let _ = sde::instructions(Input::new("f", text), 1);
});
