//! The names of threads, modules and functions.

use std::sync::Arc;

/// A name that perf did not find, or that cannot be read.
pub const UNKNOWN: &str = "[unknown]";
/// All raw addresses of a module together.
pub const UNRESOLVED: &str = "[unresolved]";

/// `None` where the input has no such column.
pub type Name = Option<Arc<str>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub module: Name,
    pub name: Name,
}

/// A function as one thread ran it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub thread: Name,
    pub function: Function,
}

impl Function {
    /// Enough to tell a person which function this is.
    pub fn label(&self) -> String {
        match (self.name.as_deref(), self.module.as_deref()) {
            (Some(name), Some(module)) if name == UNRESOLVED || is_address(name) => {
                format!("{name} in {module}")
            }
            (Some(name), _) | (None, Some(name)) => name.to_owned(),
            (None, None) => "n/a".to_owned(),
        }
    }
}

/// `0x4a26` or, from old perf, bare hexadecimal. `add` and `face` are names.
pub fn is_address(name: &str) -> bool {
    let digits = name.strip_prefix("0x").unwrap_or(name);
    let could_be_a_name = digits.len() < 8 && !name.starts_with(|c: char| c.is_ascii_digit());
    !could_be_a_name && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Drops what tells the instances of a template or generic apart: `std::sort<int*>` becomes `std::sort`,
/// and `<Vec<u8> as Drop>::drop::h1f0c5e4d9a7b3c28` becomes `<Vec as Drop>::drop`.
pub fn without_type_arguments(name: &str) -> String {
    let (mut short, mut rest) = (String::new(), without_rust_hash(name));
    while let Some(at) = rest.find(['<', '[']) {
        short.push_str(&rest[..at]);
        rest = &rest[at..];
        match type_arguments(&short, rest) {
            Some(length) => {
                rest = &rest[length..];
                // Rust writes `sort::<u8>`, and C++ `operator<< <char>`.
                short.truncate(short.trim_end_matches([':', ' ']).len());
            }
            None => {
                short.push_str(&rest[..1]);
                rest = &rest[1..];
            }
        }
    }
    short + rest
}

/// The length of the list of type arguments that `rest` starts with, if it is one.
fn type_arguments(before: &str, rest: &str) -> Option<usize> {
    const OPERATOR_SIGNS: &str = "<>=!+-*/%&|^~()[] ";
    let follows_name =
        before.trim_end_matches("::").ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '}');
    let follows_operator = before.trim_end_matches(|c| OPERATOR_SIGNS.contains(c)).ends_with("operator");
    let is_operators_sign = before.ends_with("operator") || before.ends_with("operator<");
    // Rust's `core::ptr::<impl Foo>::bar` and Python's `py::<module>` name a scope.
    let is_scope = before.ends_with("::") && (rest.starts_with("<impl ") || before.ends_with("py::"));
    if is_operators_sign || is_scope || !(follows_name || follows_operator) {
        return None;
    }
    let (open, close) = match rest.as_bytes() {
        [b'<', ..] => (b'<', b'>'),
        _ if rest.starts_with("[go.shape.") || rest.starts_with("[...]") => (b'[', b']'),
        _ => return None,
    };
    let (bytes, mut depth) = (rest.as_bytes(), 0);
    let end = (0..bytes.len()).find(|&at| {
        let is_arrow = bytes[..=at].ends_with(b"->");
        depth += i32::from(bytes[at] == open) - i32::from(bytes[at] == close && !is_arrow);
        depth == 0
    });
    // A list that is never closed was cut with the name, as by `perf report -w`.
    Some(end.map_or(rest.len(), |end| end + 1))
}

fn without_rust_hash(name: &str) -> &str {
    let is_hash = |hash: &str| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.rsplit_once("::h").filter(|(_, hash)| is_hash(hash)).map_or(name, |(path, _)| path)
}
