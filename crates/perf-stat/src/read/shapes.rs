//! `2.002000000,CPU7,1834412093,,cycles,1000912345,100.00,,`
//!
//! A shortcut through long `-I` recordings. Each interval has the rows of the one before, with other
//! numbers, so a row whose text around the numbers is the expected one needs no parsing and no look-ups.

use shared::base::scan::{leading_integer, skip_spaces, split_at_control, split_digits, without_start};

use super::number::Number;
use super::reading::{Layout, Reading, running_share, timestamp};
use super::text;
use crate::model::interval::{ALWAYS, Entry, Share};

#[derive(Default)]
pub struct Shapes {
    shapes: Vec<Shape>,
    /// The position of the next row in its interval.
    next: usize,
    time: Vec<u8>,
    time_ns: u64,
}

pub struct Shape {
    /// `,CPU7,`
    before_count: Vec<u8>,
    /// `,,cycles,`, or in text all up to the comment or the share.
    after_count: Vec<u8>,
    pub layout: Layout,
    pub is_in_milliseconds: bool,
    /// That of the row from which the shape was learnt.
    pub entry: Entry,
}

/// What differs from one interval to the next.
pub struct Figures<'a> {
    pub time_ns: u64,
    pub number: Number,
    pub running: Share,
    pub runtime_ns: Option<u64>,
    pub tail: &'a [u8],
    /// What follows the row's newline.
    pub rest: &'a [u8],
}

impl Shapes {
    /// The row that `lines` begin with, if it is as expected.
    #[inline(always)]
    pub fn read<'a>(&mut self, lines: &'a [u8]) -> Option<(&Shape, Figures<'a>)> {
        let rest = self.after_time(lines)?;
        let shape = self.shapes.get(self.next)?;
        let count = without_start(rest, &shape.before_count)?;
        let figures = match shape.layout {
            Layout::Text => shape.in_text(count, self.time_ns)?,
            Layout::Csv | Layout::Json => shape.in_csv(count, self.time_ns)?,
        };
        Some((shape, figures))
    }

    /// Goes on to the next row, once the one from [`Shapes::read`] is taken.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.next += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Expects a row like this one at this position in the next interval.
    pub fn learn(&mut self, line: &[u8], reading: &Reading<'_>, entry: Entry) {
        let (Some(columns), Some(rest)) = (reading.columns, self.after_time(line)) else { return };
        let between =
            |from: usize, to: usize| rest.get(rest.len().checked_sub(from)?..rest.len().checked_sub(to)?);
        let (Some(before), Some(after)) =
            (between(rest.len(), columns.count), between(columns.after_count, columns.after_names))
        else {
            return;
        };
        if self.next == self.shapes.len() {
            let (before_count, after_count) = Default::default();
            self.shapes.push(Shape {
                before_count,
                after_count,
                layout: reading.layout,
                is_in_milliseconds: false,
                entry,
            });
        }
        let shape = &mut self.shapes[self.next];
        before.clone_into(&mut shape.before_count);
        after.clone_into(&mut shape.after_count);
        (shape.layout, shape.is_in_milliseconds, shape.entry) =
            (reading.layout, reading.is_in_milliseconds(), entry);
        self.advance();
    }

    #[inline(always)]
    fn after_time<'a>(&mut self, line: &'a [u8]) -> Option<&'a [u8]> {
        if let Some(rest) = without_start(line, &self.time).filter(|rest| rest.len() < line.len()) {
            return Some(rest);
        }
        let (time_ns, rest) = timestamp(skip_spaces(line))?;
        line[..line.len() - rest.len()].clone_into(&mut self.time);
        (self.time_ns, self.next) = (time_ns, 0);
        Some(rest)
    }
}

impl Shape {
    #[inline(always)]
    fn in_text<'a>(&self, count: &'a [u8], time_ns: u64) -> Option<Figures<'a>> {
        let (number, rest) = Number::grouped(skip_spaces(count.strip_prefix(b" ")?))?;
        let (tail, rest) =
            end_of_line(without_start(rest, &self.after_count)?).filter(|(tail, _)| text::is_tail(tail))?;
        // `cs [software]` is another event than `cs`.
        let is_tagged = matches!(tail, [b'[', b'a'..=b'z', ..]) || tail.starts_with(b"(msec)");
        let running = text::running(tail).unwrap_or(ALWAYS);
        (!is_tagged).then_some(Figures { time_ns, number, running, runtime_ns: None, tail, rest })
    }

    #[inline(always)]
    fn in_csv<'a>(&self, count: &'a [u8], time_ns: u64) -> Option<Figures<'a>> {
        let (number, rest) = match leading_integer(count)? {
            (whole, [b'.', decimals @ ..]) => {
                let (fraction, rest) = split_digits(decimals);
                (Number::new(whole.into(), fraction)?, rest)
            }
            (whole, rest) => (whole.into(), rest),
        };
        let (runtime, [separator, share @ ..]) = leading_integer(without_start(rest, &self.after_count)?)?
        else {
            return None;
        };
        let (running, rest) = match share {
            [b'1', b'0', b'0', b'.', b'0', b'0', rest @ ..] => (ALWAYS, rest),
            _ => match split_digits(share) {
                (whole, [b'.', tenths, hundredths, rest @ ..]) => {
                    (running_share(whole, &[*tenths, *hundredths])?, rest)
                }
                _ => return None,
            },
        };
        let (tail, rest) = match rest {
            [a, b, b'\n', after @ ..] if a == separator && b == separator => (&rest[..0], after),
            _ => end_of_line(rest)?,
        };
        let figures = Figures { time_ns, number, running, runtime_ns: Some(runtime), tail, rest };
        (self.after_count.last() == Some(separator)).then_some(figures)
    }
}

/// The rest of a line that has no colour or tab, and what follows its newline.
#[inline(always)]
fn end_of_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    match split_at_control(text) {
        (line, [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..]) => Some((line, rest)),
        _ => None,
    }
}
