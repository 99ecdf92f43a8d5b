//! Recordings, read with the real perf.

use std::collections::BTreeMap;

use crate::layouts::sums;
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

const BUSY: &str = "sh -c 'seq 200000 | sort -r | gzip >/dev/null'";

#[test]
#[ignore = "needs perf"]
fn fresh_stacks_agree_with_perfs_children_to_the_sample() {
    let sandbox = Sandbox::new();
    for flags in ["-g", "--call-graph dwarf -m 8M"] {
        sandbox.shell(&format!("perf record -q -e cpu-clock -F 997 {flags} -o r.data {BUSY}")).succeeds();
        sandbox.shell("perf script -i r.data --no-inline >script").succeeds();
        let report = sandbox.shell(
            "perf report -i r.data --stdio -q -n -g none --children --no-inline --sort dso,sym -t '|'",
        );
        for input in ["r.data", "script"] {
            let summary = sandbox.json(&format!("{input} --children --top 0"));
            let all = summary["total_samples"].as_f64().unwrap();
            // perf gives a caller without a name another address than the script does.
            let is_named = |(_, function): &(String, String)| {
                !function.trim_start_matches("0x").chars().all(|c| c.is_ascii_hexdigit())
            };
            let mut theirs = BTreeMap::new();
            for cells in report.out.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>()) {
                let [children, _, own, module, symbol] = cells[..] else { continue };
                let total = children.trim_end_matches('%').parse::<f64>().unwrap() * all / 100.0;
                theirs.insert(
                    (module.to_owned(), symbol[4..].to_owned()),
                    (own.parse().unwrap(), total.round() as u64),
                );
            }
            let entry = |entry: &serde_json::Value| {
                let (text, count) = (
                    |key: &str| entry[key].as_str().unwrap().to_owned(),
                    |key: &str| entry[key].as_u64().unwrap(),
                );
                ((text("module"), text("function")), (count("samples"), count("total_samples")))
            };
            let mut ours: BTreeMap<_, _> =
                summary["functions"].as_array().unwrap().iter().map(entry).collect();
            ours.retain(|names, _| is_named(names) && names.1 != "[unknown]");
            theirs.retain(|names, _| is_named(names));
            assert!(!theirs.is_empty());
            assert_eq!(ours, theirs, "{flags} {input}");
        }
    }
}

#[test]
#[ignore = "needs perf"]
fn a_recording_may_be_a_pipe_or_a_folder() {
    let sandbox = Sandbox::new();
    for (flags, input) in
        [("-o r.data", "- <r.data"), ("-o - >p.data", "- <p.data"), ("--threads -o folder", "folder")]
    {
        sandbox.shell(&format!("perf record -q -e cpu-clock {flags} {BUSY}")).succeeds();
        let counted =
            sandbox.shell(&format!("perf script -F tid -i {} | wc -l", input.trim_start_matches("- <"))).out;
        assert_eq!(sandbox.json(input)["total_samples"].to_string(), counted.trim(), "{flags}");
    }
    sandbox.shell("head -c -21 p.data | perf-summary - --format json").warns("was it cut?");
}

#[test]
#[ignore = "needs perf"]
fn a_program_that_is_gone_is_found_in_the_users_build_id_cache() {
    let sandbox = Sandbox::new();
    sandbox.write("spin.c", "int main(void) { for (volatile int n = 0; n < 50000000; n++); }");
    let script = "export HOME=$(mktemp -d); printf '[buildid]\\ndir = %s\\n' $HOME/kept >$HOME/.perfconfig; \
                  cc -Wl,--build-id spin.c -o spin && perf record -q -e cpu-clock -o r.data ./spin && rm spin && \
                  perf-summary r.data --format json; rm -r $HOME";
    assert_eq!(sandbox.shell(script).json()["functions"][0]["function"], "main");
}

#[test]
#[ignore = "needs perf"]
fn further_fields_and_user_stacks_give_the_modules_of_perfs_report() {
    const FIELDS: &str = "+addr,+data_src,+misc,+tod,+insn,+insnlen,+uregs";
    let sandbox = Sandbox::new();
    for flags in ["", "-g", "-g --user-callchains"] {
        let busy = "dd if=/dev/zero of=/dev/null bs=4k count=100000";
        sandbox
            .shell(&format!("perf record -q -e cpu-clock -d -k mono --user-regs {flags} -o r.data {busy}"))
            .succeeds();
        sandbox.shell(&format!("perf script -i r.data --no-inline -F {FIELDS} >script")).succeeds();
        let modules = |args: &str| {
            sums(&sandbox.run(&format!("{args} --format json")).quietly().json()["modules"], "module")
        };
        assert_eq!(modules("script"), modules("r.data"), "{flags}");
        if !flags.is_empty() {
            assert_eq!(modules("r.data --children"), modules("r.data"), "{flags}");
        }
    }
}

#[test]
fn the_copy_of_a_piped_recording_has_no_name_to_leave_behind() {
    // The pipe holds less than this, so the copy has begun by the time that `ls` runs.
    let writer = "printf PERFILE2; head -c 2000000 /dev/zero; ls -A scratch >left";
    let sandbox = Sandbox::new();
    sandbox
        .shell(&format!("mkdir scratch; ({writer}) | TMPDIR=$PWD/scratch perf-summary -"))
        .exits(1, "standard input");
    assert_eq!(sandbox.read("left"), "");
}
