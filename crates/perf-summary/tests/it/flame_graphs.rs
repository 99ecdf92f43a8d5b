//! Folded output, and flame graphs.

use crate::stacks::SCRIPT;
use crate::support::Sandbox;

/// The colour of the first frame of this name.
fn fill<'a>(svg: &'a str, function: &str) -> &'a str {
    let frame = svg.split_once(&format!("<title>{function} (")).unwrap().1;
    frame.split_once("fill=\"").unwrap().1.split('"').next().unwrap()
}

/// `service.folded` is inferno-collapse-perf's, which counts periods and has its own spelling of the thread.
#[test]
fn folded_output_agrees_with_inferno() {
    let sandbox = Sandbox::new();
    let ours = sandbox.run(&format!("{SCRIPT} --format folded --weight overhead")).quietly().out;
    assert_eq!(ours.replace("io worker 1", "io_worker"), sandbox.read("stacks/service.folded"));
    let counts = sandbox.run(&format!("{SCRIPT} --format folded")).out;
    assert!(counts.contains("\nio worker 1;start_thread;worker;checksum 4\n"));
    assert_eq!(sandbox.write("again", &counts).run("again --format folded").quietly().out, counts);
}

#[test]
fn names_stay_one_frame_and_stay_text() {
    let sandbox = Sandbox::new();
    let frames = "\t    11ed [unknown] (/lib/x.so)\n\t    11ee La<b>;::c (/tmp/perf-1.map)\n\n";
    sandbox.write("s", format!("job 12  4242  1915.655345: cycles: \n{frames}job 12  4242  1915.655346: cycles: \n\t    11ed step 7 (/x)\n\n"));
    assert_eq!(sandbox.run("s --format folded").out, "job 12;La<b>:::c;[x.so] 1\njob 12;step 7 1\n");
    let svg = sandbox.run("s --format flamegraph --width 3.3in --title 'a<b'").quietly().out;
    for part in [
        "<title>La&lt;b&gt;:::c (1 samples",
        "<title>step\u{a0}7 (1 samples, 50.00%)",
        "width=\"3.3in\"",
        ">a&lt;b<",
    ] {
        assert!(svg.contains(part), "{part}");
    }
}

#[test]
fn a_slower_machine_paints_nothing_red() {
    const WHITE: &str = "rgb(250,250,250)";
    let sandbox = Sandbox::new();
    let stacks = |speed: u64, hash: u64| {
        let counts = [("parse", 800), ("sort", 500), ("copy", 300), ("send", 200), ("hash", hash)];
        counts.map(|(function, count)| format!("main;{function} {}\n", count * speed)).concat()
    };
    sandbox.write("old", stacks(1, 100)).write("same", stacks(2, 100)).write("new", stacks(2, 400));
    let graph = |run: &str| {
        sandbox.run(&format!("{run} --baseline old --gate functions --format flamegraph")).quietly().out
    };
    let (same, new) = (graph("same"), graph("new"));
    assert_eq!([fill(&same, "parse"), fill(&same, "hash"), fill(&new, "parse")], [WHITE; 3]);
    assert_eq!(fill(&new, "hash"), "rgb(255,100,100)");
}

#[test]
fn a_large_graph_says_what_it_left_out() {
    let wide: String = (0..8000).map(|n| format!("main;group{};function{n} 1\n", n % 50)).collect();
    let sandbox = Sandbox::new();
    let svg = sandbox
        .write("s", format!("{wide}{}end 900\n", "deep;".repeat(400)))
        .run("s --format flamegraph")
        .quietly()
        .out;
    let height: u32 = svg.split_once("height=\"").unwrap().1.split('"').next().unwrap().parse().unwrap();
    assert!(
        svg.len() < 1_000_000
            && height < 4000
            && svg.contains("cut at 240 frames; frames under 0.1% are left out")
    );
}

#[test]
fn a_renamed_program_paints_nothing_red() {
    let sandbox = Sandbox::new();
    sandbox.write("new", sandbox.read(SCRIPT).replace("service", "renamed"));
    let svg = sandbox.run(&format!("new --baseline {SCRIPT} --format flamegraph")).quietly().out;
    assert_eq!([fill(&svg, "renamed"), fill(&svg, "checksum")], ["rgb(250,250,250)"; 2]);
}

#[test]
fn widths_follow_periods_that_vary() {
    let sandbox = Sandbox::new();
    let sample = |period, name| format!("app 1 1.0: {period} cycles: \n\t    11ed {name} (/x)\n\n");
    sandbox.write("s", sample(1, "start").repeat(9) + &sample(5000, "solve"));
    assert_eq!(sandbox.run("s --format folded").out, "app;solve 5000\napp;start 9\n");
    assert_eq!(sandbox.run("s --format folded --weight samples").out, "app;solve 1\napp;start 9\n");
}
