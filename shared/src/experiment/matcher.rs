//! Matching one path against a pattern, and choosing among the ways to split it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

use super::Params;
use super::params::number;
use crate::base::scan::split_while;

#[derive(Clone, Copy, PartialEq)]
pub enum Piece<'a> {
    Byte(u8),
    Star,
    /// `**/`: any number of whole folders.
    Folders,
    Param(&'a str),
}

pub fn pieces(pattern: &OsStr) -> Vec<Piece<'_>> {
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let (mut pieces, mut rest) = (Vec::new(), pattern.as_bytes());
    while let [first, after @ ..] = rest {
        let braced = || Some(after.split_once_str("}")?).filter(|_| *first == b'{');
        let param = braced().and_then(|(name, after)| Some((name.to_str().ok().filter(is_name)?, after)));
        let piece;
        (piece, rest) = match (rest, param) {
            (_, Some((name, after))) => (Piece::Param(name), after),
            ([b'*', b'*', b'/', after @ ..], None) => (Piece::Folders, after),
            ([b'*', ..], None) => (Piece::Star, after),
            _ => (Piece::Byte(*first), after),
        };
        pieces.push(piece);
    }
    pieces
}

/// The parameters of `text`, if it matches.
pub fn params(pattern: &[Piece<'_>], text: &[u8]) -> Option<Params> {
    let values = best_split(pattern, text)?.values.into_iter().rev();
    Some(values.map(|(name, value)| (name, value.to_str_lossy())).collect())
}

pub fn is_match(pattern: &[Piece<'_>], text: &[u8]) -> bool {
    best_split(pattern, text).is_some()
}

fn best_split<'a>(pattern: &'a [Piece<'a>], text: &'a [u8]) -> Option<Split<'a>> {
    Matcher { whole: pattern, bound: Vec::new(), known: HashMap::new() }.best(pattern, text, 0)
}

type Values<'a> = Vec<(&'a str, &'a [u8])>;

/// A way to match the end of a pattern.
#[derive(Clone, Default)]
struct Split<'a> {
    /// The bytes that stars take, and then the later parameters that are no numbers. The least wins:
    /// `{host}.*` must not merge `10.0.0.1` with `10.0.0.2`, and `{impl}_{size}` finds `one_copy` and `1024`.
    cost: (usize, usize),
    /// From the last to the first.
    values: Values<'a>,
}

struct Matcher<'a> {
    whole: &'a [Piece<'a>],
    /// The parameters so far.
    bound: Values<'a>,
    /// By the lengths of pattern and text, and the values that come again. It saves exponential time.
    known: HashMap<(usize, usize, Values<'a>), Option<Split<'a>>>,
}

impl<'a> Matcher<'a> {
    /// `choices` counts the wildcards before this place.
    fn best(&mut self, mut pattern: &[Piece<'a>], mut text: &'a [u8], choices: usize) -> Option<Split<'a>> {
        loop {
            text = match pattern.first() {
                None => return text.is_empty().then(Split::default),
                Some(Piece::Byte(byte)) => text.strip_prefix(&[*byte])?,
                Some(&piece) => match self.bound.iter().find(|(name, _)| piece == Piece::Param(name)) {
                    Some((_, value)) => text.strip_prefix(*value)?,
                    None => break,
                },
            };
            pattern = &pattern[1..];
        }
        // It takes two wildcards to reach one place in two ways.
        if choices < 2 {
            return self.choose(pattern, text, choices);
        }
        let again = self.bound.iter().copied().filter(|(name, _)| pattern.contains(&Piece::Param(name)));
        let place = (pattern.len(), text.len(), again.collect());
        if let Some(split) = self.known.get(&place) {
            return split.clone();
        }
        let split = self.choose(pattern, text, choices);
        self.known.insert(place, split.clone());
        split
    }

    /// Tries every length for the wildcard that `pattern` begins with. Of equal splits, the shortest wins.
    fn choose(&mut self, pattern: &[Piece<'a>], text: &'a [u8], choices: usize) -> Option<Split<'a>> {
        let (piece, rest) = (pattern[0], &pattern[1..]);
        let reach = if piece == Piece::Folders { text } else { split_while(text, |byte| byte != b'/').0 };
        let (mut best, earlier) = (None::<Split<'a>>, self.bound.len());
        let next = if let Some(Piece::Byte(byte)) = rest.first() { Some(byte) } else { None };
        let ends = [0].into_iter().chain(reach.char_indices().map(|(_, end, _)| end));
        for length in ends.filter(|&end| next.is_none() || text.get(end) == next) {
            let taken = &text[..length];
            match piece {
                Piece::Param(_) if length == 0 => continue,
                Piece::Folders if length > 0 && !taken.ends_with(b"/") => continue,
                Piece::Param(name) => self.bound.push((name, taken)),
                _ => {}
            }
            let split = self.best(rest, &text[length..], choices + 1);
            self.bound.truncate(earlier);
            let Some(mut split) = split else { continue };
            if let Piece::Param(name) = piece {
                let is_later = self.follows_a_name(rest.len());
                split.cost.1 += usize::from(is_later && taken.to_str().ok().and_then(number).is_none());
                split.values.push((name, taken));
            } else {
                split.cost.0 += length;
            }
            if best.as_ref().is_none_or(|best| split.cost < best.cost) {
                best = Some(split);
            }
        }
        best
    }

    /// Whether the piece before the last `after` ones has a parameter before it in its component.
    fn follows_a_name(&self, after: usize) -> bool {
        let before = self.whole[..self.whole.len() - after - 1].iter().rev();
        let mut component = before.take_while(|piece| !matches!(piece, Piece::Byte(b'/') | Piece::Folders));
        component.any(|piece| matches!(piece, Piece::Param(_)))
    }
}
