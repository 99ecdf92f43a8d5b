//! The `#` lines above a table.
//!
//! ```text
//! # Samples: 9K of event 'cpu-clock:pppH'
//! # Event count (approx.): 2382500000
//! # Overhead       Samples  Command   Shared Object  Symbol
//! # ........  ............  ........  .............  ......
//! ```

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::scan::{leading_integer, split_while};

use super::layout::{Cuts, Layout, Role};

/// perf has some sixty sort keys.
const MAX_COLUMNS: usize = 128;

const TITLES: [(&str, Role); 18] = [
    ("Overhead", Role::Share),
    ("Self", Role::Share),
    ("Children", Role::Children),
    ("Samples", Role::Samples),
    ("Period", Role::Period),
    ("Latency", Role::OtherNumber),
    ("sys", Role::OtherNumber),
    ("usr", Role::OtherNumber),
    ("guest sys", Role::OtherNumber),
    ("guest usr", Role::OtherNumber),
    ("Command", Role::Thread),
    ("Command:  Pid", Role::ThreadAndNumber),
    ("Tgid:Command", Role::NumberedThread),
    ("Pid:Command", Role::NumberedThread),
    ("Shared Object", Role::Module),
    ("Symbol", Role::Function),
    ("Source Shared Object", Role::Module),
    ("Source Symbol", Role::Function),
];

#[derive(Debug, Default)]
pub struct Header {
    /// Several for a group; none if the header does not say.
    pub events: Vec<String>,
    /// The sum of all periods.
    pub event_count: Option<u64>,
    pub rounded_samples: Option<u64>,
    titles: Option<Vec<u8>>,
    ruler: Option<Vec<u8>>,
}

/// The value of a column that `--comms`, `--dsos` or `--symbols` removed.
#[derive(Debug, Default)]
pub struct Fixed {
    pub thread: Option<Vec<u8>>,
    pub module: Option<Vec<u8>>,
    pub function: Option<Vec<u8>>,
}

impl Fixed {
    pub fn note(&mut self, comment: &[u8]) {
        match comment.split_once_str(": ") {
            Some((b"comm", name)) => self.thread = Some(name.to_vec()),
            Some((b"dso", name)) => self.module = Some(name.to_vec()),
            Some((b"symbol", name)) => self.function = Some(name.to_vec()),
            _ => {}
        }
    }
}

impl Header {
    /// The header that this comment opens, if it is the first line of one.
    pub fn opened_by(comment: &[u8]) -> Option<Self> {
        let names = if let Some(rest) = comment.strip_prefix(b"Samples:") {
            rest.split_once_str("'").and_then(|(_, quoted)| Some(quoted.split_once_str("'")?.0))
        } else {
            comment.strip_prefix(b"Events:")?.trim_ascii().split_once_str(" ").map(|(_, name)| name)
        };
        // A group is `anon group { cycles, instructions }`.
        let members = |names: &'_ [u8]| -> Vec<String> {
            let inner = names
                .split_once_str("{ ")
                .map_or(names, |(_, inner)| inner.strip_suffix(b" }").unwrap_or(inner));
            inner
                .split_str(", ")
                .take(MAX_COLUMNS)
                .map(|name| name.trim_ascii().to_str_lossy().into_owned())
                .collect()
        };
        Some(Self {
            events: names.map(members).unwrap_or_default(),
            // The interactive view has it on the same line.
            event_count: event_count(comment),
            rounded_samples: comment.split_once_str(":").and_then(|(_, count)| rounded_count(count)),
            ..Self::default()
        })
    }

    /// Takes in a whole line that starts with `#`.
    pub fn note(&mut self, line: &[u8]) {
        let comment = line[1..].trim_ascii();
        if let Some(count) = event_count(comment) {
            self.event_count = Some(count);
        } else if comment.starts_with(b"..") && comment.iter().all(|byte| b". ".contains(byte)) {
            self.ruler = Some(line.to_vec());
        } else if self.ruler.is_none() && is_titles(comment) {
            self.titles = Some([b" ", &line[1..]].concat());
        }
    }

    /// The layout, if the header gives one, and whether `-w` has cut titles short.
    pub fn layout(&self) -> Result<Option<(Layout, bool)>> {
        let Some(line) = &self.titles else { return Ok(None) };
        if line.contains_str(" / ") {
            bail!(
                "a --hierarchy report counts every sample once on each level; make the report without --hierarchy"
            );
        }
        let Some((titles, cuts)) =
            self.ruler.as_ref().map_or_else(|| separated(line), |ruler| Some(ruled(line, ruler)))
        else {
            return Ok(None);
        };
        if titles.len() > MAX_COLUMNS {
            bail!("more than the limit of {MAX_COLUMNS} columns");
        }
        let (mut roles, mut is_cut) = (Vec::new(), false);
        for title in titles.iter().map(|title| title.trim_ascii()) {
            let whole = TITLES.iter().find(|(known, _)| known.as_bytes() == title);
            let cut = TITLES.iter().find(|(known, _)| title.len() > 2 && known.as_bytes().starts_with(title));
            is_cut |= whole.is_none() && cut.is_some();
            roles.push(match whole.or(cut) {
                // With --latency, Children and Self come twice; the first of each is the time on the CPU.
                Some(&(_, role)) if roles.contains(&role) => {
                    if role.is_number() {
                        Role::OtherNumber
                    } else {
                        Role::OtherText
                    }
                }
                Some(&(_, role)) => role,
                None => Role::OtherText,
            });
        }
        if !roles.contains(&Role::Share) && !roles.contains(&Role::Samples) {
            bail!("the report has no Overhead, Self or Samples column to add up");
        }
        Ok(Some((Layout { group_size: self.events.len().max(1), ..Layout::new(roles, cuts) }, is_cut)))
    }
}

