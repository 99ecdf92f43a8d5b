//! Ctrl-C, `kill` and a hang-up: perf prints what it has and ends, and then this program ends as the signal asked.
//!
//! perf prints its counts on INT alone, and `timeout` sends TERM to the whole process group.
//! So perf has a group of its own, and hears of a signal only from here.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use shared::base::parallel;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// Ctrl-C reaches the command from the terminal too, and a second one would cut its clean-up short.
const GRACE: Duration = Duration::from_secs(1);

/// Set by the handler itself, so that it is known before the command's death from the same Ctrl-C is seen.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static MEASURED: Mutex<Option<Processes>> = Mutex::new(None);

#[derive(Clone, Copy)]
struct Processes {
    perf: Pid,
    command: Option<Pid>,
}

/// Starts to pass signals on. False if there is no thread for that, so that they keep their usual effect.
pub(super) fn listen() -> Result<bool> {
    let signals = Signals::new([0; 0])?;
    let handle = signals.handle();
    if parallel::spawn(signals, |mut signals| signals.forever().for_each(pass_on)).is_err() {
        return Ok(false);
    }
    for signal in [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP)) {
        signal_hook::flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
        handle.add_signal(signal)?;
    }
    Ok(true)
}

/// While this lives, signals are passed on to these processes.
pub(super) struct Watch;

impl Watch {
    pub fn new(perf: Pid, command: Option<Pid>) -> Self {
        *measured() = Some(Processes { perf, command });
        if has_happened() {
            let _ = kill_process_group(perf, Signal::INT);
        }
        Self
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        *measured() = None;
    }
}

fn measured() -> std::sync::MutexGuard<'static, Option<Processes>> {
    MEASURED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Either process may have ended already.
fn pass_on(signal: i32) {
    let Some(Processes { perf, command }) = *measured() else { return };
    let _ = kill_process_group(perf, Signal::INT);
    if let Some((command, signal)) = command.zip(Signal::from_named_raw(signal)) {
        thread::sleep(if signal == Signal::INT { GRACE } else { Duration::ZERO });
        let _ = kill_process(command, signal);
    }
}

/// A handler would undo `nohup`, also for the command.
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & 1 << (SIGHUP - 1) != 0)
}

pub fn has_happened() -> bool {
    RECEIVED.load(Ordering::SeqCst) != 0
}

/// A shell stops its loop only if the program dies of the signal.
pub fn die_if_interrupted() {
    if has_happened() {
        let _ = signal_hook::low_level::emulate_default_handler(RECEIVED.load(Ordering::SeqCst) as i32);
    }
}
