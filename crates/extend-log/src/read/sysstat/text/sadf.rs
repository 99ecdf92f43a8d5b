//! `bench;60;2026-03-04 10:00:00 UTC;0;70.00;0.00;8.00;0.00;0.00;22.00`
//!
//! The lines of `sadf -d`, each of which names its host, length and date.

use bstr::ByteSlice;
use shared::base::scan::integer;
use shared::io::input::Ending;

use super::IDLE_COLUMN;
use super::line::{self, Cpu, Row};
use crate::model::sample::Sample;
use crate::model::stamp::{Day, Since, Stamp};
use crate::read::sysstat::{MAX_METRICS, clock};

/// `# hostname;interval;timestamp;CPU;%user;%nice;%system;%iowait;%steal;%idle`
pub struct Heading {
    /// A spreadsheet may have saved the file with commas or tabs.
    separator: u8,
    /// Empty for another of sadf's tables.
    metrics: Vec<String>,
}

/// A line that begins as a row of load.
pub struct Line<'a> {
    pub row: Row<'a>,
    pub is_whole: bool,
    host: &'a [u8],
    length: u32,
}

impl Heading {
    pub fn parse(line: &str) -> Option<Self> {
        let (_, rest) = line.split_once("# hostname")?;
        let separator = rest.trim_start_matches('"').bytes().next()?;
        let names: Vec<&str> = fields(rest.as_bytes(), separator).skip(1).flat_map(str::from_utf8).collect();
        let metrics = match names.strip_prefix(&["interval", "timestamp"])? {
            ["CPU", names @ ..] if names.contains(&IDLE_COLUMN) && names.len() <= MAX_METRICS => {
                names.iter().map(|name| line::metric_name(name.strip_prefix('%')?)).collect()
            }
            _ => None,
        };
        Some(Self { separator, metrics: metrics.unwrap_or_default() })
    }

    /// The percentages go to `percents`. A restart or a comment has the length -1, and is no row.
    pub fn line<'a>(&self, text: &'a [u8], ending: Ending, percents: &mut Vec<f64>) -> Option<Line<'a>> {
        let mut fields = fields(text, self.separator).filter(|_| !self.metrics.is_empty());
        let (host, length, label) =
            (fields.next()?, integer(fields.next()?)?.try_into().ok()?, fields.next()?);
        let cpu = match fields.next()? {
            b"-1" => Cpu::All,
            word => line::cpu(word)?,
        };
        percents.clear();
        percents.extend(fields.clone().map_while(line::number));
        // sadf prints two decimals. A spreadsheet may drop zeros, but then a newline shows that the row is whole.
        let decimals = |word: &[u8]| word.rfind_byteset(".,").map(|point| word.len() - point);
        let has_all_digits = ending == Ending::Newline || fields.last().and_then(decimals) == Some(3);
        let is_whole = percents.len() == self.metrics.len() && has_all_digits;
        Some(Line { row: Row { label, cpu }, is_whole, host, length })
    }

    /// Whether a last line without a newline may be the start of a row. Prose has spaces before any separator.
    pub fn may_become_a_row(&self, text: &[u8]) -> bool {
        let mut fields = fields(text, self.separator);
        !self.metrics.is_empty()
            && fields.next().is_some_and(|host| !host.contains(&b' '))
            && fields.next().is_none_or(|length| length != b"-1")
    }
}

impl Line<'_> {
    /// The sample that this row begins. Its time is in UTC, in a zone that it names or, with `-U`, in Unix seconds.
    pub fn begin_sample(&self, timestamp: String, heading: &Heading, host_cpus: Option<u32>) -> Sample {
        let date = timestamp.split_once(' ').and_then(|(date, _)| date.parse().ok());
        let day = date.map_or(Day::Unknown, if timestamp.ends_with(" UTC") { Day::Utc } else { Day::Local });
        Sample {
            stamp: Stamp { day, time: clock::time(&timestamp), since: Since::SecondsBefore(self.length) },
            timestamp: Some(timestamp),
            host: Some(self.host.to_str_lossy().into_owned()),
            host_cpus,
            metrics: heading.metrics.clone(),
            ..Sample::default()
        }
    }
}

fn fields(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> + Clone {
    let all = line.split(move |&byte| byte == separator);
    all.map(|field| field.trim_with(|c| c == '"' || c.is_whitespace()))
}
