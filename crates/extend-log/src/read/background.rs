//! Reads the recordings on other threads, while the log is still being read.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::available_parallelism;

use shared::base::Warnings;
use shared::base::parallel::{self, Thread};

use super::recording::Request;
use crate::model::recording::Recording;

/// Another thread is worth starting each time the files add up to this much more.
const BYTES_FOR_A_THREAD: u64 = 1 << 20;

/// A file to read, with its place in the order.
type Job = (usize, Option<PathBuf>);
type Done = (usize, Recording, Warnings);

struct Queue {
    request: Request,
    jobs: Mutex<Receiver<Job>>,
}

pub struct Background {
    queue: Arc<Queue>,
    jobs: Sender<Job>,
    started: usize,
    bytes: u64,
    threads: Vec<Thread<Vec<Done>>>,
    /// Found only once it is needed, since that reads several files.
    spare_cores: Option<usize>,
}

impl Background {
    pub fn new(request: Request) -> Self {
        let (jobs, receiver) = channel();
        let queue = Arc::new(Queue { request, jobs: Mutex::new(receiver) });
        Self { queue, jobs, started: 0, bytes: 0, threads: Vec::new(), spare_cores: None }
    }

    /// Starts on the first of `paths` that exists.
    pub fn start(&mut self, paths: Vec<PathBuf>) {
        let found = paths.iter().find_map(|path| Some((path, path.metadata().ok()?.len())));
        self.bytes += found.map_or(0, |(_, bytes)| bytes);
        let file = found.map(|(path, _)| path).or(paths.first()).cloned();
        // The receiver lives in `self.queue`, so sending cannot fail.
        let _ = self.jobs.send((self.started, file));
        self.started += 1;
        if self.bytes / BYTES_FOR_A_THREAD > self.threads.len() as u64 {
            self.add_thread();
        }
    }

    fn add_thread(&mut self) {
        let spare_cores =
            self.spare_cores.get_or_insert_with(|| available_parallelism().map_or(0, |n| n.get() - 1));
        if self.threads.len() < *spare_cores {
            self.threads.extend(parallel::spawn(Arc::clone(&self.queue), |queue| queue.work()).ok());
        }
    }

    /// Reads what no other thread has taken, and returns all in the order asked.
    pub fn finish(self, warnings: &mut Warnings) -> Vec<Recording> {
        drop(self.jobs);
        let mut done = self.queue.work();
        done.extend(self.threads.into_iter().flat_map(Thread::join));
        done.sort_unstable_by_key(|(order, ..)| *order);
        let report = |(_, recording, own_warnings): Done| {
            warnings.append(own_warnings);
            recording
        };
        done.into_iter().map(report).collect()
    }
}

impl Queue {
    fn work(&self) -> Vec<Done> {
        let read = |(order, file): Job| {
            let mut warnings = Warnings::default();
            let recording = file.map(|file| self.request.read_file(file, &mut warnings));
            (order, recording.unwrap_or_default(), warnings)
        };
        std::iter::from_fn(|| self.jobs.lock().ok()?.recv().ok()).map(read).collect()
    }
}
