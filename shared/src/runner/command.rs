//! A command's words. No shell ever runs them.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Error, anyhow};
use bstr::ByteSlice;
use rustix::fs::{Access, access};

use crate::base::UsageError;
use crate::experiment::Params;

/// It has at least one word. It shows as those words, with spaces between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command(pub(super) Vec<OsString>);

impl Command {
    /// Splits `text` into words as a shell would.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let words = shlex::split(text).ok_or("a quote is not closed")?;
        if let Some(operator) = unquoted_operator(text) {
            return Err(format!(
                "no shell runs it, so {operator} has no effect; write \"{}\"",
                in_shell(text)
            ));
        }
        if words.is_empty() {
            return Err("expected a command".to_owned());
        }
        Ok(Self(words.into_iter().map(OsString::from).collect()))
    }

    pub fn words(&self) -> &[OsString] {
        &self.0
    }

    pub fn program(&self) -> &OsStr {
        &self.0[0]
    }

    /// The file that would be run, if there is one.
    pub(super) fn program_file(&self) -> Option<PathBuf> {
        let name = Path::new(self.program());
        if self.program().as_bytes().contains(&b'/') {
            return name.exists().then(|| name.to_owned());
        }
        let folders = std::env::var_os("PATH").unwrap_or_else(|| "/bin:/usr/bin".into());
        let mut files = std::env::split_paths(&folders).map(|folder| Path::new(".").join(folder).join(name));
        files.find(|file| file.is_file() && access(file, Access::EXEC_OK).is_ok())
    }

    pub(super) fn not_found(&self) -> Error {
        let name = self.program().to_string_lossy();
        let advice = if name.contains(char::is_whitespace) || unquoted_operator(&name).is_some() {
            format!("give its words apart, or for a shell write {}", in_shell(&name))
        } else if name.contains('=') {
            "to set a variable, begin with env".to_owned()
        } else if Path::new(&*name).is_file() && !name.contains('/') {
            return anyhow!("cannot run {name}: it is not on the PATH; write ./{name}");
        } else {
            return anyhow!("cannot run {name}: no such program");
        };
        UsageError(format!("cannot run '{name}': no such program, and no shell runs it; {advice}")).into()
    }

    pub(super) fn uses(&self, name: &str) -> bool {
        self.0.iter().any(|word| word.as_bytes().contains_str(format!("{{{name}}}")))
    }

    /// Replaces each `{name}` of `params`. Other braces stay, and so do those in a value.
    pub(super) fn with(&self, params: &Params) -> Self {
        let fill = |word: &OsString| {
            let mut pieces = word.as_bytes().split(|&byte| byte == b'{');
            let mut filled = pieces.next().unwrap_or_default().to_vec();
            for piece in pieces {
                let known = piece
                    .split_once_str("}")
                    .and_then(|(name, rest)| Some([params.get(name.to_str().ok()?)?.as_bytes(), rest]));
                filled.extend(known.unwrap_or([b"{", piece]).concat());
            }
            OsString::from_vec(filled)
        };
        Self(self.0.iter().map(fill).collect())
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.join(" ".as_ref()).display().fmt(f)
    }
}

fn in_shell(text: &str) -> String {
    format!("sh -c '{}'", text.replace('\'', r"'\''"))
}

fn unquoted_operator(text: &str) -> Option<char> {
    let (mut chars, mut quote) = (text.chars(), None);
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => _ = chars.next(),
            (None, '\'' | '"') => quote = Some(c),
            (None, '|' | '&' | ';' | '<' | '>') => return Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
    }
    None
}
