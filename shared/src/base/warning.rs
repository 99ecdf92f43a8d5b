//! Warnings as values, collected while a result is made and shown with it.

use std::fmt::Display;

const SHOWN_OF_A_KIND: usize = 5;

/// Keeps the first few warnings of each kind and counts the rest.
#[derive(Clone, Debug, Default)]
pub struct Warnings {
    kinds: Vec<Kind>,
}

#[derive(Clone, Debug)]
struct Kind {
    name: &'static str,
    shown: Vec<String>,
    hidden: usize,
}

impl Warnings {
    /// Adds a warning. `kind` is a plural that completes "12 more ...".
    pub fn add(&mut self, kind: &'static str, message: impl Display) {
        let kind = self.kind(kind);
        if kind.shown.len() == SHOWN_OF_A_KIND {
            kind.hidden += 1;
            return;
        }
        let message = message.to_string();
        if !kind.shown.contains(&message) {
            kind.shown.push(message);
        }
    }

    /// Takes over the warnings of work that was done apart.
    pub fn append(&mut self, other: Warnings) {
        for kind in other.kinds {
            for message in &kind.shown {
                self.add(kind.name, message);
            }
            self.kind(kind.name).hidden += kind.hidden;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    /// The lines to show, kind by kind.
    pub fn messages(&self) -> Vec<String> {
        let mut messages = Vec::new();
        for kind in &self.kinds {
            messages.extend(kind.shown.iter().cloned());
            if kind.hidden > 0 {
                messages.push(format!("and {} more {}", kind.hidden, kind.name));
            }
        }
        messages
    }

    fn kind(&mut self, name: &'static str) -> &mut Kind {
        let known = self.kinds.iter().position(|kind| kind.name == name);
        let index = known.unwrap_or_else(|| {
            self.kinds.push(Kind { name, shown: Vec::new(), hidden: 0 });
            self.kinds.len() - 1
        });
        &mut self.kinds[index]
    }
}
