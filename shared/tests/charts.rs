//! Charts: their size, their type, their colours, and what they do with too much.

use std::collections::HashSet;

use shared::chart::{
    Axis, BarChart, ChangeBar, Chart, Curve, Figure, Judgement, LineChart, Palette, Point, Stack,
};

fn svg_of_width(chart: impl Into<Chart>, width: Option<&str>) -> String {
    let (mut figure, mut out) = (Figure::default(), Vec::new());
    figure.width = width.map(|width| width.parse().unwrap());
    chart.into().write(&mut out, &figure).unwrap();
    String::from_utf8(out).unwrap()
}

fn svg(chart: impl Into<Chart>) -> String {
    svg_of_width(chart, None)
}

fn attributes<'a>(svg: &'a str, name: &str) -> Vec<&'a str> {
    svg.split(&format!(" {name}=\"")).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

fn texts(svg: &str) -> Vec<&str> {
    svg.lines().filter_map(|line| line.strip_suffix("</text>")?.rsplit('>').next()).collect()
}

fn pixels(svg: &str) -> Vec<f64> {
    attributes(svg, "viewBox")[0].split(' ').skip(2).map(|number| number.parse().unwrap()).collect()
}

fn axis() -> Axis {
    Axis::new("time", "ns")
}

fn horizontal(parts: &[&str]) -> BarChart {
    BarChart::horizontal("", ["bar"]).panel(axis(), [Stack::of(parts.iter().map(|&name| (name, 1.0)))])
}

/// Every kind of chart, with `count` things that each have `value`.
fn every_kind(count: usize, panels: usize, value: impl Fn(usize) -> f64 + Copy) -> Vec<Chart> {
    let labels = || (0..count).map(|n| format!("<b>& {n} {}", "long ".repeat(n % 30)));
    let stack =
        |n| Stack::of((0..14).map(|part| (format!("<i>\x07{part}"), value(n + part)))).with_spread(Some(1.0));
    let bars = |chart: BarChart| {
        (0..panels).fold(chart, |chart, _| chart.panel(axis(), (0..count).map(stack))).into()
    };
    let points = |count| {
        (0..count).map(|n| Point::new(n as f64, (n % 7 > 0).then(|| value(n))).with_spread(Some(1.0)))
    };
    let lines = |chart: LineChart, curves, count| {
        let curves = || labels().take(curves).map(|name| Curve::new(name, points(count)));
        (0..panels).fold(chart, |chart, _| chart.panel(axis(), curves())).into()
    };
    vec![
        bars(BarChart::horizontal("<u>", labels())),
        bars(BarChart::vertical("<u>", "x", labels())),
        bars(BarChart::grouped("<u>", "x", labels().take(count.isqrt()), labels().take(count.isqrt()))),
        BarChart::changes(
            "",
            axis(),
            labels().zip(0..).map(|(name, n)| ChangeBar::new(name, Some(value(n)), Judgement::Worse)),
        )
        .into(),
        lines(LineChart::over_time("", axis()), 12, count),
        lines(LineChart::over_time("", axis()), 40, count),
        lines(LineChart::sweep("", "x"), 12, count.min(20)),
    ]
}

#[test]
fn any_chart_stays_within_its_limits_and_says_what_it_left_out() {
    for panels in [1, 9] {
        for (kind, chart) in every_kind(3000, panels, |n| (n * 7919 % 1013) as f64).into_iter().enumerate() {
            for width in [None, Some("2in"), Some("4000px")] {
                let svg = svg_of_width(chart.clone(), width);
                let size = (svg.len(), pixels(&svg));
                assert!(
                    size.0 < 1_000_000 && size.1.iter().all(|&side| side <= 4000.0),
                    "{kind} {width:?}: {size:?}"
                );
                let is_whole = kind == 6 && panels == 1;
                let words = texts(&svg).join(" ").to_lowercase();
                let says_so = words.contains("left out") || words.contains("range of 36 others");
                assert_eq!(says_so, !is_whole, "{kind} {width:?}");
            }
        }
    }
}

#[test]
fn names_stay_text_and_any_number_can_be_drawn() {
    for value in [1.0, 0.0, -3.0, 1e-320, f64::MAX, f64::INFINITY, f64::NAN] {
        for count in [0, 1, 4] {
            for svg in
                every_kind(count, 1, |_| value).into_iter().chain(every_kind(count, 0, |_| value)).map(svg)
            {
                assert!(
                    !["<b>", "<i>", "<u>", "& ", "\x07", "NaN", "inf"].iter().any(|raw| svg.contains(raw)),
                    "{svg}"
                );
            }
        }
    }
}

