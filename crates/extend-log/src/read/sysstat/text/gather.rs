//! Gathers rows into samples. Nothing marks the end of a sample in text, so one that may have lost
//! rows must have as many as the one before.

use bstr::ByteSlice;

use super::line::{Cpu, Row};
use crate::model::sample::Sample;
use crate::read::sysstat::clock;

/// The row `all` weighs the CPUs by their ticks, so it is not quite their mean.
const AGREEING_POINTS: f64 = 2.0;

/// A sample that has come to its end.
pub enum Closed {
    Whole(Sample),
    Incomplete { last_line: u64 },
}

/// What follows a sample's rows.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// More of the same recording.
    Regular,
    /// The end of the file or a new banner: the program may have been killed while it wrote.
    Abrupt,
    /// The end of the file, after blank lines or prose.
    AfterOtherText,
}

#[derive(Default)]
pub struct Gatherer {
    open: Option<Open>,
    /// The host's and the sample's number of CPUs, of the last whole sample.
    usual_cpus: Option<(Option<u32>, usize)>,
    /// The last row of the sample before the open one.
    closed_line: u64,
    /// The last line in this table that may be what is left of a row.
    stray_line: u64,
}

struct Open {
    sample: Sample,
    label: Vec<u8>,
    last_cpu: Cpu,
    last_line: u64,
    has_broken_row: bool,
    has_averages_after: bool,
}

impl Gatherer {
    /// A broken row has no `percents`. If the row begins a sample, `begin` makes that from its stamp,
    /// and the one before comes back.
    pub fn add(
        &mut self,
        Row { label, cpu }: Row<'_>,
        percents: Option<&[f64]>,
        line: u64,
        begin: impl FnOnce(String) -> Sample,
    ) -> Option<Closed> {
        let mut closed = None;
        let open = match &mut self.open {
            Some(open) if cpu > open.last_cpu && open.has_stamp(label) => open,
            Some(open) if cpu > open.last_cpu && !open.has_averages_after => {
                open.has_broken_row = true;
                open
            }
            _ if clock::is_stamp(&label.to_str_lossy()) => {
                closed = self.close(End::Regular);
                self.open.insert(Open::new(begin(label.to_str_lossy().into_owned()), label))
            }
            open => {
                // A row of averages, or one that lost its stamp.
                open.iter_mut().for_each(|open| open.has_averages_after = true);
                self.stray_line = line;
                return None;
            }
        };
        (open.last_cpu, open.last_line, open.has_averages_after) = (cpu, line, false);
        match (percents, cpu) {
            (None, _) => open.has_broken_row = true,
            (Some(percents), Cpu::All) => open.sample.aggregate = Some(percents.to_vec()),
            (Some(percents), Cpu::Number(_)) => open.sample.per_cpu.extend(percents),
        }
        closed
    }

    pub fn note_stray(&mut self, line: u64) {
        self.stray_line = line;
    }

    /// Whether lines that are no rows, nor what is left of any, have come since the open sample's last row.
    pub fn has_other_text_up_to(&self, line: u64) -> bool {
        self.open.as_ref().is_some_and(|open| line > open.last_line && self.stray_line < open.last_line)
    }

    pub fn end_table(&mut self, end: End) -> Option<Closed> {
        let closed = self.close(end);
        self.stray_line = 0;
        closed
    }

    fn close(&mut self, end: End) -> Option<Closed> {
        let Open { sample, last_line, has_broken_row, has_averages_after, .. } = self.open.take()?;
        let cpus = sample.cpus().len();
        let is_short = match self.usual_cpus {
            Some((host_cpus, usual)) if host_cpus == sample.host_cpus => cpus < usual,
            // Where nothing says how many CPUs there are, the row `all` shows whether these are all of them.
            _ if sample.host_cpus.is_none() && end == End::AfterOtherText => !rows_agree_with_all(&sample),
            _ => cpus > 0 && sample.host_cpus.is_none_or(|host| cpus < host as usize),
        };
        // Without a sign of damage, fewer rows mean `-P 0,1` or a CPU that went offline.
        let may_have_lost_rows =
            !has_averages_after && (end != End::Regular || self.stray_line > self.closed_line);
        self.closed_line = last_line;
        if has_broken_row || (is_short && may_have_lost_rows) {
            return Some(Closed::Incomplete { last_line });
        }
        self.usual_cpus = Some((sample.host_cpus, cpus));
        Some(Closed::Whole(sample))
    }
}

fn rows_agree_with_all(sample: &Sample) -> bool {
    let mean = |column: usize| sample.cpus().map(|row| row[column]).sum::<f64>() / sample.cpus().len() as f64;
    let mut all = sample.aggregate.iter().flatten().enumerate();
    sample.per_cpu.is_empty() || all.all(|(column, all)| (mean(column) - all).abs() <= AGREEING_POINTS)
}

impl Open {
    fn new(sample: Sample, label: &[u8]) -> Self {
        let label = label.to_vec();
        Self {
            sample,
            label,
            last_cpu: Cpu::All,
            last_line: 0,
            has_broken_row: false,
            has_averages_after: false,
        }
    }

    /// Only the time counts: a harness may have put its own text before it.
    fn has_stamp(&self, label: &[u8]) -> bool {
        let time = self.sample.stamp.time;
        label == self.label || (time.is_some() && clock::time(&label.to_str_lossy()) == time)
    }
}
