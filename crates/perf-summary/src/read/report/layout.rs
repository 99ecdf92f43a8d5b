//! The columns of a report, and cutting a row into them.
//!
//! ```text
//!     21.05%          2006  db_bench  libc.so.6  [.] __memcmp_evex_movbe
//! ```

use bstr::ByteSlice;
use shared::base::scan::{drop_trailing_spaces, integer, leading_integer, skip_spaces, split_while};

use crate::model::{Columns, UNKNOWN, Weight};

#[derive(Clone, Copy, Debug, Default)]
pub struct Row<'a> {
    pub weight: Weight,
    /// With its callees; never added up.
    pub children_share: u64,
    pub thread: &'a [u8],
    pub module: &'a [u8],
    pub function: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Overhead or Self.
    Share,
    /// Includes callees, so it must never be added up.
    Children,
    Samples,
    Period,
    OtherNumber,
    Thread,
    /// `TID:name`.
    NumberedThread,
    /// `name: TID`, in old perf.
    ThreadAndNumber,
    Module,
    Function,
    OtherText,
}

impl Role {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Share | Self::Children | Self::Samples | Self::Period | Self::OtherNumber)
    }
}

#[derive(Clone, Debug)]
pub enum Cuts {
    /// The byte at which each column after the first starts.
    Offsets(Vec<usize>),
    /// `perf report -t`.
    Separator(Vec<u8>),
    /// Nothing lines up; only blanks and the symbol's marker tell columns apart.
    Blanks,
}

impl Cuts {
    /// Hands each cell, still padded, to `each`. `None` if the line does not fit or `each` says so.
    #[inline(always)]
    fn each_cell<'a>(&self, line: &'a [u8], mut each: impl FnMut(&'a [u8]) -> Option<()>) -> Option<()> {
        match self {
            Self::Offsets(starts) => {
                let (mut rest, mut from) = (line, 0);
                for &start in starts {
                    let cell;
                    (cell, rest) = match rest.split_at_checked(start.wrapping_sub(from)) {
                        Some(([cell @ .., b' ', b' '], rest)) => (cell, rest),
                        Some(_) => return None,
                        // An editor may have trimmed an empty last cell away.
                        None => (rest, &[][..]),
                    };
                    each(cell)?;
                    from = start;
                }
                each(rest)
            }
            Self::Separator(separator) => line.split_str(separator).try_for_each(each),
            Self::Blanks => None,
        }
    }

    /// All cells, if the line fits and has at most `limit`.
    pub fn cells<'a>(&self, line: &'a [u8], limit: usize) -> Option<Vec<&'a [u8]>> {
        let mut cells = Vec::new();
        self.each_cell(line, |cell| (cells.len() < limit).then(|| cells.push(cell)))?;
        Some(cells)
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub roles: Vec<Role>,
    pub cuts: Cuts,
    /// A group of events has a number for each in every numeric cell.
    pub group_size: usize,
    pub member: usize,
}

impl Layout {
    pub fn new(roles: Vec<Role>, cuts: Cuts) -> Self {
        Self { roles, cuts, group_size: 1, member: 0 }
    }

    pub fn columns(&self) -> Columns {
        let has = |role| self.roles.contains(&role);
        Columns {
            share: has(Role::Share),
            samples: has(Role::Samples),
            period: has(Role::Period),
            thread: has(Role::Thread) || has(Role::NumberedThread) || has(Role::ThreadAndNumber),
            thread_id: has(Role::NumberedThread) || has(Role::ThreadAndNumber),
            module: has(Role::Module),
            function: has(Role::Function),
        }
    }

    /// Whether a row of zeros may stand for a caller, or for another event of a group.
    pub fn has_weightless_rows(&self) -> bool {
        self.roles.contains(&Role::Children) || self.roles.contains(&Role::Samples) || self.group_size > 1
    }

