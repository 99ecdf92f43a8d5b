//! `03:16:17 PM    0    1.50    0.00    0.50    0.00    0.00   98.00`
//!
//! What one line of mpstat's or sar's text is.

use bstr::ByteSlice;
use shared::base::scan::{drop_trailing_spaces, integer, leading_integer};
use shared::io::input::Ending;

use super::IDLE_COLUMN;
use crate::model::stamp::PrintedDate;
use crate::read::sysstat::{MAX_METRICS, clock};

/// With those named like `pswpin/s`, `%util` or `kbcached`, two columns of each of sysstat's other tables.
const OTHER_COLUMNS: &str = "CPU CPU0 MHz wghMHz INTR BUS idvendor FAN rpm degC inV \
                             dentunusd file-nr runq-sz plist-sz totsck tcpsck tcp6sck udp6sck";

/// `Linux 6.1.0 (host)  12/25/26  _x86_64_  (2 CPU)`; before sysstat 9 it ends with the date.
pub struct Banner {
    pub host: String,
    pub date: Option<PrintedDate>,
    pub cpus: Option<u32>,
}

impl Banner {
    pub fn parse(line: &str) -> Option<Self> {
        let (_, rest) = line.split_once("Linux ")?;
        let (_, rest) = rest.split_once(' ').filter(|(release, _)| release.starts_with(char::is_numeric))?;
        let (host, rest) = rest.strip_prefix('(')?.split_once(')')?;
        Some(Self {
            host: host.to_owned(),
            date: rest.split('_').next().and_then(clock::date),
            cpus: cpu_count(rest),
        })
    }
}

/// The number in a banner's or a restart's `(2 CPU)`.
pub fn cpu_count(line: &str) -> Option<u32> {
    line.rsplit_once(" CPU)")?.0.rsplit_once('(')?.1.parse().ok()
}

/// `03:16:15 PM  CPU    %usr   %nice    %sys %iowait  %steal   %idle`
pub struct Heading {
    /// The time at which the next sample began, or `Average:`.
    pub label: String,
    pub metrics: Vec<String>,
    /// `CORE SOCK NODE` of `mpstat -T`, which the aggregate row leaves blank.
    topology_columns: usize,
    /// Before sysstat 9, mpstat's last column is `intr/s`.
    has_interrupts: bool,
}

/// In the order of a sample's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cpu {
    All,
    Number(u16),
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// Its time, or `Average:`.
    pub label: &'a [u8],
    pub cpu: Cpu,
}

impl Heading {
    pub fn parse(line: &str) -> Option<Self> {
        let (label, columns) = line.rsplit_once("CPU")?;
        let columns: Vec<&str> = columns.split_whitespace().collect();
        let topology_columns =
            columns.iter().take_while(|name| ["CORE", "SOCK", "NODE"].contains(name)).count();
        let names = columns[topology_columns..].iter().map_while(|name| name.strip_prefix('%'));
        let metrics: Vec<String> = names.map_while(metric_name).collect();
        let (percentages, rest) = columns[topology_columns..].split_at(metrics.len());
        (percentages.contains(&IDLE_COLUMN) && metrics.len() <= MAX_METRICS).then(|| Self {
            label: label.trim().to_owned(),
            metrics,
            topology_columns,
            has_interrupts: rest == ["intr/s"],
        })
    }

    /// A whole row of this table, whose percentages go to `percents`.
    pub fn row<'a>(&self, line: &'a [u8], percents: &mut Vec<f64>) -> Option<Row<'a>> {
        percents.resize(self.metrics.len(), 0.0);
        self.read_row(line, percents).or_else(|| {
            // For a tickless CPU, `sar -u ALL` long printed one zero too few before the 100.00.
            percents[0] = 0.0;
            let row = self.read_row(line, &mut percents[1..])?;
            let (&idle, others) = percents.split_last()?;
            (idle == 100.0 && others.iter().all(|&percent| percent == 0.0)).then_some(row)
        })
    }

    /// From the right, since a label may have any number of words.
    fn read_row<'a>(&self, line: &'a [u8], percents: &mut [f64]) -> Option<Row<'a>> {
        let mut words = WordsFromTheRight(line.trim_ascii_end());
        if self.has_interrupts {
            number(words.next()?)?;
        }
        for percent in percents.iter_mut().rev() {
            *percent = number(words.next()?)?;
        }
        let cpu = match words.next()? {
            b"all" => Cpu::All,
            word if self.topology_columns == 0 => cpu(word)?,
            _ => cpu(words.nth(self.topology_columns - 1)?)?,
        };
        let label = words.0.trim_ascii();
        // vmstat's rows are numbers throughout.
        let is_numbers =
            label.iter().all(|&byte| byte.is_ascii_digit() || byte == b' ') && label.contains(&b' ');
        (!is_numbers).then_some(Row { label, cpu })
    }

    /// Of a line that is no whole row, whether it begins as one, up to the first percentage.
    pub fn broken_row<'a>(&self, line: &'a [u8]) -> Option<Row<'a>> {
        let mut rest = line.trim_ascii_start();
        for _ in self.label.split_ascii_whitespace() {
            rest = rest[rest.find_byteset(" \t")?..].trim_ascii_start();
        }
        let label = line[..line.len() - rest.len()].trim_ascii();
        let mut words = rest.fields_with(char::is_whitespace);
        let cpu = cpu(words.next()?)?;
        let first = words.nth(if cpu == Cpu::All { 0 } else { self.topology_columns })?;
        let is_row =
            matches!(leading_integer(first)?.1, [b'.' | b',', ..]) && clock::is_stamp(&label.to_str_lossy());
        // The next recording's banner follows a killed one's last row on the same line.
        (is_row && Banner::parse(&line.to_str_lossy()).is_none()).then_some(Row { label, cpu })
    }

    /// Whether a cut line has no more than the start of a stamp, a CPU and digits.
    pub fn may_become_a_row(&self, line: &[u8]) -> bool {
        let mut after_label =
            line.fields_with(char::is_whitespace).skip(self.label.split_ascii_whitespace().count());
        line.first().is_some_and(u8::is_ascii_digit)
            && after_label.all(|word| b"all".starts_with(word) || integer(word).is_some())
    }
}

