//! The lines of a text report. People cut its header away, so a row is read by its own shape.
//!
//! `505.mcf_r             4        171       22.4  *       4        165       23.2  S`

use bstr::ByteSlice;
use shared::io::input::Ending;

use super::{Entry, Meaning, number, status, tune_of_score};
use crate::model::catalog;
use crate::model::run_name::Tune;
use crate::model::status::Status;

/// Base's half of a row ends near column 48, and peak's near 80.
const PEAK_BEYOND: usize = 64;

pub fn meaning(line: &[u8], ending: Ending) -> Option<Meaning<'_>> {
    let line = line.trim_ascii();
    let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    match words.next()? {
        b"Benchmarks" if line.contains_str("Time") => Some(Meaning::Header),
        first if first.starts_with(b"=====") => Some(Meaning::Divider),
        b"Est." => score(words.next()?, words.next()?, ending),
        first @ [b'S', ..] => score(first, words.next()?, ending),
        first @ [b'0'..=b'9', ..] => {
            let workload = first.to_str().ok().filter(|name| catalog::is_workload(name))?;
            let has_figures = words.clone().next().and_then(number).is_some();
            match entries(words, line.len()) {
                Some(entries) if !entries.is_empty() => Some(Meaning::Row(workload, entries)),
                _ => has_figures.then_some(Meaning::Damaged),
            }
        }
        _ => None,
    }
}

fn score(name: &[u8], value: &[u8], ending: Ending) -> Option<Meaning<'static>> {
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).skip_while(|&&digit| digit == b'0');
    let is_whole = ending == Ending::Newline || digits.count() >= 3;
    let value = if value == b"Not" { None } else { number(value)? };
    Some(Meaning::Score(tune_of_score(name)?, value.filter(|_| is_whole)))
}

/// Each half has up to three numbers and then its status, where `*` is the selected success.
fn entries<'a>(words: impl Iterator<Item = &'a [u8]>, width: usize) -> Option<Vec<Entry>> {
    let (mut entries, mut numbers) = (Vec::new(), Vec::new());
    for word in words {
        let is_selected = word == b"*";
        let Some(status) = status(word).or(is_selected.then_some(Status::Ok)) else {
            numbers.push(number(word)?);
            continue;
        };
        let (count, seconds, ratio) = match (status, &std::mem::take(&mut numbers)[..]) {
            (_, &[count, seconds, ratio]) => (count, seconds, ratio),
            (Status::Ok, _) => return None,
            (_, numbers) => (numbers.first().copied().flatten(), None, None),
        };
        entries.push(Entry { tune: Tune::Base, count, seconds, ratio, status, is_selected });
    }
    match &mut entries[..] {
        [only] if width <= PEAK_BEYOND => only.tune = Tune::Base,
        [peak] | [_, peak] => peak.tune = Tune::Peak,
        _ => return None,
    }
    numbers.is_empty().then_some(entries)
}
