//! Tables as booktabs `tabular`s, for `\input` in a paper.

use std::io::{self, Write};

use super::notation::Notations;
use super::{Cell, Table};
use crate::base::text::printable;

/// From α and from Α on, in Unicode's order. A letter that looks Latin has no command.
const SMALL_GREEK: &str = r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o
    \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega";
const CAPITAL_GREEK: &str = r"A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi O \Pi P \Sigma \Sigma T \Upsilon \Phi X
    \Psi \Omega";
const SYMBOLS: &str = r"±\pm ×\times µ\mu Ω\Omega ∆\Delta ϵ\epsilon ϕ\phi ≤\leq ≥\geq ≠\neq ≈\approx ∞\infty
    →\rightarrow ←\leftarrow −- ά\acute\alpha έ\acute\varepsilon ή\acute\eta ί\acute\iota ό\acute{o} ύ\acute\upsilon ώ\acute\omega";

pub fn write(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    if table.rows.is_empty() {
        return paragraph(out, &table.title);
    }
    tabular(out, table, &table.title)
}

pub fn bare(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    if !table.title.is_empty() {
        comment(out, &table.title)?;
    }
    if table.rows.is_empty() { Ok(()) } else { tabular(out, table, "") }
}

pub fn comment(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "% {}", printable(text))
}

fn tabular(out: &mut dyn Write, table: &Table, title: &str) -> io::Result<()> {
    let columns = table.header.len();
    let alignment = (0..columns).map(|column| if table.is_numeric(column) { 'r' } else { 'l' });
    writeln!(out, "\\begin{{tabular}}{{{}}}", alignment.collect::<String>())?;
    if !title.is_empty() {
        // As a line of no width, a long title does not stretch the last column.
        writeln!(out, "\\multicolumn{{{columns}}}{{l}}{{\\rlap{{{}}}}} \\\\", escaped(title))?;
    }
    writeln!(out, "\\toprule")?;
    if title.is_empty() && !table.columns_title.is_empty() {
        let (keys, name) = (table.key_columns, escaped(&table.columns_title));
        writeln!(out, "{}\\multicolumn{{{}}}{{c}}{{{name}}} \\\\", "& ".repeat(keys), columns - keys)?;
        writeln!(out, "\\cmidrule(l){{{}-{columns}}}", keys + 1)?;
    }
    write_row(out, table.header.iter().map(|name| escaped(name)))?;
    writeln!(out, "\\midrule")?;
    let notations = Notations::of(table);
    for (position, row) in table.rows.iter().enumerate() {
        if position + table.summary_rows == table.rows.len() {
            writeln!(out, "\\midrule")?;
        }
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
            // At the start of a row, `[` and `*` would belong to the `\\` before it.
            '[' | ']' | '*' => safe.extend(['{', c, '}']),
            // Two of these would merge into a dash or a quotation mark.
            '-' | ',' | '\'' if chars.peek() == Some(&c) => safe.extend([c, '{', '}']),
            _ if is_in_basic_fonts(c) => safe.push(c),
            _ => safe.push_str(&match as_mathematics(c) {
                Some(formula) => format!("${formula}$"),
                // XeTeX and LuaTeX may have the character; pdfTeX would stop at it.
                None => format!("\\ifdefined\\Umathcode{{}}{c}\\else{{[U+{:04X}]}}\\fi{{}}", u32::from(c)),
            }),
        }
    }
    safe
}

/// What pdfLaTeX sets without a package.
fn is_in_basic_fonts(c: char) -> bool {
    let is_accented = matches!(c, 'À'..='ž') && !"×ÐðÞþĄąĘęĮįŲųĐđĦħĸĿŀŉŊŋŦŧ".contains(c);
    c.is_ascii() || is_accented || "\u{a0}°©®£§·²³–—‘’“”…".contains(c)
}

fn as_mathematics(c: char) -> Option<String> {
    let letter = |all: &'static str, first: char| all.split_whitespace().nth(c as usize - first as usize);
    match c {
        'α'..='ω' => letter(SMALL_GREEK, 'α').map(String::from),
        'Α'..='Ω' => letter(CAPITAL_GREEK, 'Α').map(|letter| format!("\\mathrm{{{letter}}}")),
        _ => SYMBOLS.split_whitespace().find_map(|symbol| symbol.strip_prefix(c)).map(String::from),
    }
}
