//! A signal first ends the measurement in good order, and then this program, as it asked.

use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use signal_hook::consts::signal::*;
use signal_hook::{flag, low_level};

use super::kernel;

const ENDING: [i32; 11] =
    [SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGXCPU, SIGVTALRM, SIGPROF];

/// Set by the handler itself, so that it is known before the command's death from the same Ctrl-C is seen.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static IS_ABANDONED: AtomicBool = AtomicBool::new(false);
static IS_RELEASED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Wakes whoever waits on it when a signal comes or a child ends.
pub struct Listener(UnixStream);

impl Listener {
    /// From now on, signals only mark this program as interrupted.
    pub fn new() -> Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        // A handler would undo `nohup`, also for the command.
        let is_under_nohup = kernel::is_ignored(SIGHUP);
        for signal in ENDING.into_iter().filter(|&signal| signal != SIGHUP || !is_under_nohup) {
            flag::register_conditional_default(signal, Arc::clone(&IS_RELEASED))?;
            flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
            low_level::pipe::register(signal, writer.try_clone()?)?;
        }
        low_level::pipe::register(SIGCHLD, writer)?;
        Ok(Self(reader))
    }

    /// Also returns once one of `others` is ready, or the `limit` is up. True if a signal or a child was the cause.
    pub fn wait(&self, others: &[(BorrowedFd<'_>, PollFlags)], limit: Option<Duration>) -> Result<bool> {
        let own = [(self.0.as_fd(), PollFlags::IN)];
        let mut all: Vec<_> = own.iter().chain(others).map(|(fd, ready)| PollFd::new(fd, *ready)).collect();
        match poll(&mut all, limit.map(Timespec::try_from).transpose()?.as_ref()) {
            Ok(0) => Ok(false),
            Ok(_) | Err(Errno::INTR) => Ok((&self.0).read(&mut [0; 64]).is_ok()),
            Err(error) => bail!("waiting for the command: {error}"),
        }
    }
}

pub(super) fn received() -> Option<i32> {
    match RECEIVED.load(Ordering::SeqCst) {
        0 => IS_ABANDONED.load(Ordering::SeqCst).then_some(SIGTERM),
        signal => Some(signal as i32),
    }
}

/// Ends a measurement on another thread as TERM would, but spares this program.
pub fn abandon() {
    IS_ABANDONED.store(true, Ordering::SeqCst);
    let _ = low_level::raise(SIGCHLD);
}

/// Fails if a signal has come.
pub fn check() -> Result<()> {
    received().map_or(Ok(()), |_| bail!("interrupted"))
}

/// Gives later signals their usual effect again. Call it when no child is left.
/// After a first signal it does nothing, since `timeout` sends two, and the finished rounds are yet to be kept.
pub fn release() {
    IS_RELEASED.store(received().is_none(), Ordering::SeqCst);
}

/// Call it last in `main`: a shell stops its loop only if the program dies of the signal.
pub fn die_if_interrupted() {
    if let signal @ 1.. = RECEIVED.load(Ordering::SeqCst) {
        let _ = low_level::emulate_default_handler(signal as i32);
    }
}
