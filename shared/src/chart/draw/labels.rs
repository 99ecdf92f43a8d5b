//! Fitting text into a width. Widths are in units of the font's size.

use std::collections::{HashMap, HashSet};

use crate::base::text::printable;
use crate::chart::GEOMEAN;

/// What a shortened label keeps before the place where it differs from another.
const CONTEXT_CHARS: usize = 3;
/// The advance of each character from space to `~`, in hundredths. The viewer picks the font, so each is the greater of
/// Helvetica's and that of DejaVu Sans, which stands in for it on most Linux machines.
const ASCII_WIDTHS: [u8; 95] = [
    32, 41, 46, 84, 64, 96, 78, 28, 40, 40, 50, 84, 32, 37, 32, 34, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64,
    34, 34, 84, 84, 84, 56, 102, 69, 69, 73, 78, 67, 62, 78, 76, 30, 50, 67, 56, 87, 75, 79, 67, 79, 73, 67,
    62, 74, 69, 99, 69, 67, 69, 40, 34, 40, 84, 56, 50, 62, 64, 55, 64, 62, 36, 64, 64, 28, 28, 58, 28, 98,
    64, 62, 64, 64, 42, 53, 40, 64, 60, 82, 60, 60, 53, 64, 34, 64, 84,
];

/// Marks that take no room, such as accents, count too, so that no label is long without end.
fn char_width(c: char) -> f64 {
    match c {
        ' '..='~' => f64::from(ASCII_WIDTHS[c as usize - 32]) / 100.0,
        'µ' => 0.64,
        '±' | '×' | 'α'..='ω' | 'ç'..='ÿ' => 0.84,
        '…' => 1.0,
        _ => 1.1,
    }
}

pub fn width(text: &str) -> f64 {
    text.chars().map(char_width).sum()
}

pub fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts.into_iter().map(|text| width(text)).fold(0.0, f64::max)
}

/// `text`, without its middle if it is wider than `room`: names tend to differ at their ends.
pub fn fitted(text: &str, room: f64) -> String {
    let text = printable(text);
    if width(&text) <= room + 1e-6 {
        return text.into_owned();
    }
    let half = (room - char_width('…')) / 2.0;
    let end: String = within(text.chars().rev(), half).chars().rev().collect();
    format!("{}…{end}", within(text.chars(), half))
}

/// Where all labels are whole numbers, `016` becomes `16`, unless another label is `16` already.
pub fn without_leading_zeros<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let labels: Vec<&str> = labels.collect();
    let is_number = |label: &&str| label.bytes().all(|byte| byte.is_ascii_digit());
    let zeros =
        |label: &str| (label.len() - label.trim_start_matches('0').len()).min(label.len().saturating_sub(1));
    let short: Vec<&str> = labels.iter().map(|label| &label[zeros(label)..]).collect();
    let distinct = |labels: &[&str]| labels.iter().collect::<HashSet<_>>().len();
    let are_numbers = labels.iter().all(|label| is_number(label) || *label == GEOMEAN);
    if are_numbers && distinct(&short) == distinct(&labels) { short } else { labels }
}

/// Every label fitted, in such a way that different ones stay different.
pub fn fitted_apart(labels: &[impl AsRef<str>], room: f64) -> Vec<String> {
    let labels: Vec<_> =
        without_leading_zeros(labels.iter().map(AsRef::as_ref)).into_iter().map(printable).collect();
    let mut short: Vec<String> = labels.iter().map(|label| fitted(label, room)).collect();
    for group in clashes(&labels, &short) {
        let first = &labels[group[0]];
        let common =
            |&other: &usize| first.chars().zip(labels[other].chars()).take_while(|(a, b)| a == b).count();
        let skipped = group.iter().map(common).min().unwrap_or(0).saturating_sub(CONTEXT_CHARS);
        for &index in &group {
            let start = within(labels[index].chars().take(skipped), room / 4.0);
            let rest: String = labels[index].chars().skip(skipped).collect();
            short[index] = format!("{start}…{}", fitted(&rest, room - width(&start) - char_width('…')));
        }
    }
    for (number, index) in clashes(&labels, &short).into_iter().flat_map(|group| (1..).zip(group)) {
        let mark = format!(" #{number}");
        short[index] = fitted(&short[index], room - width(&mark)) + &mark;
    }
    short
}

/// Lines no wider than `room`, broken between words.
pub fn wrapped(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace().map(|word| fitted(word, room)) {
        match lines.last_mut().filter(|line| width(line) + char_width(' ') + width(&word) <= room) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word),
        }
    }
    lines
}

fn within(chars: impl Iterator<Item = char>, mut room: f64) -> String {
    let fits = |&c: &char| {
        room -= char_width(c);
        room >= 0.0
    };
    chars.take_while(fits).collect()
}

/// The groups of positions whose labels differ, but have become the same.
fn clashes(labels: &[impl PartialEq], short: &[String]) -> Vec<Vec<usize>> {
    let mut groups: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, label) in short.iter().enumerate() {
        groups.entry(label).or_default().push(index);
    }
    groups
        .into_values()
        .filter(|group| group.iter().any(|&index| labels[index] != labels[group[0]]))
        .collect()
}