    /// The row and, if only a Symbol cell follows it, the text of its other cells.
    #[inline(always)]
    pub fn split<'a>(&self, line: &'a [u8]) -> Option<(Row<'a>, Option<&'a [u8]>)> {
        let Some(row) = self.split_at_cuts(line) else { return Some((self.split_at_blanks(line)?, None)) };
        let lead = match (&self.cuts, self.roles.last()) {
            (Cuts::Offsets(starts), Some(Role::Function)) => starts.last().and_then(|&end| line.get(..end)),
            _ => None,
        };
        Some((row, lead))
    }

    #[inline(always)]
    fn split_at_cuts<'a>(&self, line: &'a [u8]) -> Option<Row<'a>> {
        let mut row = Row::default();
        let mut roles = self.roles.iter();
        self.cuts.each_cell(
            line,
            #[inline(always)]
            |cell| self.fill(&mut row, *roles.next()?, cell),
        )?;
        roles.next().is_none().then_some(row)
    }

    /// The numbers of a row whose names cannot be told apart.
    #[cold]
    pub fn without_names<'a>(&self, line: &'a [u8]) -> Option<Row<'a>> {
        let (row, unknown) = (self.leading_numbers(line)?.0, UNKNOWN.as_bytes());
        Some(Row { thread: unknown, module: unknown, function: unknown, ..row })
    }

    /// Returns a row with only its numbers, the rest of the line, and the roles of that rest.
    fn leading_numbers<'a>(&self, line: &'a [u8]) -> Option<(Row<'a>, &'a [u8], &[Role])> {
        let (numbers, names) =
            self.roles.split_at(self.roles.iter().take_while(|role| role.is_number()).count());
        let (mut row, mut rest) = (Row::default(), without_fold_sign(line));
        for &role in numbers {
            let start = rest;
            for _ in 0..self.group_size {
                rest = split_while(rest.trim_ascii_start(), |byte| !byte.is_ascii_whitespace()).1;
            }
            self.fill(&mut row, role, start[..start.len() - rest.len()].trim_ascii())?;
        }
        Some((row, rest, names))
    }

    /// For old perf, whose rows do not line up with their header, and for rows that something shifted.
    #[cold]
    fn split_at_blanks<'a>(&self, line: &'a [u8]) -> Option<Row<'a>> {
        let (mut row, rest, names) = self.leading_numbers(line)?;
        let cells = match names.iter().position(|&role| role == Role::Function) {
            None => blank_separated(rest, names.len())?,
            Some(before) => markers(rest).find_map(|at| {
                let mut cells = blank_separated(&rest[..at], before)?;
                let after = names.len() - before - 1;
                let end = rest[at..].find("  ").filter(|_| after > 0).map_or(rest.len(), |gap| at + gap);
                cells.push(&rest[at..end]);
                let is_wanted = names[before + 1..].iter().any(|&role| role != Role::OtherText);
                cells.extend(if is_wanted { blank_separated(&rest[end..], after)? } else { Vec::new() });
                Some(cells)
            })?,
        };
        names.iter().zip(cells).try_for_each(|(&role, cell)| self.fill(&mut row, role, cell.trim_ascii()))?;
        Some(row)
    }

    #[inline(always)]
    fn fill<'a>(&self, row: &mut Row<'a>, role: Role, cell: &'a [u8]) -> Option<()> {
        let cell = unpadded(cell);
        let number = || if self.group_size == 1 { Some(cell) } else { self.member_of(cell) };
        match role {
            Role::Share => row.weight.share = percentage(number()?)?,
            Role::Children => row.children_share = percentage(number()?)?,
            Role::Samples => row.weight.samples = integer(number()?)?,
            Role::Period => row.weight.period = integer(number()?)?,
            Role::Thread => row.thread = cell,
            Role::NumberedThread => row.thread = cell.split_once_str(":")?.1,
            Role::ThreadAndNumber => row.thread = cell.rsplit_once_str(":")?.0,
            Role::Module => row.module = cell,
            Role::Function => row.function = symbol(cell)?,
            Role::OtherNumber | Role::OtherText => {}
        }
        Some(())
    }

    #[cold]
    fn member_of<'a>(&self, cell: &'a [u8]) -> Option<&'a [u8]> {
        cell.fields_with(|c| c == ' ').nth(self.member)
    }
}

