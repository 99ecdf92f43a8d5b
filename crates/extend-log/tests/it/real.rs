//! Against the real sysstat.

use serde_json::Value;

use crate::support::{Sandbox, column};

#[test]
#[ignore = "needs mpstat"]
fn a_real_mpstat_that_was_killed_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write("log", "[::] a | n=1 |\n");
    sandbox.shell(
        "for flag in '' '-o JSON'; do timeout 3.5 mpstat -P ALL -N ALL -n $flag 1 >\"m$flag\" & done; wait",
    );
    let cpus: f64 = sandbox.shell("getconf _NPROCESSORS_ONLN").out.trim().parse().unwrap();
    for file in ["m", "'m-o JSON'"] {
        let load =
            sandbox.json(&format!("log {file}"))["records"][0]["attribute"].as_object().unwrap().clone();
        let shares = load.iter().filter(|(name, _)| !name.starts_with("nle"));
        let total: f64 = shares.map(|(_, cpus)| cpus.as_f64().unwrap()).sum();
        assert!((total / cpus - 1.0).abs() < 0.05, "{file}: {total} of {cpus} CPUs");
    }
}

#[test]
#[ignore = "needs sar, sadf and localedef"]
fn text_and_json_of_one_sar_data_file_give_the_same_load() {
    let sandbox = Sandbox::new();
    let record = r#"start=$(date +%s); sar -A -o data 1 4; echo "[::] a | | s=$start e=$((start + 4))" >log"#;
    sandbox.shell(record).succeeds();
    let load_of = |printer: &str, flags: &str| -> Value {
        let line = format!("export TZ=IST-5:30; {printer} | extend-log log - {flags} --strict --format json");
        column(&sandbox.shell(&line).succeeds().json()["records"], "attribute")
    };
    let (samples, joined) = ("--skip-samples 0", "--window s,e --join");
    let expected = [samples, joined].map(|flags| load_of("sadf -j data -- -u ALL -P ALL", flags));
    assert!(expected[0].as_array().unwrap().len() == 4 && expected[1][0]["cpu_idle"].is_f64());

    for printer in ["sadf -d", "sadf -dU", "sadf -dT"].map(|sadf| format!("{sadf} data -- -A")) {
        assert_eq!([samples, joined].map(|flags| load_of(&printer, flags)), expected, "{printer}");
    }

    for locale in ["C", "de_DE", "en_IN", "en_US", "ja_JP"] {
        sandbox.shell(&format!("localedef -i {locale} -f UTF-8 ./{locale}.UTF-8")).succeeds();
        let sar = format!("env LOCPATH=. LC_ALL={locale}.UTF-8 sar -A -f data");
        assert_eq!([samples, joined].map(|flags| load_of(&sar, flags)), expected, "{locale}");
    }
    assert!(sandbox.shell("env LOCPATH=. LC_ALL=ja_JP.UTF-8 sar -f data").out.contains('秒'));

    let (text, json) =
        (load_of("sar -u -P ALL -f data", samples), load_of("sadf -j data -- -u -P ALL", samples));
    for (in_text, in_json) in [("usr", "user"), ("sys", "system"), ("idle", "idle")] {
        assert!(text[3][in_text].is_f64());
        assert_eq!(column(&text, in_text), column(&json, in_json));
    }
}

#[test]
#[ignore = "needs sar and iostat"]
fn a_part_and_its_mean_are_sars_own() {
    let sandbox = Sandbox::new();
    sandbox.shell("export LC_ALL=C; sar -o data 1 5 && sar -u ALL -P ALL -f data >all.txt").succeeds();
    let records = sandbox.json("all.txt")["records"].clone();
    let [from, to] =
        [0, 3].map(|sample| records[sample]["timestamp"].as_str().unwrap().rsplit(' ').next().unwrap());
    let chosen =
        sandbox.shell(&format!("LC_ALL=C sar -u ALL -P ALL -f data -s {from} -e {to} | tee part.txt")).out;
    let [ours, sars] =
        [&format!("all.txt --from {from} --to {to}"), "part.txt"].map(|args| sandbox.json(args));
    assert_eq!(column(&ours["records"], "attribute"), column(&sars["records"], "attribute"));

    let averages = chosen.lines().filter(|line| line.starts_with("Average:"));
    let idle: Vec<f64> = averages.filter_map(|line| line.rsplit(' ').next()?.parse().ok()).skip(1).collect();
    let mean: f64 = crate::summary::rows(sandbox.run("part.txt --fields idle"))[1][5..].parse().unwrap();
    assert!((mean - idle.iter().sum::<f64>() / 100.0).abs() < 0.02 * idle.len() as f64, "{mean}\n{chosen}");

    sandbox.shell("iostat 1 2 | extend-log -").exits(1, "iostat's output");
}
