//! The text of `perf script`: for each sample a heading, its frames from the innermost, and a blank line.
//!
//! ```text
//! server   530  1915.653605:    1001001 cpu-clock:pppH:
//!             11ed checksum+0x23 (/opt/app/server)
//!             13bf main+0x4c (/opt/app/server)
//! ```

use std::sync::LazyLock;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use indexmap::IndexMap;
use memchr::memmem::Finder;
use shared::base::Warnings;
use shared::base::scan::leading_integer;
use shared::base::text::{excerpt, list};
use shared::io::input::{Ending, Input, Line, Location};

use super::chain::Chain;
use super::frame::{Frame, is_source_line};
use super::heading::{Fields, Heading};
use super::{Collector, Origin};
use crate::model::{Body, Columns, Loss, Measured, Sampling, Weight};
use crate::read::Request;

/// What `--show-lost-events` and its like add between the samples.
static SIDE_RECORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("PERF_RECORD_"));

pub fn is_part_of_sample(line: &[u8]) -> bool {
    let is_frame = line.starts_with(b"\t ") || line.starts_with(b"\tffff");
    is_frame && Frame::parse(line, b"").is_some() || Heading::parse(line).is_unmistakable()
}

pub fn read(mut input: Input<'_>, request: Request<'_>, warnings: &mut Warnings) -> Result<Measured> {
    let mut reader = Reader::default();
    let mut last_ending = Ending::Newline;
    while let Some((line, ending)) = input.next_line_and_ending()? {
        last_ending = ending;
        // The indentation of a frame that was cut off does not end its stack.
        if ending == Ending::Newline || !line.text.trim_ascii().is_empty() {
            reader.line(line, warnings)?;
        }
    }
    reader.close_last(last_ending, input.name(), warnings)?;
    reader.finish(input.name(), request, warnings)
}

#[derive(Default)]
struct Reader {
    collector: Collector,
    chain: Chain,
    sample: Option<Sample>,
    /// Each with whether it has samples. Those that `--header` lists come first, as they do in `perf report`.
    events: IndexMap<Vec<u8>, bool, foldhash::fast::RandomState>,
    /// Those of the first sample, which all others must have.
    fields: Option<Fields>,
    /// What any sample has had.
    columns: Columns,
    has_callers: bool,
    lost_samples: u64,
}

/// The sample that is being read.
struct Sample {
    line: u64,
    event: usize,
    thread: u32,
    has_thread: bool,
    period: Option<u64>,
    fields: Fields,
    shape: Shape,
    /// Already warned of, and not to be counted.
    is_damaged: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Text that is a heading only if frames follow.
    Doubtful,
    Heading,
    /// The heading ended in the one frame.
    Flat,
    Stack,
}

impl Reader {
    #[inline(always)]
    fn line(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        // An editor or a web page may have turned the tab before a frame into spaces.
        let is_indented = match line.text {
            [b'\t', ..] => true,
            [b' ', b' ', b' ', ..] => self.awaits_frames(),
            _ => false,
        };
        let Some(frame) = is_indented.then(|| Frame::parse(line.text, self.chain.last_path())).flatten()
        else {
            return self.other_line(line, warnings);
        };
        if self.sample.is_none() {
            // With `-F ip,sym`, the heading is an empty line.
            self.open(Heading::parse(b""), line, warnings)?;
        }
        self.frame(frame, Shape::Stack, line, warnings)
    }

    fn awaits_frames(&self) -> bool {
        // perf aligns the name on the right in a sample without a stack, and `dd` looks like an address.
        let is_flat_file = self.fields.is_some() && !self.has_callers;
        !is_flat_file
            && self
                .sample
                .as_ref()
                .is_some_and(|sample| matches!(sample.shape, Shape::Heading | Shape::Stack))
    }

    #[inline(always)]
    fn frame(
        &mut self,
        frame: Frame<'_>,
        shape: Shape,
        line: Line<'_>,
        warnings: &mut Warnings,
    ) -> Result<()> {
        if self.columns.module && frame.path.is_empty() {
            self.reject(line, warnings);
        }
        self.columns.module |= !frame.path.is_empty();
        self.columns.function |= frame.has_symbol();
        self.sample.iter_mut().for_each(|sample| sample.shape = shape);
        self.chain.push(frame, &mut self.collector)
    }

    fn other_line(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        let text = line.text;
        if text.trim_ascii().is_empty() {
            return self.close(line.at.file, warnings);
        }
        if text == b"#" || text.starts_with(b"# ") || is_source_line(text) {
            let name = text.strip_prefix(b"# event : name = ").and_then(|rest| rest.split_once_str(", "));
            if let Some((name, _)) = name {
                self.event(name);
            }
            return Ok(());
        }
        if let Some(at) = SIDE_RECORD.find(text) {
            let lost = text[at..].strip_prefix(b"PERF_RECORD_LOST lost ").and_then(leading_integer);
            self.lost_samples = self.lost_samples.saturating_add(lost.map_or(0, |(count, _)| count));
            return self.close(line.at.file, warnings);
        }
        let heading = Heading::parse(text);
        if self.awaits_frames() && (text[0] == b'\t' || !self.fits(heading.fields)) {
            self.reject(line, warnings);
            return Ok(());
        }
        self.close(line.at.file, warnings)?;
        self.open(heading, line, warnings)?;
        match heading.frame.and_then(|text| Frame::parse(text, self.chain.last_path())) {
            Some(frame) => self.frame(frame, Shape::Flat, line, warnings),
            None => Ok(()),
        }
    }

