//! Parsed lines that own their text, so that they can pass to another thread.

use shared::relay::{Span, Texts};

use super::reading::Reading;
use crate::interval::Scope;

/// Enough that handing a batch over costs next to nothing, and that most files make only one.
const ITEMS: usize = 4096;

pub enum Item {
    Row {
        line: u64,
        reading: Reading<Span>,
    },
    /// The running share of the row before.
    Running(u16),
    /// `Performance counter stats for ...`.
    Heading(Scope),
    EndOfRun,
}

#[derive(Default)]
pub struct Batch {
    pub items: Vec<Item>,
    pub texts: Texts,
}

impl Batch {
    pub fn clear(&mut self) {
        self.items.clear();
        self.texts.clear();
    }

    pub fn is_full(&self) -> bool {
        self.items.len() >= ITEMS
    }

    #[inline(always)]
    pub fn push_row(&mut self, line: u64, reading: &Reading<&[u8]>) {
        self.items.push(Item::Row { line, reading: reading.map_text(|text| self.texts.push(text)) });
    }
}
