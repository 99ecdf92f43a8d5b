//! `sim.cfg` and the `dumpstats.py` listing, whole, cut and mangled.

use llcstack::read::config::Config;
use llcstack::read::listing;
use proptest::prelude::*;
use serde_json::json;
use shared::io::input::Input;

use crate::database::CONFIG;
use crate::fields::ALL;
use crate::support::{Sandbox, mangled, prefixes, seeded};

const LISTING: &str = "ipc = 1.5\nL3.uncore-requests = 1, 3\nL3.uncore-time-dram = 10000000, 10000000\nL3.uncore-totaltime = 10000000, 30000000\n";

#[test]
fn a_dumpstats_listing_is_read() {
    let sandbox = Sandbox::new();
    let window = &sandbox.write("r/sim.cfg", CONFIG).write("r/sim.stats", LISTING).json("r")["windows"][0];
    assert_eq!((&window["total_ns"], &window["components"]), (&json!(10.0), &json!({"dram": 5.0})));
    sandbox.run("r --series").exits(1, "no snapshots");
    sandbox.edit("r/sim.stats", ", 30000000", "").run("r").exits(1, "cut short");
}

#[test]
fn a_listing_has_the_fields_of_its_database() {
    let sandbox = Sandbox::new();
    let [listed, stored] =
        ["listing", "sweep/hash/2mb"].map(|dir| sandbox.json(&format!("{dir} --fields {ALL}")));
    for key in ["fields", "cores"] {
        assert_eq!(listed["windows"][0][key], stored["windows"][0][key]);
    }
}

#[test]
fn a_last_line_without_its_newline_is_refused_where_it_is_used() {
    let sandbox = Sandbox::new();
    sandbox.write("r/sim.cfg", CONFIG).write("r/sim.stats", LISTING.trim_end());
    sandbox
        .run("r")
        .exits(1, "sim.stats:4: the file ends without a newline, so L3.uncore-totaltime may be cut short");
    sandbox.write("r/sim.stats", format!("{LISTING}time.walltime = 85")).run("r").quietly();
    sandbox.write("r/sim.cfg", CONFIG.trim_end()).run("r").quietly();
    sandbox.run("r --unit cycles").exits(1, "sim.cfg:7: the file ends without a newline");
    sandbox.write("r/sim.cfg", "[perf_model/cache]\nlevels = 3\n[general]\ntotal_cores = 1");
    sandbox.run("r --config general/total_cores").exits(1, "general/total_cores may be cut short");
}

/// With `cut` as `file`, a run fails, warns, or gives what it gives with `reference` there.
fn check_prefix(file: &str, cut: &[u8], reference: &[u8], args: &str) {
    let sandbox = Sandbox::new();
    let [run, expected] =
        [cut, reference].map(|text| sandbox.write(file, text).run(&format!("{args} --format json")));
    assert!(matches!(run.status, Some(0..=2)), "{}", run.err);
    if run.err.is_empty() {
        assert_eq!(run.out, expected.out);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_prefix_of_the_settings_gives_its_whole_lines_or_a_warning((cut, whole_lines) in prefixes("listing/sim.cfg")) {
        // A value that lacks only its newline, and cannot be short, is as good as a whole line.
        let is_whole = cut.ends_with(b"levels = 3") || cut.ends_with(b"\"lru\"");
        let reference = if is_whole { [&cut[..], b"\n"].concat() } else { whole_lines };
        for flags in ["", "--fields ipc", "--config perf_model/l3_cache/cache_size"] {
            check_prefix("listing/sim.cfg", &cut, &reference, &format!("listing {flags}"));
        }
    }

    #[test]
    fn a_prefix_of_a_listing_gives_the_right_values_or_a_warning((cut, _) in prefixes("listing/sim.stats")) {
        let whole = Sandbox::new().read("listing/sim.stats");
        let args = ["latency,l2-mpki", "l3-mpki", "latency"][cut.len() % 3];
        let fields = |text: &[u8]| {
            let run = Sandbox::new().write("listing/sim.stats", text).run(&format!("listing --fields {args} --format json"));
            assert!(matches!(run.status, Some(0 | 1)), "{}", run.err);
            run.err.is_empty().then(|| run.json()["windows"][0]["fields"].clone())
        };
        if let Some(values) = fields(&cut) {
            prop_assert_eq!(Some(values), fields(whole.as_bytes()));
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_prefix_of_a_listing_gives_the_counters_of_its_whole_lines_or_an_error((cut, whole_lines) in prefixes("listing/sim.stats")) {
        let readings = |text: &[u8]| Some(listing::read(Input::new("f", text), |_| true).ok()?.1);
        if let Some(values) = readings(&cut) {
            prop_assert_eq!(Some(values), readings(&whole_lines));
        }
    }

    #[test]
    fn no_bytes_cause_a_panic(config in mangled("l3-2mb/sim.cfg"), listed in mangled("listing/sim.stats")) {
        if let Ok(cores) = Config::read(Input::new("f", &config[..])).and_then(|config| config.frequencies(config.cores()?)) {
            prop_assert!(cores.iter().all(|&ghz| ghz > 0.0));
        }
        let read = listing::read(Input::new("f", &listed[..]), |_| true);
        prop_assert!(read.err().is_none_or(|error| error.to_string().starts_with('f')));
    }
}
