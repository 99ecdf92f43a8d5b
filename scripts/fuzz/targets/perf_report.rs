#![no_main]

use perf_summary::model::{View, Weighting};
use perf_summary::read::{self, Detail, Request};
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let event = text.len().is_multiple_of(4).then_some("page-faults");
    let request = Request { event, detail: Detail::Children };
    let view =
        View { weighting: Weighting::Overhead, merge_unresolved: true, children: true, ..View::default() };
    let measured = read::text(Input::new("f", text), request, &mut Warnings::default());
    let Ok((profile, _)) = measured.and_then(|measured| view.apply(measured)) else { return };
    assert_eq!(profile.rows().iter().map(|(_, weight)| weight.samples).sum::<u64>(), profile.total.samples);
});
