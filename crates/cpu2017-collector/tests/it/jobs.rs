//! `--jobs`, run through a real shell.

use crate::support::Sandbox;

const ROOT: &str = "my \"tree\" it's $(touch ran) `touch ran`";
const FOLDER: &str = "run_base_test_a b's$(touch ran).0000";
/// Prints what it was given, and one line of its input.
const PROGRAM: &str =
    "#!/bin/sh\nprintf '[%s]' \"${PWD##*/}\" \"$OMP_PLACES\" \"$TOKEN\" \"$@\"; head -n 1; echo oops >&2\n";

/// A tree of two workloads, and the run folder of each.
fn tree(sandbox: &Sandbox) -> [String; 2] {
    let exe = format!("\"../{}/prog\"", FOLDER.replace('$', "\\$"));
    let first = format!(
        "-E TOKEN secret\n-E OMP_PLACES '{{0}}; $(touch ran)'\n\
         -i '$(touch ran).in' -o \"it's 1.out\" -e 'a;b.err' {exe} '$(touch ran)' \"it's\" '*' ''\n\
         -o 2.out -e 'a;b.err' {exe} two\n"
    );
    let workloads = [("605.mcf_s", first), ("657.xz_s", format!("-o 3.out -e 3.out {exe} -x 'a  b'\n"))];
    let dirs = workloads.map(|(workload, commands)| {
        let dir = format!("{ROOT}/{workload}/run/{FOLDER}");
        sandbox.write(&format!("{dir}/speccmds.cmd"), commands).write(&format!("{dir}/prog"), PROGRAM);
        sandbox.write(&format!("{dir}/$(touch ran).in"), "input\n");
        dir
    });
    sandbox.shell("chmod +x my*/*/run/*/prog").quietly();
    dirs
}

/// Pipes the jobs into `runner`, and checks that no name has run anything.
fn run_jobs(sandbox: &Sandbox, template: &str, runner: &str) {
    let line =
        format!("cpu2017-collector my* --workloads 605,657 --jobs \"$TEMPLATE\" 2>/dev/null | {runner}");
    let output = sandbox
        .command(&line)
        .env("TEMPLATE", template)
        .env_remove("OMP_PLACES")
        .env_remove("TOKEN")
        .output();
    crate::support::Run::from(output.unwrap()).quietly();
    assert_eq!(sandbox.shell("find . -name ran").out, "", "{template}");
}

#[test]
fn job_lines_run_whatever_the_names_hold() {
    let each_alone = "while IFS= read -r line; do sh -c \"$line\"; done";
    for (template, runner) in [
        ("{command}", "sh"),
        ("{command}", each_alone),
        ("env sh -c '{command}'", "sh"),
        ("{command} # it's a {note}", "sh"),
        ("A=a#b B=' #' C=\\ # D=$# {command};# note", "sh"),
        ("true && eval \"{command}\";", "sh"),
    ] {
        let sandbox = Sandbox::new();
        let [mcf, xz] = tree(&sandbox);
        run_jobs(&sandbox, template, runner);
        let start = format!("[{FOLDER}][{{0}}; $(touch ran)][]");
        assert_eq!(
            sandbox.read(&format!("{mcf}/it's 1.out")),
            format!("{start}[$(touch ran)][it's][*][]input\n")
        );
        assert_eq!(sandbox.read(&format!("{mcf}/2.out")), format!("{start}[two]"));
        assert_eq!(sandbox.read(&format!("{mcf}/a;b.err")), "oops\noops\n");
        assert_eq!(sandbox.read(&format!("{xz}/3.out")), format!("[{FOLDER}][][][-x][a  b]oops\n"));
    }
}

#[test]
fn a_placeholder_is_one_word_within_any_quotes() {
    for words in [
        "out/{name}.{n} {exe} --options={args}",
        "\"out/{name}.{n}\" \"{exe}\" \"--options={args}\"",
        "'out/{name}.{n}' '{exe}' --options='{args}'",
        "${UNSET}out/{name}.{n} \"$(printf %s {exe})\" \"$(printf %s \"--options={args}\")\"",
    ] {
        let sandbox = Sandbox::new();
        let [mcf, _] = tree(&sandbox);
        sandbox.edit(&format!("{mcf}/speccmds.cmd"), "'$(touch ran)' ", "'$(>ran)' ").edit(
            &format!("{mcf}/speccmds.cmd"),
            " ''",
            "",
        );
        run_jobs(&sandbox, &format!("printf '[%s]' {words}"), "sh");
        let exe = format!("{}/{mcf}/prog", sandbox.dir.display());
        let first = format!("[out/605.mcf_s.1][{exe}][--options=$(>ran) it's *]");
        assert_eq!(sandbox.read(&format!("{mcf}/it's 1.out")), first);
        assert_eq!(sandbox.read(&format!("{mcf}/2.out")), format!("[out/605.mcf_s.2][{exe}][--options=two]"));
    }
}

#[test]
fn the_default_is_the_command_and_no_job_loses_spaces() {
    let sandbox = Sandbox::new();
    tree(&sandbox);
    let lines = sandbox.run("my* --workloads 605,657 --jobs").quietly().out;
    assert_eq!((lines.lines().count(), lines.contains("secret")), (3, false));
    assert_eq!(sandbox.run("my* --workloads 605,657 --jobs {command}").out, lines);
    sandbox
        .run("my* --workloads 657 --jobs 'gem5 {args}'")
        .exits(1, "657.xz_s is left out: an argument is empty or holds a space");
}

#[test]
fn what_cannot_be_one_safe_line_is_refused() {
    let sandbox = Sandbox::new();
    for (template, cause) in [
        ("{cmd}", "unknown placeholder {cmd}"),
        ("echo \"{exe}", "a closing \" is missing"),
        ("echo `{exe}`", "cannot be quoted safely"),
        ("echo ${A:-{exe}}", "cannot be quoted safely"),
        ("# {command}", "one line of shell text"),
        ("{command} | # more", "middle of a command"),
        ("{command} &&", "middle of a command"),
        ("{command} \\", "middle of a command"),
        (" ", "one line of shell text"),
    ] {
        sandbox.run(&format!("cpu2017 --size ref --jobs '{template}'")).exits(2, cause);
    }
    sandbox.run("cpu2017 --jobs --format json").exits(2, "cannot be used with");
    sandbox.shell("mv cpu2017 'a\nb'").quietly();
    sandbox.run("a?b --size ref --jobs").exits(1, "line break");
}
