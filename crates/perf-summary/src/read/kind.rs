//! Telling the kinds of text apart by their first lines.

use anyhow::Result;
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::text::without_colour;
use shared::io::input::Input;

use super::stacks::{folded, script};
use super::{Request, report};
use crate::model::Measured;

/// Enough to see past a title, or what the program itself printed.
const EXAMINED_LINES: usize = 64;
const EXAMINED_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Report,
    Script,
    Folded,
}

impl Kind {
    /// Consumes nothing. Text of no known kind is left to the report's reader, which knows the most layouts.
    pub fn of(input: &mut Input<'_>) -> Result<Self> {
        let mut wanted_bytes = 1024;
        while input.buffered().len() < EXAMINED_BYTES && input.read_more()? {
            if input.buffered().len() >= wanted_bytes {
                if data_lines(input.buffered()).count() == EXAMINED_LINES {
                    break;
                }
                wanted_bytes *= 2;
            }
        }
        let head = without_colour(input.buffered());
        let count = |test: fn(&[u8]) -> bool| data_lines(&head).filter(|line| test(line)).count();
        Ok(
            if lines(&head).any(report::is_title) || count(report::is_row) > count(script::is_part_of_sample)
            {
                Self::Report
            } else if count(script::is_part_of_sample) > 0 {
                Self::Script
            } else if count(folded::is_nested_stack) > 0 || 2 * count(folded::is_stack) > count(|_| true) {
                Self::Folded
            } else {
                Self::Report
            },
        )
    }

    pub fn read(self, input: Input<'_>, request: Request<'_>, warnings: &mut Warnings) -> Result<Measured> {
        match self {
            Self::Report => report::read(input, request, warnings),
            Self::Script => script::read(input, request, warnings),
            Self::Folded => folded::read(input, request, warnings),
        }
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| b"\r\n".contains(byte))
}

fn data_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    lines(text)
        .filter(|line| !line.trim_ascii().is_empty() && !line.starts_with_str("#"))
        .take(EXAMINED_LINES)
}
