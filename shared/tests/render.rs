//! From a format to its writer, and what a failure leaves behind.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::AsRawFd;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use shared::base::{Outcome, Warnings};
use shared::experiment::{Field, Gate, Item, Params};
use shared::io::output::Output;
use shared::number::statistics::Change;
use shared::report::json::Object;
use shared::report::{Destination, Format, Layout, Report};
use shared::table::{Cell, CsvWriter, MAX_CELLS, Page, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Own {
    Raw,
}

impl Layout for Own {}

#[derive(Default)]
struct Names {
    names: Vec<&'static str>,
    warns_late: bool,
    fails: bool,
    gate: Option<Gate>,
}

impl Report for Names {
    type Layout = Own;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        let rows = self.names.iter().map(|&name| vec![name.into(), Cell::legible(-0.00042, 2)]);
        page.folded("<more>", |page| page.table(&Table::new("", ["name", "%"]).with_rows(rows)))
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        let mut csv = CsvWriter::new(out, ["name"])?;
        self.names.iter().try_for_each(|&name| csv.row([name.into()]))?;
        ensure!(!self.fails, "failed");
        Ok(())
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        object.list("names", &self.names)
    }

    fn own(&mut self, _: Own, out: &mut dyn Write) -> Result<()> {
        Ok(out.write_all(self.names.concat().as_bytes())?)
    }

    fn late_warnings(&mut self) -> Warnings {
        let mut warnings = Warnings::default();
        if self.warns_late {
            warnings.add("late ones", "late");
        }
        warnings
    }

    fn gate(&self) -> Option<&Gate> {
        self.gate.as_ref()
    }
}

/// The result, and what reached a stream.
fn written(format: Format<Own>, strict: bool, mut report: Names) -> (Result<Outcome, String>, String) {
    let stream = tempfile::NamedTempFile::new().unwrap();
    let output = Output { path: Some(format!("/dev/fd/{}", stream.as_raw_fd()).into()), strict };
    let result = Destination::new(format, output).write(&mut report, &mut Warnings::default());
    (result.map_err(|error| error.to_string()), fs::read_to_string(stream.path()).unwrap())
}

fn shown(format: Format<Own>, names: &[&'static str]) -> String {
    written(format, false, Names { names: names.into(), ..Names::default() }).1
}

#[test]
fn names_stay_text_in_every_markup() {
    let latex = shown(Format::Latex, &["[a]_b&c#{$}", "\\x^<--y>"]);
    let rows = [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"name & \% \\",
        r"\midrule",
        r"{[}a{]}\_b\&c\#\{\$\} & $-$0.00042 \\",
        r"\textbackslash{}x\textasciicircum{}\textless{}-{}-y\textgreater{} & $-$0.00042 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ];
    assert_eq!(latex.lines().collect::<Vec<_>>(), rows);
    assert!(shown(Format::Markdown, &["a"]).starts_with("<details><summary>&lt;more></summary>\n\n| name "));
    assert_eq!(shown(Format::Csv, &["a,\"b\"", "", "c\n"]), "name\n\"a,\"\"b\"\"\"\n\"\"\n\"c\n\"\n");
    assert_eq!(shown(Format::Own(Own::Raw), &["a", "b"]), "ab");
}

#[test]
fn strict_holds_back_a_long_result_that_warns_late_unless_a_gate_trips() {
    let doubled =
        Item::new(Params::default(), Field::new("time", "s"), Change::of_means(Some(1.0), Some(2.0)), 5.0);
    let long = |warns_late, trips: bool| {
        let gate = trips.then(|| Gate::new(vec![doubled.clone()]).unwrap());
        Names { names: vec!["0123456789"; 100_000], warns_late, gate, fails: false }
    };
    let length = |(result, out): (_, String)| (result, out.len());
    let failure = Err("there were warnings, and --strict makes them a failure".to_owned());
    assert_eq!(length(written(Format::Csv, true, long(true, false))), (failure, 0));
    assert_eq!(length(written(Format::Csv, true, long(false, false))), (Ok(Outcome::Done), 1_100_005));
    assert_eq!(length(written(Format::Csv, false, long(true, false))), (Ok(Outcome::Done), 1_100_005));
    assert_eq!(length(written(Format::Csv, true, long(true, true))), (Ok(Outcome::Regression), 1_100_005));
    assert!(
        written(Format::Json, false, long(true, false))
            .1
            .ends_with("\"warnings\": [\n    \"late\"\n  ]\n}\n")
    );
}

#[test]
fn a_short_result_that_fails_prints_nothing() {
    let failing = Names { names: vec!["a"], fails: true, ..Names::default() };
    assert_eq!(written(Format::Csv, false, failing), (Err("failed".to_owned()), String::new()));
    let (result, out) =
        written(Format::Table, false, Names { names: vec!["a"; MAX_CELLS], ..Names::default() });
    assert!(result.unwrap_err().contains("--format csv") && out.is_empty());
}

#[test]
fn the_outputs_name_chooses_the_format() {
    let chosen =
        |flag, name: &str| Format::<Own>::chosen(flag, &Output { path: Some(name.into()), strict: false });
    assert_eq!(chosen(None, "a.svg").unwrap(), Some(Format::Svg));
    assert_eq!(chosen(None, "a.TEX").unwrap(), Some(Format::Latex));
    assert_eq!(chosen(Some(Format::Csv), "a.svg").unwrap(), Some(Format::Csv));
    for (name, format) in [("a.csv", Format::Csv), ("a.md", Format::Markdown), ("a.json.xz", Format::Json)] {
        assert_eq!(chosen(None, name).unwrap(), Some(format));
    }
    assert_eq!(chosen(None, "a.txt").unwrap(), None);
    assert!(
        chosen(None, "a.pdf").unwrap_err().to_string().ends_with("rsvg-convert -f pdf -o 'a.pdf' 'a.svg'")
    );
}

#[test]
fn an_output_that_cannot_be_written_is_found_beforehand() {
    let folder = tempfile::tempdir().unwrap();
    let check = |name: &str| Output { path: Some(folder.path().join(name)), strict: false }.check_writable();
    File::create(folder.path().join("earlier")).unwrap();
    assert!(check("earlier").is_ok() && check("new").is_ok());
    assert!(check(".").is_err() && check("missing/new").is_err() && check("new/").is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
