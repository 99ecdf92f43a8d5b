//! Which log speaks of the run that a folder now holds.

use serde_json::json;

use crate::finding::add_run;
use crate::support::Sandbox;

/// A log that ends at noon on a day of March. Without an `ending` it only sets the folder up.
fn write_log(sandbox: &Sandbox, day: u32, ending: Option<&str>) {
    let action = if ending.is_some() { "validate" } else { "runsetup" };
    let ending =
        ending.map(|end| format!(" {}\n", end.replace('@', "505.mcf_r base test runtime=400.000000")));
    let text = format!(
        "Action = {action}\nLabel = x\n Setting up 505.mcf_r test base x: run_base_test_x.0000\n{}\
         runcpu finished at 2026-03-{day:02} 12:00:00; 9 total seconds elapsed\n",
        ending.unwrap_or_default()
    );
    sandbox.write(&format!("t/result/CPU2017.0{day:02}.log"), text);
}

/// A clean run of 300 s that begins at 11:00.
fn write_run(sandbox: &Sandbox, folder: &str, day: u32) {
    let dir = add_run(sandbox, "505.mcf_r", folder);
    let text = format!(
        "runs started at {day}000, 0, Sat Mar {day:2} 11:00:00 2026\nchild started: 0, {day}000, 0, pid=1\n\
         child finished: 0, {day}300, 0, sec=300, nsec=0, pid=1, rc=0\n"
    );
    sandbox.write(&format!("{dir}/speccmds.out"), text);
}

#[test]
fn a_status_is_that_of_the_last_run() {
    let (wrong, crashed) = (Some("Error @ errorcode=VE"), Some("Error @ errorcode=RE"));
    for (logs, day_of_run, status) in [
        (&[(9, wrong), (11, None)][..], 9, "invalid"),
        (&[(9, wrong), (11, None), (12, None)], 9, "invalid"),
        (&[(9, wrong), (11, None)], 12, "ok"),
        (&[(9, wrong)], 12, "invalid"),
        (&[(9, crashed)], 9, "run-error"),
        (&[(9, crashed)], 12, "ok"),
    ] {
        let sandbox = Sandbox::new();
        logs.iter().for_each(|&(day, ending)| write_log(&sandbox, day, ending));
        write_run(&sandbox, "run_base_test_x.0000", day_of_run);
        assert_eq!(sandbox.json("t --status")["workloads"][0]["status"], status, "{logs:?} {day_of_run}");
    }
}

#[test]
fn a_log_hides_no_run_that_began_after_it() {
    for (folder, day, seconds) in [
        ("x.0000", 9, 400.0),
        ("x.0000", 10, 300.0),
        ("x.0001", 10, 300.0),
        ("y.0000", 10, 300.0),
        ("y.0000", 8, 400.0),
    ] {
        let sandbox = Sandbox::new();
        write_log(&sandbox, 9, Some("Success @"));
        write_run(&sandbox, &format!("run_base_test_{folder}"), day);
        let of = |flags| sandbox.json(flags)["workloads"][0]["seconds"].clone();
        assert_eq!(
            json!([of("t --times"), of("t --times --num 9")]),
            json!([seconds, 400.0]),
            "{folder} {day}"
        );
    }
}
