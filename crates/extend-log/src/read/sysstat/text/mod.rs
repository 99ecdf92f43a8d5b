//! `20:33:32     all   58.29    0.00   23.62    0.00    0.00   18.09`
//!
//! Follows the text of mpstat and sar through its banners, restarts and tables.

mod gather;
mod line;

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
    Other,
}

/// What one run of mpstat or sar has said so far.
#[derive(Default)]
struct Recording {
    number: u32,
    day: Day,
    host_cpus: Option<u32>,
    /// The stamp of the last heading or sample, at which the next sample begins.
    last_time: Option<Time>,
    /// A sample of some length has come.
    has_interval: bool,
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
        match self.gatherer.end_table(End::Abrupt) {
            Some(Closed::Whole(sample)) => Ok(Some(sample)),
            None if !self.is_cut => Ok(None),
            _ => bail!("{}:{}: {ENDS_INSIDE_A_SAMPLE}", input.name(), input.location().line - 1),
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
            Table::Unknown if line::is_aggregate_row(text) => {
                return Some(Closed::Incomplete { last_line: number });
            }
            Table::Unknown | Table::Other => {}
        }
        self.read_other_line(&text.to_str_lossy()).and_then(|end| self.gatherer.end_table(end))
    }

    /// Says whether, and how, the line ends the table before it.
    fn read_other_line(&mut self, text: &str) -> Option<End> {
        if let Some(heading) = Heading::parse(text) {
            self.recording.last_time = clock::time(&heading.label);
            self.table = Table::Load(heading);
        } else if let Some(banner) = Banner::parse(text) {
            self.recording = self.recording.next(banner);
            return Some(End::Abrupt);
        } else if text.contains("LINUX RESTART") {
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
    fn next(&self, Banner { date, cpus }: Banner) -> Self {
        let number = self.number.wrapping_add(1);
        let day = date.map_or(Day::Unknown, |date| Day::Began { date, recording: number });
        Self { number, day, host_cpus: cpus, last_time: None, has_interval: false }
    }

    fn begin_sample(&mut self, timestamp: String, heading: &Heading) -> Sample {
        let time = clock::time(&timestamp);
        let since = match std::mem::replace(&mut self.last_time, time) {
            Some(before) if Some(before) == time && !self.has_interval => Since::Boot,
            before => before.map_or(Since::Unknown, Since::Time),
        };
        self.has_interval = since != Since::Boot;
        Sample {
            timestamp: Some(timestamp),
            stamp: Stamp { day: self.day, time, since },
            host_cpus: self.host_cpus,
            metrics: heading.metrics.clone(),
            ..Sample::default()
        }
    }
}
