//! Times, perf's usual metrics, the user's own, and those that perf derived.

use serde_json::{Value, json};

use crate::saved::{HEADING, counts, row, run};
use crate::support::{Sandbox, assert_close, column};

#[track_caller]
fn metrics(text: &str, flags: &str) -> Value {
    let mut all = column(&run(text, flags).quietly().json()["rows"], "metrics");
    for metrics in all.as_array_mut().unwrap() {
        metrics.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    }
    all
}

#[test]
fn the_usual_metrics_follow_from_the_counts() {
    let row = &Sandbox::new().run("json --input usual-metrics.txt").quietly().json()["rows"][0];
    for (count, seconds) in [("elapsed", 2.0), ("user", 7.2), ("sys", 0.8)] {
        assert_close(&row["counts"][count], seconds);
    }
    let expected = [
        ("GHZ", 3.0),
        ("CPUS-UTILIZED", 4.0),
        ("L1D-LOAD-MISS-RATIO", 2.5),
        ("LLC-LOAD-MISS-RATIO", 25.0),
        ("FRONTEND-STALL-RATIO", 25.0),
        ("PACKAGE-WATTS", 45.0),
        ("RETIRING", 30.0),
        ("BAD-SPECULATION", 5.0),
        ("FRONTEND-BOUND", 15.0),
        ("BACKEND-BOUND", 50.0),
    ];
    expected.into_iter().for_each(|(metric, value)| assert_close(&row["metrics"][metric], value));
}

#[test]
fn top_down_before_ice_lake_has_other_events() {
    let slots = [
        ("total-slots", "1000"),
        ("slots-issued", "400"),
        ("slots-retired", "300"),
        ("fetch-bubbles", "150"),
        ("recovery-bubbles", "20"),
    ];
    let found = metrics(&slots.map(|(event, count)| row(count, &format!("topdown-{event}"))).concat(), "");
    for (metric, percent) in
        [("RETIRING", 30.0), ("BAD-SPECULATION", 12.0), ("FRONTEND-BOUND", 15.0), ("BACKEND-BOUND", 43.0)]
    {
        assert_close(&found[0][metric], percent);
    }
}

#[test]
fn cpus_utilized_agrees_with_perfs_comment() {
    let sandbox = Sandbox::new();
    let ours =
        sandbox.json("--input privileged.txt")["rows"][0]["metrics"]["CPUS-UTILIZED"].as_f64().unwrap();
    assert!((ours - 0.097).abs() < 0.0006, "{ours}");
}

#[test]
fn without_a_footer_the_time_is_that_of_the_intervals_or_of_duration_time() {
    let text = |times: [u32; 3]| {
        times.map(|time| format!("{time}.000000000,500.00,msec,task-clock,9,100.00,,\n")).concat()
    };
    assert_eq!(
        metrics(&text([2, 4, 5]), "--by interval"),
        json!([{"CPUS-UTILIZED": 0.25}, {"CPUS-UTILIZED": 0.25}, {"CPUS-UTILIZED": 0.5}])
    );
    // The end of a long recording: its first interval did not take 100 s.
    assert_eq!(metrics(&text([100, 101, 102]), "--by interval")[0], json!({}));
    assert_eq!(counts(&text([100, 101, 102]))["elapsed"], Value::Null);
    let events = counts("1500000000,ns,duration_time,9,100.00,,\n250000000,ns,user_time,9,100.00,,\n");
    assert_eq!([&events["elapsed"], &events["user"]], [1.5, 0.25]);
    assert_eq!(counts(&format!("{HEADING}   0.5 seconds time elapsed\n")), json!({"elapsed": 0.5}));
}

#[test]
fn a_usual_metric_that_nobody_asked_for_draws_no_warning() {
    let text = row("5", "cycles")
        + &row("0", "LLC-loads")
        + &row("0", "LLC-load-misses")
        + &row("2", "stalled-cycles-frontend:u");
    assert_eq!(metrics(&text, ""), json!([{}]));
    run(&text, "--fields LLC-LOAD-MISS-RATIO").warns("LLC-loads: a count of zero");
    run(&text, "--fields FRONTEND-STALL-RATIO").warns("modifiers differ");
}