#[inline(always)]
pub fn unpadded(cell: &[u8]) -> &[u8] {
    let cell = if let [b' ', ..] = cell { skip_spaces(cell) } else { cell };
    if let [.., b' '] = cell { drop_trailing_spaces(cell) } else { cell }
}

/// A leading number such as `46.28` or `46,28` in millionths, and the rest.
#[inline(always)]
pub fn millionths(text: &[u8]) -> Option<(u64, &[u8])> {
    const SCALES: [u64; 7] = [1_000_000, 100_000, 10_000, 1_000, 100, 10, 1];
    let (whole @ ..1_000_000, [b'.' | b',', digits @ ..]) = leading_integer(text)? else { return None };
    let (fraction, rest) = leading_integer(digits)?;
    Some((whole * SCALES[0] + fraction * SCALES.get(digits.len() - rest.len())?, rest))
}

/// A cell such as `12.34%`, in millionths of a percent. Early perf left out the sign with `-t`.
#[inline(always)]
pub fn percentage(cell: &[u8]) -> Option<u64> {
    match millionths(cell).or_else(|| millionths(without_fold_sign(cell)))? {
        (share, [b'%'] | []) => Some(share),
        _ => None,
    }
}

/// A copy of perf's interactive view has `+` or `-` before each row.
#[inline]
pub fn without_fold_sign(text: &[u8]) -> &[u8] {
    match skip_spaces(text) {
        [b'+' | b'-', b' ', rest @ ..] => skip_spaces(rest),
        text => text,
    }
}

/// `[.]` for user space, `[k]` for the kernel, and so on.
#[inline]
fn after_marker(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'[', b'.' | b'k' | b'g' | b'u' | b'H', b']', rest @ ..] => match rest {
            [b' ' | b'\t', name @ ..] | name @ [] => Some(name),
            _ => None,
        },
        _ => None,
    }
}

/// Where a marker stands as a word of its own.
pub fn markers(line: &[u8]) -> impl Iterator<Item = usize> {
    let is_marker = |&at: &usize| {
        (at == 0 || !line[at - 1].is_ascii_alphanumeric()) && after_marker(&line[at..]).is_some()
    };
    // A thread's name has room for three; trying more could take quadratic time.
    memchr::memchr_iter(b'[', line).filter(is_marker).take(8)
}

/// The name in a Symbol cell. With `-v`, an address and a letter come before the marker.
#[inline(always)]
pub fn symbol(cell: &[u8]) -> Option<&[u8]> {
    // Old perf pads a raw address on the left.
    after_marker(cell).or_else(|| verbose_symbol(cell)).map(<[u8]>::trim_ascii_start)
}

#[cold]
fn verbose_symbol(cell: &[u8]) -> Option<&[u8]> {
    let rest = if cell.starts_with(b"0x") || cell.starts_with(b"0  ") {
        skip_spaces(split_while(cell, |byte| byte != b' ').1)
    } else {
        cell
    };
    after_marker(rest.get(1..)?.strip_prefix(b" ")?)
}

/// Exactly `count` cells: between wide gaps if that gives as many, else between any blanks.
fn blank_separated(text: &[u8], count: usize) -> Option<Vec<&[u8]>> {
    let pieces = text.split_str("  ").flat_map(|piece| piece.split_str("\t"));
    let wide: Vec<&[u8]> =
        pieces.map(<[u8]>::trim_ascii).filter(|cell| !cell.is_empty()).take(count + 1).collect();
    let narrow = || text.fields_with(|c| c.is_ascii_whitespace()).take(count + 1).collect();
    Some(if wide.len() == count { wide } else { narrow() }).filter(|cells| cells.len() == count)
}
