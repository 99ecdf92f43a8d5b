//! Pieces of text copied end to end, so that they can be owned without an allocation for each.

#[derive(Debug, Default)]
pub struct Texts(Vec<u8>);

/// A piece of [`Texts`].
#[derive(Clone, Copy, Debug)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Texts {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Every piece. The caller keeps this below 4 GiB.
    pub fn all(&self) -> &[u8] {
        &self.0
    }

    #[inline(always)]
    pub fn push(&mut self, text: &[u8]) -> Span {
        let start = self.0.len() as u32;
        if !text.is_empty() {
            self.0.extend_from_slice(text);
        }
        Span { start, end: self.0.len() as u32 }
    }

    #[inline(always)]
    pub fn get(&self, span: Span) -> &[u8] {
        &self.0[span.start as usize..span.end as usize]
    }
}