#[test]
fn a_users_metric_is_a_field_like_any_other() {
    let sandbox = Sandbox::new();
    let with = |flags: &str| sandbox.run(&format!("raw --input usual-metrics.txt {flags}"));
    let own = "--metric 'W={power/energy-pkg/}/{elapsed}' --metric 'X={W}*{GHZ} - {cpu-cycles}/1e9'";
    assert_eq!(with(&format!("{own} --fields X,W")).quietly().out, " 111.0 45.0");
    assert_eq!(
        with("--metric 'X={cycles}/{branches}' --fields X").warns("branches: not recorded").out,
        " -1"
    );
    assert_eq!(
        with("--metric 'X={cycles}/({user}-{user})' --fields X").warns("X: a count of zero").out,
        " -1"
    );
    with("--metric 'X={cycles}/'").exits(2, "at the end");
    with("--metric 'IPC=1'").exits(2, "a field of that name exists");
    with("--metric 'X={Y}' --metric Y=1").exits(2, "defined before it");
    with("--fields GHz").exits(2, "did you mean GHZ?");
}

#[test]
fn perfs_own_values_are_shown_in_their_rows_and_left_out_of_sums() {
    let text = "     1.000000000   100   slots   #   31.1 %  tma_backend_bound\n     1.000000000      #   -0.8 %  tma_bad_speculation  (50.00%)\n\
                \x20    2.000000000   100   slots   #   32.5 %  tma_backend_bound\n";
    let csv = "1.000000000,100,,slots,9,100.00,31.1,%  tma_backend_bound,bad\n1.000000000,,,,,,-0.8,%  tma_bad_speculation\n\
               2.000000000,100,,slots,9,100.00,32.5,%  tma_backend_bound,bad\n";
    let object = |time: u8, value: &str| {
        format!(
            "{{\"interval\" : {time}.000000000, \"counter-value\" : \"100.000000\", \"event\" : \"slots\", \
             \"metric-value\" : {value}, \"metric-unit\" : \"%  tma_backend_bound\"}}\n"
        )
    };
    let second_line = "{\"metric-value\" : \"-0.8\", \"metric-unit\" : \"%  tma_bad_speculation\"}\n";
    let objects = object(1, "31.1") + second_line + &object(2, "\"32.5\"");
    let expected =
        json!([{"tma_backend_bound": 31.1, "tma_bad_speculation": -0.8}, {"tma_backend_bound": 32.5}]);
    for layout in [text, csv, &objects] {
        assert_eq!(metrics(layout, "--by interval"), expected, "{layout}");
        assert_eq!(metrics(layout, ""), json!([{}]));
        assert_eq!(metrics(layout, "--fields tma_backend_bound"), json!([{}]));
    }
    let places = "CPU0,5,,slots,9,100.00,1.50,IPC\nCPU1,5,,slots,9,100.00,,\n";
    assert_eq!(
        [metrics(places, "--by place"), metrics(places, "")],
        [json!([{"IPC": 1.5}, {}]), json!([{}])]
    );
}

#[test]
fn metric_only_output_has_nothing_but_those() {
    let layouts = [
        "#           time CPU      %  tma_retiring %  tma_backend_bound       insn per cycle branch-misses of all branches\n\
         \x20    1.001141351 CPU0                11.5                 34.9                 1.25                         0.50%\n",
        " time,cpu,%  tma_retiring,%  tma_backend_bound,insn per cycle,branch-misses of all branches,\n\
         \x20    1.001141351,CPU0,11.5,34.9,1.25,0.50,\n",
        "{\"interval\" : 1.001141351, \"cpu\" : \"0\", \"%  tma_retiring\" : \"11.5\", \"%  tma_backend_bound\" : \"34.9\", \
         \"insn per cycle\" : \"1.25\", \"branch-misses of all branches\" : \"0.50\"}\n",
    ];
    let expected = json!([{"tma_retiring": 11.5, "tma_backend_bound": 34.9, "insn per cycle": 1.25, "branch-misses of all branches": 0.5}]);
    for layout in layouts {
        assert_eq!(metrics(layout, "--by interval,place"), expected, "{layout}");
    }
    let block = |values: &str| {
        format!("{HEADING}   GHz      %  tma_retiring\n{values}\n\n   1.5 seconds time elapsed\n")
    };
    assert_eq!(metrics(&block("   3.100    11.5"), ""), json!([{"GHz": 3.1, "tma_retiring": 11.5}]));
    run(&block("            11.5"), "").exits(1, "do not fit the names");
}
