//! Ctrl-C and `kill`: perf prints what it has and ends, and then this program ends as the signal asked.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// Ctrl-C reaches the command from the terminal too, and a second one would cut its clean-up short.
const GRACE: Duration = Duration::from_secs(1);

/// Set by the handler itself, so that it is known before perf's death from the same Ctrl-C is seen.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub(super) fn stop_on_signal(perf: Pid, command: Option<Pid>) -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
    }
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    thread::spawn(move || {
        // Either process may have ended already.
        for signal in &mut signals {
            let _ = kill_process(perf, Signal::INT);
            if let Some(command) = command {
                thread::sleep(if signal == SIGINT { GRACE } else { Duration::ZERO });
                let _ = kill_process(command, if signal == SIGINT { Signal::INT } else { Signal::TERM });
            }
        }
    });
    Ok(())
}

pub(super) fn has_happened() -> bool {
    RECEIVED.load(Ordering::SeqCst) != 0
}

/// A shell stops its loop only if the program dies of the signal.
pub fn die_if_interrupted() {
    if has_happened() {
        let _ = signal_hook::low_level::emulate_default_handler(RECEIVED.load(Ordering::SeqCst) as i32);
    }
}
