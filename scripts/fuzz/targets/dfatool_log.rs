#![no_main]

use shared::input::Input;
use shared::logfile::{Record, RecordText};
use shared::warning::Warnings;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let (template, mut warnings) = ("{threads}/{n_dpus}".parse().unwrap(), Warnings::default());
    // Whatever the scan lets through must cast and print.
    let print = |record: RecordText<'_>, _| Ok(Record::cast(record).unwrap().write(&mut Vec::new())?);
    let _ = extend_log::log::scan(&mut Input::new("f", text), &template, &[], &mut warnings, drop, print);
});
