//! Work on other threads.

#![cfg(target_os = "linux")]

use rustix::thread::sched_getaffinity;
use shared::base::parallel;

/// A thread leaves its parent's CPU by forbidding it. A perf that the thread starts would inherit that.
#[test]
fn work_may_use_every_cpu_that_its_caller_may() {
    let own = sched_getaffinity(None).unwrap();
    for _ in 0..200 {
        assert_eq!(parallel::spawn((), |()| sched_getaffinity(None).unwrap()).unwrap().join(), own);
    }
}
