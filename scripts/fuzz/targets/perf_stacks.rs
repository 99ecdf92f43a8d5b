#![no_main]

use perf_summary::model::View;
use perf_summary::read::{self, Detail, Request};
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let request = Request { event: None, detail: Detail::Stacks };
    let view = View { short_names: true, children: true, callers: "a".parse().ok(), ..View::default() };
    let measured = read::text(Input::new("f", text), request, &mut Warnings::default());
    let Ok((profile, Some(_))) = measured.and_then(|measured| view.apply(measured)) else { return };
    let (own_costs, totals) = (profile.own_costs(), &profile.inclusive.as_ref().unwrap().functions);
    assert_eq!(own_costs.iter().map(|(_, weight)| weight.samples).sum::<u64>(), profile.total.samples);
    assert!(totals.values().all(|total| total.weight.samples <= profile.total.samples));
});
