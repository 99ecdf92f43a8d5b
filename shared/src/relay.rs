//! Lets one thread sum up what another is still parsing.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};

/// A small input is done before a thread would have paid for itself.
const BATCHES_WITHOUT_A_THREAD: usize = 2;
const BATCHES_AHEAD: usize = 8;

/// Applies batches to a state, in order: the first few at once, the rest on a thread of their own.
pub struct Relay<State, Batch> {
    apply: fn(&mut State, &Batch) -> Result<()>,
    batches: usize,
    /// `None` once an error has been returned.
    place: Option<Place<State, Batch>>,
}

enum Place<State, Batch> {
    Here(State),
    Away(SyncSender<Batch>, JoinHandle<Result<State>>),
}

impl<State: Send + 'static, Batch: Send + 'static> Relay<State, Batch> {
    pub fn new(state: State, apply: fn(&mut State, &Batch) -> Result<()>) -> Self {
        Self { apply, batches: 0, place: Some(Place::Here(state)) }
    }

    /// An error may be that of an earlier batch.
    pub fn send(&mut self, batch: Batch) -> Result<()> {
        let apply = self.apply;
        self.batches += 1;
        let (sender, worker) = match self.place.take().context(FAILED)? {
            Place::Here(mut state) if self.batches <= BATCHES_WITHOUT_A_THREAD => {
                apply(&mut state, &batch)?;
                self.place = Some(Place::Here(state));
                return Ok(());
            }
            Place::Here(mut state) => {
                let (sender, batches) = sync_channel(BATCHES_AHEAD);
                let work =
                    move || batches.iter().try_for_each(|batch| apply(&mut state, &batch)).map(|()| state);
                (sender, thread::Builder::new().spawn(work)?)
            }
            Place::Away(sender, worker) => (sender, worker),
        };
        if sender.send(batch).is_err() {
            return worker.join().ok().context(FAILED)?.map(drop);
        }
        self.place = Some(Place::Away(sender, worker));
        Ok(())
    }

    /// The state after every batch.
    pub fn finish(self) -> Result<State> {
        match self.place.context(FAILED)? {
            Place::Here(state) => Ok(state),
            Place::Away(sender, worker) => {
                drop(sender);
                worker.join().ok().context(FAILED)?
            }
        }
    }
}

const FAILED: &str = "summing the rows has failed";

/// Pieces of text copied end to end, so that a batch can own them without an allocation for each.
#[derive(Debug, Default)]
pub struct Texts(Vec<u8>);

/// A piece of [`Texts`].
#[derive(Clone, Copy, Debug)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Texts {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    /// How many bytes are held. The caller keeps this below 4 GiB.
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn push(&mut self, text: &[u8]) -> Span {
        let start = self.0.len() as u32;
        if !text.is_empty() {
            self.0.extend_from_slice(text);
        }
        Span { start, end: self.0.len() as u32 }
    }

    #[inline(always)]
    pub fn get(&self, span: Span) -> &[u8] {
        &self.0[span.start as usize..span.end as usize]
    }
}
