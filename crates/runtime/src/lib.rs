//! What every long computation in Perturbine takes: threads, a seed, progress and cancellation.
//!
//! A caller describes those in a [`Runtime`]. Inside the library, [`Runtime::run`] turns it into a [`Job`],
//! which the algorithms pass around.

mod job;
mod runtime;
mod simd;

pub use job::{Job, Progress, Random};
pub use runtime::Runtime;
pub use simd::vectorised;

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

/// An option whose value is out of range.
#[derive(Debug, thiserror::Error)]
#[error("{name} is {value}; it must be {expected}")]
pub struct BadOption {
    name: &'static str,
    value: String,
    expected: &'static str,
}

impl BadOption {
    /// Passes if `valid`, and otherwise names the option, its value and what was `expected`.
    pub fn unless(valid: bool, name: &'static str, value: impl ToString, expected: &'static str) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self { name, value: value.to_string(), expected }) }
    }
}
