//! Fitting text into a width. Widths are in units of the font's size.

use std::collections::HashMap;

use crate::base::text::printable;

/// What a shortened label keeps before the place where it differs from another.
const CONTEXT_CHARS: usize = 3;
/// Marks that take no room, such as accents, must not make a label long without end.
const NARROWEST: f64 = 0.33;

/// The viewer picks the font, so widths are estimates: a little more than Helvetica needs.
fn char_width(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | ':' | '-' | '/' | '(' | ')' | '['
        | ']' => NARROWEST,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.92,
        'a'..='z' | '0'..='9' | '_' | '+' | '=' | '<' | '>' | '±' | 'µ' => 0.59,
        _ if c.is_ascii() => 0.75,
        _ => 1.0,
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
    if width(&text) <= room {
        return text.into_owned();
    }
    let half = (room - char_width('…')) / 2.0;
    let end: String = within(text.chars().rev(), half).chars().rev().collect();
    format!("{}…{end}", within(text.chars(), half))
}

/// Every label fitted, in such a way that different ones stay different.
pub fn fitted_apart(labels: &[impl AsRef<str>], room: f64) -> Vec<String> {
    let labels: Vec<_> = labels.iter().map(|label| printable(label.as_ref())).collect();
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
