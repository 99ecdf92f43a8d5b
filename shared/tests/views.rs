//! Views of a scaling study whose numbers are easy to check.

use anyhow::Result;
use clap::Parser;
use shared::base::Warnings;
use shared::chart::Palette;
use shared::experiment::{Experiment, Field, Incomplete, Params, Repeats, Run, Summary};
use shared::report::{Parts, Shown, Side, View};
use shared::table::{Markup, Page};

#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    view: View,
}

type Runs = Vec<Run<f64>>;

/// `names` is like `algo threads`, and `runs` like `heap,1=8 heap,2=5`.
fn runs(names: &str, runs: &str) -> Runs {
    let run = |text: &str| {
        let (values, time) = text.rsplit_once('=').unwrap();
        let mut run = Run::measured(text, time.parse().unwrap());
        run.params = names.split(' ').zip(values.split(',')).collect();
        run
    };
    runs.split_whitespace().map(run).collect()
}

fn study() -> [Runs; 2] {
    let times = "heap,10,01=8 heap,10,02=5 heap,10,16=3.2 heap,40,01=32 heap,40,02=16 heap,40,16=8
                 merge,10,01=12 merge,10,02=6 merge,10,16=1.2 merge,40,01=48 merge,40,02=30 merge,40,16=12";
    [runs("algo size threads", times), runs("algo size", "heap,10=8 heap,40=32 merge,10=12 merge,40=48")]
}

