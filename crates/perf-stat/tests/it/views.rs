//! The user lays the summary out, and parameters are numbers in metrics.

use serde_json::json;

use crate::experiments::runs;
use crate::support::{Sandbox, column};

const STUDY: &str = "--input 'study/{algo}-t{threads}.txt'";

fn study() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, cycles) in [("heap-t1", 800), ("heap-t4", 400), ("merge-t1", 1200), ("merge-t4", 150)] {
        sandbox.write(&format!("study/{name}.txt"), runs("a", &[cycles - 1, cycles + 1]));
    }
    sandbox
}

#[test]
fn a_view_makes_csv_a_matrix() {
    let flags =
        "--baseline 'study/{algo}-t1.txt' --fields cycles --rows algo --columns threads --show speedup";
    let csv = study().run(&format!("csv {STUDY} {flags} --decimals 1")).quietly().out;
    assert_eq!(csv, "algo,1,4\nheap,1.0,2.0\nmerge,1.0,8.0\ngeomean,1.0,4.0\n");
}

#[test]
fn what_where_leaves_out_is_not_read_shown_or_judged() {
    let sandbox = study();
    sandbox.write("study/quick-t1.txt", "broken\n");
    let report = sandbox
        .run(&format!("json {STUDY} --where algo!=quick --where threads=4 --where field=cycles"))
        .quietly()
        .json();
    assert_eq!(column(&report["rows"], "counts"), json!([{"cycles": 800}, {"cycles": 300}]));
    assert_eq!(column(&report["summary"], "mean"), json!([400.0, 150.0]));

    sandbox.write("old", runs("a", &[299, 300, 301]) + &runs("b", &[5, 5]) + &runs("c", &[5, 5]));
    sandbox.write("new", runs("a", &[299, 300, 301]) + &runs("b", &[50, 50]));
    sandbox.run("--input new --baseline old --fail-on-regression --where command=a").quietly();
    let csv = sandbox
        .run("csv --input per-cpu-intervals.csv --by interval,place --where place=CPU1")
        .succeeds()
        .out;
    assert!(csv.contains("CPU1") && !csv.contains("CPU0"), "{csv}");
}

#[test]
fn a_parameter_is_a_number_in_a_metric() {
    let sandbox = study();
    let means = |input: &str, formula: &str| {
        column(
            &sandbox.run(&format!("json {input} --metric 'X={formula}' --fields X")).quietly().json()["summary"],
            "mean",
        )
    };
    assert_eq!(means(STUDY, "{cycles}*{threads}"), json!([800.0, 1600.0, 1200.0, 600.0]));
    assert_eq!(means("--input hyperfine/1.15.json", "2*{ms}"), json!([20.0, 20.0, 40.0, 40.0]));
    sandbox.run("--sweep n=3,5,7 --where n!=5 --metric 'X=2*{n}' -o kept.json -- true {n}").succeeds();
    assert_eq!(means("--input kept.json", "3*{n}"), json!([9.0, 21.0]));
}

#[test]
fn a_mistyped_key_is_found_before_the_first_run() {
    let sandbox = Sandbox::new();
    sandbox.run("--sweep n=1,2 --rows m -- touch ran{n}").exits(2, "--rows");
    sandbox.run("--sweep n=1,2 --where m=1 -- touch ran{n}").exits(2, "--where");
    assert!(!sandbox.dir.join("ran1").exists());
}

#[test]
fn each_command_is_a_named_bar() {
    let sandbox = Sandbox::new();
    let svg = sandbox
        .write("f", runs("./zip", &[300]) + &runs("./trie", &[600]))
        .run("svg --input f --by command")
        .quietly()
        .out;
    assert!(svg.contains(">./zip<") && svg.contains(">./trie<") && !svg.contains("Run or interval"), "{svg}");
}

#[test]
fn a_folder_gets_a_pattern() {
    let sandbox = study();
    sandbox
        .write("study/notes.md", "")
        .run("--input study")
        .exits(1, "to read 4 files, try 'study/{bench}-t{t}.txt'");
    sandbox.run("--input before.txt --baseline study").exits(1, "it leaves out 1 other file");
}
