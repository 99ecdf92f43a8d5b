//! Charts: their size, their type, their colours, and what they do with too much.

use std::collections::HashSet;

use shared::chart::{
    Axis, BarChart, Categories, ChangeBar, Chart, Curve, Figure, GEOMEAN, HeatMap, Judgement, Length,
    LineChart, Palette, Point, Spacing, Stack, Tile,
};

fn svg_of_size(chart: impl Into<Chart>, width: Option<&str>, height: Option<&str>) -> anyhow::Result<String> {
    let width = width.map(|width| Length::width(width).unwrap());
    let (height, mut out) = (height.map(|height| Length::height(height).unwrap()), Vec::new());
    chart.into().write(&mut out, &Figure { width, height, title: None })?;
    Ok(String::from_utf8(out)?)
}

fn svg_of_width(chart: impl Into<Chart>, width: Option<&str>) -> String {
    svg_of_size(chart, width, None).unwrap()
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
    let heading = if panels > 9 { "<u> heading" } else { "" };
    let stack =
        |n| Stack::of((0..14).map(|part| (format!("<i>\x07{part}"), value(n + part)))).with_spread(Some(1.0));
    let bars = |chart: BarChart| {
        (0..panels).fold(chart, |chart, _| chart.headed_panel(heading, axis(), (0..count).map(stack))).into()
    };
    let points = |count| {
        (0..count).map(|n| Point::new(n as f64, (n % 7 > 0).then(|| value(n))).with_spread(Some(1.0)))
    };
    let lines = |chart: LineChart, curves, count| {
        let curves = || labels().take(curves).map(|name| Curve::new(name, points(count)));
        (0..panels).fold(chart, |chart, _| chart.headed_panel(heading, axis(), curves())).into()
    };
    let side = || Categories::new("<u>", labels().take(count / 10 + 1));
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
        lines(LineChart::sweep("", "x").x_spacing(Spacing::Logarithmic), 20, count),
        lines(LineChart::categories("", "x", labels()), 20, count),
        lines(LineChart::over_clock("", "x", vec!["<u>".to_owned()]), 12, count),
        (0..panels)
            .fold(HeatMap::new("", side(), side()), |map, _| {
                map.headed_panel("<u>", axis(), (0..count).map(|n| Tile::new(Some(value(n)), "<i>10.5")))
            })
            .into(),
    ]
}

