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
use super::frame::{Frame, UNKNOWN};
use super::heading::{Fields, Heading};
use super::{Collector, Origin, extras};
use crate::model::{Body, Columns, Loss, Measured, Sampling, Weight};
use crate::read::Request;
use crate::read::events::Choice;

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

/// Takes the text line by line.
#[derive(Default)]
pub struct Reader {
    collector: Collector,
    chain: Chain,
    sample: Option<Sample>,
    /// The text of a frame that only the next line explains, and its line number. The address in a heading
    /// is that of data if a stack follows, and a frame without a module is inlined if its source line says so.
    held: Vec<u8>,
    held_line: u64,
    /// Those that `--header` lists come first, as they do in `perf report`.
    events: IndexMap<Vec<u8>, Event, foldhash::fast::RandomState>,
    last_event: usize,
    /// Those of the first sample, which all others must have.
    fields: Option<Fields>,
    /// What any sample has had.
    columns: Columns,
    has_callers: bool,
    lost_samples: u64,
}

#[derive(Default)]
struct Event {
    /// `None` until the event has a sample.
    last_period: Option<u64>,
    has_other_periods: bool,
    has_stacks: bool,
    /// The header says that samples were taken in the kernel, but its frames were left out.
    lacks_kernel_frames: bool,
}

/// The sample that is being read.
struct Sample {
    line: u64,
    event: usize,
    thread: u32,
    has_thread: bool,
    period: Option<u64>,
    is_in_kernel: Option<bool>,
    fields: Fields,
    shape: Shape,
    /// The heading cannot be trusted, so the sample before lends its event and period.
    is_unreadable: bool,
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
    pub fn line(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        let is_indented = match line.text {
            [b'\t', ..] => true,
            [b' ', b' ', b' ', ..] => self.is_frame_without_tab(line.text),
            _ => false,
        };
        let Some(frame) = is_indented.then(|| Frame::parse(line.text, self.chain.last_path())).flatten()
        else {
            return self.other_line(line, warnings);
        };
        if self.shape() != Some(Shape::Stack) {
            self.begin_stack(frame, line, warnings)?;
        }
        self.release(false, line.at.file, warnings)?;
        if frame.path.is_empty() {
            self.hold(line.text, line);
            return Ok(());
        }
        self.push(frame)
    }

    #[inline(always)]
    fn shape(&self) -> Option<Shape> {
        self.sample.as_ref().map(|sample| sample.shape)
    }

    fn awaits_frames(&self) -> bool {
        let is_flat_file = self.fields.is_some() && !self.has_callers;
        !is_flat_file && matches!(self.shape(), Some(Shape::Heading | Shape::Stack))
    }

    /// An editor or a web page may have turned the tab before a frame into spaces. But perf also aligns
    /// the name on the right in a sample without a stack, and `dd` looks like an address.
    fn is_frame_without_tab(&self, text: &[u8]) -> bool {
        let is_next_heading = |sample: &Sample| {
            sample.shape == Shape::Heading
                && sample.fields != Fields::default()
                && Heading::parse(text).fields == sample.fields
        };
        self.awaits_frames() && !self.sample.as_ref().is_some_and(is_next_heading) && !extras::is_all(text)
    }

