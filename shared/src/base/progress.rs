//! A sign of life on the terminal during long work.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar};

const SILENT_FOR: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

/// Counted by every input, so that no parser has to carry a progress bar.
static BYTES_READ: AtomicU64 = AtomicU64::new(0);

pub(crate) fn count_bytes(bytes: usize) {
    BYTES_READ.fetch_add(bytes as u64, Ordering::Relaxed);
}

/// Does `work`. If that lasts over a second and standard error is a terminal,
/// a line there shows `activity`, the time and the bytes read, until the work is done.
pub fn during<T>(activity: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let started = Instant::now();
    thread::scope(|scope| {
        let (_working, done) = channel::<()>();
        // Where no thread can be started, the work goes on unseen.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            let goes_on = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !goes_on(SILENT_FOR) {
                return;
            }
            let spinner = ProgressBar::new_spinner();
            while goes_on(REDRAW_EVERY) {
                let read = match BYTES_READ.load(Ordering::Relaxed) {
                    0 => String::new(),
                    bytes => format!(", {} of text", HumanBytes(bytes)),
                };
                spinner.set_message(format!("{activity}: {} s{read}", started.elapsed().as_secs()));
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        work()
    })
}
