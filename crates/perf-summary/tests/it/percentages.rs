//! Percentages are perf's own: by period, and of the whole recording.

use serde_json::{Value, json};

use crate::layouts::{report, sums};
use crate::support::{Sandbox, assert_close, column};

/// A table of `perf report -n` with rows of `(percent, samples, function)`.
pub fn table(event: &str, event_count: u64, rows: &[(f64, u64, &str)]) -> String {
    let row = |(percent, samples, function): &(f64, u64, &str)| {
        format!("{percent:9.2}%  {samples:12}  app      app            [.] {function}\n")
    };
    format!(
        "# Samples: 1K of event '{event}'\n# Event count (approx.): {event_count}\n#\n\
         # Overhead       Samples  Command  Shared Object  Symbol\n\
         # ........  ............  .......  .............  ......\n#\n{}\n\n",
        rows.iter().map(row).collect::<String>()
    )
}

pub fn percent(summary: &Value, function: &str) -> Value {
    let functions = summary["functions"].as_array().unwrap();
    functions.iter().find(|entry| entry["function"] == function).unwrap()["percent"].clone()
}

#[test]
fn many_samples_of_tiny_periods_do_not_lead() {
    let sandbox = Sandbox::new();
    sandbox
        .write("r.perf.txt", table("cycles", 1_000_000, &[(99.88, 410, "solve"), (0.12, 590, "write_msr")]));
    assert_eq!(column(&sandbox.json("r.perf.txt")["functions"], "percent"), json!([99.88, 0.12]));
    assert!(sandbox.run("r.perf.txt").quietly().out.contains(" 99.8800      app                  solve"));
    for args in ["r.perf.txt --weight samples", ". r"] {
        assert_eq!(percent(&sandbox.json(args), "write_msr"), 59.0, "{args}");
    }
    assert_eq!(percent(&sandbox.json(". r --weight overhead"), "write_msr"), 0.12);
}

#[test]
fn even_periods_give_more_digits_than_perf_prints() {
    let sandbox = Sandbox::new();
    sandbox.write("r", report(&[(2, "t", "m", "f"), (1, "t", "m", "g")]));
    assert_close(&percent(&sandbox.json("r"), "g"), 100.0 / 3.0);
}

#[test]
fn rows_that_are_missing_still_count() {
    let sandbox = Sandbox::new();
    sandbox.write("r.perf.txt", table("cpu-clock", 1, &[(16.0, 4000, "parse"), (24.0, 6000, "hash")]));
    for flags in ["", "--weight samples", "--weight overhead"] {
        let run = sandbox.run(&format!("r.perf.txt --format json {flags}")).warns("about 60.0%");
        assert_eq!(percent(&run.json(), "parse"), 16.0, "{flags}");
    }
    assert_eq!(sandbox.json("r.perf.txt --only function=parse")["kept_percent"], 16.0);
    assert_eq!(percent(&sandbox.run(". r --format json").warns("of the rest").json(), "parse"), 40.0);

    sandbox.write("r.perf.txt", table("cycles", 1, &[(30.0, 100, "parse"), (10.0, 300, "hash")]));
    assert_eq!(percent(&sandbox.json("r.perf.txt"), "parse"), 30.0);
    sandbox.run("r.perf.txt --weight samples").exits(1, "number of all samples is unknown");
    sandbox.write("r.time.txt", "[ perf record: Captured and wrote 0.1 MB r.data (2000 samples) ]\n");
    assert_eq!(percent(&sandbox.json("r.perf.txt --weight samples"), "parse"), 5.0);
}

#[test]
fn a_gap_shows_although_the_rounding_of_many_rows_would_cover_it() {
    let mut rows = vec![(94_000, "t", "m", "hot".to_owned()), (4000, "t", "m", "{lambda()#1}".to_owned())];
    let small = (0..2000).map(|n| (1, "t", "m", format!("f{n}")));
    rows.extend(small);
    let rows: Vec<_> =
        rows.iter().map(|(samples, thread, module, name)| (*samples, *thread, *module, &name[..])).collect();
    let run = Sandbox::new().write("r", report(&rows)).shell("grep -v '#' r | perf-summary - --format json");
    let hot = percent(&run.warns("about 4.0% of the samples are missing").json(), "hot");
    assert!((hot.as_f64().unwrap() - 94.0).abs() <= 0.005, "{hot}");
}

#[test]
fn a_row_whose_names_cannot_be_read_stays_in_the_total() {
    let text = table("cpu-clock", 1, &[(75.0, 3, "f"), (25.0, 1, "g")]).replace("[.] g", "g");
    let summary = Sandbox::new().write("r", text).run("r --format json").warns("count as [unknown]").json();
    assert_eq!(sums(&summary["functions"], "function"), json!({"f": 3, "[unknown]": 1}));
}

#[test]
fn each_repeat_weighs_as_much_as_it_cost() {
    let sandbox = Sandbox::new();
    // The second costs three times as much, and was sampled at a sixth of the rate.
    sandbox.write("run1", table("cpu-clock", 1000, &[(100.0, 200, "f")]));
    sandbox.write("run2", table("cpu-clock", 3000, &[(100.0, 100, "g")]));
    assert_close(&percent(&sandbox.json("'run*'"), "f"), 25.0);
    assert_close(&percent(&sandbox.json("'run*' --weight samples"), "f"), 200.0 / 3.0);

    sandbox.write("run2", table("cpu-clock", 3000, &[(80.0, 50, "g"), (20.0, 50, "f")]));
    assert_close(&percent(&sandbox.json("'run*'"), "f"), 40.0);
}
