//! Numbers, and text that must stay text.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use shared::base::Warnings;
use shared::number::python::float_text;
use shared::table::{Cell, CsvWriter, Markup, Page, Table};

fn text(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    write(&mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn floats_print_as_in_python() {
    let printed_by_python = "0.0 -0.0 1.0 0.0001 1e-05 -1.5e-05 9.999e-05 8.731997219502559e-08 10.00001 \
                             999999999999999.9 1000000000000000.0 9999999999999998.0 1e+16 1.5e+300 5e-324 0.30000000000000004 inf -inf nan";
    for printed in printed_by_python.split_whitespace() {
        assert_eq!(float_text(printed.parse().unwrap()), printed);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_float_reads_back_the_same(value: f64) {
        prop_assert_eq!(float_text(value).parse::<f64>().unwrap().to_bits(), value.to_bits());
    }
}

fn shown(cells: &[&str], markup: Markup) -> String {
    let table =
        Table::new("", ["name", "n"]).with_rows(cells.iter().map(|&cell| vec![cell.into(), 7u64.into()]));
    text(|out| Page::new(out, markup).table(&table).unwrap())
}

#[test]
fn markdown_shows_names_as_they_are() {
    let markdown = shown(&["f<int>::{lambda()#1}", "operator|<b>", "a_b", "x\ny"], Markup::Markdown);
    let cells: Vec<&str> = markdown.lines().skip(2).map(|line| line[2..line.len() - 5].trim()).collect();
    assert_eq!(cells, ["`f<int>::{lambda()#1}`", "operator\\|&lt;b&gt;", "a_b", "x\\\\ny"]);
    assert!(markdown.lines().nth(1).unwrap().ends_with("-|--:|"));
}

#[test]
fn a_field_has_one_unit_and_one_precision() {
    let shown = |rows: &[(&str, &str, [f64; 2])]| {
        let row = |&(field, unit, values): &(&str, &str, [f64; 2])| {
            values.map(|value| Cell::quantity(field, unit, Some(value), None)).to_vec()
        };
        let table = Table::new("", ["a", "b"]).with_rows(rows.iter().map(row));
        let latex = text(|out| Page::new(out, Markup::Latex).table(&table).unwrap());
        latex.lines().skip(4).take(rows.len()).map(|line| line.replace(" \\\\", "")).collect::<Vec<_>>()
    };
    assert_eq!(shown(&[("t", "ms", [810.0, 830.04])]), ["810.0 ms & 830.0 ms"]);
    assert_eq!(
        shown(&[("t", "s", [1.12, 1.5]), ("t", "s", [0.82, 0.9])]),
        ["1.120 s & 1.500 s", "0.820 s & 0.900 s"]
    );
    assert_eq!(
        shown(&[("t", "s", [1.12, 1.5]), ("cpu", "ms", [820.0, 900.0]), ("faults", "", [9e5, 3e6])]),
        ["1.120 s & 1.500 s", "0.8200 s & 0.9000 s", "0.900M & 3.000M"]
    );
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    assert!(shown(&["\x1b[2Jx\u{9b}"], Markup::Plain { width: None }).contains("\\u{1b}[2Jx\\u{9b}  7"));
}

#[test]
fn a_wide_table_fits_the_terminal_and_loses_no_number() {
    let header = ["name".to_owned()].into_iter().chain((0..40).map(|core| format!("core {core}")));
    let row = ["a long name ".repeat(9).into()].into_iter().chain((1000..1040u64).map(Cell::from));
    let table = Table::new("", header).with_rows([row.collect()]);
    let shown = text(|out| Page::new(out, Markup::Plain { width: Some(60) }).table(&table).unwrap());
    assert!(shown.lines().all(|line| line.len() <= 60), "{shown}");
    assert!((1000..1040).all(|number| shown.contains(&number.to_string())));
}

#[test]
fn csv_text_cannot_act_as_a_formula() {
    let csv = text(|out| {
        let mut writer = CsvWriter::new(out, ["=a", "b", "c", "d", "e", "f"]).unwrap();
        writer
            .row([
                "=1+1".into(),
                "+x".into(),
                "-x".into(),
                "@x".into(),
                Cell::rounded(-1.125, 1),
                Cell::Missing,
            ])
            .unwrap();
        writer.flush().unwrap();
    });
    assert_eq!(csv, "'=a,b,c,d,e,f\n'=1+1,'+x,'-x,'@x,-1.125,\n");
}

#[test]
fn svg_escapes_names_and_survives_any_number() {
    use shared::chart::{Axis, BarChart, Chart, Figure, Stack};
    for bars in [BarChart::horizontal("<u>", ["<b>&"]), BarChart::vertical("<u>", "x", ["<b>&"])] {
        for value in [1.0, 0.0, -3.0, 1e-320, f64::MAX, f64::NAN] {
            let chart =
                Chart::from(bars.clone().panel(Axis::new("ns", ""), [Stack::of([("<i>\x07", value)])]));
            let svg = text(|out| chart.write(out, &Figure::default()).unwrap());
            assert!(
                svg.contains("&lt;b&gt;&amp;") && !["<i>", "<u>", "\x07"].iter().any(|raw| svg.contains(raw))
            );
        }
    }
}

#[test]
fn many_warnings_of_a_kind_become_a_few_and_a_count() {
    let (mut warnings, mut apart) = (Warnings::default(), Warnings::default());
    (0..3).for_each(|n| warnings.add("bad lines", n));
    (3..20).for_each(|n| apart.add("bad lines", n));
    warnings.append(apart);
    assert_eq!(warnings.messages(), ["0", "1", "2", "3", "4", "and 15 more bad lines"]);
}

#[test]
fn hundredths_are_spelt_like_any_real_number() {
    let mut text = Vec::new();
    let mut csv = shared::table::CsvWriter::new(&mut text, ["a", "b"]).unwrap();
    for value in 0..=10_000 {
        csv.row_with(|row| _ = row.hundredths(Some(value)).real(Some(value as f64 / 100.0))).unwrap();
    }
    let text = String::from_utf8(text).unwrap();
    assert!(text.ends_with("\n100.0,100.0\n"));
    text.lines().skip(1).filter_map(|line| line.split_once(',')).for_each(|(a, b)| assert_eq!(a, b));
}
