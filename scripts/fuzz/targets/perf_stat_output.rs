#![no_main]

use perf_stat::tally::{Rules, Split};
use shared::input::Input;
use shared::warning::Warnings;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let bit = |index: usize| text.len() >> index & 1 == 1;
    let rules = Rules {
        split: Split { interval: bit(0), place: bit(1), pmu: bit(2), cgroup: bit(3) },
        ..Rules::default()
    };
    let Ok(tally) = perf_stat::output::read(Input::new("f", text), &rules, &mut Warnings::default()) else {
        return;
    };
    assert!(tally.rows(None).flat_map(|row| row.values).filter_map(|value| value.number).all(f64::is_finite));
});
