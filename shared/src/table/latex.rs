//! Tables as booktabs `tabular`s, for `\input` in a paper.

use std::io::{self, Write};

use super::notation::Notations;
use super::{Cell, Table};
use crate::base::text::printable;

pub fn write(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    if table.rows.is_empty() {
        return paragraph(out, &table.title);
    }
    let columns = table.header.len();
    let alignment = (0..columns).map(|column| if table.is_numeric(column) { 'r' } else { 'l' });
    writeln!(out, "\\begin{{tabular}}{{{}}}", alignment.collect::<String>())?;
    if !table.title.is_empty() {
        // As a line of no width, a long title does not stretch the last column.
        writeln!(out, "\\multicolumn{{{columns}}}{{l}}{{\\rlap{{{}}}}} \\\\", escaped(&table.title))?;
    }
    writeln!(out, "\\toprule")?;
    write_row(out, table.header.iter().map(|name| escaped(name)))?;
    writeln!(out, "\\midrule")?;
    let notations = Notations::of(table);
    for row in &table.rows {
        write_row(out, row.iter().map(|one| cell(one, &notations)))?;
    }
    writeln!(out, "\\bottomrule\n\\end{{tabular}}")
}

pub fn paragraph(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", escaped(text))
}

fn write_row(out: &mut dyn Write, cells: impl Iterator<Item = String>) -> io::Result<()> {
    writeln!(out, "{} \\\\", cells.collect::<Vec<_>>().join(" & "))
}

fn cell(cell: &Cell, notations: &Notations<'_>) -> String {
    let text = escaped(&notations.text(cell));
    let word = |word: &str| match word.split_once('-') {
        Some((opening @ ("" | "("), magnitude)) => format!("{opening}$-${magnitude}"),
        _ => word.to_owned(),
    };
    if cell.is_figure() { text.split(' ').map(word).collect::<Vec<_>>().join(" ") } else { text }
}

fn escaped(text: &str) -> String {
    let mut safe = String::new();
    let text = printable(text);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => safe.extend(['\\', c]),
            '\\' => safe.push_str("\\textbackslash{}"),
            '^' => safe.push_str("\\textasciicircum{}"),
            '~' => safe.push_str("$\\sim$"),
            '<' => safe.push_str("\\textless{}"),
            '>' => safe.push_str("\\textgreater{}"),
            '|' => safe.push_str("\\textbar{}"),
            '"' => safe.push_str("\\texttt{\\char34}"),
            '`' => safe.push_str("\\textasciigrave{}"),
            '±' => safe.push_str("$\\pm$"),
            'µ' => safe.push_str("$\\mu$"),
            '×' => safe.push_str("$\\times$"),
            // At the start of a row, `[` and `*` would belong to the `\\` before it.
            '[' | ']' | '*' => safe.extend(['{', c, '}']),
            // Two of these would merge into a dash or a quotation mark.
            '-' | ',' | '\'' if chars.peek() == Some(&c) => safe.extend([c, '{', '}']),
            _ => safe.push(c),
        }
    }
    safe
}
