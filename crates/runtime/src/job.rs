//! A running computation's view of its runtime.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rand::{Rng, SeedableRng};

use crate::Error;

/// The generator behind every random choice. Its stream is the same in every release of `rand`.
pub type Random = rand::rngs::ChaCha8Rng;

/// How far a computation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, in a few words.
    pub stage: &'static str,
    /// Steps of this stage that are finished.
    pub done: usize,
    /// Steps in this stage, or 0 if that is not known.
    pub total: usize,
}

/// What the workers and the watching thread share.
#[derive(Debug)]
pub(crate) struct Signals {
    pub(crate) cancelled: AtomicBool,
    progress: Mutex<Progress>,
}

impl Signals {
    pub(crate) fn new() -> Self {
        Self {
            cancelled: AtomicBool::new(false),
            progress: Mutex::new(Progress { stage: "starting", done: 0, total: 0 }),
        }
    }

    pub(crate) fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives a computation its random numbers, takes its progress and tells it when to stop.
///
/// Code that holds a `Job` runs inside that job's thread pool, so it may use parallel iterators.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    signals: &'a Signals,
    seed: u64,
    reports: bool,
}

impl<'a> Job<'a> {
    pub(crate) fn new(signals: &'a Signals, seed: u64) -> Self {
        Self { signals, seed, reports: true }
    }

    /// The job of task number `index`, with random numbers of its own. Only its parent reports progress.
    pub fn task(self, index: usize) -> Self {
        let mut seeds = self.random();
        seeds.set_stream(index as u64 + 1);
        Self { seed: seeds.next_u64(), reports: false, ..self }
    }

    /// The same job with other random numbers.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// This job's generator, at the start of its stream.
    pub fn random(self) -> Random {
        Random::seed_from_u64(self.seed)
    }

    /// Fails once the caller has cancelled.
    pub fn check(self) -> Result<(), Error> {
        if self.signals.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Starts a stage of `total` steps.
    pub fn begin(self, stage: &'static str, total: usize) {
        if self.reports {
            *self.signals.progress() = Progress { stage, done: 0, total };
        }
    }

    /// Finishes one step of the current stage, and checks for cancellation.
    pub fn advance(self) -> Result<(), Error> {
        if self.reports {
            self.signals.progress().done += 1;
        }
        self.check()
    }
}
