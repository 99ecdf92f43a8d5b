//! The raw result file of one suite, the only one that has exact ratios and SPEC's selection.
//!
//! `spec.cpu2017.results.505_mcf_r.base.000.reported_time: 399.012346`
//!
//! It holds the user's name and whole config, so no message quotes it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use shared::base::scan::integer;
use shared::io::input::{Ending, Input};

use crate::model::catalog::{self, Workload};
use crate::model::run_name::{Experiment, Size, Tune};
use crate::model::status::Status;
use crate::model::timing::{Iteration, Mode, Source, SourceKind, Timing, Validity};

/// Every line starts so, and goes on with the edition: `2017.` or `2006.`.
pub const PREFIX: &[u8] = b"spec.cpu";
const RUN_KEYS: [&str; 7] = ["rate", "label", "ext", "size", "valid", "basemean", "peakmean"];
const ITERATION_KEYS: [&str; 7] =
    ["valid", "iteration", "reported_time", "ratio", "selected", "copies", "clcopies"];

#[derive(Default)]
struct Fields(BTreeMap<&'static str, Vec<u8>>);

/// Each workload's iterations, by their number.
type Workloads = BTreeMap<String, BTreeMap<u64, Fields>>;

/// The timings of base and of peak, as far as they were run.
pub fn read(mut input: Input<'_>, path: &Path) -> Result<Vec<(Experiment, Vec<Timing>)>> {
    let (mut run, mut tunes) = (Fields::default(), BTreeMap::<Tune, Workloads>::new());
    let mut was_not_reportable = false;
    while let Some((line, ending)) = input.next_line_and_ending()? {
        let Some((key, value)) = key_and_value(line.text, ending) else { continue };
        was_not_reportable |= key.starts_with("errors") && value.contains_str("'reportable' flag not set");
        let is_new = match iteration_key(key) {
            Some((workload, tune, number, key)) => {
                let iterations = tunes.entry(tune).or_default().entry(workload).or_default();
                iterations.entry(number).or_default().keep(&ITERATION_KEYS, key, value)
            }
            None => run.keep(&RUN_KEYS, key, value),
        };
        if !is_new {
            bail!("{}: a key comes twice, as when two results are joined; give each its own file", line.at);
        }
    }

    let name = input.name();
    let label =
        run.get("label").or(run.get("ext")).with_context(|| format!("{name}: no label in this .rsf"))?;
    // CPU2017 says `refspeed (ref)`.
    let size = run.get("size").and_then(|size| Size::parse(size.split_str(" ").next()?));
    let size = size.with_context(|| format!("{name}: no size in this .rsf"))?.family();
    if tunes.is_empty() {
        bail!("{name}: no workload's results in this .rsf; it may have been cut");
    }
    let validity = run.get("valid").map(|valid| match valid {
        b"S" => Validity::Valid,
        _ if was_not_reportable => Validity::NotReportable,
        _ => Validity::Invalid,
    });
    let mode = run.get("rate").map(|rate| if rate == b"0" { Mode::Speed } else { Mode::Rate });
    let of_tune = |(tune, workloads): (Tune, Workloads)| {
        let stated_score = run.number(&format!("{}mean", tune.name())).filter(|&score| score > 0.0);
        let source = Rc::new(Source { validity, stated_score, ..Source::new(path, SourceKind::Rsf) });
        let timings =
            catalog::editions_of(workloads.keys().map(String::as_str)).into_iter().filter_map(|workload| {
                let iterations = workloads.get(&workload.name)?;
                Some(Timing { mode, ..timing(workload, iterations, size, source.clone()) })
            });
        (Experiment { label: OsString::from_vec(label.to_vec()), tune, size }, timings.collect())
    };
    Ok(tunes.into_iter().map(of_tune).collect())
}

fn key_and_value(line: &[u8], ending: Ending) -> Option<(&str, &[u8])> {
    let (_edition, rest) = line.trim_ascii().strip_prefix(PREFIX)?.split_once_str(".")?;
    let (key, value) = rest.split_once_str(":")?;
    let (key, value) = (key.to_str().ok()?, value.trim_ascii());
    // Where the file breaks off a value may be short, and is as good as absent. These few cannot be.
    let is_whole = ending == Ending::Newline
        || (key.ends_with(".valid") && matches!(value, b"S" | [_, b'E']))
        || (key.ends_with(".selected") && value.len() == 1);
    is_whole.then_some((key, value))
}

/// From `results.505_mcf_r.base.000.ratio`.
fn iteration_key(key: &str) -> Option<(String, Tune, u64, &str)> {
    let mut parts = key.strip_prefix("results.")?.splitn(4, '.');
    let workload = Some(parts.next()?.replacen('_', ".", 1)).filter(|name| catalog::is_workload(name))?;
    Some((
        workload,
        Tune::parse(parts.next()?.as_bytes())?,
        integer(parts.next()?.as_bytes())?,
        parts.next()?,
    ))
}

fn timing(workload: Workload, rows: &BTreeMap<u64, Fields>, size: Size, source: Rc<Source>) -> Timing {
    let iterations =
        rows.values().filter(|row| row.has_run()).filter_map(|row| row.iteration(size)).collect();
    let failure = rows.values().filter_map(Fields::status).find(|&status| status != Status::Ok);
    // `valid` is an iteration's last key, so a cut one lacks it.
    let is_whole = rows.values().all(|row| row.status().is_some());
    let copies = rows.values().find_map(|row| integer(row.get("copies").or(row.get("clcopies"))?));
    let status = failure.or(is_whole.then_some(Status::Ok));
    let timing = Timing { status, copies, iterations, ..Timing::new(workload, source) };
    timing.with_a_selection_unless_scored(size)
}

impl Fields {
    /// Keeps the value if its key is `wanted`. False if it had one already.
    fn keep(&mut self, wanted: &[&'static str], key: &str, value: &[u8]) -> bool {
        let known = wanted.iter().find(|&&known| known == key);
        known.is_none_or(|key| self.0.insert(key, value.to_vec()).is_none())
    }

    fn get(&self, key: &str) -> Option<&[u8]> {
        self.0.get(key).map(Vec::as_slice)
    }

    /// A missing number is `--`.
    fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.to_str().ok()?.parse().ok()
    }

    fn has_run(&self) -> bool {
        !matches!(self.get("iteration"), Some(b"-1"))
    }

    fn status(&self) -> Option<Status> {
        Some(match self.get("valid")? {
            b"S" if self.has_run() => Status::Ok,
            b"S" => Status::NotRun,
            code => Status::of_error_code(code),
        })
    }

    fn iteration(&self, size: Size) -> Option<Iteration> {
        let ratio = self.number("ratio").filter(|_| size.has_ratios());
        let iteration = Iteration::new(self.status()?, self.number("reported_time"), ratio);
        Some(Iteration { is_selected: matches!(self.get("selected"), Some(b"1")), ..iteration })
    }
}
