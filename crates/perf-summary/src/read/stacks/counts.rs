//! Counts equal stacks on a second thread, since each look-up in so large a table waits for memory.

use anyhow::Result;
use foldhash::fast::RandomState;
use indexmap::{Equivalent, IndexMap};

use crate::model::{FrameId, Weight};
use crate::read::relay::Relay;

const BATCH_FRAMES: usize = 32 << 10;

/// What tells stacks apart beside their frames.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    pub event: usize,
    pub thread: u32,
    pub own: FrameId,
}

pub type Weights = IndexMap<(Origin, Box<[FrameId]>), Weight, RandomState>;

pub struct Counts {
    batch: Batch,
    weights: Relay<Weights, Batch>,
}

#[derive(Default)]
struct Batch {
    /// Each with its depth.
    stacks: Vec<(Origin, Weight, usize)>,
    frames: Vec<FrameId>,
}

/// Finds a stack without a copy of its frames.
#[derive(Hash)]
struct Probe<'a>(Origin, &'a [FrameId]);

impl Equivalent<(Origin, Box<[FrameId]>)> for Probe<'_> {
    fn equivalent(&self, (origin, frames): &(Origin, Box<[FrameId]>)) -> bool {
        self.0 == *origin && *self.1 == **frames
    }
}

impl Default for Counts {
    fn default() -> Self {
        Self::from(Weights::default())
    }
}

impl From<Weights> for Counts {
    fn from(weights: Weights) -> Self {
        Self { batch: Batch::default(), weights: Relay::new(weights, count) }
    }
}

impl Counts {
    pub fn add(&mut self, origin: Origin, frames: &[FrameId], weight: Weight) -> Result<()> {
        self.batch.stacks.push((origin, weight, frames.len()));
        self.batch.frames.extend(frames);
        if self.batch.frames.len() >= BATCH_FRAMES {
            self.weights.send(&mut self.batch)?;
            self.batch.stacks.clear();
            self.batch.frames.clear();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Weights> {
        let mut weights = self.weights.finish()?;
        count(&mut weights, &self.batch)?;
        Ok(weights)
    }
}

fn count(weights: &mut Weights, batch: &Batch) -> Result<()> {
    let mut rest = &batch.frames[..];
    for &(origin, weight, depth) in &batch.stacks {
        let frames;
        (frames, rest) = rest.split_at(depth);
        match weights.get_mut(&Probe(origin, frames)) {
            Some(sum) => *sum += weight,
            None => _ = weights.insert((origin, frames.into()), weight),
        }
    }
    Ok(())
}
