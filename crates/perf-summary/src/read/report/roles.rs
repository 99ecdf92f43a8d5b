//! Telling from their contents what columns without titles are.

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use shared::base::scan::{is_digits, split_digits};

use super::layout::{Role, millionths, percentage, symbol};

/// The kernel keeps 15 bytes of a thread's name.
pub const MAX_THREAD_BYTES: usize = 15;

/// Cells, still padded.
pub type Column<'a> = Vec<&'a [u8]>;

pub fn ambiguous(cause: &str) -> anyhow::Error {
    anyhow!(
        "the report has no header, and {cause}; keep the '#' lines of perf report, or pass the perf.data file"
    )
}

pub fn guess(columns: &[Column<'_>]) -> Result<Vec<Role>> {
    let shares = |column: &Column<'_>| {
        column.iter().map(|cell| percentage(cell.trim_ascii())).collect::<Option<Vec<_>>>()
    };
    let shares: Vec<Vec<u64>> = columns.iter().map_while(shares).collect();
    let is_count = |column: &&Column<'_>| {
        column.iter().all(|cell| is_digits(cell.trim_ascii())) && column[0].starts_with(b" ")
    };
    let counts = columns[shares.len()..].iter().take_while(is_count).count();
    let mut roles = number_roles(&shares, counts)?;
    roles.extend(text_roles(&columns[roles.len()..])?);
    Ok(roles)
}

fn number_roles(shares: &[Vec<u64>], counts: usize) -> Result<Vec<Role>> {
    const ROUNDING: u64 = 20_000;
    let is_sum = |whole: &[u64], sys: &[u64], usr: &[u64]| {
        whole.iter().zip(sys.iter().zip(usr)).all(|(whole, (sys, usr))| whole.abs_diff(sys + usr) <= ROUNDING)
    };
    let includes =
        |children: &[u64], own: &[u64]| children.iter().zip(own).all(|(children, own)| children >= own);
    let mut roles = match shares {
        [_] if counts <= 2 => vec![Role::Share],
        [children, own] if counts <= 2 && includes(children, own) => vec![Role::Children, Role::Share],
        // Overhead and Latency; two events would have two counts.
        [_, _] if counts == 1 => vec![Role::Share, Role::OtherNumber],
        [whole, sys, usr] if counts <= 2 && is_sum(whole, sys, usr) => {
            vec![Role::Share, Role::OtherNumber, Role::OtherNumber]
        }
        [children, own, sys, usr] if counts <= 2 && includes(children, own) && is_sum(own, sys, usr) => {
            vec![Role::Children, Role::Share, Role::OtherNumber, Role::OtherNumber]
        }
        _ => return Err(ambiguous("its numbers may be those of several events")),
    };
    roles.extend(&[Role::Samples, Role::Period][..counts]);
    Ok(roles)
}

fn text_roles(columns: &[Column<'_>]) -> Result<Vec<Role>> {
    let symbols_at = columns.iter().position(|column| all(column, |cell| symbol(cell).is_some()));
    let plain_role = |(at, column): (usize, &Column<'_>)| {
        let is_address = all(column, |cell| cell.starts_with(b"0x") || cell == b"0");
        // Leading zeros tell a CPU's number from a thread that is called 123.
        let is_cpus = all(column, is_cpu) && any(column, |cell| matches!(cell, [b'0' | b'-', ..]));
        // The padding of a right-aligned thread id.
        let is_padding = all(column, <[u8]>::is_empty)
            && columns.get(at + 1).is_some_and(|next| all(next, is_numbered_thread));
        let follows_symbols = symbols_at.is_some_and(|symbols| symbols < at);
        if symbols_at == Some(at) {
            Some(Role::Function)
        } else if all(column, is_numbered_thread) {
            Some(Role::NumberedThread)
        } else {
            (is_address || is_padding || is_cpus || (follows_symbols && all(column, is_ipc)))
                .then_some(Role::OtherText)
        }
    };
    let mut roles: Vec<Option<Role>> = columns.iter().enumerate().map(plain_role).collect();
    let symbols = symbols_at.map(|at| &columns[at]);
    let names: Vec<usize> = (0..roles.len()).filter(|&at| roles[at].is_none()).collect();

    let is_modules = |at: usize| any(&columns[at], is_surely_module);
    // Kernel code lies in `[kernel.kallsyms]` or the like, so a column that says otherwise holds no modules.
    let is_not_modules = |at: usize| {
        let rows = symbols.into_iter().flatten().zip(&columns[at]);
        !is_modules(at)
            && rows
                .filter(|(symbol, _)| symbol.trim_ascii().starts_with(b"[k]"))
                .any(|(_, name)| !name.contains(&b'['))
    };
    let has_threads = roles.contains(&Some(Role::NumberedThread));
    let meaning: &[Role] = match names[..] {
        [] => &[],
        [only] if is_modules(only) || has_threads && !is_not_modules(only) => &[Role::Module],
        [only] if is_not_modules(only) && !has_threads => &[Role::Thread],
        [_] => return Err(ambiguous("its one column of names could be threads or modules")),
        [first, second] if !has_threads && is_modules(first) && !is_modules(second) => {
            &[Role::Module, Role::Thread]
        }
        [_, second]
            if !has_threads && (is_modules(second) || symbols.is_some() && !is_not_modules(second)) =>
        {
            &[Role::Thread, Role::Module]
        }
        _ => return Err(ambiguous("its columns are not the usual ones")),
    };
    names.iter().zip(meaning).for_each(|(&at, &role)| roles[at] = Some(role));
    Ok(roles.into_iter().flatten().collect())
}

fn all(column: &Column<'_>, test: fn(&[u8]) -> bool) -> bool {
    column.iter().all(|cell| test(cell.trim_ascii()))
}

fn any(column: &Column<'_>, test: fn(&[u8]) -> bool) -> bool {
    column.iter().any(|cell| test(cell.trim_ascii()))
}

fn is_surely_module(name: &[u8]) -> bool {
    let starts = ["[kernel", "[unknown]", "[vdso]", "[JIT]", "vmlinux", "/"];
    name.chars().count() > MAX_THREAD_BYTES + 1
        || name.contains_str(".so")
        || starts.iter().any(|start| name.starts_with_str(start))
}

fn is_numbered_thread(cell: &[u8]) -> bool {
    matches!(split_digits(cell), ([_, ..], [b':', ..]))
}

fn is_cpu(cell: &[u8]) -> bool {
    cell == b"-001" || (is_digits(cell) && cell.len() >= 3)
}

pub fn is_ipc(cell: &[u8]) -> bool {
    cell.starts_with(b"- ") || cell == b"-" || millionths(cell).is_some() || cell.starts_with(b"[ ")
}
