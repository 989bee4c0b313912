//! The caller's side: settings, and the thread pool that lives for one call.

use std::fmt;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rayon::{ThreadBuilder, ThreadPoolBuilder};

use crate::job::Signals;
use crate::{Error, Job, Progress};

const REPORT_INTERVAL: Duration = Duration::from_millis(50);
const MAX_THREADS: usize = 1024;

/// The threads, seed and progress callback of a computation. One seed gives one answer at any thread count.
///
/// ```
/// use std::ops::ControlFlow;
/// use perturbine_runtime::Runtime;
///
/// let runtime = Runtime::default().with_seed(7).with_threads(2).on_progress(|progress| {
///     eprintln!("{}: {} of {}", progress.stage, progress.done, progress.total);
///     ControlFlow::Continue(())
/// });
/// assert_eq!(runtime.seed(), 7);
/// ```
#[derive(Clone)]
pub struct Runtime<'a> {
    seed: u64,
    threads: usize,
    callback: Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a>,
}

impl Default for Runtime<'_> {
    fn default() -> Self {
        Self { seed: 1, threads: 0, callback: Arc::new(|_| ControlFlow::Continue(())) }
    }
}

impl<'a> Runtime<'a> {
    /// Sets the seed of every random choice. The default is 1.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many threads to use. The default, 0, uses every core.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Calls `callback` at the start and then every 50 ms, always on the calling thread. `Break` cancels.
    pub fn on_progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a) -> Self {
        Self { callback: Arc::new(callback), ..self }
    }

    /// The seed of every random choice.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The part of [`Launch::run`] that is compiled only once.
    fn supervise(&self, work: &mut (dyn FnMut(Job) + Send)) -> Result<(), Error> {
        let threads = match self.threads {
            0 => std::thread::available_parallelism().map_or(1, NonZero::get),
            threads @ ..=MAX_THREADS => threads,
            threads => return Err(Error::Threads { threads, cause: format!("the limit is {MAX_THREADS}") }),
        };
        let signals = Signals::new();
        let job = Job::new(&signals, self.seed);
        self.report(&signals);
        job.check()?;
        let watch = |pool: &rayon::ThreadPool| {
            pool.in_place_scope(|scope| {
                // Dropping the sender wakes the watcher, even if the work panics.
                let (running, finished) = mpsc::channel::<()>();
                scope.spawn(move |_| {
                    let _running = running;
                    work(job);
                });
                while finished.recv_timeout(REPORT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    self.report(&signals);
                }
            })
        };
        // A scope alone waits for the threads' work, and not for their end.
        let pool = std::thread::scope(|scope| {
            let mut workers = Vec::new();
            let spawn = |worker: ThreadBuilder| {
                std::thread::Builder::new().spawn_scoped(scope, || worker.run()).map(|handle| workers.push(handle))
            };
            let pool =
                ThreadPoolBuilder::new().num_threads(threads).spawn_handler(spawn).build().map(|pool| watch(&pool));
            workers.into_iter().for_each(|worker| _ = worker.join());
            pool
        });
        pool.map_err(|error| Error::Threads { threads, cause: error.to_string() })?;
        job.check()
    }

    fn report(&self, signals: &Signals) {
        let progress = *signals.progress();
        if !signals.cancelled.load(Ordering::Relaxed) && (self.callback)(progress).is_break() {
            signals.cancelled.store(true, Ordering::Relaxed);
        }
    }
}

/// How the library's own crates start a computation. It is no part of what users see.
pub trait Launch {
    /// Runs `work` in a pool of its own, while the calling thread reports progress.
    ///
    /// The pool is joined before this returns. No thread outlives a call, so a process may fork between calls.
    fn run<T: Send, E: Send + From<Error>>(&self, work: impl FnOnce(Job) -> Result<T, E> + Send) -> Result<T, E>;
}

impl Launch for Runtime<'_> {
    fn run<T: Send, E: Send + From<Error>>(&self, work: impl FnOnce(Job) -> Result<T, E> + Send) -> Result<T, E> {
        let (mut work, mut outcome) = (Some(work), None);
        self.supervise(&mut |job| outcome = work.take().map(|work| work(job)))?;
        outcome.expect("the work has run once")
    }
}

impl fmt::Debug for Runtime<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("seed", &self.seed).field("threads", &self.threads).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_callback_runs_on_the_calling_thread_and_can_cancel() {
        let caller = std::thread::current().id();
        let runtime = Runtime::default().on_progress(|progress| {
            assert_eq!(std::thread::current().id(), caller);
            if progress.stage == "spinning" { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let runtime = std::thread::scope(|scope| scope.spawn(|| runtime.clone()).join().unwrap());
        let outcome: Result<(), Error> = runtime.run(|job| {
            job.begin("spinning", 0);
            loop {
                job.advance()?;
            }
        });
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }

    #[test]
    fn tasks_have_distinct_repeatable_streams() {
        let draw = |seed| {
            let first = |job: Job| job.random().next_u64();
            let work = |job: Job| Ok::<_, Error>([job, job.task(0), job.task(1), job.task(0).task(0)].map(first));
            Runtime::default().with_seed(seed).run(work).unwrap()
        };
        assert_eq!(draw(3), draw(3));
        let distinct: std::collections::BTreeSet<_> = draw(3).into_iter().chain(draw(4)).collect();
        assert_eq!(distinct.len(), 8);
    }

    #[test]
    fn the_pool_has_the_threads_asked_for_up_to_a_limit() {
        let count = |n| Runtime::default().with_threads(n).run(|_| Ok::<_, Error>(rayon::current_num_threads()));
        assert_eq!(count(3).unwrap(), 3);
        assert!(matches!(count(usize::MAX), Err(Error::Threads { .. })));
    }
}
