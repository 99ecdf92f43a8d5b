//! The columns of a report, and cutting a row into them.

use bstr::ByteSlice;
use shared::scan::{integer, percent_millionths, skip_spaces, split_while};

use crate::tally::{Columns, Row};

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
    #[inline]
    pub fn cells<'a>(&self, line: &'a [u8], mut each: impl FnMut(&'a [u8]) -> Option<()>) -> Option<()> {
        match self {
            Self::Offsets(starts) => {
                let mut from = 0;
                for &start in starts {
                    let cell = line.get(from..start.min(line.len()))?;
                    each(if start <= line.len() { cell.strip_suffix(b"  ")? } else { cell })?;
                    from = start.min(line.len());
                }
                each(&line[from..])
            }
            Self::Separator(separator) => line.split_str(separator).try_for_each(each),
            Self::Blanks => None,
        }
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
            thread: has(Role::Thread) || has(Role::NumberedThread),
            module: has(Role::Module),
            function: has(Role::Function),
            has_weightless_rows: has(Role::Children) || has(Role::Samples) || self.group_size > 1,
        }
    }

    #[inline]
    pub fn split<'a>(&self, line: &'a [u8]) -> Option<Row<'a>> {
        let (mut row, mut roles) = (Row::default(), self.roles.iter());
        let fits = self.cuts.cells(line, |cell| self.fill(&mut row, *roles.next()?, cell));
        if fits.is_some() && roles.len() == 0 { Some(row) } else { self.split_at_blanks(line) }
    }

    /// For old perf, whose rows do not line up with their header, and for rows that something shifted.
    #[cold]
    fn split_at_blanks<'a>(&self, line: &'a [u8]) -> Option<Row<'a>> {
        let (numbers, names) =
            self.roles.split_at(self.roles.iter().take_while(|role| role.is_number()).count());
        let (mut row, mut rest) = (Row::default(), without_fold_sign(line));
        for &role in numbers {
            let start = rest;
            for _ in 0..self.group_size {
                rest = split_while(rest.trim_ascii_start(), |byte| !byte.is_ascii_whitespace()).1;
            }
            self.fill(&mut row, role, &start[..start.len() - rest.len()])?;
        }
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
        names.iter().zip(cells).try_for_each(|(&role, cell)| self.fill(&mut row, role, cell))?;
        Some(row)
    }

    #[inline]
    fn fill<'a>(&self, row: &mut Row<'a>, role: Role, cell: &'a [u8]) -> Option<()> {
        let cell = skip_spaces(cell).trim_ascii();
        let number = || match self.group_size {
            1 => Some(cell),
            _ => cell.fields_with(|c| c == ' ').nth(self.member),
        };
        match role {
            Role::Share => row.weight.share = percentage(number()?)?,
            Role::Children => drop(percentage(number()?)?),
            Role::Samples => row.weight.samples = integer(number()?)?,
            Role::Period => row.weight.period = integer(number()?)?,
            Role::Thread => row.thread = cell,
            Role::NumberedThread => row.thread = cell.split_once_str(":")?.1,
            Role::Module => row.module = cell,
            Role::Function => row.function = symbol(cell)?,
            Role::OtherNumber | Role::OtherText => {}
        }
        Some(())
    }
}

/// A cell such as `12.34%`, in millionths of a percent. Early perf left out the sign with `-t`.
#[inline]
pub fn percentage(cell: &[u8]) -> Option<u64> {
    match percent_millionths(without_fold_sign(cell))? {
        (share, b"%" | b"") => Some(share),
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
        [b'[', b'.' | b'k' | b'g' | b'u' | b'H', b']', rest @ ..]
            if matches!(rest, [] | [b' ' | b'\t', ..]) =>
        {
            Some(rest)
        }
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
#[inline]
pub fn symbol(cell: &[u8]) -> Option<&[u8]> {
    let verbose = || {
        let rest = if cell.starts_with(b"0x") {
            skip_spaces(split_while(cell, |byte| byte != b' ').1)
        } else {
            cell
        };
        after_marker(rest.get(1..)?.strip_prefix(b" ")?)
    };
    after_marker(cell).or_else(verbose).map(<[u8]>::trim_ascii_start)
}

/// Exactly `count` cells: between wide gaps if that gives as many, else between any blanks.
fn blank_separated(text: &[u8], count: usize) -> Option<Vec<&[u8]>> {
    let pieces = text.split_str("  ").flat_map(|piece| piece.split_str("\t"));
    let wide: Vec<&[u8]> =
        pieces.map(<[u8]>::trim_ascii).filter(|cell| !cell.is_empty()).take(count + 1).collect();
    let narrow = || text.fields_with(|c| c.is_ascii_whitespace()).take(count + 1).collect();
    Some(if wide.len() == count { wide } else { narrow() }).filter(|cells| cells.len() == count)
}
