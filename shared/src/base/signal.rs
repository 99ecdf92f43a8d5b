//! How shells and perf name the signal that ended a process.

/// The words of glibc and musl for each such signal, with its number on Linux.
pub const DESCRIPTIONS: [(&str, u32); 24] = [
    ("Hangup", 1),
    ("Interrupt", 2),
    ("Quit", 3),
    ("Illegal instruction", 4),
    ("Trace/breakpoint trap", 5),
    ("Aborted", 6),
    ("Bus error", 7),
    ("Floating point exception", 8),
    ("Arithmetic exception", 8),
    ("Killed", 9),
    ("User defined signal 1", 10),
    ("Segmentation fault", 11),
    ("User defined signal 2", 12),
    ("Broken pipe", 13),
    ("Alarm clock", 14),
    ("Terminated", 15),
    ("Stack fault", 16),
    ("CPU time limit exceeded", 24),
    ("File size limit exceeded", 25),
    ("Virtual timer expired", 26),
    ("Profiling timer expired", 27),
    ("I/O possible", 29),
    ("Power failure", 30),
    ("Bad system call", 31),
];
