//! What patterns and names do to a result, with the rights of an ordinary user and a real LaTeX.

use crate::support::{PROGRAM, Sandbox, column};

fn timed(seconds: u32) -> String {
    format!(
        " Performance counter stats for 'a':\n\n 100 page-faults\n\n {seconds}.000 seconds time elapsed\n"
    )
}

#[test]
#[ignore = "needs root and setpriv"]
fn a_folder_that_cannot_be_entered_is_a_broken_run() {
    let sandbox = Sandbox::new();
    for file in ["r/a/new", "r/a/old", "r/b/new", "r/b/old"] {
        sandbox.write(file, timed(1));
    }
    sandbox.shell(&format!("cp '{PROGRAM}' tool; chmod -R a+rX ..; chmod 0 r/b")).quietly();
    let run = |args: &str| {
        sandbox.shell(&format!("setpriv --reuid 65534 --regid 65534 --clear-groups ./tool {args}"))
    };
    for names in ["--input 'r/{b}/new' --baseline 'r/{b}/old'", "--input 'r/**/{b}/n*' --baseline 'r/{b}/o*'"]
    {
        let warned = run(names).warns("Permission denied");
        assert!(warned.err.contains("r/b") && warned.out.contains("geomean"), "{warned:?}");
        run(&format!("{names} --fail-on-regression")).exits(1, "Permission denied");
    }
}

#[test]
#[ignore = "needs pdflatex and booktabs"]
fn latex_compiles_whatever_letters_a_name_has() {
    let sandbox = Sandbox::new();
    let letters: Vec<char> =
        ('\u{a0}'..='\u{17f}').chain('\u{386}'..='\u{3ce}').chain("≤→−…“д字🙂".chars()).collect();
    for name in letters.chunks(20) {
        sandbox.write(&format!("r/{}", String::from_iter(name)), timed(1));
    }
    sandbox.run("--input 'r/{name}' --fields elapsed -o table.tex").quietly();
    assert!(sandbox.read("table.tex").contains(r"$\kappa$$\lambda$$\mu$"));
    sandbox.write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}",
    );
    let run = sandbox.shell("pdflatex -halt-on-error -interaction=nonstopmode paper.tex");
    assert!(run.out.contains("Output written on paper.pdf"), "{}", run.out);
}

#[test]
fn files_of_different_programs_are_no_repeats() {
    let sandbox = Sandbox::new();
    for (file, command, seconds) in [("n1", "a -s 1", 1), ("n2", "./a -s 2", 3), ("other", "b", 9)] {
        sandbox.write(file, timed(seconds).replace("'a'", &format!("'{command}'")));
    }
    assert_eq!(sandbox.json("--input n1 --input n2 --fields elapsed")["summary"][0]["mean"], 2.0);
    let mixed = sandbox.json("--input n1 --input other --fields elapsed");
    assert_eq!(column(&mixed["summary"], "mean"), serde_json::json!([1.0, 9.0]));
}

#[test]
fn the_speed_up_of_a_rate_needs_its_direction() {
    let sandbox = Sandbox::new();
    sandbox.write("new", timed(2)).write("old", timed(1));
    let job =
        "--input new --baseline old --metric 'rate=1/{elapsed}' --fields rate --show speedup --format csv";
    sandbox.run(job).exits(2, "--higher-is-better rate");
    assert!(sandbox.run(&format!("{job} --higher-is-better rate")).quietly().out.ends_with("0.5\n"));
}
