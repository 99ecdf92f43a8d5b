//! A frame of `perf script`: an address and, as `-F` has it, the function with its offset, and the module.
//!
//! ```text
//!             183a merge_runs<int, long>+0x3e (/opt/app/server)
//! ```

use std::borrow::Cow;

use bstr::ByteSlice;
use shared::base::scan::{is_digits, same, skip_spaces, split_word};

use crate::model;

pub const UNKNOWN: &[u8] = model::UNKNOWN.as_bytes();
const INLINED: &[u8] = b"inlined";

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub address: &'a [u8],
    /// Empty without `sym`.
    symbol: &'a [u8],
    /// Empty without `dso`.
    pub path: &'a [u8],
}

impl<'a> Frame<'a> {
    /// Stands in for a line that cannot be read.
    pub const UNREADABLE: Self = Self { address: b"", symbol: UNKNOWN, path: UNKNOWN };
    /// Stands in for the kernel's frames, which `perf record --user-callchains` leaves out.
    pub const KERNEL: Self =
        Self { address: b"", symbol: model::UNRESOLVED.as_bytes(), path: b"[kernel.kallsyms]" };

    /// Most frames lie in the same module as the one before, so `likely_path` is tried first.
    #[inline(always)]
    pub fn parse(text: &'a [u8], likely_path: &[u8]) -> Option<Self> {
        let (address, rest) = split_word(skip_spaces(text.strip_prefix(b"\t").unwrap_or(text)));
        if !is_hexadecimal(address) {
            return None;
        }
        let rest = rest.trim_ascii_end();
        let (symbol, path) =
            split_at_likely_path(rest, likely_path).or_else(|| split_at_path(rest)).unwrap_or((rest, b""));
        Some(Self { address, symbol: without_offset(symbol.trim_ascii_start()), path })
    }

    pub fn has_symbol(&self) -> bool {
        !self.symbol.is_empty()
    }

    pub fn is_inlined(&self) -> bool {
        self.path == INLINED
    }

    pub fn inlined(self) -> Self {
        Self { path: INLINED, ..self }
    }

    /// A 64-bit kernel lies at the top of the address space, and any kernel's modules have names of their own.
    pub fn is_in_kernel(&self) -> bool {
        let module = module_name(self.path);
        let is_user_space = [UNKNOWN, b"[vdso]", b"[JIT]"].iter().any(|name| module.starts_with(name));
        self.address.len() == 16
            || module.starts_with(b"vmlinux")
            || module.starts_with(b"[") && !is_user_space
    }

    /// As `perf report` names the function.
    #[inline(always)]
    pub fn function(&self) -> Cow<'a, [u8]> {
        if (self.symbol == UNKNOWN || self.symbol.is_empty()) && !self.address.is_empty() {
            format!("0x{:0>16}", self.address.as_bstr()).into_bytes().into()
        } else if self.is_inlined() {
            [self.symbol, b" (inlined)"].concat().into()
        } else {
            self.symbol.into()
        }
    }
}

/// As `perf report` names the module at `path`.
pub fn module_name(path: &[u8]) -> Cow<'_, [u8]> {
    let file = without_offset(path.rsplit_str("/").next().unwrap_or(path));
    let jit_thread =
        file.strip_prefix(b"perf-").and_then(|rest| rest.strip_suffix(b".map")).filter(|id| is_digits(id));
    let kernel_module =
        [".ko", ".ko.xz", ".ko.gz", ".ko.zst"].iter().find_map(|end| file.strip_suffix(end.as_bytes()));
    match (jit_thread, kernel_module) {
        (Some(thread), _) => [b"[JIT] tid ", thread].concat().into(),
        (_, Some(name)) => [b"[", &name.replace("-", "_")[..], b"]"].concat().into(),
        _ => file.into(),
    }
}

#[inline(always)]
pub fn is_hexadecimal(word: &[u8]) -> bool {
    (1..=16).contains(&word.len()) && word.iter().all(is_hex_digit)
}

fn is_hex_digit(byte: &u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'a'..=b'f')
}

#[inline(always)]
fn split_at_likely_path<'a>(text: &'a [u8], likely_path: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let text = text.strip_suffix(b")")?;
    let (symbol, path) = text.split_at(text.len().checked_sub(likely_path.len())?);
    Some((symbol.strip_suffix(b" (")?, path)).filter(|_| same(path, likely_path) && !path.is_empty())
}

/// Both may hold brackets: `operator() (/lib/x.so (deleted))`.
fn split_at_path(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (text, mut depth) = (text.strip_suffix(b")")?, 1);
    let open = text.iter().rposition(|&byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    })?;
    let (symbol, path) = (text[..open].strip_suffix(b" ")?, &text[open + 1..]);
    // Without the field `dso`, the brackets of `apply (interp.py:40)` are part of the name.
    let is_path = matches!(path, [b'/' | b'[', ..])
        || without_offset(symbol).len() < symbol.len()
        || path.find_byteset(b" ,:*&<").is_none();
    // Old perf prints `()` for a module that it does not know.
    if path.is_empty() { Some((symbol, UNKNOWN)) } else { is_path.then_some((symbol, path)) }
}

/// `main` of `main+0x4c`.
#[inline(always)]
fn without_offset(name: &[u8]) -> &[u8] {
    let digits = name.iter().rev().take_while(|byte| is_hex_digit(byte)).count();
    name[..name.len() - digits].strip_suffix(b"+0x").unwrap_or(name)
}
