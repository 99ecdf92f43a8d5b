//! Finding where the columns of a report start, from its first rows, when it has lost its header.
//!
//! ```text
//!     46.28%           312  GC Thread#0  libjvm.so          [.] G1ParScanThreadState::trim_queue
//!      1.04%             7  java         [kernel.kallsyms]  [k] clear_page_erms
//! ```

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::scan::{is_digits, skip_spaces, split_while};

use super::layout::{Cuts, Layout, Role, markers, millionths, percentage, symbol, without_fold_sign};
use super::roles::{self, Column, MAX_THREAD_BYTES, ambiguous, is_ipc};

/// No layout without a header has more that we could tell apart.
const MAX_COLUMNS: usize = 16;

/// The percentage that a row starts with. Call graphs have percentages too, but alone on a
/// line, between dashes, or (`-g folded`) in the first column and without a marker.
#[inline]
pub fn leading_share(line: &[u8]) -> Option<u64> {
    let (share, rest) = millionths(without_fold_sign(line).trim_ascii_start())?;
    let rest = rest.strip_prefix(b"%")?;
    let is_folded = line[0].is_ascii_digit() && markers(line).next().is_none();
    (!is_folded && !rest.trim_ascii().is_empty() && !rest.starts_with(b"--")).then_some(share)
}

/// `rows` all have a [`leading_share`], and there is at least one.
pub fn infer(rows: &[&[u8]]) -> Result<Layout> {
    if rows
        .iter()
        .any(|row| markers(row).next().is_none() && (row.contains_str(" [.].") || row.contains_str(" [k].")))
    {
        bail!(
            "perf report -t ' ' turns every blank into a dot, so names cannot be told from padding; use another -t"
        );
    }
    let cut = match separator(rows[0]) {
        Some(separator) => Some((Cuts::Separator(separator.to_vec()), rows.to_vec())),
        None => offsets(rows),
    };
    let cut = cut.map(|(cuts, agreeing)| (columns(&cuts, &agreeing), cuts));
    let Some((columns, cuts)) = cut.filter(|(columns, _)| are_clean(columns, rows.len())) else {
        return default_at_blanks(rows).ok_or_else(|| ambiguous("its columns do not line up"));
    };
    let roles = roles::guess(&columns)?;
    let has_only_symbols = roles.iter().filter(|role| !role.is_number()).eq([&Role::Function]);
    if has_only_symbols && rows.iter().any(|row| markers(row).next().is_none()) {
        bail!("this looks like a --hierarchy report without its header; make the report without --hierarchy");
    }
    Ok(Layout::new(roles, cuts))
}

/// Whether the cuts can be believed. They must fit over a third of the rows, since two interleaved events
/// have two sets of cuts. And no column may hold two, as the cell `perf  [kernel.kallsyms]` does.
fn are_clean(columns: &[Column<'_>], rows: usize) -> bool {
    let hides_marker = |cell: &&[u8]| {
        symbol(cell.trim_ascii()).is_none()
            && markers(cell).next().is_some()
            && cell.len() > MAX_THREAD_BYTES + 1
    };
    let is_two_names = |cell: &&[u8]| {
        let cell = cell.trim_ascii();
        symbol(cell).is_none() && !is_ipc(cell) && cell.contains_str("  ") && cell.len() > MAX_THREAD_BYTES
    };
    let is_merged = |column: &Column<'_>| {
        2 * column.iter().filter(|cell| hides_marker(cell) || is_two_names(cell)).count() > column.len()
    };
    columns.first().is_some_and(|column| 3 * column.len() > rows) && !columns.iter().any(is_merged)
}

/// What `-t` put after the first percentage.
fn separator(row: &[u8]) -> Option<&[u8]> {
    let after = &row[row.find_byte(b'%')? + 1..];
    let rest = skip_spaces(after);
    let length = rest.iter().take_while(|&&byte| byte == rest[0]).count();
    let is_separator = (rest.first()?.is_ascii_punctuation() && rest[0] != b'[') || rest[0] == b'\t';
    // A thread's name can start with punctuation too, but the separator also stands before the marker.
    let is_before_marker = |at: usize| row[..at].ends_with(&rest[..length]);
    (is_separator && markers(row).any(is_before_marker)).then(|| &rest[..length])
}

