//! The user's template for a job: shell text with placeholders.
//!
//! `gem5.opt -d m5out/{name}.{n} se.py --cmd {exe} --options {args}`

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::text::excerpt;

#[derive(Clone, Debug)]
pub struct Template(Vec<Piece>);

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    /// With the quotation mark that it stands within, if any.
    Placeholder(Placeholder, Option<char>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder {
    Command,
    Exe,
    Args,
    Name,
    Number,
}

const PLACEHOLDERS: [(&str, Placeholder); 5] = [
    ("command", Placeholder::Command),
    ("exe", Placeholder::Exe),
    ("args", Placeholder::Args),
    ("name", Placeholder::Name),
    ("n", Placeholder::Number),
];

/// The tokens after which the shell begins a new word.
const WORD_ENDS: [&str; 9] = [" ", "\t", ";", "&", "|", "<", ">", "(", "$("];

impl Piece {
    fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Placeholder(..) => "{}",
        }
    }
}

impl Template {
    pub fn parse(template: &str) -> Result<Self> {
        if template.trim().is_empty() || template.trim().starts_with('#') || template.contains(['\n', '\r']) {
            bail!("a template is one line of shell text, such as 'perf stat -- {{command}}'");
        }
        // What will close each of the quotes and substitutions that are open.
        let mut closers: Vec<char> = Vec::new();
        let (mut pieces, mut rest) = (Vec::new(), template);
        while !rest.is_empty() {
            // The job line goes on after the template, so a comment would swallow the rest.
            let starts_word = pieces.last().is_some_and(|last: &Piece| WORD_ENDS.contains(&last.text()));
            if rest.starts_with('#') && starts_word && closers.last().is_none_or(|&closer| closer == ')') {
                break;
            }
            if let Some((placeholder, after)) = placeholder(rest)? {
                if closers.contains(&'`') || closers.contains(&'}') {
                    bail!("a placeholder cannot be quoted safely within `...` or ${{...}}; use $(...)");
                }
                pieces.push(Piece::Placeholder(placeholder, closers.last().copied().filter(|&c| c != ')')));
                rest = after;
            } else {
                let (token, after) = rest.split_at(step(rest, &mut closers));
                pieces.push(Piece::Text(token.to_owned()));
                rest = after;
            }
        }
        if let Some(closer) = closers.pop() {
            bail!("a closing {closer} is missing");
        }
        let mut last = pieces.iter().rev().map(Piece::text).skip_while(|text| text.trim().is_empty());
        if let (Some("\\" | "|" | "<" | ">"), _) | (Some("&"), Some("&")) = (last.next(), last.next()) {
            bail!("the template ends in the middle of a command");
        }
        Ok(Self(pieces))
    }

    pub fn has_placeholders(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Placeholder(..)))
    }

    /// `value` gives each placeholder's text; that of `{command}` is words already quoted.
    pub fn fill(&self, value: impl Fn(Placeholder) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let mut line = Vec::new();
        for piece in &self.0 {
            match *piece {
                Piece::Text(ref text) => line.extend(text.as_bytes()),
                Piece::Placeholder(Placeholder::Command, None) => line.extend(value(Placeholder::Command)?),
                Piece::Placeholder(placeholder, None) => line.extend(quoted(&value(placeholder)?)?),
                // Within double quotes `$(...)` in a name would run, so the value goes between two quoted parts.
                Piece::Placeholder(placeholder, Some(mark)) => {
                    line.push(mark as u8);
                    line.extend(quoted(&value(placeholder)?)?);
                    line.push(mark as u8);
                }
            }
        }
        Ok(line)
    }
}

/// `word` as the shell reads it back, whatever it holds.
pub fn quoted(word: &[u8]) -> Result<Vec<u8>> {
    match shlex::bytes::try_quote(word) {
        Ok(quoted) if word.find_byteset(b"\n\r").is_none() => Ok(quoted.into_owned()),
        _ => bail!("'{}' holds a line break or NUL, which no job line can", excerpt(word)),
    }
}

/// The placeholder that `text` starts with, and the rest. Braces around anything but a word are the shell's.
fn placeholder(text: &str) -> Result<Option<(Placeholder, &str)>> {
    let braced = text.strip_prefix('{').and_then(|inside| inside.split_once('}'));
    let is_word = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    let Some((name, rest)) = braced.filter(|(name, _)| is_word(name)) else { return Ok(None) };
    match PLACEHOLDERS.iter().find(|(known, _)| *known == name) {
        Some(&(_, placeholder)) => Ok(Some((placeholder, rest))),
        None => bail!(
            "unknown placeholder {{{name}}}; there are {{command}}, {{exe}}, {{args}}, {{name}} and {{n}}"
        ),
    }
}

/// Follows the shell's quoting over the token that `text` starts with, and returns its length.
fn step(text: &str, closers: &mut Vec<char>) -> usize {
    let mut chars = text.chars();
    let (first, second) = (chars.next().unwrap_or_default(), chars.next());
    let innermost = closers.last().copied();
    match (first, second) {
        _ if Some(first) == innermost => drop(closers.pop()),
        // `${HOME}` is no placeholder in single quotes either, where it is meant for an inner shell.
        ('$', Some('{')) if innermost == Some('\'') => return 2,
        _ if innermost == Some('\'') => {}
        ('\\', Some(escaped)) => return 1 + escaped.len_utf8(),
        ('$', Some(opener @ ('(' | '{'))) => {
            closers.push(if opener == '(' { ')' } else { '}' });
            return 2;
        }
        ('`', _) => closers.push('`'),
        _ if innermost == Some('"') => {}
        ('\'' | '"', _) => closers.push(first),
        ('(', _) => closers.push(')'),
        _ => {}
    }
    first.len_utf8()
}