#[test]
fn a_width_is_stated_as_typed_with_type_of_seven_points() {
    for (width, points) in [("3.3in", 237.6), ("8.5cm", 240.9), ("7in", 504.0), ("600px", 450.0)] {
        for chart in every_kind(9, 2, |n| n as f64) {
            let svg = svg_of_width(chart, Some(width));
            assert_eq!(attributes(&svg, "width")[0], width);
            let smallest =
                attributes(&svg, "font-size").iter().map(|size| size.parse().unwrap()).fold(99.0, f64::min);
            assert!((7.0..9.0).contains(&(smallest * points / pixels(&svg)[0])), "{width}");
        }
    }
    assert!(
        ["3.3", "1in", "nanin", "5000px"].iter().all(|width| width.parse::<shared::chart::Width>().is_err())
    );
}

#[test]
fn thinning_keeps_a_peak() {
    // Without the peak, the axis would end at 1 and the highest thing drawn be a tenth of its height.
    let value = |n: usize| if n == 54_321 { 10.0 } else { 1.0 };
    let curve = Curve::new("", (0..100_000).map(|n| Point::new(n as f64, Some(value(n)))));
    let line = svg(LineChart::over_time("", axis()).panel(axis(), [curve]));
    let path = attributes(&line, "d").into_iter().max_by_key(|path| path.len()).unwrap();
    let heights: HashSet<&str> = path.split(['M', 'L']).filter_map(|place| place.split(' ').nth(1)).collect();
    assert_eq!(heights.len(), 2);
    let stacks = (0..100_000).map(|n| Stack::plain(Some(value(n))));
    let bars = svg(BarChart::vertical("", "", (0..100_000).map(|n| n.to_string())).panel(axis(), stacks));
    let heights: Vec<f64> =
        attributes(&bars, "height").iter().skip(3).map(|height| height.parse().unwrap()).collect();
    assert_eq!(heights.iter().filter(|&&height| height > 5.0 * heights[0]).count(), 1);
}

#[test]
fn a_part_keeps_its_colour_and_a_neighbour_of_the_same_grey_is_hatched() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let colour_of_last = |chart: BarChart| {
        attributes(&svg(chart), "fill").into_iter().rfind(|fill| fill.starts_with('#')).unwrap().to_owned()
    };
    let listed = |parts: &[&str]| horizontal(parts).palette(Palette::of(names));
    assert_eq!(colour_of_last(listed(&["e"])), colour_of_last(listed(&["e", "b", "c"])));
    assert_eq!(colour_of_last(horizontal(&["libc.so.6"])), colour_of_last(horizontal(&["app", "libc.so.6"])));
    assert!(!svg(listed(&names)).contains("url(#hatch)"));
    assert!(svg(listed(&["a", "e"])).contains("url(#hatch)"));
}

#[test]
fn shortened_labels_stay_distinct() {
    let labels = ["a1", "a2", "b1"]
        .map(|middle| format!("{0}{1}{0}{2}{0}", "x".repeat(80), &middle[..1], &middle[1..]));
    let svg = svg_of_width(BarChart::horizontal("", labels).panel(axis(), []), Some("3.3in"));
    assert_eq!(texts(&svg).into_iter().filter(|text| text.contains('…')).collect::<HashSet<_>>().len(), 3);
}

#[test]
fn changes_are_sorted_and_carry_their_values() {
    let changes =
        [("b", -20.0, Judgement::Better), ("c", 1.0, Judgement::WithinNoise), ("a", 5.0, Judgement::Worse)];
    let changes = changes.map(|(label, value, judgement)| ChangeBar::new(label, Some(value), judgement));
    let svg = svg(BarChart::changes("", Axis::new("Change", "%"), changes));
    let texts = texts(&svg);
    assert_eq!(texts[..6], ["worse", "better", "within noise", "a", "c", "b"]);
    assert_eq!(texts[texts.len() - 3..], ["+5.0%", "+1.0%", "-20.0%"]);
}

#[test]
fn one_moment_is_a_bar_and_times_read_as_times() {
    let svg = svg(LineChart::over_time("", Axis::new("Clock", "s"))
        .panel(axis(), [Curve::new("", [Point::new(5.0, Some(1.5e9))])]));
    let texts = texts(&svg);
    assert!(texts.contains(&"time (s)") && texts.contains(&"1.500 s") && !svg.contains("Clock"), "{texts:?}");
}
