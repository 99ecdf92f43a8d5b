//! What the charts hold.

use crate::database::{core, write_run};
use crate::support::Sandbox;
use crate::sweeps::{GRID, grid, runs};

fn svg(sandbox: &Sandbox, args: &str) -> String {
    sandbox.run(&format!("{args} --format svg")).succeeds().out
}

/// How often `label` is a whole text of the chart.
fn count(svg: &str, label: &str) -> usize {
    svg.matches(&format!(">{label}</text>")).count()
}

#[test]
fn the_chart_has_a_bar_for_each_core_run_or_window() {
    let sandbox = Sandbox::new();
    for (args, label) in
        [("l3-2mb", "Core"), ("l3-2mb l3-8mb", "l3-8mb"), ("l3-2mb --series", "simulated µs")]
    {
        let svg = svg(&sandbox, args);
        assert!([label, "dram-queue", "(ns)"].iter().all(|text| svg.contains(text)), "{args}");
    }
}

#[test]
fn the_baseline_is_drawn_once() {
    let sandbox = runs(&[("new/gcc", 10), ("old/gcc", 20)]);
    for args in ["l3-2mb l3-8mb --baseline ./l3-2mb", "l3-8mb --baseline l3-2mb"] {
        assert_eq!(svg(&sandbox, args).matches("l3-2mb").count(), 1, "{args}");
    }
    assert_eq!(count(&svg(&sandbox, "'new/{bench}' --baseline 'old/{bench}'"), "baseline"), 1);
}

#[test]
fn the_figure_is_labelled_with_values_and_ends_with_the_geometric_mean() {
    let sandbox = grid();
    let figure = svg(&sandbox, &format!("{GRID} --width 3.3in"));
    assert_eq!(
        ["gcc", "mcf", "geomean", "16", "128", "dram"].map(|label| count(&figure, label)),
        [1, 1, 1, 3, 3, 1]
    );
    assert!(figure.find(">mcf<") < figure.find(">geomean<") && !figure.contains("mcf/"));
    assert!(figure.contains("width=\"3.3in\""));

    let unstacked = svg(&sandbox, &format!("{GRID} --fields requests"));
    assert_eq!(["mcf", "geomean", "128", "dram"].map(|label| count(&unstacked, label)), [1, 1, 1, 0]);
}

#[test]
fn a_component_keeps_its_colour() {
    let sandbox = Sandbox::new();
    let colour = |args: &str| {
        let svg = svg(&sandbox, args);
        let before_label = svg.split_once(">td-access<").unwrap().0;
        before_label.rsplit_once("<rect").unwrap().1.split_once("fill=\"").unwrap().1[..7].to_owned()
    };
    let usual = colour("l3-2mb");
    let database = rusqlite::Connection::open(sandbox.dir.join("l3-8mb/sim.stats.sqlite3")).unwrap();
    database.execute("DELETE FROM names WHERE metricname LIKE '%dram%'", ()).unwrap();
    assert!(usual.starts_with('#') && usual == colour("l3-8mb"), "{usual}");
}

#[test]
fn a_sweep_is_drawn_against_its_parameter_and_a_series_against_time() {
    let sandbox = Sandbox::new();
    let sweep = svg(&sandbox, "'sweep/hash/{size}mb'");
    assert_eq!(["size", "total", "dram-queue"].map(|label| count(&sweep, label)), [1, 1, 1]);
    assert_eq!(count(&svg(&sandbox, "'sweep/{bench}/{size}mb' --fields ipc"), "sort"), 1);
    let series = svg(&sandbox, "l3-2mb l3-8mb --series --fields requests");
    assert!(series.contains("Start of the window (µs)") && count(&series, "l3-8mb") == 1, "{series}");
}

#[test]
fn an_axis_says_when_it_is_a_sum_and_listed_cores_are_drawn_alone() {
    let sandbox = Sandbox::new();
    for dir in ["r-a", "r-b"] {
        write_run(
            &sandbox,
            dir,
            &[("roi-begin", &[]), ("roi-end", &[core(111, 1, 0, 0), core(222, 1, 0, 0)])],
        );
    }
    for runs in ["'r-{name}'", "r-a r-b"] {
        let sum = svg(&sandbox, &format!("{runs} --fields requests"));
        assert_eq!(["requests, sum over 2 cores", "333"].map(|label| count(&sum, label)), [1, 2], "{runs}");
        let one = svg(&sandbox, &format!("{runs} --fields requests --cores 0"));
        assert!(
            count(&one, "111") == 2
                && one.contains("core 0")
                && !one.contains("sum")
                && count(&one, "333") == 0
        );
        let metrics =
            "--fields latency --metric 'k={requests}/1000' --metric 'r={requests}/{L3.uncore-totaltime}'";
        let metrics = svg(&sandbox, &format!("{runs} {metrics}"));
        assert_eq!(["k, sum over 2 cores", "r"].map(|label| count(&metrics, label)), [1, 1]);
    }
    assert!(svg(&sandbox, "l3-2mb --series --fields cycles").contains("cycles, sum over 2 cores"));
    let series = svg(&sandbox, "l3-2mb --series --fields cycles --cores 1");
    assert!(count(&series, "core 1") == 1 && !series.contains("all cores"));
}
