//! What can go wrong.

/// Why counts could not be contrasted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the value {0} is no count; give raw counts, and round any that were estimated")]
    NotCounts(f32),
    #[error("an entry lies outside the matrix of {features} rows by {cells} cells")]
    Outside { features: usize, cells: usize },
    #[error("{problem}; set the option control to one of {values}")]
    Control { problem: String, values: String },
    #[error("there are no {0}")]
    Empty(&'static str),
    #[error("no sample has a replicate, so the noise cannot be measured")]
    NoReplicates,
    /// From whatever holds the counts.
    #[error("{0}")]
    Source(String),
    #[error(transparent)]
    Size(#[from] perturbine_runtime::BadSize),
    #[error(transparent)]
    Option(#[from] perturbine_runtime::BadOption),
    #[error(transparent)]
    Runtime(#[from] perturbine_runtime::Error),
}
