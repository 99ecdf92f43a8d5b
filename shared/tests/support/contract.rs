//! What every tool promises. A tool's tests include this file by path, and define
//! `JOB` (the arguments of an ordinary run), `THREADED_JOB` (a script in which the tool starts a thread),
//! `TEXT_INPUTS` and `VITAL_INPUTS` (without which it fails).

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};

use shared::io::input::Input;

use crate::support::{NAME, Run, Sandbox, workspace};
use crate::{JOB, TEXT_INPUTS, THREADED_JOB, VITAL_INPUTS};

const EARLIER: &str = "an earlier result\n";

fn formats() -> impl Iterator<Item = String> {
    let named = ["table", "markdown", "latex", "csv", "json", "svg"].into_iter();
    named.map(|format| format!("{JOB} --format {format}")).chain([JOB.to_owned()])
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let sandbox = Sandbox::new();
    let job = format!("{JOB} --format json");
    let clean = sandbox.run(&job).succeeds();
    for file in TEXT_INPUTS {
        let text = sandbox.read(file);
        let variants: [(&str, Vec<u8>); 10] = [
            ("BOM", format!("\u{feff}{text}").into()),
            ("UTF-16LE", utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
            ("UTF-16BE", utf16(&text, u16::to_be_bytes)),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("blank lines", format!("\n{}\n", text.replace('\n', "\n\n")).into()),
            ("title", format!("Run 3 of the night\n\n{text}").into()),
            ("comment", format!("# checked, looks fine\n{text}").into()),
            ("Latin-1", [b"# r\xe9sultat\n", text.as_bytes()].concat()),
            ("no final newline", text.trim_end().into()),
            ("as it was", text.into()),
        ];
        for (form, bytes) in variants {
            let run = sandbox.write(file, bytes).run(&job);
            assert_eq!((run.status, &run.out), (Some(0), &clean.out), "{file} with {form}: {}", run.err);
        }
    }
}

#[test]
fn wrong_files_fail_by_name_and_leave_the_output_alone() {
    let noise: Vec<u8> = (0..20_000u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for file in VITAL_INPUTS {
        let sandbox = Sandbox::new();
        let fails = || {
            let run = sandbox
                .write("out", EARLIER)
                .run(&format!("{JOB} -o out"))
                .exits(1, file.rsplit('/').next().unwrap());
            assert!(run.err.lines().all(|line| line.starts_with(NAME) && line.len() < 500), "{}", run.err);
            assert_eq!(sandbox.read("out"), EARLIER);
        };
        for contents in [&b""[..], &noise, b"Dear diary,\nnothing happened.\n"] {
            sandbox.write(file, contents);
            fails();
        }
        fs::remove_file(sandbox.dir.join(file)).unwrap();
        fs::create_dir(sandbox.dir.join(file)).unwrap();
        fails();
    }
}

#[test]
fn compressed_data_is_named_with_its_remedy() {
    for file in VITAL_INPUTS {
        for (magic, remedy) in [(&b"\x1f\x8b\x08\x08"[..], "gzip -dc"), (b"\x28\xb5\x2f\xfd", "zstd -dc")] {
            Sandbox::new().write(file, [magic, &[0x55; 200]].concat()).run(JOB).exits(1, remedy);
        }
    }
}

#[test]
#[ignore = "needs strace and two cores"]
fn the_work_goes_on_where_no_thread_can_be_started() {
    let sandbox = Sandbox::new();
    sandbox.write("job.sh", THREADED_JOB);
    let traced = |setting: &str| {
        let strace = format!("strace -f -o calls -e trace=clone,clone3 env {setting}");
        let run = sandbox.shell(&format!("{strace} sh job.sh")).succeeds();
        (sandbox.read("calls").contains("CLONE_THREAD"), run.out, run.err)
    };
    let (has_threads, out, err) = traced("");
    assert!(has_threads && !out.is_empty());
    // Unlike `ulimit -u`, a stack that cannot be had stops root's threads too.
    assert_eq!(traced(&format!("RUST_MIN_STACK={}", 1u64 << 60)), (false, out, err));
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(VITAL_INPUTS[0], vec![b'x'; 17 << 20]).run(JOB).exits(1, "limit of 16 MiB");
}

#[test]
fn a_full_disk_is_a_failure() {
    let sandbox = Sandbox::new();
    for job in formats() {
        if cfg!(target_os = "linux") {
            sandbox.run(&format!("{job} >/dev/full")).exits(1, "standard output: No space left");
            sandbox.run(&format!("{job} -o /dev/full")).exits(1, "/dev/full: No space left");
        }
        let limited = format!("trap '' XFSZ; ulimit -f 0; exec {NAME} {job} -o out");
        sandbox.write("out", EARLIER).shell(&limited).exits(1, "out: File too large");
        assert_eq!(sandbox.read("out"), EARLIER);
        assert_eq!(sandbox.shell("ls -A | grep benchpost").out, "");
    }
}

#[test]
fn a_kill_while_writing_leaves_the_earlier_file() {
    let sandbox = Sandbox::new();
    // The kernel kills the tool at its first write past the limit.
    let run =
        sandbox.write("out", EARLIER).shell(&format!("ulimit -c 0; ulimit -f 0; exec {NAME} {JOB} -o out"));
    assert_eq!((run.status, sandbox.read("out").as_str()), (None, EARLIER));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::new();
    for job in formats().chain(["--help".to_owned(), "--generate bash".to_owned()]) {
        let (_, writer) = std::io::pipe().unwrap();
        Run::from(sandbox.command(&format!("exec {NAME} {job}")).stdout(writer).output().unwrap()).quietly();
    }
}

#[test]
fn the_output_keeps_its_permissions_and_links() {
    let sandbox = Sandbox::new();
    let (target, link) = (sandbox.dir.join("kept/target"), sandbox.dir.join("link"));
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    sandbox.write("kept/target", EARLIER);
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    symlink("kept/target", &link).unwrap();
    sandbox.run(&format!("{JOB} -o link")).quietly();
    assert!(link.is_symlink());
    assert_eq!((sandbox.read("kept/target"), mode(&target)), (sandbox.run(JOB).out, 0o640));

    sandbox.shell(&format!("umask 022; {NAME} {JOB} -o new")).quietly();
    assert_eq!(mode(&sandbox.dir.join("new")), 0o644);
}

#[test]
fn standard_output_has_other_names() {
    let sandbox = Sandbox::new();
    let result = sandbox.run(JOB).out;
    for name in ["-", "/dev/stdout", "/dev/fd/1"] {
        sandbox.write("out", EARLIER).run(&format!("{JOB} -o {name} >>out")).quietly();
        assert_eq!(sandbox.read("out"), format!("{EARLIER}{result}"), "{name}");
    }
}

#[test]
fn no_input_is_overwritten() {
    let sandbox = Sandbox::new();
    for (index, file) in TEXT_INPUTS.iter().chain(VITAL_INPUTS).enumerate() {
        let before = fs::read(sandbox.dir.join(file)).unwrap();
        symlink(file, sandbox.dir.join(format!("alias{index}"))).unwrap();
        sandbox.run(&format!("{JOB} -o alias{index}")).exits(1, "overwrite an input");
        assert_eq!(fs::read(sandbox.dir.join(file)).unwrap(), before);
    }
}

#[test]
fn an_output_named_xz_is_compressed() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{JOB} -o out.xz")).quietly();
    let (path, mut magic) = (sandbox.dir.join("out.xz"), [0; 6]);
    fs::File::open(&path).unwrap().read_exact(&mut magic).unwrap();
    assert_eq!(&magic, b"\xfd7zXZ\0");
    let mut input = Input::open(&path).unwrap();
    while input.read_more().unwrap() {}
    assert_eq!(input.buffered(), sandbox.run(JOB).out.as_bytes());
}

#[test]
fn the_outputs_name_chooses_a_format_for_print() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{JOB} -o table.tex")).quietly();
    assert!(sandbox.read("table.tex").contains("\\toprule"));
    sandbox.run(&format!("{JOB} --width 3.3in --title 'A & B' -o figure.svg")).quietly();
    let svg = sandbox.read("figure.svg");
    assert!(svg.contains(r#" width="3.3in""#) && svg.contains(">A &amp; B<"), "{svg}");
    sandbox.run(&format!("{JOB} -o figure.pdf")).exits(2, "rsvg-convert -f pdf");
}

#[test]
#[ignore = "needs pdflatex and booktabs"]
fn latex_compiles() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{JOB} -o table.tex")).quietly();
    sandbox.write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}",
    );
    let run = sandbox.shell("pdflatex -halt-on-error -interaction=nonstopmode paper.tex");
    assert!(run.out.contains("Output written on paper.pdf"), "{}{}", run.out, run.err);
}

