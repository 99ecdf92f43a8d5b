//! `speccmds.cmd`.

use std::path::Path;

use cpu2017_collector::read::speccmds::{self, CommandFile};
use proptest::prelude::*;
use serde_json::{Value, json};
use shared::base::Warnings;
use shared::io::input::Input;

use crate::support::{Run, Sandbox, column, mangled, seeded};

const DIR: &str = "t/benchspec/CPU/505.mcf_r/run/run_base_test_x.0000";
const EXE: &str = "../run_base_test_x.0000/mcf_r_base.x";

/// With paths relative to the run folder.
fn run(text: impl AsRef<[u8]>, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    let text = [text.as_ref(), b"\n"].concat();
    let run = sandbox.write(&format!("{DIR}/speccmds.cmd"), text).run(&format!("t --workloads 505 {flags}"));
    Run { out: run.out.replace(&format!("{}/{DIR}/", sandbox.dir.display()), ""), ..run }
}

fn commands(text: &str) -> Value {
    run(text, "--format json").quietly().json()["workloads"][0]["commands"].clone()
}

#[test]
fn wrappers_and_redirections_are_taken_off() {
    let expected = json!([{"exe": "mcf_r_base.x", "args": ["-e", "a b", "-o"], "stdin": "in", "stdout": "out", "stderr": "err", "env": {}}]);
    let call = format!("{EXE} -e 'a b' -o");
    for line in [
        format!("-i in -o out -e err {call}"),
        format!("-i in -o out -e err perf stat -e cycles -o counts {call} < in > out 2>> err"),
        format!("-e err taskset -c 0 qemu-aarch64 -L ../run_base_test_x.0000/root {call} <in >out 2>&1"),
        format!("-i in -o out -e err echo \"{call} \" > run.sh ; $BIND bash run.sh"),
        format!("-o out -e err numactl -m 0 bash -c \"cd . && {call} < in\""),
        format!("-i in -o out -e err sde -omix {EXE}.mix -- {EXE} -e a\\ b -o | tee copy"),
        format!("-o out -e err bash -c \"{call}\" <in"),
        format!("-i in -o out -e err perf record -o /profiles/mcf_r_base.x -- {call}"),
        format!("{call} 0<in 1>out 2>err"),
    ] {
        assert_eq!(commands(&line), expected, "{line}");
    }
}

#[test]
fn a_batch_is_several_commands() {
    let batch = commands(&format!("-o o -e e {EXE} 1 & {EXE} 2 & wait\n-o o -e e wait\n"));
    assert_eq!(
        [&batch[0]["args"], &batch[1]["args"], &batch[2]],
        [&json!(["1"]), &json!(["2"]), &Value::Null]
    );
}

#[test]
fn odd_names_and_windows_paths() {
    let csv = |text: &[u8]| run(text, "").quietly().out.lines().nth(1).unwrap().to_owned();
    assert_eq!(
        csv(format!("-e b=1+(2)&.err {EXE}\n-e \"my file\" {EXE}").as_bytes()),
        "505.mcf_r,mcf_r_base.x,\"b=1+(2)&.err,my file\""
    );
    let windows =
        b"-C C:\\spec\\benchspec\\run\r\n-o o -e sub\\e ..\\run_base_test_x.0000\\mcf_r_base.x.exe in\r\n";
    assert_eq!(csv(windows), "505.mcf_r,mcf_r_base.x.exe,sub/e");

    let sandbox = Sandbox::new();
    sandbox.write(&format!("{DIR}/speccmds.cmd"), [b"-e caf\xe9 ", EXE.as_bytes(), b"\n"].concat());
    assert!(sandbox.command("cpu2017-collector t").output().unwrap().stdout.ends_with(b"/caf\xe9\r\n"));
    assert_eq!(
        sandbox.run("t --format json").warns("not UTF-8").json()["workloads"][0]["sim_files"],
        json!([null])
    );
}

#[test]
fn paths_follow_a_tree_that_was_moved() {
    let old = "/old/benchspec/CPU/505.mcf_r/run/run_base_test_x.0000";
    let command =
        &commands(&format!("-C {old}\n-e {old}/err {old}/mcf_r_base.x --data={old}/in /etc/other"))[0];
    assert_eq!((&command["args"], &command["stderr"]), (&json!(["--data=in", "/etc/other"]), &json!("err")));
}

