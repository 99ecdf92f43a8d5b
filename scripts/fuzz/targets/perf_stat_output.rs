#![no_main]

use perf_stat::compute::fields::Fields;
use perf_stat::compute::row::{Row, Value};
use perf_stat::compute::tally::{Rules, Split};
use shared::base::Warnings;
use shared::experiment::Incomplete;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let bit = |index: usize| text.len() >> index & 1 == 1;
    let rules = Rules {
        fields: Fields::new(&Default::default(), Vec::new(), false).unwrap(),
        split: Split { interval: bit(0), place: bit(1), pmu: bit(2), cgroup: bit(3), command: bit(4) },
        needs_samples: true,
        shows_rows: true,
    };
    let mut check = |row: &Row| {
        assert!(row.values.iter().filter_map(Value::to_f64).all(f64::is_finite));
        Ok(())
    };
    let _ = perf_stat::job::saved::read(
        Input::new("f", text),
        &rules,
        Incomplete::Warn,
        &mut check,
        &mut Warnings::default(),
    );
});
