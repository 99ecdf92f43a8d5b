//! Which event is read, and a hybrid CPU's types of core.

use serde_json::json;

use crate::layouts::sums;
use crate::percentages::{percent, table};
use crate::support::{Sandbox, assert_close};

fn sample(period: u64, event: &str, function: &str) -> String {
    format!("app  4242  1915.655345: {period:10} {event}: \n\t    11ed {function} (/app)\n\n")
}

#[test]
fn core_types_are_added_by_their_events() {
    let sandbox = Sandbox::new();
    for [small, big] in [
        ["cpu_atom/cycles/P", "cpu_core/cycles/P"],
        ["cpu_atom/cycles:P/", "cpu_core/cycles:P/"],
        ["armv8_cortex_a53/cycles/P", "armv8_cortex_a72/cycles/P"],
    ] {
        let report =
            table(small, 100, &[(50.0, 1, "f"), (50.0, 1, "g")]) + &table(big, 900, &[(100.0, 1, "f")]);
        let script = sample(50, small, "f") + &sample(900, big, "f") + &sample(50, small, "g");
        for (text, flags) in [(&report, ""), (&report, "--event cycles --only thread=app"), (&script, "")] {
            let summary = sandbox.write("r", text).run(&format!("r --format json {flags}")).quietly().json();
            assert_eq!((&summary["event"], &summary["total_samples"]), (&json!("cycles:P"), &json!(3)));
            assert_close(&percent(&summary, "f"), 95.0);
            assert_eq!(sandbox.json(&format!("r --event {small}"))["total_samples"], 2);
        }
    }
}

#[test]
fn children_of_core_types_are_added() {
    let table = |core: &str, event_count: u64, children: f64| {
        format!(
            "# Samples: 1K of event '{core}/cycles/'\n# Event count (approx.): {event_count}\n\
             # Children      Self  Symbol\n# ........  ........  ......\n\
             \x20  100.00%   100.00%  [.] leaf\n{children:9.2}%     0.00%  [.] caller\n\n"
        )
    };
    let text = table("cpu_atom", 250, 40.0) + &table("cpu_core", 750, 80.0);
    let sandbox = Sandbox::new();
    assert_close(&sandbox.write("r", &text).json("r --children")["functions"][1]["total_percent"], 70.0);
    sandbox.shell("grep -v 'Event count' r | perf-summary -").exits(1, "cannot be added up");
}

#[test]
fn time_comes_before_other_events() {
    let sandbox = Sandbox::new();
    for time in ["cpu-clock:pppH", "task-clock", "cycles:u", "cpu_core/cycles/", "cpu-clock/freq=99/"] {
        let report = table("page-faults", 9, &[(100.0, 9, "g")]) + &table(time, 1, &[(100.0, 1, "f")]);
        for text in [report, sample(1, "page-faults", "g") + &sample(1, time, "f")] {
            let summary =
                sandbox.write("r", text).run("r --format json").warns(&format!("showing {time}")).json();
            assert_eq!(sums(&summary["functions"], "function"), json!({"f": 1}), "{time}");
        }
    }
}

#[test]
fn all_runs_show_one_event() {
    let sandbox = Sandbox::new();
    let (misses, faults) = (sample(1, "cache-misses", "f"), sample(1, "page-faults", "g"));
    sandbox.write("run1", [&misses[..], &faults].concat()).write("run2", [&faults[..], &misses].concat());
    let summary =
        sandbox.run("'run*' --format json").warns("showing cache-misses, which all runs have").json();
    assert_eq!(sums(&summary["functions"], "function"), json!({"f": 2}));

    sandbox.write("run1", sample(1, "cycles", "h") + &faults);
    assert_eq!(sandbox.json("run1 --baseline run2")["event"], "page-faults");
    sandbox.write("run1", &misses).write("run2", &faults).run("'run*'").exits(1, "different events");
}