/// Where the columns start, and the rows that agree on it.
fn offsets<'a>(rows: &[&'a [u8]]) -> Option<(Cuts, Vec<&'a [u8]>)> {
    let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
    rows.iter().flat_map(|row| markers(row)).for_each(|at| *votes.entry(at).or_default() += 1);
    let marker = votes.into_iter().max_by_key(|&(_, votes)| votes).map(|(at, _)| at);
    let agrees = |row: &&[u8]| marker.is_none_or(|marker| markers(row).any(|at| at == marker));
    let rows: Vec<&[u8]> = rows.iter().copied().filter(agrees).collect();

    // Numbers are right-aligned, so more than two spaces stand before them. In
    // `46.28%       312  12345  app`, 312 is a count and 12345 the name of a thread.
    let (first, mut starts) = (rows[0], Vec::new());
    let mut rest = without_fold_sign(first);
    while starts.len() < MAX_COLUMNS {
        let (word, after) = split_while(skip_spaces(rest), |byte| byte != b' ');
        let is_percentage = word.ends_with(b"%") && percentage(word).is_some();
        if !(is_percentage || is_digits(word) && rest.starts_with(b"   ")) {
            break;
        }
        rest = after;
        starts.push(first.len() - rest.len() + 2);
    }

    // A text column starts where every row has two spaces and then something else.
    let text_start = *starts.last()?;
    let starts_column = |&at: &usize| {
        rows.iter().all(|row| matches!(row.get(at - 2..=at), Some([b' ', b' ', byte]) if *byte != b' '))
    };
    let mut text: Vec<usize> =
        (text_start + 1..first.len()).filter(starts_column).take(MAX_COLUMNS).collect();
    // A thread may be called `a  b`. Of the places within the 15 bytes of a name, as before `b` and
    // `libc.so.6` in `a  b  libc.so.6`, only the last starts a column.
    let in_reach =
        text.iter().take_while(|&&at| at <= text_start + MAX_THREAD_BYTES + 3 && Some(at) != marker).count();
    text.drain(..in_reach.saturating_sub(1));
    // A first column of nothing but blanks is the padding of a right-aligned `  123:main`, and is dropped.
    // If just a module and a symbol follow, as in `312           app  [.] f`, it is a thread without a name.
    if text.first().is_some_and(|&at| rows.iter().all(|row| row[text_start..at].trim_ascii().is_empty()))
        && text.len() != 2
    {
        text.remove(0);
    }
    starts.extend(text);
    Some((Cuts::Offsets(starts), rows))
}

/// The cells of the rows that fit `cuts`, column by column.
fn columns<'a>(cuts: &Cuts, rows: &[&'a [u8]]) -> Vec<Column<'a>> {
    let mut columns: Vec<Column<'a>> = Vec::new();
    for cells in rows.iter().filter_map(|row| cuts.cells(row, 2 * MAX_COLUMNS)) {
        if columns.is_empty() {
            columns.resize(cells.len(), Vec::new());
        }
        if cells.len() == columns.len() {
            columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        }
    }
    columns
}

/// The default columns, for text whose blanks were changed, if every row splits into them.
fn default_at_blanks(rows: &[&[u8]]) -> Option<Layout> {
    let second_word = rows[0].fields_with(char::is_whitespace).nth(1)?;
    let samples = is_digits(second_word).then_some(Role::Samples);
    let roles = [Role::Share].into_iter().chain(samples).chain([Role::Thread, Role::Module, Role::Function]);
    let layout = Layout::new(roles.collect(), Cuts::Blanks);
    // In `9.00% 4.00% app [.] f`, the second word is a further column of numbers, and no thread.
    let is_clear = |row: &&[u8]| {
        layout.split(row).is_some_and(|(row, _)| percentage(row.thread).is_none() && !row.thread.is_empty())
    };
    rows.iter().all(is_clear).then_some(layout)
}