    fn fits(&self, fields: Fields) -> bool {
        self.fields.is_none_or(|usual| usual == fields)
    }

    fn event(&mut self, name: &[u8]) -> usize {
        self.events.get_index_of(name).unwrap_or_else(|| self.events.insert_full(name.to_vec(), false).0)
    }

    fn open(&mut self, heading: Heading<'_>, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        self.chain.start(&mut self.collector);
        self.sample = Some(Sample {
            line: line.at.line,
            event: self.event(heading.event.unwrap_or_default()),
            thread: self.collector.threads.id(heading.thread)?,
            has_thread: !heading.thread.is_empty(),
            period: heading.period,
            fields: heading.fields,
            shape: if heading.is_unmistakable() { Shape::Heading } else { Shape::Doubtful },
            is_damaged: false,
        });
        if !self.fits(heading.fields) {
            self.reject(line, warnings);
        }
        Ok(())
    }

    #[cold]
    fn reject(&mut self, line: Line<'_>, warnings: &mut Warnings) {
        if !self.sample.as_mut().is_some_and(|sample| std::mem::replace(&mut sample.is_damaged, true)) {
            let text = excerpt(line.text.trim_ascii());
            warnings.add(
                "damaged samples",
                format_args!("{}: cannot read '{text}'; its sample is skipped", line.at),
            );
        }
    }

    fn close(&mut self, file: &str, warnings: &mut Warnings) -> Result<()> {
        let Some(sample) = self.sample.take().filter(|sample| !sample.is_damaged) else { return Ok(()) };
        let at = Location { file, line: sample.line };
        if sample.shape == Shape::Doubtful {
            // Above the first sample it is a title, or what the program printed.
            if self.fields.is_some() {
                warnings.add("damaged samples", format_args!("{at}: this line is no sample, and is skipped"));
            }
            return Ok(());
        }
        self.fields = Some(sample.fields);
        self.events[sample.event] = true;
        self.has_callers |= sample.shape == Shape::Stack;
        self.columns.thread |= sample.has_thread;
        self.columns.period |= sample.period.is_some();
        let origin =
            Origin { event: sample.event, thread: sample.thread, own: self.chain.end(&mut self.collector)? };
        let weight = Weight { samples: 1, share: 0, period: sample.period.unwrap_or_default() };
        self.collector.add(origin, weight, at, warnings)
    }

    /// No blank line shows that the last sample is whole, but its last frame may.
    fn close_last(&mut self, ending: Ending, file: &str, warnings: &mut Warnings) -> Result<()> {
        let Some(sample) = self.sample.as_mut().filter(|sample| !sample.is_damaged) else { return Ok(()) };
        let is_line_whole = ending == Ending::Newline;
        let is_whole = match sample.shape {
            Shape::Doubtful | Shape::Heading => is_line_whole && !self.has_callers,
            Shape::Flat => is_line_whole || self.columns.module,
            Shape::Stack => !self.chain.is_within_function() && self.collector.ends_in_usual_root()?,
        };
        if !is_whole {
            sample.is_damaged = !is_line_whole || sample.shape != Shape::Stack;
            let fate = if sample.is_damaged { "is skipped" } else { "may lack its outer frames" };
            let message = format_args!(
                "{file}:{}: the file ends within this sample, which {fate}; was it cut?",
                sample.line
            );
            warnings.add("cut files", message);
        }
        self.close(file, warnings)
    }

    fn finish(self, file: &str, request: Request<'_>, warnings: &mut Warnings) -> Result<Measured> {
        let sampled = self.events.iter().enumerate().filter(|(_, (_, has_samples))| **has_samples);
        let (ids, names): (Vec<usize>, Vec<String>) =
            sampled.map(|(id, (name, _))| (id, name.to_str_lossy().into_owned())).unzip();
        let Some((fit, chosen)) = request.choose(names.iter()).filter(|_| !ids.is_empty()) else {
            match (request.event, &names[..]) {
                (None, _) | (_, []) => bail!("{file}: no whole sample of perf script; the profile is empty"),
                (_, [only]) if only.is_empty() => {
                    bail!("{file}: --event needs the field event of perf script -F")
                }
                (Some(wanted), _) => {
                    bail!("{file}: no samples of event {wanted}; the profile has {}", list(names))
                }
            }
        };
        request.warn_of_rivals(file, &names, names.len(), fit, warnings);
        let columns = Columns { samples: true, ..self.columns };
        let (stacks, total) = self.collector.finish(ids[chosen], columns, self.has_callers)?;
        let sampling = Sampling {
            event: Some(names[chosen].clone()).filter(|name| !name.is_empty()),
            events: names.len(),
            event_count: Some(total.period).filter(|&count| count > 0),
            loss: Loss { samples: self.lost_samples, chunks: 0 },
            ..Sampling::default()
        };
        Ok(Measured { sampling, columns, total, body: Body::Stacks(stacks) })
    }
}