fn event_count(comment: &[u8]) -> Option<u64> {
    Some(leading_integer(comment.split_once_str("Event count (approx.):")?.1.trim_ascii())?.0)
}

/// `33` or `9K`, which perf has rounded down.
fn rounded_count(text: &[u8]) -> Option<u64> {
    let (count, rest) = leading_integer(text.trim_ascii())?;
    let thousands = rest.first().and_then(|prefix| b"KMG".find_byte(*prefix)).map_or(0, |at| at + 1);
    count.checked_mul(1000u64.pow(thousands as u32))
}

/// Two known titles, so that a comment of the user's own is not taken for them.
fn is_titles(comment: &[u8]) -> bool {
    let words = comment.fields_with(|c| !c.is_ascii_alphabetic()).take(MAX_COLUMNS);
    let is_known =
        |word: &&[u8]| word.len() > 2 && TITLES.iter().any(|(title, _)| title.as_bytes().starts_with(word));
    let is_spaced = comment.contains_str("  ")
        || comment.iter().any(|byte| !byte.is_ascii_alphanumeric() && *byte != b' ');
    is_spaced
        && (!comment.contains_str(": ") || comment.contains_str("Command:  Pid"))
        && words.filter(is_known).count() >= 2
}

/// Each run of dots starts a column.
fn ruled<'a>(titles: &'a [u8], ruler: &[u8]) -> (Vec<&'a [u8]>, Cuts) {
    let starts = ruler.find_iter(" .").map(|gap| gap + 1).skip(1).take(MAX_COLUMNS);
    let cuts = Cuts::Offsets(starts.collect());
    if let Some(cells) = cuts.cells(titles, MAX_COLUMNS + 1)
        && cells.iter().all(|cell| !cell.trim_ascii().is_empty())
    {
        return (cells, cuts);
    }
    // Old perf: the titles give only the order.
    let mut cells = Vec::new();
    let mut rest = titles.trim_ascii();
    while !rest.is_empty() && cells.len() <= MAX_COLUMNS {
        let known = TITLES.iter().rfind(|(title, _)| rest.starts_with(title.as_bytes()));
        let (title, after) =
            rest.split_at(known.map_or(rest.find("  ").unwrap_or(rest.len()), |(title, _)| title.len()));
        cells.push(title);
        rest = after.trim_ascii_start();
    }
    (cells, Cuts::Blanks)
}

/// With `-t` there is no ruler, and the separator follows the first title.
fn separated(titles: &[u8]) -> Option<(Vec<&[u8]>, Cuts)> {
    let (_, rest) = split_while(titles.trim_ascii_start(), |byte| byte.is_ascii_alphabetic());
    let (separator, _) = split_while(shared::base::scan::skip_spaces(rest), |byte| {
        byte != b' ' && !byte.is_ascii_alphabetic()
    });
    let cells = || titles.split_str(separator).take(MAX_COLUMNS + 1).collect();
    (!separator.is_empty()).then(|| (cells(), Cuts::Separator(separator.to_vec())))
}