#[test]
fn a_cut_command_gives_no_wrong_program() {
    let sandbox = Sandbox::new();
    let cut = |last: &str| {
        sandbox.write(&format!("{DIR}/speccmds.cmd"), format!("-e one {EXE} 1\n-e two {last}"));
        sandbox.run("t --workloads 505 --instructions --format json")
    };
    for short in ["../run_base_test_x.0000/mcf_r_ba", "../run_base_test_x.0000/mcf_r_base.", "../run"] {
        let commands =
            &cut(short).warns("cmd:2: the file breaks off").warns("breaks off; no instruction count").json()
                ["workloads"][0]["commands"];
        assert_eq!(column(commands, "args"), json!([["1"]]));
    }
    let commands = &cut(&format!("{EXE} 2")).warns("may break off").json()["workloads"][0]["commands"];
    assert_eq!(column(commands, "args"), json!([["1"], null]));
}

#[test]
fn words_that_may_not_be_the_arguments_are_not_given() {
    for (line, reason) in [
        (format!("gem5.opt se.py -c {EXE} -o in"), "as an option"),
        (format!("gem5.opt se.py --cmd={EXE} --options=in"), "as an option"),
        (format!("scp {EXE} board:prog && ssh board ./prog in"), "is copied"),
        (format!("{EXE} \"$INPUT\""), "shell variable"),
    ] {
        let line = format!("-e err {line}");
        let command = &run(&line, "--format json").warns(reason).json()["workloads"][0]["commands"][0];
        assert_eq!(json!([command["exe"], command["args"]]), json!(["mcf_r_base.x", null]));
        run(&line, "--jobs").exits(1, reason);
        run(&line, "").quietly();
    }
    for line in [format!("cp {EXE} /tmp/ && /tmp/mcf_r_base.x '$in'"), format!("$BIND strace -c {EXE} \\$in")]
    {
        assert_eq!(commands(&format!("-e err {line}"))[0]["args"], json!(["$in"]), "{line}");
    }
}

#[test]
fn of_the_environment_only_openmps_variables_are_kept() {
    let variables =
        "-E OMP_NUM_THREADS 2\n-E OMP_PLACES '{0}, {1}'\n-E OMP_X ''\n-E KMP_OMP_A 1\n-E OMP_$(x) 1";
    let commands = commands(&format!("{variables}\n-e e {EXE}\n-E OMP_NUM_THREADS 4\n-e e {EXE}"));
    assert_eq!(commands[0]["env"], json!({"OMP_NUM_THREADS": "2", "OMP_PLACES": "{0}, {1}", "OMP_X": ""}));
    assert_eq!(commands[1]["env"]["OMP_NUM_THREADS"], "4");
}

#[test]
fn only_the_first_copys_commands_are_listed() {
    let run = run(format!("-C /a\n-e err {EXE}\n-C /b\n-e err {EXE}\n"), "");
    assert!(run.warns("2 copies").out.ends_with("mcf_r_base.x,err\r\n"));
}

#[test]
fn copies_are_mentioned_and_the_environment_is_not() {
    let text = format!(
        "-E TOKEN secret\n-E FUNC '() {{\n-e secret {EXE} secret\n}}'\n-E NOTE it's\n-C /a\n-C /b\n-e err {EXE}\n-e err secret\n"
    );
    let run =
        run(text, "--format json").warns("2 copies").warns("speccmds.cmd:9: the command runs no program");
    assert!(!format!("{run:?}").contains("secret"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_bytes_cause_a_panic(text in mangled(crate::VITAL_INPUTS[0])) {
        let dir = Path::new("/benchspec/run_base_test_gcc-m64.0000");
        let name = speccmds::recorded_name(Input::new("f", &text[..]));
        if let Ok(file) = CommandFile::read(Input::new("f", &text[..]), dir, name.as_ref(), &mut Warnings::default()) {
            prop_assert!(file.commands.iter().all(|command| command.exe.starts_with(dir)));
        }
    }
}