    fn begin_stack(&mut self, first: Frame<'_>, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        if self.sample.is_none() {
            // With `-F ip,sym`, the heading is an empty line.
            self.open(Heading::parse(b""), line, warnings)?;
        }
        self.held.clear();
        let Some(sample) = &mut self.sample else { return Ok(()) };
        sample.shape = Shape::Stack;
        match sample.is_in_kernel {
            Some(true) if !first.is_in_kernel() => self.chain.push(Frame::KERNEL, &mut self.collector),
            None if self.events[sample.event].lacks_kernel_frames => bail!(
                "{}: the stacks were recorded with --user-callchains, and nothing tells which samples were \
                 in the kernel; use perf script -F +misc, or pass the perf.data file",
                line.at.file
            ),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn push(&mut self, frame: Frame<'_>) -> Result<()> {
        if !self.columns.module {
            self.columns.module = !frame.path.is_empty() && !frame.is_inlined();
        }
        self.columns.function |= frame.has_symbol();
        self.chain.push(frame, &mut self.collector)
    }

    fn hold(&mut self, text: &[u8], line: Line<'_>) {
        text.clone_into(&mut self.held);
        self.held_line = line.at.line;
    }

    /// Adds the frame that was held back, if there is one.
    #[inline(always)]
    fn release(&mut self, is_inlined: bool, file: &str, warnings: &mut Warnings) -> Result<()> {
        if self.held.is_empty() { Ok(()) } else { self.push_held(is_inlined, file, warnings) }
    }

    #[inline(never)]
    fn push_held(&mut self, is_inlined: bool, file: &str, warnings: &mut Warnings) -> Result<()> {
        let mut text = std::mem::take(&mut self.held);
        match Frame::parse(&text, self.chain.last_path()) {
            Some(frame) if is_inlined => self.push(frame.inlined())?,
            Some(frame) if !(self.columns.module && frame.path.is_empty()) => self.push(frame)?,
            _ => self.push_unreadable(
                Line { text: &text, at: Location { file, line: self.held_line } },
                warnings,
            )?,
        }
        text.clear();
        self.held = text;
        Ok(())
    }

    #[cold]
    fn push_unreadable(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        warn_of_unreadable(line, warnings);
        self.chain.push(Frame::UNREADABLE, &mut self.collector)
    }

    fn other_line(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        let (text, file) = (line.text, line.at.file);
        if text.trim_ascii().is_empty() {
            return self.close(file, warnings);
        }
        if text == b"#" || text.starts_with(b"# ") || extras::is_source_code(text) {
            let name = text.strip_prefix(b"# event : name = ").and_then(|rest| rest.split_once_str(", "));
            if let Some((name, settings)) = name {
                let event = self.event(name);
                self.events[event].lacks_kernel_frames = settings
                    .contains_str("exclude_callchain_kernel = 1")
                    && !settings.contains_str("exclude_kernel = 1");
            }
            return Ok(());
        }
        if let Some(is_inlined) = extras::source_line(text) {
            let is_stack = self.shape() == Some(Shape::Stack);
            return if is_stack { self.release(is_inlined, file, warnings) } else { Ok(()) };
        }
        if let Some(at) = SIDE_RECORD.find(text) {
            let lost = text[at..].strip_prefix(b"PERF_RECORD_LOST lost ").and_then(leading_integer);
            self.lost_samples = self.lost_samples.saturating_add(lost.map_or(0, |(count, _)| count));
            return self.close(file, warnings);
        }
        let heading = Heading::parse(text);
        if self.awaits_frames() {
            if extras::is_all(text) {
                return self.close(file, warnings);
            }
            if text[0] == b'\t' || !self.fits(heading.fields) {
                self.release(false, file, warnings)?;
                return self.push_unreadable(line, warnings);
            }
        }
        self.close(file, warnings)?;
        self.open(heading, line, warnings)
    }

    fn fits(&self, fields: Fields) -> bool {
        self.fields.is_none_or(|usual| usual == fields)
    }

    fn event(&mut self, name: &[u8]) -> usize {
        let known = self.events.get_index_of(name);
        known.unwrap_or_else(|| self.events.insert_full(name.to_vec(), Event::default()).0)
    }

    fn open(&mut self, heading: Heading<'_>, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        self.chain.start(&mut self.collector);
        let is_unreadable = !self.fits(heading.fields);
        if is_unreadable {
            warn_of_unreadable(line, warnings);
        }
        self.hold(heading.frame.unwrap_or_default(), line);
        self.sample = Some(Sample {
            line: line.at.line,
            event: self.event(heading.event.unwrap_or_default()),
            thread: self.collector.threads.id(heading.thread)?,
            has_thread: !heading.thread.is_empty(),
            period: heading.period,
            is_in_kernel: heading.is_in_kernel,
            fields: heading.fields,
            shape: match heading.frame {
                Some(_) => Shape::Flat,
                None if heading.is_unmistakable() => Shape::Heading,
                None => Shape::Doubtful,
            },
            is_unreadable,
        });
        Ok(())
    }

    fn close(&mut self, file: &str, warnings: &mut Warnings) -> Result<()> {
        let Some(mut sample) = self.sample.take() else { return Ok(()) };
        let at = Location { file, line: sample.line };
        if sample.shape == Shape::Doubtful || sample.is_unreadable && self.fields.is_none() {
            // Above the first sample it is a title, or what the program printed.
            if self.fields.is_some() && !sample.is_unreadable {
                warnings.add("damaged samples", format_args!("{at}: this line is no sample, and is skipped"));
            }
            return Ok(());
        }
        if sample.is_unreadable {
            if self.events[sample.event].last_period.is_none() {
                sample.event = self.last_event;
            }
            sample.thread = self.collector.threads.id(if self.columns.thread { UNKNOWN } else { b"" })?;
            sample.period = self.events[sample.event].last_period;
        } else {
            self.fields = Some(sample.fields);
            self.columns.thread |= sample.has_thread;
        }
        if sample.shape == Shape::Flat && self.events[sample.event].has_stacks {
            // The stack is empty, and the heading's address was that of data.
            self.held.clear();
        }
        self.release(false, file, warnings)?;

        let (event, period) = (&mut self.events[sample.event], sample.period.unwrap_or_default());
        event.has_other_periods |= event.last_period.replace(period).is_some_and(|last| last != period);
        event.has_stacks |= sample.shape == Shape::Stack;
        self.has_callers |= event.has_stacks;
        self.last_event = sample.event;
        let origin =
            Origin { event: sample.event, thread: sample.thread, own: self.chain.end(&mut self.collector)? };
        self.collector.add(origin, Weight { samples: 1, share: 0, period }, at)
    }

    /// No blank line shows that the last sample is whole, but its last frame may.
    fn close_last(&mut self, ending: Ending, file: &str, warnings: &mut Warnings) -> Result<()> {
        let (Some(shape), is_line_whole) = (self.shape(), ending == Ending::Newline) else { return Ok(()) };
        let is_whole = match shape {
            Shape::Doubtful | Shape::Heading => is_line_whole && !self.has_callers,
            Shape::Flat => {
                is_line_whole || Frame::parse(&self.held, b"").is_some_and(|frame| !frame.path.is_empty())
            }
            Shape::Stack => {
                self.release(false, file, warnings)?;
                !self.chain.is_within_function() && self.collector.ends_in_usual_root()?
            }
        };
        if let Some(sample) = self.sample.as_mut().filter(|_| !is_whole) {
            let fate = match shape {
                Shape::Doubtful => "is skipped",
                Shape::Stack if is_line_whole => "may lack its outer frames",
                _ => {
                    sample.is_unreadable |= shape == Shape::Heading && !is_line_whole;
                    self.held.clear();
                    self.chain.start(&mut self.collector);
                    "counts as [unknown]"
                }
            };
            let message = format_args!(
                "{file}:{}: the file ends within this sample, which {fate}; was it cut?",
                sample.line
            );
            warnings.add("cut files", message);
        }
        self.close(file, warnings)
    }

    /// Like [`read`] for the lines so far, which must end with a whole sample. A run may be too short to have any.
    pub fn finish_or_empty(
        mut self,
        file: &str,
        request: Request<'_>,
        warnings: &mut Warnings,
    ) -> Result<Measured> {
        self.close(file, warnings)?;
        if self.fields.is_some() {
            return self.finish(file, request, warnings);
        }
        let columns = Columns {
            samples: true,
            period: true,
            thread: true,
            module: true,
            function: true,
            ..Columns::default()
        };
        let (stacks, total) = self.collector.finish(&[], columns, true)?;
        let sampling = Sampling {
            events: 1,
            event_count: Some(0),
            all_samples: Some(0),
            has_even_periods: true,
            ..Sampling::default()
        };
        Ok(Measured { sampling, columns, total, body: Body::Stacks(stacks) })
    }

    fn finish(self, file: &str, request: Request<'_>, warnings: &mut Warnings) -> Result<Measured> {
        let sampled = self.events.iter().enumerate().filter(|(_, (_, event))| event.last_period.is_some());
        let (ids, names): (Vec<usize>, Vec<String>) =
            sampled.map(|(id, (name, _))| (id, name.to_str_lossy().into_owned())).unzip();
        let Some((_, best)) = request.choose(&names).filter(|_| !ids.is_empty()) else {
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
        let (ids, chosen): (Vec<usize>, Vec<String>) = (0..ids.len())
            .filter(|&at| at == best || request.adds(&names[best], &names[at]))
            .map(|at| (ids[at], names[at].clone()))
            .unzip();
        let is_even = |&id: &usize| {
            !self.events[id].has_other_periods
                && self.events[id].last_period == self.events[ids[0]].last_period
        };
        let has_even_periods = ids.iter().all(is_even);
        let columns = Columns { samples: true, ..self.columns };
        let (stacks, total) = self.collector.finish(&ids, columns, self.has_callers)?;
        // A tracepoint may have no period where the event beside it has one.
        let columns = Columns { period: total.period > 0, ..columns };
        let mut sampling = Sampling {
            event_count: columns.period.then_some(total.period),
            all_samples: Some(total.samples),
            has_even_periods,
            loss: Loss { samples: self.lost_samples, chunks: 0 },
            ..Sampling::default()
        };
        Choice { count: names.len(), names, chosen }.note(&mut sampling, file, request, warnings);
        Ok(Measured { sampling, columns, total, body: Body::Stacks(stacks) })
    }
}

#[cold]
fn warn_of_unreadable(line: Line<'_>, warnings: &mut Warnings) {
    let text = excerpt(line.text.trim_ascii());
    let message = format_args!("{}: cannot read '{text}'; in a sample, [unknown] takes its place", line.at);
    warnings.add("damaged samples", message);
}
