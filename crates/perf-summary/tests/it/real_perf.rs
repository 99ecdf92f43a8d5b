//! Recordings, read with the real perf.

use crate::support::Sandbox;

#[test]
#[ignore = "needs perf"]
fn a_fresh_recording_agrees_with_perf_to_the_sample() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("perf record -q -g -e cpu-clock -o r.data sh -c 'seq 300000 | sort -r | gzip' >/dev/null")
        .succeeds();
    let summary = sandbox.run("r.data --format json").quietly().json();
    for (key, list, name) in [("comm", "threads", "thread"), ("dso", "modules", "module")] {
        let report = sandbox.shell(&format!(
            "perf report -i r.data --stdio -q -g none --no-children -F sample,{key} --sort {key}"
        ));
        let mut theirs: Vec<String> =
            report.out.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        theirs.retain(|line| !line.is_empty());
        let line =
            |entry: &serde_json::Value| format!("{} {}", entry["samples"], entry[name].as_str().unwrap());
        let mut ours: Vec<String> = summary[list].as_array().unwrap().iter().map(line).collect();
        ours.sort();
        theirs.sort();
        assert_eq!(ours, theirs);
    }
    sandbox.shell("head -c 300 r.data >cut.data; perf-summary cut.data").exits(1, "cut.data");
}

#[test]
fn a_recording_without_perf_says_what_is_missing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("r.data", "PERFILE2\0\0")
        .shell(&format!("PATH=/nowhere '{}' r.data", crate::support::PROGRAM))
        .exits(1, "needs perf");
}