#[test]
#[ignore = "needs util-linux's script"]
fn tables_fit_a_narrow_terminal() {
    let sandbox = Sandbox::new();
    let is_plain = |command: &String| !command.contains(['|', '>']) && !command.contains(" -o ");
    let examples = examples().into_iter().filter(|example| is_plain(&example.command) && example.status != 1);
    let examples = examples.map(|example| (example.command, example.status));
    for (command, status) in examples.chain([(format!("{NAME} {JOB}"), 0)]) {
        // The format goes before a command that is to be measured, and after any other format.
        let (flags, measured) = command.split_at(command.find(" -- ").unwrap_or(command.len()));
        sandbox.write("narrow.sh", format!("stty cols 60 rows 40; {flags} --format table{measured} 2>said"));
        let run = sandbox.shell("script -qec 'sh narrow.sh' /dev/null </dev/null");
        if run.status == Some(2) && sandbox.read("said").contains("--format") {
            // The example has a layout of its own, such as perf-stat's `raw`.
            assert_ne!(command, format!("{NAME} {JOB}"));
            continue;
        }
        assert_eq!(run.status, Some(status), "$ {command}\n{}", sandbox.read("said"));
        assert!(run.out.contains("---"), "$ {command}\n{}", run.out);
        assert!(run.out.lines().all(|line| line.chars().count() <= 60), "$ {command}\n{}", run.out);
    }
}

