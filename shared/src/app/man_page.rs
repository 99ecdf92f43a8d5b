//! The manual page: the options from the command line's definition, and the rest from the tool's README and reference.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Inline, Roff, bold, roman};

const EXIT_STATUSES: [(&str, &str); 3] = [
    ("0", "Done, perhaps with warnings; also when the reader closed the pipe."),
    ("1", "Failed, or warned under --strict. An earlier output file is as it was."),
    ("2", "Wrong usage."),
];
const GATE_STATUS: (&str, &str) =
    ("3", "The gate of --fail-on-regression tripped. The report is written all the same.");

pub fn write(out: &mut dyn Write, command: &Command, readme: &str) -> io::Result<()> {
    let (man, mut page) = (Man::new(command.clone()), Roff::new());
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_description_section(out)?;
    man.render_options_section(out)?;

    page.control("SH", ["EXIT STATUS"]);
    let has_gate = command.get_arguments().any(|argument| argument.get_long() == Some("fail-on-regression"));
    for (status, meaning) in EXIT_STATUSES.into_iter().chain(has_gate.then_some(GATE_STATUS)) {
        page.control("TP", []).text([bold(status)]).text([roman(meaning)]);
    }
    if !readme.contains("\n## Examples\n") {
        let help_ending = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        add_verbatim(
            page.control("SH", ["EXAMPLES"]),
            help_ending.lines().filter(|line| *line != "Examples:"),
        );
    }
    add_markdown(&mut page, readme);
    page.to_writer(out)?;
    man.render_version_section(out)
}

/// As much of Markdown as the manuals use: headings, paragraphs, lists, tables and code.
fn add_markdown(page: &mut Roff, markdown: &str) {
    let mut lines = markdown.lines().map(str::trim_end).filter(|line| !line.starts_with("![")).peekable();
    let mut is_new_paragraph = true;
    while let Some(line) = lines.next() {
        let trimmed = line.trim_start();
        if line.starts_with("# ") {
            page.control("SH", [if line.ends_with("reference") { "REFERENCE" } else { "OVERVIEW" }]);
        } else if let Some(heading) = line.strip_prefix("## ") {
            page.control("SH", [heading.replace('`', "").to_uppercase().as_str()]);
        } else if let Some(heading) = line.strip_prefix("### ") {
            page.control("SS", [heading.replace('`', "").as_str()]);
        } else if trimmed.starts_with("```") {
            add_verbatim(page, lines.by_ref().take_while(|line| line.trim() != "```"));
        } else if line.starts_with('|') {
            let rows = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('|')));
            add_table(page, line, rows.skip(1));
        } else if let Some(item) = trimmed.strip_prefix("- ") {
            page.control("IP", ["\\(bu", "2"]).text(inline(item));
        } else if !line.is_empty() {
            if is_new_paragraph {
                page.control("PP", []);
            }
            page.text(inline(trimmed));
        }
        is_new_paragraph = line.is_empty();
    }
}

fn add_verbatim<'a>(page: &mut Roff, lines: impl Iterator<Item = &'a str>) {
    page.control("PP", []).control("nf", []);
    for line in lines {
        page.text([roman(line)]);
    }
    page.control("fi", []);
}

/// Each row becomes a paragraph under its first cell, which fits any terminal.
fn add_table<'a>(page: &mut Roff, header: &str, rows: impl Iterator<Item = &'a str>) {
    let cells = |row: &str| -> Vec<String> {
        row.replace("\\|", "\0")
            .trim_matches('|')
            .split('|')
            .map(|cell| cell.trim().replace('\0', "|"))
            .collect()
    };
    let names = cells(header);
    for row in rows.map(cells) {
        page.control("TP", []).text(inline(&row[0]));
        for (name, cell) in names.iter().zip(&row).skip(1).filter(|(_, cell)| !cell.is_empty()) {
            let text = if names.len() > 2 { format!("{name}: {cell}") } else { cell.clone() };
            page.text(inline(&text)).control("br", []);
        }
    }
}

/// Code is bold, and a link is its text.
fn inline(text: &str) -> Vec<Inline> {
    let plain = |text: &str| {
        let mut text = text.replace("**", "");
        while let Some((before, after)) = text.split_once("](") {
            let after = after.split_once(')').map_or(after, |(_, after)| after);
            let (before, words) = before.rsplit_once('[').unwrap_or(("", before));
            text = [before, words, after].concat();
        }
        text
    };
    let spans = text.split('`').zip([false, true].into_iter().cycle());
    spans.map(|(span, is_code)| if is_code { bold(span) } else { roman(plain(span)) }).collect()
}
