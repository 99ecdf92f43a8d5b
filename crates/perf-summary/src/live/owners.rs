//! Tells which run each line of `perf script` belongs to: that of the process's ancestor which we started.
//!
//! ```text
//! sh 28992 PERF_RECORD_COMM exec: sh:28992/28992
//! sh 28992 PERF_RECORD_FORK(28993:28993):(28992:28992)
//! spell 28993     250062 cpu-clock:      558bf361d197 main (/opt/spell)
//! ```

use std::collections::VecDeque;

use bstr::ByteSlice;
use foldhash::HashMap;
use shared::base::scan::leading_integer;

#[derive(Default)]
pub struct Owners {
    /// The runs that have not begun yet, by their process. The kernel may use a number twice.
    waiting: HashMap<u64, VecDeque<usize>>,
    processes: HashMap<u64, usize>,
    /// The owner of the last heading, and so of the frames that follow.
    current: Option<usize>,
    latest: Option<usize>,
}

impl Owners {
    /// `processes` has each run's first process, in the order of their starts.
    pub fn new(processes: impl Iterator<Item = u32>) -> Self {
        let mut owners = Self::default();
        for (run, process) in processes.enumerate() {
            owners.waiting.entry(process.into()).or_default().push_back(run);
        }
        owners
    }

    /// `None` for the records of processes, and for the samples of `--prepare` and of ourselves.
    pub fn of(&mut self, line: &[u8]) -> Option<usize> {
        if line.first().is_none_or(|&byte| byte == b'\t') {
            return self.current;
        }
        let number_at = |text: &[u8]| Some(leading_integer(text)?.0);
        self.current = match line.split_once_str(" PERF_RECORD_") {
            None => self.owner(line),
            // Nothing says whose samples were lost, so they count for the run that had the last one.
            Some((_, record)) if record.starts_with(b"LOST ") => self.latest,
            Some((heading, record)) => {
                if let Some(ids) = record.strip_prefix(b"FORK(") {
                    let parent = ids.split_once_str(":(").and_then(|(_, parent)| number_at(parent));
                    self.fork(number_at(ids), parent);
                } else if record.starts_with(b"COMM exec:") {
                    self.exec(process(heading, 0));
                }
                None
            }
        };
        self.latest = self.current.or(self.latest);
        self.current
    }

    fn owner(&self, sample: &[u8]) -> Option<usize> {
        let (heading, _) = sample.split_once_str(" cpu-clock")?;
        self.processes.get(&process(heading, 1)?).copied()
    }

    fn fork(&mut self, child: Option<u64>, parent: Option<u64>) -> Option<usize> {
        match self.processes.get(&parent?) {
            Some(&run) => self.processes.insert(child?, run),
            None => self.processes.remove(&child?),
        }
    }

    fn exec(&mut self, process: Option<u64>) -> Option<usize> {
        let process = process.filter(|process| !self.processes.contains_key(process))?;
        self.processes.insert(process, self.waiting.get_mut(&process)?.pop_front()?)
    }
}

/// A thread's name may hold spaces and digits, so the words are counted from the end.
fn process(heading: &[u8], from_the_end: usize) -> Option<u64> {
    let word = heading.rsplit_str(" ").filter(|word| !word.is_empty()).nth(from_the_end)?;
    Some(leading_integer(word)?.0)
}

#[cfg(test)]
mod tests {
    use super::Owners;

    #[test]
    fn samples_follow_their_processes_ancestry() {
        let lines = [
            ("perf-summary 1 PERF_RECORD_FORK(10:10):(1:1)", None),
            ("perf-summary 10 250 cpu-clock: 1f spawn (/us)", None),
            ("sh 10 PERF_RECORD_COMM exec: sh:10/10", None),
            ("old 11 PERF_RECORD_COMM exec: old:11/11", None),
            ("sh 10 PERF_RECORD_FORK(12:12):(10:10)", None),
            ("job 11 12 250 cpu-clock:u: ", Some(0)),
            ("\t 1f main (/job)", Some(0)),
            ("", Some(0)),
            ("old 11 250 cpu-clock: 1f main (/old)", Some(1)),
            ("perf-summary 1 PERF_RECORD_LOST lost 7", Some(1)),
            // The numbers come round again: 12 for `--prepare`, and 10 for the third run.
            ("perf-summary 1 PERF_RECORD_FORK(12:12):(1:1)", None),
            ("make 12 PERF_RECORD_COMM exec: make:12/12", None),
            ("make 12 250 cpu-clock: 1f main (/make)", None),
            ("perf-summary 1 PERF_RECORD_FORK(10:10):(1:1)", None),
            ("sh 10 PERF_RECORD_COMM exec: sh:10/10", None),
            ("sh 10 250 cpu-clock: 1f main (/sh)", Some(2)),
        ];
        let mut owners = Owners::new([10, 11, 10].into_iter());
        for (line, owner) in lines {
            assert_eq!(owners.of(line.as_bytes()), owner, "{line}");
        }
    }
}