pub fn metric_name(name: &str) -> Option<String> {
    match name {
        "user" => Some("usr".to_owned()),
        "system" => Some("sys".to_owned()),
        _ => name.bytes().all(|byte| byte.is_ascii_alphanumeric()).then(|| name.to_owned()),
    }
}

pub fn cpu(word: &[u8]) -> Option<Cpu> {
    if word == b"all" { Some(Cpu::All) } else { integer(word)?.try_into().ok().map(Cpu::Number) }
}

/// `03:16:15 PM  CPU    intr/s`, which ends the table of CPU load.
pub fn is_other_heading(line: &str) -> bool {
    let is_column = |word: &&str| {
        word.ends_with("/s")
            || word.starts_with('%')
            || word.starts_with("kb")
            || OTHER_COLUMNS.split(' ').any(|name| name == *word)
    };
    if WordsFromTheRight(line.trim_end().as_bytes()).next().and_then(number).is_some() {
        return false;
    }
    let words: Vec<&str> = line.split_whitespace().collect();
    let (label, columns) = words.split_at(words.iter().position(is_column).unwrap_or(words.len()));
    // A harness's `12:00:01 read 80 MB/s wrote 20 MB/s` has numbers among them.
    (columns.iter().copied().filter(is_column).count() >= 2 || columns == ["INTR", "all"])
        && columns.iter().all(|word| number(word.as_bytes()).is_none())
        && clock::is_stamp(&label.join(" "))
}

/// Whether the line may be what is left of a row that another program wrote into.
pub fn ends_like_a_row(line: &[u8]) -> bool {
    WordsFromTheRight(line.trim_ascii_end()).map_while(number).nth(2).is_some()
}

/// Whether this is the row `all` of a sample, whatever its columns.
pub fn is_aggregate_row(line: &[u8]) -> bool {
    line.split_once_str(" all ")
        .is_some_and(|(label, rest)| ends_like_a_row(rest) && clock::is_stamp(label.to_str_lossy().trim()))
}

/// Whether a row's last number has as many decimals as the one before. With `--dec=0`, only a newline shows that it is whole.
pub fn has_all_digits(row: &[u8], ending: Ending) -> bool {
    let mut words = WordsFromTheRight(row.trim_ascii_end());
    let mut decimals = || words.next().and_then(|word| Some(word.len() - word.find_byteset(".,")?));
    let last = decimals();
    last == decimals() && (last.is_some() || ending == Ending::Newline)
}

struct WordsFromTheRight<'a>(&'a [u8]);

impl<'a> Iterator for WordsFromTheRight<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let start = self.0.iter().rposition(|&byte| byte <= b' ').map_or(0, |blank| blank + 1);
        let (rest, word) = self.0.split_at(start);
        self.0 = drop_trailing_spaces(rest).trim_ascii_end();
        (!word.is_empty()).then_some(word)
    }
}

/// `12.34`, `12,34`, `12` (`--dec=0`) or `12.3%` (`--human`). NaN for `nan` and `inf`.
#[inline(always)]
pub fn number(word: &[u8]) -> Option<f64> {
    const POWERS: [u64; 5] = [1, 10, 100, 1000, 10_000];
    let word = word.strip_suffix(b"%").unwrap_or(word);
    let (sign, unsigned) = word.strip_prefix(b"-").map_or((1.0, word), |unsigned| (-1.0, unsigned));
    let Some((whole, rest)) = leading_integer(unsigned) else {
        return matches!(unsigned, b"nan" | b"inf").then_some(f64::NAN);
    };
    let (decimals, scale) = match rest {
        [] => (0, 1),
        [b'.' | b',', digits @ ..] => (integer(digits)?, *POWERS.get(digits.len())?),
        _ => return None,
    };
    // One division of two exact values rounds as parsing the text would.
    Some(sign * (whole.checked_mul(scale)?.checked_add(decimals)? as f64 / scale as f64))
}
