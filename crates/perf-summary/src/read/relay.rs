//! Lets one thread sum up what another is still parsing.

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};

use anyhow::{Context, Result};

use shared::base::parallel::{self, Thread};

/// A small input is done before a thread would have paid for itself.
const BATCHES_WITHOUT_A_THREAD: usize = 2;
const BATCHES_AHEAD: usize = 4;

/// Applies batches to a state, in order: the first few at once, the rest on a thread of their own
/// if one can be started.
pub struct Relay<State, Batch> {
    apply: fn(&mut State, &Batch) -> Result<()>,
    batches: usize,
    /// `None` once an error has been returned.
    place: Option<Place<State, Batch>>,
}

enum Place<State, Batch> {
    Here(State),
    Away(Worker<State, Batch>),
}

struct Worker<State, Batch> {
    sender: SyncSender<Batch>,
    used: Receiver<Batch>,
    thread: Thread<Result<State>>,
}

impl<State: Send + 'static, Batch: Default + Send + 'static> Relay<State, Batch> {
    pub fn new(state: State, apply: fn(&mut State, &Batch) -> Result<()>) -> Self {
        Self { apply, batches: 0, place: Some(Place::Here(state)) }
    }

    /// Leaves a used batch in `batch`, for the caller to clear: fresh memory would cost page faults.
    /// An error may be that of an earlier batch.
    pub fn send(&mut self, batch: &mut Batch) -> Result<()> {
        self.batches += 1;
        let place = match self.place.take().context(FAILED)? {
            Place::Here(state) if self.batches == BATCHES_WITHOUT_A_THREAD + 1 => self.move_away(state),
            place => place,
        };
        let worker = match place {
            Place::Here(mut state) => {
                (self.apply)(&mut state, batch)?;
                self.place = Some(Place::Here(state));
                return Ok(());
            }
            Place::Away(worker) => worker,
        };
        let used = worker.used.try_recv().unwrap_or_default();
        if worker.sender.send(std::mem::replace(batch, used)).is_err() {
            return worker.thread.join().map(drop);
        }
        self.place = Some(Place::Away(worker));
        Ok(())
    }

    fn move_away(&self, state: State) -> Place<State, Batch> {
        let ((sender, batches), (give_back, used), apply) =
            (sync_channel(BATCHES_AHEAD), channel(), self.apply);
        let thread = parallel::spawn(state, move |mut state| {
            for batch in batches {
                apply(&mut state, &batch)?;
                // After the last batch, nobody wants them back.
                let _ = give_back.send(batch);
            }
            Ok(state)
        });
        thread.map_or_else(Place::Here, |thread| Place::Away(Worker { sender, used, thread }))
    }

    /// The state after every batch.
    pub fn finish(self) -> Result<State> {
        match self.place.context(FAILED)? {
            Place::Here(state) => Ok(state),
            Place::Away(Worker { sender, thread, .. }) => {
                drop(sender);
                thread.join()
            }
        }
    }
}

const FAILED: &str = "summing the rows has failed";

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::Relay;

    #[test]
    fn a_relay_keeps_the_order_and_reports_errors() {
        let run = |batches: u32| {
            let mut relay = Relay::new(Vec::new(), |seen: &mut Vec<u32>, batch: &u32| {
                ensure!(*batch != 50, "fifty");
                seen.push(*batch);
                Ok(())
            });
            (0..batches).try_for_each(|mut batch| relay.send(&mut batch))?;
            relay.finish()
        };
        assert_eq!(run(50).unwrap(), (0..50).collect::<Vec<_>>());
        for batches in [51, 500] {
            assert_eq!(run(batches).unwrap_err().to_string(), "fifty");
        }
    }
}
