//! Reads call stacks, in memory that follows the number of different stacks and not of samples.

mod chain;
mod counts;
mod extras;
pub mod folded;
mod frame;
mod heading;
pub mod script;
mod words;

use anyhow::{Context, Result};

use shared::io::input::Location;

use self::counts::{Counts, Origin};
use super::names::Names;
use crate::model::{Columns, FrameId, Function, Stack, Stacks, Weight};

/// The stack that is being read, and all before it.
#[derive(Default)]
struct Collector {
    threads: Names,
    modules: Names,
    /// Owned by a module.
    functions: Names,
    /// Innermost first.
    frames: Vec<FrameId>,
    counts: Counts,
    /// Of all events, so that no other sum can overflow.
    total: Weight,
}

impl Collector {
    /// Adds the caller of the frames so far.
    #[inline(always)]
    fn push_frame(&mut self, module: u32, name: &[u8]) -> Result<FrameId> {
        let frame = FrameId(self.functions.entry(module, name)?.0);
        self.frames.push(frame);
        Ok(frame)
    }

    /// Counts the frames so far as a stack.
    fn add(&mut self, origin: Origin, weight: Weight, at: Location<'_>) -> Result<()> {
        let total = self.total.checked_add(weight);
        self.total = total.with_context(|| format!("{at}: the counts add up to more than 64 bits hold"))?;
        self.counts.add(origin, &self.frames, weight)
    }

    /// Whether the outermost frame so far, like `_start`, has ended other stacks and never had a caller.
    fn ends_in_usual_root(&mut self) -> Result<bool> {
        let weights = std::mem::take(&mut self.counts).finish()?;
        let stacks = || weights.keys().filter_map(|(_, frames)| frames.split_last());
        let is_usual = |last| {
            stacks().any(|(root, _)| root == last) && !stacks().any(|(_, callees)| callees.contains(last))
        };
        let answer = self.frames.last().is_some_and(is_usual);
        self.counts = weights.into();
        Ok(answer)
    }

    /// The stacks of these events, and their total.
    fn finish(self, events: &[usize], columns: Columns, has_callers: bool) -> Result<(Stacks, Weight)> {
        let (threads, modules) = (self.threads.names(columns.thread), self.modules.names(columns.module));
        let function = |(module, name, _): (usize, _, _)| Function { module: modules[module].clone(), name };
        let functions = self.functions.entries(columns.function).map(function).collect();
        let stack = |((origin, mut frames), weight): ((Origin, Box<[FrameId]>), Weight)| {
            frames.reverse();
            Stack { thread: threads[origin.thread as usize].clone(), frames, own: origin.own, weight }
        };
        let stacks: Vec<Stack> = self
            .counts
            .finish()?
            .into_iter()
            .filter(|((origin, _), _)| events.contains(&origin.event))
            .map(stack)
            .collect();
        let total = stacks.iter().map(|stack| stack.weight).sum();
        Ok((Stacks { functions, stacks, has_callers }, total))
    }
}
