//! What every tool promises. A tool's tests include this file by path, and define
//! `JOB` (the arguments of an ordinary run), `TEXT_INPUTS` and `VITAL_INPUTS` (without which it fails).

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};

use shared::io::input::Input;

use crate::support::{NAME, Run, Sandbox, workspace};
use crate::{JOB, TEXT_INPUTS, VITAL_INPUTS};

const EARLIER: &str = "an earlier result\n";

fn has_charts() -> bool {
    NAME != "cpu2017-collector"
}

fn formats() -> impl Iterator<Item = String> {
    let named =
        ["table", "markdown", "latex", "csv", "json"].into_iter().chain(has_charts().then_some("svg"));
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
fn the_work_goes_on_where_no_thread_can_be_started() {
    let sandbox = Sandbox::new();
    // Unlike `ulimit -u`, a stack that cannot be had stops root's threads too.
    let alone = sandbox.shell(&format!("RUST_MIN_STACK={} {NAME} {JOB}", 1u64 << 60)).quietly();
    assert_eq!(alone.out, sandbox.run(JOB).out);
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
    if has_charts() {
        sandbox.run(&format!("{JOB} --width 3.3in --title 'A & B' -o figure.svg")).quietly();
        let svg = sandbox.read("figure.svg");
        assert!(svg.contains(r#" width="3.3in""#) && svg.contains(">A &amp; B<"), "{svg}");
        sandbox.run(&format!("{JOB} -o figure.pdf")).exits(2, "rsvg-convert -f pdf");
    }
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
    let examples =
        examples().into_iter().map(|(command, _)| command).filter(|command| !command.contains('|'));
    for command in examples.chain([format!("{NAME} {JOB}")]) {
        sandbox.write("narrow.sh", format!("stty cols 60 rows 40; {command} --format table 2>/dev/null"));
        let shown = sandbox.shell("script -qc 'sh narrow.sh' /dev/null </dev/null").out;
        assert!(shown.lines().all(|line| line.chars().count() <= 60), "$ {command}\n{shown}");
        assert!(!shown.is_empty() || command != format!("{NAME} {JOB}"));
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
        sandbox.run(&format!("{JOB} --form json --stri")).quietly().json()["warnings"],
        serde_json::json!([])
    );
}

/// Each `$` line of the `console` blocks that calls this tool, and the output shown for it.
fn examples() -> Vec<(String, String)> {
    let mut examples = Vec::new();
    for manual in [format!("crates/{NAME}/README.md"), "README.md".to_owned()] {
        let text = fs::read_to_string(workspace().join(manual)).unwrap();
        let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
        for example in
            blocks.flat_map(|block| block.split("\n$ ").skip(1)).filter(|example| example.starts_with(NAME))
        {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            examples.push((command.to_owned(), shown.to_owned()));
        }
    }
    assert!(examples.len() >= 3);
    examples
}

/// The examples are run in the tool's test data. `...` stands for any lines.
#[test]
fn the_manuals_examples_work() {
    let sandbox = Sandbox::new();
    for (command, shown) in examples() {
        let printed = sandbox
            .shell(&format!("exec 2>&1; {command}"))
            .out
            .replace(sandbox.dir.to_str().unwrap(), "/data");
        let lines =
            |text: &str| text.trim().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
        assert!(matches(&lines(&shown), &lines(&printed)), "$ {command}\n{printed}");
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
