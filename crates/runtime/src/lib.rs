//! What every long computation in Perturbine takes: threads, a seed, progress and cancellation.
//!
//! A caller describes those in a [`Runtime`]. Inside the library, [`Launch::run`] turns it into a [`Job`],
//! which the algorithms pass around.

mod job;
mod refusals;
mod runtime;
mod simd;

pub use job::{Job, Progress, Random};
pub use refusals::{BadOption, BadSize};
pub use runtime::{Launch, Runtime};
pub use simd::{prefetch, vectorised};

/// Why a computation did not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// The threads could not be had.
    #[error("cannot start {threads} threads: {cause}")]
    Threads {
        /// How many were asked for.
        threads: usize,
        /// Why not.
        cause: String,
    },
}
