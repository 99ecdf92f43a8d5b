//! Tables as GitHub-flavoured Markdown.

use std::io::{self, Write};

use comfy_table::CellAlignment;
use comfy_table::presets::ASCII_MARKDOWN;

use super::notation::Notations;
use super::{Cell, Table};
use crate::base::text::printable;

pub fn write(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    if !table.title.is_empty() {
        let gap = if table.rows.is_empty() { "" } else { "\n" };
        writeln!(out, "**{}**{gap}", sentence(&table.title))?;
    }
    if table.rows.is_empty() {
        return Ok(());
    }
    let numeric: Vec<bool> = (0..table.header.len()).map(|column| table.is_numeric(column)).collect();
    let mut grid = comfy_table::Table::new();
    grid.load_style(ASCII_MARKDOWN).set_header(table.header.iter().map(|name| literal(name)));
    let notations = Notations::of(table);
    for row in &table.rows {
        grid.add_row(row.iter().map(|cell| match cell {
            Cell::Text(text) | Cell::Param(text) => literal(text),
            number => notations.text(number),
        }));
    }
    for (column, _) in grid.column_iter_mut().zip(&numeric).filter(|(_, numeric)| **numeric) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    for (index, line) in grid.lines().enumerate() {
        if index != 1 {
            writeln!(out, "{line}")?;
            continue;
        }
        // A renderer aligns by the colon in the rule, which comfy-table does not draw.
        for (dashes, &numeric) in line.trim_matches('|').split('|').zip(&numeric) {
            write!(out, "|{}{}", &dashes[1..], if numeric { ':' } else { '-' })?;
        }
        writeln!(out, "|")?;
    }
    Ok(())
}

/// Words that render as themselves, any of which may be a user's name for something.
pub fn sentence(text: &str) -> String {
    text.trim().split(' ').map(literal).collect::<Vec<_>>().join(" ")
}

/// Text that renders as itself. A code span is the only way to stop `{lambda()#1}` from
/// linking to an issue and `f@plt` from naming a user, but it cannot hold every character.
fn literal(text: &str) -> String {
    let text = printable(text);
    let escaped = escaped(&text);
    if escaped == text || text.contains(['`', '\\', '|']) { escaped } else { format!("`{text}`") }
}

fn escaped(text: &str) -> String {
    let in_word = |at: usize| {
        text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric)
    };
    let mut safe = String::new();
    for (at, c) in text.char_indices() {
        match c {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '_' if in_word(at) => safe.push(c),
            // Before a space, a tilde cannot begin a strikethrough.
            '~' if text[at + 1..].chars().next().is_none_or(|next| next == ' ') => safe.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
    }
    safe
}
