//! From patterns to a verdict, on files that each hold one number.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use shared::base::Warnings;
use shared::experiment::{Experiment, Field, Incomplete, Kind, Repeats, Run, Summary, find, read_all};
use shared::report::View;
use shared::report::json::Object;
use shared::table::Table;
use tempfile::TempDir;

struct Lab {
    folder: TempDir,
    warnings: Warnings,
    incomplete: Incomplete,
    field: Field,
}

impl Lab {
    /// `files` is like `a/x=1 b=2.5`.
    fn new(files: &str) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, value) in files.split_whitespace().map(|file| file.split_once('=').unwrap()) {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, value).unwrap();
        }
        let field = Field::new("time", "ms").steady(true);
        Self { folder, warnings: Warnings::default(), incomplete: Incomplete::Warn, field }
    }

    fn find(&self, names: &str, kind: Kind) -> Result<Vec<Run<()>>> {
        find(
            &names.split_whitespace().map(|name| self.folder.path().join(name)).collect::<Vec<PathBuf>>(),
            kind,
        )
    }

    fn found(&self, names: &str, kind: Kind) -> Vec<String> {
        let name = |run: &Run<()>| run.path.strip_prefix(self.folder.path()).unwrap().display().to_string();
        self.find(names, kind)
            .unwrap()
            .iter()
            .map(|run| format!("{} {}", name(run), run.params).trim().into())
            .collect()
    }

    fn read(&mut self, names: &str) -> Result<Vec<Run<f64>>> {
        let read =
            |run: &Run<()>, _: &mut Warnings| fs::read_to_string(&run.path)?.parse().context(run.name());
        read_all(&self.find(names, Kind::Files)?, self.incomplete, &mut self.warnings, read)
    }

    fn summary(&mut self, runs: &str, baseline: &str) -> Result<Summary> {
        let (runs, baseline) = (self.read(runs)?, self.read(baseline)?);
        let experiment =
            Experiment::new(&runs, &baseline, Repeats::EqualParams, self.incomplete, &mut self.warnings)?;
        let fields = [self.field.clone()];
        Ok(Summary::new(&experiment, &fields, &mut self.warnings, |value, _| Some(*value)))
    }

    fn json(&mut self, runs: &str, baseline: &str) -> Value {
        let mut out = Vec::new();
        let mut object = Object::begin(&mut out).unwrap();
        self.summary(runs, baseline).unwrap().write_json(&mut object).unwrap();
        object.finish(&self.warnings).unwrap();
        serde_json::from_slice(&out).unwrap()
    }

    /// The warnings so far, which it forgets.
    fn said(&mut self) -> String {
        let folder = format!("{}/", self.folder.path().display());
        std::mem::take(&mut self.warnings).messages().join("\n").replace(&folder, "")
    }
}

fn tables(summary: &Summary) -> Vec<Table> {
    View::default().of(summary).unwrap().tables().unwrap()
}

fn lines(table: &Table) -> Vec<String> {
    table.rows.iter().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join("|")).collect()
}

#[test]
fn patterns_match_within_a_component_in_natural_order() {
    let lab = Lab::new("t10-1=0 t2-10=0 t2-2b=0 t-1=0 t0.25-1=0 t0.5-1=0 t3-d/x=0 .t4-1=0");
    let files = ["t0.25-1 n=0.25", "t0.5-1 n=0.5", "t2-2b n=2", "t2-10 n=2", "t10-1 n=10"];
    assert_eq!(lab.found("t{n}-*", Kind::Files), files);
    assert_eq!(lab.found("*t{n}-*", Kind::Files), files);
    assert_eq!(lab.found("t{n}-*/", Kind::Folders), ["t3-d n=3"]);
    assert!(lab.find("t3*x", Kind::Files).unwrap_err().to_string().ends_with("no file matches this pattern"));
}

#[test]
fn a_star_takes_little_and_a_later_name_prefers_a_number() {
    let lab = Lab::new("10.0.0.1.2.txt=0 read-seq-1=0 one_copy_1024=0 a+b+c=0");
    assert_eq!(lab.found("{host}.*.txt", Kind::Files), ["10.0.0.1.2.txt host=10.0.0.1"]);
    assert_eq!(lab.found("{w}-*", Kind::Files), ["read-seq-1 w=read-seq"]);
    assert_eq!(lab.found("*-{w}", Kind::Files), ["read-seq-1 w=seq-1"]);
    assert_eq!(lab.found("{impl}_{size}", Kind::Files), ["one_copy_1024 impl=one_copy size=1024"]);
    assert_eq!(lab.found("{x}+{y}", Kind::Files), ["a+b+c x=a y=b+c"]);
}

#[test]
fn two_stars_reach_every_depth_once() {
    let lab = Lab::new("r/s=0 r/a/s=0 r/a/b/s=0 r/.git/s=0");
    symlink("..", lab.folder.path().join("r/a/loop")).unwrap();
    for pattern in ["r/**/s", "r/**", "**/s"] {
        assert_eq!(lab.found(pattern, Kind::Files), ["r/a/b/s", "r/a/s", "r/s"], "{pattern}");
    }
    assert_eq!(lab.found("r/**/{x}/b/s", Kind::Files), ["r/a/b/s x=a"]);
    assert_eq!(lab.found("**/**/s", Kind::Files).len(), 3);
    assert!(lab.find("r/**s", Kind::Files).unwrap_err().to_string().contains("between slashes"));
}

