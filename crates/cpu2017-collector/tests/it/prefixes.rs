//! Any prefix of a file gives the values of its whole lines, or a warning.

use cpu2017_collector::read::invocation::{read_file, runs_of_invocation};
use cpu2017_collector::times::score::Scored;
use proptest::test_runner::TestRunner;
use proptest::{prop_assert, prop_assert_eq};
use serde_json::Value;
use shared::io::input::Input;

use crate::reports::{CSV, TEXT};
use crate::support::{Sandbox, prefixes, seeded};
use crate::times::{CLANG, LOG};

const BWAVES: &str = "cpu2017/benchspec/CPU/503.bwaves_r/run/run_base_test_gcc-m64.0000";
const LISTING: &str = "cpu2017 --size test --workloads 503 --status --instructions";

fn check(sandbox: &Sandbox, file: &str, job: &str) {
    let original = sandbox.read(file);
    // The workloads, unless there was a word on standard error.
    let silent_result = |text: &[u8]| {
        let run = sandbox.write(file, text).run(&format!("{job} --format json"));
        assert!(matches!(run.status, Some(0 | 1)), "{}", run.err);
        run.err.is_empty().then(|| run.json()["workloads"].clone())
    };
    assert!(silent_result(original.as_bytes()).is_some());
    let property = |(cut, whole_lines): (Vec<u8>, Vec<u8>)| {
        if let Some(result) = silent_result(&cut) {
            // The last line may lack only its newline, or words that do not matter.
            let line_end = original[cut.len() - 1..].find('\n').unwrap() + cut.len();
            let rightful = [&whole_lines[..], &original.as_bytes()[..line_end]];
            let is_right = |text: &[u8]| silent_result(text).as_ref() == Some(&result);
            prop_assert!(whole_lines.is_empty() || rightful.into_iter().any(is_right), "{result}");
        }
        Ok(())
    };
    TestRunner::new(seeded(100)).run(&prefixes(file), property).unwrap();
}

/// With a log that finds no fault with the workload, so that only the cut can draw a warning.
fn sound_tree() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.edit(crate::TEXT_INPUTS[3], "Error 503", "Success 503");
    sandbox
}

#[test]
fn of_a_command_file() {
    check(&sound_tree(), &format!("{BWAVES}/speccmds.cmd"), LISTING);
}

#[test]
fn of_specinvokes_account() {
    let sandbox = Sandbox::new();
    sandbox.shell("rm -r cpu2017/result").quietly();
    check(&sandbox, &format!("{BWAVES}/speccmds.out"), LISTING);
    check(&sandbox, crate::TEXT_INPUTS[1], "cpu2017 --size test --workloads 505 --times");
}

#[test]
fn of_an_sde_report() {
    check(&sound_tree(), &format!("{BWAVES}/bwaves_2.err"), LISTING);
}

#[test]
fn of_a_log_for_status() {
    check(&Sandbox::new(), crate::TEXT_INPUTS[3], crate::JOB);
}

#[test]
fn of_a_log_for_times() {
    check(&Sandbox::new(), LOG, &format!("{LOG} --times --workloads 500,505"));
}

#[test]
fn of_an_rsf() {
    check(&Sandbox::new(), CLANG, &format!("{CLANG} --times --workloads 500,505"));
}

#[test]
fn a_cut_result_has_the_whole_ones_score_or_none() {
    let sandbox = Sandbox::new();
    for file in [CLANG, LOG] {
        let score = || sandbox.run(&format!("{file} --times --format json"));
        let whole = score().json()["scores"][0]["score"].clone();
        let property = |(cut, _): (Vec<u8>, Vec<u8>)| {
            sandbox.write(file, cut);
            let run = score();
            match run.status {
                Some(0) if run.json()["scores"][0]["score"] == Value::Null => {
                    prop_assert!(!run.err.is_empty())
                }
                Some(0) => prop_assert_eq!(&run.json()["scores"][0]["score"], &whole),
                status => prop_assert_eq!(status, Some(1)),
            }
            Ok(())
        };
        TestRunner::new(seeded(60)).run(&prefixes(file), property).unwrap();
    }
}

#[test]
fn every_prefix_of_a_report_has_the_whole_ones_values_or_none() {
    let sandbox = Sandbox::new();
    let scored = |text: &[u8]| {
        let parts = read_file(Input::new("f", text), "f".as_ref()).unwrap();
        runs_of_invocation(parts, None, None).pop().map(Scored::new)
    };
    for text in [TEXT, CSV].map(|file| sandbox.read(file).into_bytes()) {
        let whole = scored(&text).unwrap();
        for cut in (1..text.len()).filter_map(|length| scored(&text[..length])) {
            assert!([None, whole.scores[0].value].contains(&cut.scores[0].value));
            assert_eq!(cut.scores[0].contradiction, None);
            for (cut, whole) in cut.run.timings.iter().zip(&whole.run.timings) {
                assert!(
                    [(None, None), (whole.seconds(), whole.ratio())].contains(&(cut.seconds(), cut.ratio()))
                );
            }
        }
    }
}