#[test]
fn any_chart_stays_within_its_limits_and_says_what_it_left_out() {
    for (panels, count) in [(1, 3000), (9, 1000), (41, 200)] {
        for (kind, chart) in every_kind(count, panels, |n| (n * 7919 % 1013) as f64).into_iter().enumerate() {
            for width in [None, Some("2in"), Some("4000px")] {
                let svg = svg_of_width(chart.clone(), width);
                let size = (svg.len(), pixels(&svg));
                assert!(
                    size.0 < 1_000_000 && size.1.iter().all(|&side| side <= 4000.0),
                    "{kind} {panels} {width:?}: {size:?}"
                );
                let is_whole = kind == 6 && panels == 1;
                let words = texts(&svg).join(" ").to_lowercase();
                let says_so = words.contains("left out") || words.contains("range of 36 others");
                assert_eq!(says_so, !is_whole, "{kind} {panels} {width:?}");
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
    assert!(["3.3", "1in", "nanin", "5000px"].iter().all(|width| Length::width(width).is_err()));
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

/// A text with the corners of its box, by the advances of DejaVu Sans. Characters not listed count as its narrowest.
fn boxes(svg: &str) -> Vec<(&str, [(f64, f64); 4])> {
    let advance = |c| match c {
        '0'..='9' | 'n' | 'g' | 'd' | 'h' | 'p' | 'u' => 0.633,
        'a' | 'e' | 'o' => 0.611,
        'm' | 'W' | '…' => 0.974,
        _ => 0.274,
    };
    let corners = |line: &str| {
        let number = |name| attributes(line, name)[0].parse::<f64>().unwrap();
        let (em, text) = (number("font-size"), texts(line)[0].replace("&lt;", "<").replace("&gt;", ">"));
        let width = em * text.replace("&amp;", "&").chars().map(advance).sum::<f64>();
        let before =
            ["start", "middle", "end"].iter().position(|at| *at == attributes(line, "text-anchor")[0]);
        let left = -width * before.unwrap() as f64 / 2.0;
        let degrees = line.split_once("rotate(").map_or("0", |(_, rest)| rest.split(' ').next().unwrap());
        let (sin, cos) = degrees.parse::<f64>().unwrap().to_radians().sin_cos();
        let (x, y) = (number("x"), number("y") - 0.35 * em);
        [(left, -0.41 * em), (left + width, -0.41 * em), (left + width, 0.41 * em), (left, 0.41 * em)]
            .map(|(dx, dy)| (x + dx * cos - dy * sin, y + dx * sin + dy * cos))
    };
    svg.lines().filter(|line| line.starts_with("<text")).map(|line| (texts(line)[0], corners(line))).collect()
}

fn assert_labels_are_clear(svg: &str) {
    let (boxes, size) = (boxes(svg), pixels(svg));
    // Two rectangles are apart if they are so along an edge of either.
    let is_apart_along = |edge: &[(f64, f64)], a: &[(f64, f64); 4], b: &[(f64, f64); 4]| {
        let along = |(x, y): &(f64, f64)| x * (edge[1].0 - edge[0].0) + y * (edge[1].1 - edge[0].1);
        let is_before = |a: &[_; 4], b: &[_; 4]| a.iter().all(|a| b.iter().all(|b| along(a) < along(b)));
        is_before(a, b) || is_before(b, a)
    };
    for (index, (text, a)) in boxes.iter().enumerate() {
        let is_inside = |(x, y): &(f64, f64)| (0.0..size[0]).contains(x) && (0.0..size[1]).contains(y);
        assert!(a.iter().all(is_inside), "{text} leaves {size:?}: {a:?}");
        for (other, b) in &boxes[..index] {
            let mut edges = a[..3].windows(2).chain(b[..3].windows(2));
            assert!(edges.any(|edge| is_apart_along(edge, a, b)), "{text} touches {other}: {a:?} {b:?}");
        }
    }
}

fn line(xs: &[f64]) -> Curve {
    Curve::new("", xs.iter().map(|&x| Point::new(x, Some(0.5))))
}

/// Returns the middle of each text that reads `label`.
fn places(svg: &str, label: &str) -> Vec<(f64, f64)> {
    let labelled = boxes(svg).into_iter().filter(|(text, _)| *text == label);
    labelled.map(|(_, [a, _, b, _])| (f64::midpoint(a.0, b.0), f64::midpoint(a.1, b.1))).collect()
}

#[test]
fn labels_neither_touch_nor_leave_the_picture() {
    for width in [Some("2in"), Some("3.3in"), Some("7in"), None] {
        for (count, panels) in [(3, 1), (9, 2), (4, 10), (40, 1)] {
            for chart in every_kind(count, panels, |n| 1e5 * n as f64 - 2e5) {
                assert_labels_are_clear(&svg_of_width(chart, width));
            }
        }
        for (count, letters) in (2..30).flat_map(|count| [1, 2, 4, 9].map(|letters| (count, letters))) {
            let names = || (0..count).map(|n| format!("{}{n}", "Wm".repeat(letters / 2)));
            let stacks = (0..2 * count).map(|n| Stack::of([("part", f64::from(n))]));
            let bars = BarChart::grouped("", "x", names(), ["10", "200"]).panel(axis(), stacks);
            assert_labels_are_clear(&svg_of_width(bars, width));
            let xs: Vec<f64> = (0..count).map(|n| (1.0 + letters as f64).powi(n).min(1e12)).collect();
            assert_labels_are_clear(&svg_of_width(
                LineChart::sweep("", "x").panel(axis(), [line(&xs)]),
                width,
            ));
        }
    }
}

#[test]
fn a_parameter_is_logarithmic_only_if_spaced_like_powers_or_on_request() {
    let cases: [(&[f64], _, _); 7] = [
        (&[1.0, 2.0, 4.0, 8.0], Spacing::Automatic, true),
        (&[1.0, 2.0, 4.0, 5.0, 10.0, 20.0, 50.0, 100.0], Spacing::Automatic, true),
        (&[1.0, 2.0, 3.0, 4.0], Spacing::Automatic, false),
        (&[1.0, 2.0, 4.0, 8.0, 12.0, 16.0], Spacing::Automatic, false),
        (
            &[1.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 16.0, 18.0, 20.0, 22.0, 24.0],
            Spacing::Automatic,
            false,
        ),
        (&[1.0, 2.0, 4.0, 8.0], Spacing::Linear, false),
        (&[1.0, 2.0, 3.0, 4.0], Spacing::Logarithmic, true),
    ];
    for (xs, spacing, is_logarithmic) in cases {
        let svg = svg(LineChart::sweep("", "x").x_spacing(spacing).panel(axis(), [line(xs)]));
        assert!(xs.iter().all(|x| texts(&svg).contains(&x.to_string().as_str())), "{xs:?}");
        let [one, two, four] = ["1", "2", "4"].map(|label| places(&svg, label)[0].0);
        let expected = if is_logarithmic { 1.0 } else { 2.0 };
        assert!(((four - two) / (two - one) - expected).abs() < 0.02, "{xs:?}");
        assert_eq!(svg.contains("x (log scale)"), spacing == Spacing::Logarithmic);
    }
}

#[test]
fn bars_start_at_zero_and_lines_need_not() {
    let (values, axis) = ([101.0, 104.0], || Axis::new("y", ""));
    let bars =
        BarChart::vertical("", "", ["a", "b"]).panel(axis(), values.map(|value| Stack::plain(Some(value))));
    assert!(texts(&svg(bars)).contains(&"0"));
    let curve = Curve::new("", [Point::new(0.0, Some(values[0])), Point::new(1.0, Some(values[1]))]);
    let lines = LineChart::categories("", "commit", ["abc", "def"]).panel(axis(), [curve]);
    let tight = svg(lines.clone());
    assert!(!texts(&tight).contains(&"0") && places(&tight, "abc")[0].0 < places(&tight, "def")[0].0);
    let with_reference = svg(lines.reference(1.0));
    assert!(texts(&with_reference).contains(&"0") && with_reference.contains("stroke-dasharray"));
}

#[test]
fn a_logarithmic_axis_has_even_decades_and_says_what_it_cannot_show() {
    let points = [(1.0, 0.0), (2.0, 1e6), (3.0, 1e10)].map(|(x, y)| Point::new(x, Some(y)));
    let svg =
        svg(LineChart::sweep("", "x").panel(axis().spaced(Spacing::Logarithmic), [Curve::new("", points)]));
    let [low, middle, high] = ["1 ms", "100 ms", "10 s"].map(|label| places(&svg, label)[0].1);
    assert!(((low - middle) - (middle - high)).abs() < 0.3 && svg.contains("Left out: zero and less"));
}

#[test]
fn the_ticks_of_a_size_are_exact_in_the_unit_of_the_title() {
    for (spacing, title) in
        [(Spacing::Linear, "memory (MiB)"), (Spacing::Logarithmic, "memory (MiB, log scale)")]
    {
        let points = [(7.0, 2.0), (8.0, 200.0)].map(|(x, mib)| Point::new(x, Some(mib * 1024.0)));
        let axis = Axis::new("memory", "KiB").spaced(spacing);
        let svg = svg(LineChart::sweep("", "x").panel(axis, [Curve::new("", points)]));
        assert!([title, "100"].iter().all(|text| texts(&svg).contains(text)), "{svg}");
    }
}

#[test]
fn panels_stand_side_by_side_and_can_share_their_scale() {
    let panels =
        [("n=1", 3.0), ("n=2", 9.0)].into_iter().fold(LineChart::sweep("", "x"), |chart, (heading, top)| {
            let points = [Point::new(10.0, Some(0.0)), Point::new(20.0, Some(top))];
            chart.headed_panel(heading, Axis::new("speed-up", ""), [Curve::new("", points)])
        });
    let apart = svg_of_width(panels.clone(), Some("3.3in"));
    assert_eq!(places(&apart, "n=1")[0].1, places(&apart, "n=2")[0].1);
    assert_eq!([places(&apart, "0").len(), places(&apart, "speed-up").len()], [2, 1]);
    let shared = svg_of_width(panels.clone().shared_scale(true), Some("3.3in"));
    assert_eq!(places(&shared, "0").len(), 1);
    let rise = |line: &str| {
        let path = attributes(line, "d")[0].split([' ', 'L']).collect::<Vec<_>>();
        path[1].parse::<f64>().unwrap() - path[3].parse::<f64>().unwrap()
    };
    let rises: Vec<f64> = shared.lines().filter(|line| line.contains("stroke=\"#1f4e9e")).map(rise).collect();
    assert!((rises[1] / rises[0] - 3.0).abs() < 0.02, "{rises:?}");
    let narrow = svg_of_width(panels, Some("2in"));
    assert!(places(&narrow, "n=1")[0].1 < places(&narrow, "n=2")[0].1);
}

#[test]
fn plain_bars_in_groups_get_a_legend_and_bars_with_parts_get_labels() {
    let chart = || BarChart::grouped("", "bench", ["gcc", GEOMEAN], ["016", "128"]).legend_title("ws");
    let plain = svg(chart().panel(axis(), [1.0; 4].map(|value| Stack::plain(Some(value)))));
    assert_eq!(texts(&plain)[..3], ["ws:", "16", "128"]);
    assert_eq!(["#1f4e9e", "#f0b030", ">16<"].map(|mark| plain.matches(mark).count()), [3, 3, 1]);
    let stacked = svg(chart().panel(axis(), [1.0; 4].map(|value| Stack::of([("dram", value)]))));
    assert_eq!(["dram", "16", "ws by bench"].map(|label| places(&stacked, label).len()), [1, 2, 1]);
}

#[test]
fn a_heat_map_prints_every_value_and_darkens_with_it() {
    let side = |name, count| Categories::new(name, (0..count).map(|n| format!("{name}{n}")));
    let tiles = (0..60).map(|n| Tile::new(Some(f64::from(n)), format!("{n}.25")));
    let svg = svg_of_width(HeatMap::new("", side("r", 3), side("c", 20)).panel(axis(), tiles), Some("3.3in"));
    let lines: Vec<&str> = svg.lines().collect();
    let greys = (0..60).map(|n| {
        let value = format!("{n}.25");
        let (x, y) = places(&svg, &value)[0];
        assert!((x - places(&svg, &format!("c{}", n % 20))[0].0).abs() < 0.2);
        assert!(places(&svg, &format!("r{}", n / 20)).iter().any(|row| (row.1 - y).abs() < 0.2));
        let at = lines.iter().position(|line| texts(line) == [&value]).unwrap();
        let [_, red, green, blue] =
            u32::from_str_radix(&attributes(lines[at - 1], "fill")[0][1..], 16).unwrap().to_be_bytes();
        let grey = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
        assert!((grey - if lines[at].contains("white") { 255.0 } else { 26.0 }).abs() > 90.0);
        grey
    });
    assert!(greys.collect::<Vec<_>>().is_sorted_by(|a, b| a > b));
}

#[test]
fn a_height_is_filled_or_refused() {
    for chart in every_kind(4, 1, |n| n as f64) {
        for (height, expected) in [("5in", 480.0), ("200mm", 755.9)] {
            let svg = svg_of_size(chart.clone(), Some("7in"), Some(height)).unwrap();
            assert_eq!((attributes(&svg, "height")[0], pixels(&svg)[1]), (height, expected));
            let lowest =
                boxes(&svg).iter().flat_map(|(_, corners)| corners.map(|(_, y)| y)).fold(0.0, f64::max);
            assert!((expected - 12.0..expected).contains(&lowest), "{lowest}");
        }
        let error = svg_of_size(chart, Some("7in"), Some("0.5in")).unwrap_err().to_string();
        assert!(error.contains("0.5in is too little for this chart, which needs"), "{error}");
    }
}

#[test]
fn a_clock_is_labelled_with_times_of_day_and_midnight_with_its_day() {
    let labels = |from: f64, to: f64| {
        let days = ["Mon", "Tue"].map(String::from).to_vec();
        let svg = svg(LineChart::over_clock("", "", days).panel(axis(), [line(&[from, to])]));
        texts(&svg).into_iter().filter(|text| text.contains([':', 'T'])).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(labels(36_005.0, 36_025.0), "10:00:05 10:00:10 10:00:15 10:00:20 10:00:25");
    assert_eq!(labels(79_200.0, 93_600.0), "22:00 23:00 Tue 01:00 02:00");
}

#[test]
fn crowded_values_take_a_second_line_if_that_labels_them_all() {
    let xs = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 96.0, 128.0, 192.0, 256.0, 384.0];
    let svg = svg_of_width(LineChart::sweep("", "x").panel(axis(), [line(&xs)]), Some("3.3in"));
    assert!(xs.iter().all(|x| places(&svg, &x.to_string()).len() == 1));
    assert_labels_are_clear(&svg);
}