#[test]
fn a_parameter_used_twice_matches_the_same_text() {
    let lab = Lab::new("mcf/mcf.ws016=0 mcf/gcc.ws016=0 x-y-z/x-y=0 notes=0");
    assert_eq!(lab.found("{b}/{b}.ws{ws}", Kind::Files), ["mcf/mcf.ws016 b=mcf ws=016"]);
    assert_eq!(lab.found("{a}-{b}/{a}", Kind::Files), ["x-y-z/x-y a=x-y b=z"]);
}

#[test]
fn a_path_that_exists_is_literal_and_many_wildcards_end() {
    let lab = Lab::new(&format!("a*=0 ab=0 {{n}}=0 {}=0", "a".repeat(200)));
    assert_eq!(lab.found("a* {n} missing", Kind::Files), ["a*", "{n}", "missing"]);
    assert!(lab.find(&format!("{}c", "*a".repeat(30)), Kind::Files).is_err());
}

#[test]
fn repeats_are_compared_by_their_means() {
    let mut lab = Lab::new("new1=490 new2=500 old1=370 old2=375 old3=380");
    let json = lab.json("new* new1", "old1 old2 old3");
    let row = &json["summary"][0];
    assert_eq!(
        [&row["n"], &row["mean"], &row["min"], &row["max"]],
        [&json!(2), &json!(495.0), &json!(490.0), &json!(500.0)]
    );
    assert_eq!(row["baseline"], json!({"n": 3, "mean": 375.0, "stddev": 5.0}));
    assert_eq!((&row["change_percent"], &row["verdict"]), (&json!(32.0), &json!("higher")));
    assert_eq!((&json["geomeans"], &json["warnings"]), (&json!([]), &json!([])));
    // The ends are the ratios r at which (495 - 375 r) / sqrt(25 + 8.33 r²) is 13.72, t for 1.68 degrees of freedom.
    let tables = tables(&lab.summary("new*", "old*").unwrap());
    assert_eq!(lines(&tables[0]), ["time|375 ± 5 ms|495 ± 7 ms|+32.0% (+10.3 to +56.7)|n=2+3"]);
    assert_eq!(lab.json("new1", "old*")["summary"][0]["verdict"], Value::Null);
}

#[test]
fn each_benchmark_has_its_own_baseline_and_the_geomean_says_what_it_lacks() {
    let mut lab = Lab::new("a-1=10 a-2=20 a-3=15 b-1=1 b-2=8");
    let summary = lab.summary("{bench}-{n}", "{bench}-1").unwrap();
    assert_eq!(
        lines(&tables(&summary)[0]),
        [
            "a|10 ms|20 ms (+100.0%)|15 ms (+50.0%)",
            "b|1 ms|8 ms (+700.0%)|n/a",
            "geomean|+0.0%|+300.0%|+50.0% (1 of 2)"
        ]
    );
    assert_eq!(lab.said(), "the geometric mean of n=3 is over 1 of 2, without bench=b");
    let mut csv = Vec::new();
    View::default().of(&summary).unwrap().write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(
        csv.lines()
            .next()
            .unwrap()
            .ends_with(",verdict,bench,param_n,change_low_percent,change_high_percent"),
        "{csv}"
    );
    assert_eq!(csv.lines().nth(2), Some("time,ms,1,20.0,,20.0,20.0,1,10.0,,100.0,,,a,2,,"));
}

#[test]
fn a_run_on_both_sides_is_the_reference_or_is_left_out() {
    let mut lab = Lab::new("a=10 b=11 c=12");
    let reference = lab.json("a b", "./b a");
    assert_eq!(
        [&reference["summary"][0]["change_percent"], &reference["summary"][0]["p_value"]],
        [&json!(0.0), &Value::Null]
    );
    assert_eq!(lab.said(), "");
    assert_eq!(lab.json("c", "a b ./c")["summary"][0]["baseline"]["mean"], 10.5);
    assert_eq!(lab.said(), "./c is named on both sides, and is left out of its baseline");
}

#[test]
fn what_is_missing_is_shown_and_warned_of_but_fails_a_gate() {
    let mut lab = Lab::new("new-a=1 new-b=2 old-a=1 old-c=3 r1=1 r2=oops");
    let json = lab.json("new-{w}", "old-{w}");
    assert_eq!((&json["summary"][1]["baseline"], &json["summary"][2]["n"]), (&Value::Null, &json!(0)));
    assert!(lab.said().starts_with("w=b has no baseline to be compared with\nthe baseline w=c has no run"));
    assert_eq!(lab.json("r*", "")["summary"][0]["n"], 1);
    assert!(lab.said().starts_with("r2: invalid float literal; the run is left out"));
    lab.incomplete = Incomplete::Fail;
    assert!(lab.summary("new-{w}", "old-{w}").is_err() && lab.summary("r*", "old-a").is_err());
}

#[test]
fn a_run_cut_short_is_named() {
    let mut lab = Lab::new("r1=100 r2=101 r3=12 r4=99");
    lab.summary("r*", "").unwrap();
    assert!(lab.said().starts_with("r3: time is 12 ms, far from its repeats' median of 99.50 ms"));
    lab.field = Field::new("migrations", "");
    lab.summary("r*", "").unwrap();
    assert_eq!(lab.said(), "");
}

#[test]
fn a_mistyped_name_finds_the_nearest() {
    let nearest = |typed| shared::experiment::nearest_name(typed, ["time", "ipc", "branch-mpki"]);
    assert_eq!(
        ["icp", "mpki", "tiem", "watts"].map(nearest),
        [Some("ipc"), Some("branch-mpki"), Some("time"), None]
    );
}