/// Each run has its `time`, and the `rate` at which it did 48 things.
fn shown(
    sides: [Runs; 2],
    flags: &str,
    write: impl FnOnce(Shown<'_>, &View) -> Result<String>,
) -> Result<String> {
    let view = Cli::try_parse_from(["tool"].into_iter().chain(flags.split_whitespace()))?.view;
    let ([mut runs, mut baseline], mut warnings) = (sides, Warnings::default());
    let mut filter = view.filter().keep_runs(&mut runs, &mut baseline)?;
    let experiment =
        Experiment::new(&runs, &baseline, Repeats::EqualParams, Incomplete::Warn, &mut warnings)?;
    let fields = [Field::new("time", "s"), Field::new("rate", "").higher_is_better(true)];
    let value = |time: &f64, field: &Field| Some(if field.name == "time" { *time } else { 48.0 / time });
    let summary = filter.keep(Summary::new(&experiment, &fields, &mut warnings, value), &mut warnings)?;
    write(view.of(&summary)?, &view)
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<String> {
    let mut out = Vec::new();
    write(&mut out)?;
    Ok(String::from_utf8(out)?)
}

fn try_csv(sides: [Runs; 2], flags: &str) -> Result<String> {
    Ok(shown(sides, flags, |shown, _| written(|out| shown.write_csv(out)))?.trim().replace('\n', " "))
}

fn csv(flags: &str) -> String {
    try_csv(study(), flags).unwrap()
}

fn tables(sides: [Runs; 2], flags: &str, markup: Markup) -> String {
    shown(sides, flags, |shown, _| written(|out| Page::new(out, markup).tables(&shown.tables()?))).unwrap()
}

/// The lines of plain tables, without their rules and padding.
fn lines(sides: [Runs; 2], flags: &str) -> Vec<String> {
    let text = tables(sides, flags, Markup::Plain { width: None });
    let lines = text.lines().filter(|line| !line.starts_with("--"));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn try_svg(sides: [Runs; 2], flags: &str) -> Result<String> {
    shown(sides, flags, |shown, view| written(|out| shown.chart()?.write(out, &view.figure)))
}

fn texts(svg: &str) -> Vec<&str> {
    svg.split("</text>").filter_map(|piece| piece.rsplit('>').next()).collect()
}

#[test]
fn where_keeps_values_in_its_order_and_matches_numbers_by_value() {
    let layout = "--where field=time --rows algo --columns threads --decimals 1";
    assert_eq!(
        csv(&format!("{layout} --where size=1e1 --where threads=16,2")),
        "algo,16,02 heap,3.2,5.0 merge,1.2,6.0"
    );
    assert_eq!(
        csv(&format!("{layout} --where algo!=heap --where threads=1")),
        "algo,size,01 merge,10,12.0 merge,40,48.0"
    );
}

#[test]
fn a_speed_up_is_above_one_whichever_way_the_field_points() {
    let speedups =
        csv("--where size=10 --where threads=2 --rows algo --columns field --show speedup --decimals 3");
    assert_eq!(speedups, "algo,time,rate heap,1.600,1.600 merge,2.000,2.000 geomean,1.789,1.789");
    let changes =
        csv("--where size=10 --where threads=2 --rows field --columns algo --show change --decimals 1");
    assert_eq!(changes, "field,heap,merge,geomean time,-37.5,-50.0,-44.1 rate,60.0,100.0,78.9");
}

#[test]
fn geometric_means_keep_other_keys_apart_and_say_what_they_lack() {
    let ratios = csv(
        "--where size=40 --where field=time --where threads!=1 --rows threads,algo --show ratio --decimals 3",
    );
    assert!(ratios.ends_with(" 02,geomean,0.559 16,geomean,0.250"), "{ratios}");
    let sparse = [runs("bench size", "a,4mb=2 b,2mb=1 b,4mb=2"), runs("bench", "a=4 b=16")];
    let shown = lines(sparse, "--where field=time --show speedup");
    assert_eq!(
        shown,
        ["Speed-up", "bench 2mb 4mb", "a n/a 2.00", "b 16.00 8.00", "geomean 16.00 (1 of 2) 4.00"]
    );
}

#[test]
fn panels_are_tables_and_in_csv_the_first_columns() {
    let flags =
        "--where field=time --where threads=2 --rows algo --columns threads --panels size --show value";
    assert_eq!(lines(study(), flags)[..4], ["time, by threads, size=10", "algo 2", "heap 5 s", "merge 6 s"]);
    assert_eq!(csv(flags), "size,algo,02 10,heap,5.0 10,merge,6.0 40,heap,16.0 40,merge,30.0");
    let latex = tables(study(), &format!("{flags} --rename heap=a_b --rename algo=Sort"), Markup::BareLatex);
    let start = "% time, by threads, size=10\n\\begin{tabular}{lr}\n\\toprule\n& \\multicolumn{1}{c}{time, by threads, size=10} \\\\\n\\cmidrule(l){2-2}\nSort & 2 \\\\\n\\midrule\na\\_b & 5 s \\\\\n";
    assert!(latex.starts_with(start) && latex.matches("\\end{tabular}").count() == 2, "{latex}");
}

#[test]
fn latex_sets_the_geometric_mean_apart() {
    let latex = tables(
        study(),
        "--where field=time --rows algo,size --columns threads --show ratio",
        Markup::BareLatex,
    );
    assert!(latex.contains("\\midrule\ngeomean &  & 1.000 & "), "{latex}");
}

#[test]
fn unasked_a_table_is_a_list_or_a_papers_matrix() {
    let plain = [runs("n", "1=2 1=4 2=1"), Vec::new()];
    assert_eq!(
        lines(plain, "--where field=time --decimals 1"),
        ["time (s)", "n mean min max n", "1 3.0 2.0 4.0 2", "2 1.0 1"]
    );
    let matrix = lines(study(), "--where field=time --where size=10 --where threads=2,16");
    assert_eq!(matrix[1..3], ["algo threads=2 threads=16", "heap 5.000 s (-37.5%) 3.200 s (-60.0%)"]);
}

#[test]
fn names_and_places_alone_leave_the_csv_its_rows() {
    let long = csv(
        "--where field=time --where algo=heap --where size=10 --where threads=2 --rename threads=T --decimals 2",
    );
    assert!(long.ends_with(",algo,size,T,change_low_percent,change_high_percent time,s,1,5.00,,5.00,5.00,1,8.00,,-37.5,,,heap,10,02,,"), "{long}");
    assert!(
        try_svg(study(), "--where field=time --show change --log y")
            .unwrap_err()
            .to_string()
            .contains("above zero")
    );
}

#[test]
fn an_option_survives_as_a_value_but_no_formula_does() {
    let flags = [runs("flag", "-O2=1 -2+3|x!A0=2"), Vec::new()];
    assert_eq!(try_csv(flags, "--where field=time --rows flag").unwrap(), "flag,time -O2,1.0 '-2+3|x!A0,2.0");
}

#[test]
fn what_does_not_exist_is_a_usage_error_that_lists_what_does() {
    for (flags, message) in [
        ("--where algo=quick", "its values are heap, merge"),
        ("--where field!=watts", "its values are time, rate"),
        ("--where cc=gcc", "the keys are algo, size, threads, field"),
        ("--rows cc", "the keys are algo, size, threads, field"),
        ("--rows algo --panels algo", "given twice"),
        ("--rename quick=Q", "nothing is called so"),
        ("--rename heap=merge", "two values of algo"),
        ("--where algo!=heap,merge", "leaves no run"),
    ] {
        let error = try_csv(study(), flags).unwrap_err();
        assert!(
            error.is::<shared::base::UsageError>() && error.to_string().contains(message),
            "{flags}: {error}"
        );
    }
    assert!(
        try_csv([runs("n", "1=1"), Vec::new()], "--show ratio").unwrap_err().to_string().contains("baseline")
    );
    assert!(
        try_svg(study(), "--columns field --show value").unwrap_err().to_string().contains("different units")
    );
}

#[test]
fn charts_name_their_axes_series_and_panels() {
    let flags = "--where field=time --rows threads --columns algo --panels size --rename threads=Threads";
    let lines = try_svg(study(), &format!("{flags} --show speedup --log none")).unwrap();
    for text in ["Threads", "Speed-up", "heap", "geomean", "size=40", "16"] {
        assert!(texts(&lines).contains(&text), "{text}: {:?}", texts(&lines));
    }
    let map = try_svg(study(), &format!("{flags} --chart heatmap")).unwrap();
    assert!(["time (s)", "3.2", "48.0"].iter().all(|text| texts(&map).contains(text)), "{:?}", texts(&map));
}

#[test]
fn two_names_make_groups_and_one_that_follows_from_a_number_makes_one_line() {
    let groups = try_svg(
        [runs("cc opt", "gcc,fast=1 gcc,small=2 icc,fast=3 icc,small=4"), Vec::new()],
        "--where field=time",
    );
    let groups = groups.unwrap();
    assert!(
        ["gcc", "icc", "fast", "small"].iter().all(|text| texts(&groups).contains(text)),
        "{:?}",
        texts(&groups)
    );
    let history =
        try_svg([runs("i commit", "1,fab=1 2,abc=2 3,dad=3"), Vec::new()], "--where field=time").unwrap();
    let labels: Vec<&str> = texts(&history).into_iter().filter(|text| text.len() == 5).collect();
    assert_eq!((labels, history.matches("<rect").count()), (vec!["1 fab", "2 abc", "3 dad"], 1));
}

#[test]
fn parts_are_stacked_beside_those_of_the_baseline() {
    let parts = |_: &Params, side| vec![((if side == Side::Runs { "new" } else { "old" }).to_owned(), 1.0)];
    let svg = shown(study(), "--where field=time --where size=10", |shown, view| {
        let mut shown: Shown<'_> = shown;
        shown.parts = Some(Parts { field: "time", palette: Palette::default(), of: &parts });
        written(|out| shown.chart()?.write(out, &view.figure))
    });
    let svg = svg.unwrap();
    assert!(
        ["new", "old", "baseline", "geomean"].iter().all(|text| texts(&svg).contains(text)),
        "{:?}",
        texts(&svg)
    );
}

#[test]
fn panels_share_their_scale_unless_one_would_be_flat() {
    for (large, zeros) in [(30, 1), (3000, 2)] {
        let sides = [runs("size threads", &format!("1,1=10 1,2=0 2,1={large} 2,2=0")), Vec::new()];
        let svg = try_svg(sides, "--where field=time --rows threads --panels size");
        assert_eq!(svg.unwrap().matches(">0</text>").count(), zeros);
    }
}

#[test]
fn a_value_keeps_zeros_that_are_no_padding() {
    let table = |values| tables([runs("id", values), Vec::new()], "", Markup::Markdown);
    assert!(table("0451234=1 a1b2c3d=2").contains("| 0451234 "));
    assert!(table("064=1 64=2").contains("| 064 "));
    assert!(!table("064=1 128=2").contains("064"));
}
