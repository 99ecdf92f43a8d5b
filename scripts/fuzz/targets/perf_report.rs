#![no_main]

use perf_summary::profile::{Grouping, Profile, Weighting};
use perf_summary::report::{self, Request};
use shared::input::Input;
use shared::warning::Warnings;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let request = Request { event: text.len().is_multiple_of(4).then_some("page-faults"), keep_rows: true };
    let Ok(report) = report::read(Input::new("f", text), request, &mut Warnings::default()) else { return };
    let profile =
        Profile::new(report, Weighting::Overhead, &Grouping { threads: None, merge_unresolved: true });
    assert_eq!(profile.rows.iter().map(|(_, weight)| weight.samples).sum::<u64>(), profile.total.samples);
});