#[test]
fn the_tool_explains_itself() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").quietly().out;
    assert!(help.rsplit_once("Examples:").unwrap().1.contains(NAME));
    assert_eq!(sandbox.run("--version").quietly().out, format!("{NAME} {}\n", env!("CARGO_PKG_VERSION")));
    for what in ["man", "bash", "zsh", "fish"] {
        assert!(sandbox.run(&format!("--generate {what}")).quietly().out.contains("strict"), "{what}");
    }
    let page = sandbox.run("--generate man").out;
    assert!(page.contains(".SH \"EXIT STATUS\"") && page.contains(".SH LIMITS"), "{page}");
    sandbox.run("--no-such-flag").exits(2, "--no-such-flag");
    assert_eq!(
        sandbox.run(&format!("{JOB} --format json --strict")).quietly().json()["warnings"],
        serde_json::json!([])
    );
}

struct Example {
    command: String,
    /// 0, unless the command ends in a comment such as `# exits 3`.
    status: i32,
    shown: String,
}

/// Each `$` line of the `console` blocks that calls this tool.
fn examples() -> Vec<Example> {
    let manuals = ["README.md", "REFERENCE.md"].map(|name| workspace().join("crates").join(NAME).join(name));
    let mut examples = Vec::new();
    for text in manuals.iter().filter_map(|manual| fs::read_to_string(manual).ok()) {
        let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
        let all = blocks.flat_map(|block| block.split("\n$ ").skip(1));
        for example in all.filter(|example| example.starts_with(NAME)) {
            let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
            let (command, status) = line.split_once(" # exits ").unwrap_or((line, "0"));
            let (command, shown) = (command.trim().to_owned(), shown.to_owned());
            examples.push(Example { command, status: status.parse().unwrap(), shown });
        }
    }
    assert!(examples.len() >= 3);
    examples
}

/// The examples are run in the tool's test data. `...` stands for any lines.
#[test]
fn the_manuals_examples_work() {
    let sandbox = Sandbox::new();
    for Example { command, status, shown } in examples() {
        let run = sandbox.shell(&format!("exec 2>&1; {command}"));
        let printed = run.out.replace(sandbox.dir.to_str().unwrap(), "/data");
        let lines =
            |text: &str| text.trim().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
        assert!(matches(&lines(&shown), &lines(&printed)), "$ {command}\n{printed}");
        assert_eq!(run.status, Some(status), "$ {command}\n{printed}");
    }
}

fn matches(shown: &[String], printed: &[String]) -> bool {
    match shown {
        [] => printed.is_empty(),
        [dots, rest @ ..] if dots == "..." => {
            (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..]))
        }
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}
