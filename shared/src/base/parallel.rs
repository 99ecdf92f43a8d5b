//! Work spread over the cores, or done on one where no thread can be started (`ulimit -u`).

use std::hint::black_box;
use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread::{self, JoinHandle};

/// It takes no memory until it is used.
const HEAP_ROOM_BYTES: usize = 4 << 20;

/// The results of `work` for every item, in the items' order.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || {
        widen_heap();
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let mut results = thread::scope(|scope| {
        let start = |_| thread::Builder::new().spawn_scoped(scope, on_another_cpu(take_turns)).ok();
        let others: Vec<_> = (1..threads).map_while(start).collect();
        thread::yield_now();
        let mut results = take_turns();
        for other in others {
            results.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// glibc widens a thread's heap page by page, each time with a system call that holds up the other threads.
/// The first large block raises its threshold for mapping blocks apart; the second leaves room in the heap.
fn widen_heap() {
    for _ in 0..2 {
        black_box(Vec::<u8>::with_capacity(HEAP_ROOM_BYTES));
    }
}

/// Starts a thread that does `work` on `input`. If none can be started, `input` comes back.
pub fn spawn<T: Send + 'static, R: Send + 'static>(
    input: T,
    work: impl FnOnce(T) -> R + Send + 'static,
) -> Result<Thread<R>, T> {
    // A thread that fails to start drops what it has captured, so the input follows once it runs.
    let (sender, receiver) = sync_channel(1);
    match thread::Builder::new().spawn(on_another_cpu(move || receiver.recv().ok().map(work))) {
        Ok(thread) => {
            sender.send(input).map_err(|unsent| unsent.0)?;
            thread::yield_now();
            Ok(Thread(thread))
        }
        Err(_) => Err(input),
    }
}

/// Linux may leave a new thread on its parent's CPU for 10 ms, which is much of a short job. So the parent
/// yields, and the thread leaves that CPU by forbidding it for a moment.
#[cfg(target_os = "linux")]
fn on_another_cpu<R>(work: impl FnOnce() -> R) -> impl FnOnce() -> R {
    use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};

    let parents = sched_getcpu();
    move || {
        if sched_getcpu() == parents
            && let Ok(allowed) = sched_getaffinity(None)
        {
            let mut others = allowed;
            others.unset(parents);
            // Without another CPU the first call fails, and the thread stays.
            let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
        work()
    }
}

#[cfg(not(target_os = "linux"))]
use std::convert::identity as on_another_cpu;

/// Work that [`spawn`] has started.
pub struct Thread<R>(JoinHandle<Option<R>>);

impl<R> Thread<R> {
    /// Waits for the result.
    pub fn join(self) -> R {
        let result = self.0.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
        result.expect("a thread is only handed out once it has its input")
    }
}
