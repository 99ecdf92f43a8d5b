//! `20:33:32     all   58.29    0.00   23.62    0.00    0.00   18.09`
//!
//! Follows the text of mpstat, sar and `sadf -d` through its banners, restarts and tables.

mod gather;
mod line;
mod sadf;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::text::without_colour;
use shared::io::input::{Ending, Input};

use self::gather::{Closed, End, Gatherer};
use self::line::{Banner, Heading};
use super::{ENDS_INSIDE_A_SAMPLE, clock};
use crate::model::sample::Sample;
use crate::model::stamp::{Day, Since, Stamp, Time};

pub const IDLE_COLUMN: &str = "%idle";

#[derive(Default)]
pub struct Samples {
    table: Table,
    recording: Recording,
    gatherer: Gatherer,
    /// The file ends within the first words of a row.
    is_cut: bool,
    percents: Vec<f64>,
}

/// Whose rows come next.
#[derive(Default)]
enum Table {
    /// There has been no heading, or the last is damaged.
    #[default]
    Unknown,
    Load(Heading),
    Sadf(sadf::Heading),
    Other,
}

/// What one run of mpstat or sar has said so far.
#[derive(Default)]
struct Recording {
    number: u32,
    day: Day,
    host: Option<String>,
    host_cpus: Option<u32>,
    /// The stamp of the last heading or sample, at which the next sample begins.
    last_time: Option<Time>,
}

impl Samples {
    pub fn next(&mut self, input: &mut Input<'_>, warnings: &mut Warnings) -> Result<Option<Sample>> {
        while let Some((line, ending)) = input.next_line_and_ending()? {
            match self.read(&without_colour(line.text), line.at.line, ending) {
                None => {}
                Some(Closed::Whole(sample)) => return Ok(Some(sample)),
                Some(Closed::Incomplete { last_line }) => {
                    let file = line.at.file;
                    let message = format_args!(
                        "{file}:{last_line}: the sample is cut, or mixed with other output, and is skipped"
                    );
                    warnings.add("damaged samples", message);
                }
            }
        }
        let last_line = input.location().line - 1;
        let has_other_text = !self.is_cut && self.gatherer.has_other_text_up_to(last_line);
        match self.gatherer.end_table(if has_other_text { End::AfterOtherText } else { End::Abrupt }) {
            Some(Closed::Whole(sample)) => Ok(Some(sample)),
            None if !self.is_cut => Ok(None),
            _ => bail!("{}:{last_line}: {ENDS_INSIDE_A_SAMPLE}", input.name()),
        }
    }

    /// Returns the sample that this line ends.
    fn read(&mut self, text: &[u8], number: u64, ending: Ending) -> Option<Closed> {
        match &self.table {
            Table::Load(heading) => {
                let begin = |stamp| self.recording.begin_sample(stamp, heading);
                if let Some(row) = heading.row(text, &mut self.percents)
                    && line::has_all_digits(text, ending)
                {
                    return self.gatherer.add(row, Some(&self.percents), number, begin);
                }
                if let Some(row) = heading.broken_row(text) {
                    return self.gatherer.add(row, None, number, begin);
                }
                if line::ends_like_a_row(text) {
                    self.gatherer.note_stray(number);
                }
                self.is_cut = ending == Ending::EndOfInput && heading.may_become_a_row(text);
            }
            Table::Sadf(heading) => {
                if let Some(line) = heading.line(text, ending, &mut self.percents) {
                    let begin = |stamp| line.begin_sample(stamp, heading, self.recording.host_cpus);
                    return self.gatherer.add(
                        line.row,
                        line.is_whole.then_some(&self.percents),
                        number,
                        begin,
                    );
                }
                self.is_cut = ending == Ending::EndOfInput && heading.may_become_a_row(text);
            }
            Table::Unknown if line::is_aggregate_row(text) => {
                return Some(Closed::Incomplete { last_line: number });
            }
            Table::Unknown | Table::Other => {}
        }
        self.read_other_line(&text.to_str_lossy()).and_then(|end| self.gatherer.end_table(end))
    }

    /// Says whether, and how, the line ends the table before it.
    fn read_other_line(&mut self, text: &str) -> Option<End> {
        if let Some(heading) = sadf::Heading::parse(text) {
            self.table = Table::Sadf(heading);
        } else if let Some(heading) = Heading::parse(text) {
            self.recording.last_time = clock::time(&heading.label);
            self.table = Table::Load(heading);
        } else if let Some(banner) = Banner::parse(text) {
            self.recording = self.recording.next(banner);
            return Some(End::Abrupt);
        } else if text.contains("LINUX RESTART") || text.contains("LINUX-RESTART") {
            self.recording.host_cpus = line::cpu_count(text).or(self.recording.host_cpus);
            self.recording.last_time = None;
        } else if line::is_other_heading(text) {
            let is_damaged = text.contains("CPU") && text.contains(IDLE_COLUMN);
            self.table = if is_damaged { Table::Unknown } else { Table::Other };
            return Some(if is_damaged { End::Abrupt } else { End::Regular });
        } else {
            return None;
        }
        Some(End::Regular)
    }
}

impl Recording {
    fn next(&self, Banner { host, date, cpus }: Banner) -> Self {
        let number = self.number.wrapping_add(1);
        let day = date.map_or(Day::Unknown, |date| Day::Began { date, recording: number });
        Self { number, day, host: Some(host), host_cpus: cpus, last_time: None }
    }

    fn begin_sample(&mut self, timestamp: String, heading: &Heading) -> Sample {
        let time = clock::time(&timestamp);
        let since = std::mem::replace(&mut self.last_time, time).map_or(Since::Unknown, Since::Time);
        Sample {
            timestamp: Some(timestamp),
            stamp: Stamp { day: self.day, time, since },
            host: self.host.clone(),
            host_cpus: self.host_cpus,
            metrics: heading.metrics.clone(),
            ..Sample::default()
        }
    }
}
