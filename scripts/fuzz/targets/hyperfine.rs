#![no_main]

use perf_stat::compute::analysis::{Analysis, Criteria};
use perf_stat::compute::fields::Fields;
use perf_stat::compute::row::Value;
use perf_stat::compute::tally::{Rules, Split};
use shared::base::Warnings;
use shared::experiment::{Incomplete, Run, Selection};
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if !text.starts_with(b"{") {
        return;
    }
    let bit = |index: usize| text.len() >> index & 1 == 1;
    let rules = Rules {
        fields: Fields::new(&Selection::default(), Vec::new(), false).unwrap(),
        split: Split { interval: bit(0), command: bit(1), ..Split::default() },
        needs_samples: true,
        shows_rows: true,
    };
    let side = || {
        let (input, warnings) = (Input::new("f", text), &mut Warnings::default());
        let all = perf_stat::job::saved::read(input, &rules, Incomplete::Warn, &mut |_| Ok(()), warnings);
        let run = |(params, recording)| {
            let mut run = Run::measured("f", recording);
            run.params = params;
            run
        };
        all.into_iter().flatten().map(run).collect::<Vec<_>>()
    };
    let (runs, baseline) = (side(), side());
    let values = runs.iter().flat_map(|run| &run.data.rows).flat_map(|row| &row.values);
    assert!(values.filter_map(Value::to_f64).all(f64::is_finite));
    let criteria = Criteria { gate_percent: Some(5.0), ..Criteria::default() };
    if let Ok(Analysis { gate: Some(gate), .. }) =
        Analysis::new(runs, baseline, &rules, &criteria, &mut Warnings::default())
    {
        assert!(gate.regressions().next().is_none(), "a file is no regression of itself");
    }
});
