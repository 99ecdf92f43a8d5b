//! What only Linux offers. Elsewhere the tools build and read saved runs, but measure nothing.

use std::fs;
use std::io;

use rustix::process::Pid;

pub use self::calls::{adopt_orphans, current_cpu, on_cpu, peek, thread_id};

/// The children of one thread. The orphans that a process adopts go to its first, whose id is the process's.
pub fn children(process: Pid, thread: Pid) -> io::Result<Vec<Pid>> {
    let list = fs::read_to_string(format!("/proc/{process}/task/{thread}/children"))?;
    Ok(list.split_whitespace().filter_map(pid).collect())
}

/// `roots` and all below them, as far as they are still there.
pub fn with_descendants(mut roots: Vec<Pid>) -> Vec<Pid> {
    let mut next = 0;
    while let Some(&process) = roots.get(next) {
        let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        let threads = threads.filter_map(|entry| pid(entry.file_name().to_str()?));
        roots.extend(threads.flat_map(|thread| children(process, thread).unwrap_or_default()));
        next += 1;
    }
    roots
}

pub fn name(process: Pid) -> String {
    let name = fs::read(format!("/proc/{process}/comm")).unwrap_or_default();
    String::from_utf8_lossy(name.trim_ascii_end()).into_owned()
}

pub fn is_ignored(signal: i32) -> bool {
    let mask = own_status("SigIgn:").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
    mask.is_some_and(|mask| mask & 1 << (signal - 1) != 0)
}

pub fn own_peak_kib() -> u64 {
    own_status("VmHWM:").and_then(|kib| kib.parse().ok()).unwrap_or(0)
}

/// Lowers the peak to what is in use now.
pub fn reset_own_peak() {
    let _ = fs::write("/proc/self/clear_refs", "5");
}

fn own_status(key: &str) -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()).map(str::to_owned)
}

fn pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

#[cfg(target_os = "linux")]
mod calls {
    use std::io::{self, Read};
    use std::os::fd::BorrowedFd;

    use rustix::pipe::{SpliceFlags, tee};
    pub use rustix::thread::sched_getcpu as current_cpu;
    use rustix::thread::{CpuSet, gettid, sched_getaffinity, sched_setaffinity};

    pub fn adopt_orphans() -> io::Result<()> {
        Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
    }

    pub fn thread_id() -> i32 {
        gettid().as_raw_pid()
    }

    /// Reads from a pipe, and leaves the bytes in it.
    pub fn peek(pipe: BorrowedFd<'_>, bytes: &mut [u8]) -> io::Result<usize> {
        let (mut copy, writer) = io::pipe()?;
        let length = tee(pipe, writer, bytes.len(), SpliceFlags::NONBLOCK)?;
        copy.read_exact(&mut bytes[..length]).map(|()| length)
    }

    /// Does `work` with this thread, and so the children that it starts, held to one CPU.
    pub fn on_cpu<T>(cpu: usize, work: impl FnOnce() -> T) -> io::Result<T> {
        let (before, mut one) = (sched_getaffinity(None)?, CpuSet::new());
        one.set(cpu);
        sched_setaffinity(None, &one)?;
        let result = work();
        sched_setaffinity(None, &before)?;
        Ok(result)
    }
}

#[cfg(not(target_os = "linux"))]
mod calls {
    use std::io;

    pub fn adopt_orphans() -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn thread_id() -> i32 {
        unreachable!("adopt_orphans has failed")
    }

    pub fn peek(_: std::os::fd::BorrowedFd<'_>, _: &mut [u8]) -> io::Result<usize> {
        unreachable!("adopt_orphans has failed")
    }

    pub fn current_cpu() -> usize {
        unreachable!("adopt_orphans has failed")
    }

    pub fn on_cpu<T>(_: usize, _: impl FnOnce() -> T) -> io::Result<T> {
        unreachable!("adopt_orphans has failed")
    }
}
