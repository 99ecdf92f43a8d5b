//! ```text
//! bench-1  |             410.25 Joules
//! bench-1  |  power/energy-pkg/
//! ```
//!
//! Getting a line back as perf meant it: without a prefix, and in one piece.

use anyhow::{Result, bail};
use shared::io::input::{Ending, Line};

use super::{Before, Lines};
use crate::model::ids::CommandId;
use crate::read::frame::find_heading;
use crate::read::parser::{self, Item};
use crate::read::prefix::Prefix;
use crate::read::reading::{Layout, Reading};

impl Lines<'_> {
    /// The line's tag, and the rest. A prefix is learnt from perf's first line, or from a heading.
    pub(super) fn without_prefix<'t>(&mut self, line: &'t [u8]) -> (&'t [u8], &'t [u8]) {
        if let Some(split) = self.prefix.as_ref().and_then(|prefix| prefix.split(line)) {
            return split;
        }
        let mut is_perfs =
            |text: &[u8]| self.parser.item(text, &mut None).is_some_and(|item| item.is_certain());
        let precedes_heading = |text: &[u8]| find_heading(text).map(|at| !text[..at].trim_ascii().is_empty());
        let may_have_one = precedes_heading(line).unwrap_or_else(|| self.layout.is_none() && !is_perfs(line));
        for prefix in may_have_one.then(|| Prefix::candidates(line)).into_iter().flatten() {
            if let Some(split) =
                prefix.split(line).filter(|(_, rest)| precedes_heading(rest) != Some(true) && is_perfs(rest))
            {
                self.prefix = Some(prefix);
                return split;
            }
        }
        (b"", line)
    }

    pub(super) fn follow_tag(&mut self, tag: &[u8], item: &Item<'_>) -> Result<()> {
        let known = self.collector.names.commands.count();
        let tag = self.collector.names.commands.id(tag)?;
        if tag == CommandId::NONE || tag == self.collector.tag {
            return Ok(());
        }
        let is_mid_run =
            matches!(item, Item::Row(row) if row.time_ns.is_some() || row.layout == Layout::Text);
        if is_mid_run && self.collector.names.commands.count() == known {
            bail!("the lines of several prefixes are mixed; pick those that start with one, as with grep");
        }
        self.collector.end_run();
        self.collector.tag = tag;
        Ok(())
    }

    pub(super) fn is_broken_at_unit(&mut self, line: Line<'_>, ending: Ending) -> bool {
        let is_broken = ending == Ending::Newline && parser::ends_in_unit(line.text);
        if is_broken {
            self.before = Before::Unit(line.text.to_vec());
        }
        is_broken
    }

    /// The whole row, if `line` is the rest of one that broke after its unit.
    pub(super) fn after_unit(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        let Before::Unit(start) = &self.before else { return None };
        let whole = [start, line].concat();
        let has_that_unit = |row: Reading<'_>| !row.unit.is_empty() && start.ends_with(row.unit);
        let is_row =
            matches!(self.parser.item(&whole, &mut None), Some(Item::Row(row)) if has_that_unit(row));
        is_row.then_some(whole)
    }
}
