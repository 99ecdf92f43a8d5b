//! As much of the shell's grammar as it takes to find a program's words. Nothing is expanded or run.

use shared::base::scan::{is_digits, split_while};

use super::Streams;

/// The words between two of `;`, `&`, `|` and parentheses.
#[derive(Debug, Default)]
pub struct SimpleCommand {
    pub words: Vec<Vec<u8>>,
    pub streams: Streams<Vec<u8>>,
    /// The position of the last word that a shell would expand, as it does `$HOME`.
    pub last_expanded: Option<usize>,
}

pub fn split(mut text: &[u8], backslash_escapes: bool) -> Vec<SimpleCommand> {
    let (mut commands, mut command) = (Vec::new(), SimpleCommand::default());
    let mut descriptor = None;
    loop {
        text = text.trim_ascii_start();
        match text {
            [b'<' | b'>', ..] | [b'&', b'>', ..] => {
                let (operator, rest) = split_while(text, |byte| b"<>&".contains(&byte));
                let file;
                (file, text) = word(rest.trim_ascii_start(), backslash_escapes);
                let streams = match (descriptor.take(), operator) {
                    // `2>&1` names a descriptor, not a file.
                    (_, [.., b'&']) => 0..0,
                    (_, [b'&', ..]) => 1..3,
                    (Some(number), _) => number..number + 1,
                    (None, [b'<', ..]) => 0..1,
                    (None, _) => 1..2,
                };
                command.streams.get_mut(streams).unwrap_or_default().fill(Some(file));
            }
            [] | [b';' | b'&' | b'|' | b'(' | b')', ..] => {
                commands
                    .extend(Some(std::mem::take(&mut command)).filter(|command| !command.words.is_empty()));
                let Some(rest) = text.get(1..) else { return commands };
                text = rest;
            }
            _ => {
                let (word, rest) = word(text, backslash_escapes);
                let typed = &text[..text.len() - rest.len()];
                if typed.iter().find(|byte| b"'\\$`".contains(byte)).is_some_and(|byte| b"$`".contains(byte))
                {
                    command.last_expanded = Some(command.words.len());
                }
                text = rest;
                if word.len() == 1 && is_digits(&word) && matches!(text, [b'<' | b'>', ..]) {
                    descriptor = Some(usize::from(word[0] - b'0'));
                } else {
                    command.words.push(word);
                }
            }
        }
    }
}

/// The leading word without its quotes and escapes, and the rest.
pub fn word(text: &[u8], backslash_escapes: bool) -> (Vec<u8>, &[u8]) {
    let (plain, mut text) =
        split_while(text, |byte| matches!(byte, b'-'..=b'9' | b'A'..=b'Z' | b'_' | b'a'..=b'z'));
    let (mut word, mut quote) = (plain.to_vec(), None);
    while let [byte, rest @ ..] = text {
        text = match (quote, *byte, rest) {
            (None, b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>', _) => break,
            (None, byte, _) if byte.is_ascii_whitespace() => break,
            (None, b'\\', [escaped, rest @ ..])
            | (Some(b'"'), b'\\', [escaped @ (b'"' | b'\\' | b'$' | b'`'), rest @ ..])
                if backslash_escapes =>
            {
                word.push(*escaped);
                rest
            }
            (None, byte @ (b'"' | b'\''), _) => {
                quote = Some(byte);
                rest
            }
            (Some(open), byte, _) if byte == open => {
                quote = None;
                rest
            }
            (_, byte, _) => {
                word.push(byte);
                rest
            }
        };
    }
    (word, text)
}
