//! Tables as aligned text.

use std::io::{self, Write};

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle};

use super::Table;
use super::notation::Notations;
use crate::base::text::printable;

const RULED_HEADER: TableStyle = TableStyle::new().header_separator(LineStyle::none().fill('-'));
const GAP: u16 = 2;
/// Text may be wrapped to this width before a table is cut into panels instead.
const NARROWEST_TEXT: u16 = 24;

pub fn write(out: &mut dyn Write, table: &Table, width: Option<u16>) -> io::Result<()> {
    if !table.title.is_empty() {
        paragraph(out, &table.title, width)?;
    }
    if table.rows.is_empty() {
        return Ok(());
    }
    for (index, columns) in panels(table, width).iter().enumerate() {
        let mut panel = lay_out(table, columns);
        if let Some(width) = width {
            panel.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
        }
        writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, panel.trim_fmt())?;
    }
    Ok(())
}

/// Text, broken between words where it is wider than `width`.
pub fn paragraph(out: &mut dyn Write, text: &str, width: Option<u16>) -> io::Result<()> {
    let mut used = 0;
    for (index, word) in printable(text).split(' ').enumerate() {
        let length = word.chars().count();
        if index > 0 {
            let fits = width.is_none_or(|width| used + length < usize::from(width));
            out.write_all(if fits { b" " } else { b"\n" })?;
            used = if fits { used + 1 } else { 0 };
        }
        out.write_all(word.as_bytes())?;
        used += length;
    }
    writeln!(out)
}

fn lay_out(table: &Table, columns: &[usize]) -> comfy_table::Table {
    let mut panel = comfy_table::Table::new();
    panel.load_style(RULED_HEADER);
    panel.set_header(columns.iter().map(|&column| printable(&table.header[column])));
    let notations = Notations::of(table);
    for row in &table.rows {
        panel.add_row(columns.iter().map(|&column| printable(&notations.text(&row[column])).into_owned()));
    }
    for (position, (shown, &column)) in panel.column_iter_mut().zip(columns).enumerate() {
        shown.set_padding((if position == 0 { 0 } else { GAP }, 0));
        if table.is_numeric(column) {
            shown.set_cell_alignment(CellAlignment::Right);
            shown.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    panel
}

/// The columns of each panel. Numbers are never wrapped, so what does not fit starts a new panel.
fn panels(table: &Table, width: Option<u16>) -> Vec<Vec<usize>> {
    let all: Vec<usize> = (0..table.header.len()).collect();
    let Some(width) = width else {
        return vec![all];
    };
    let content = lay_out(table, &all).column_max_content_widths();
    let needs = |&column: &usize| {
        let limit = if table.is_numeric(column) { u16::MAX } else { NARROWEST_TEXT };
        usize::from(content[column].min(limit)) + usize::from(GAP)
    };
    let (keys, values) = all.split_at(table.key_columns.min(all.len()));
    let (mut panels, mut panel) = (Vec::new(), keys.to_vec());
    for column in values {
        let wanted: usize = panel.iter().chain([column]).map(needs).sum();
        if wanted > usize::from(width) + usize::from(GAP) && panel.len() > keys.len() {
            panels.push(std::mem::replace(&mut panel, keys.to_vec()));
        }
        panel.push(*column);
    }
    panels.push(panel);
    panels
}
