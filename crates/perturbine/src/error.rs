//! One error for callers who use several parts of the library.

use std::path::PathBuf;

use crate::{contrast, linalg, nem, netprior};

/// Why an analysis failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read, understood or written.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    File {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1, if one is to blame.
        line: Option<usize>,
        /// What is wrong.
        cause: String,
    },
    /// A figure cannot be drawn as asked.
    #[error("{0}")]
    Figure(String),
    /// From counts.
    #[error(transparent)]
    Contrast(#[from] contrast::Error),
    /// From ranking.
    #[error(transparent)]
    Netprior(#[from] netprior::Error),
    /// From hierarchies and graphs.
    #[error(transparent)]
    Nem(#[from] nem::Error),
    /// From the linear algebra.
    #[error(transparent)]
    Linalg(#[from] linalg::Error),
    /// From the threads, or cancellation.
    #[error(transparent)]
    Runtime(#[from] perturbine_runtime::Error),
}

impl Error {
    /// Whether the progress callback asked to stop.
    pub fn is_cancelled(&self) -> bool {
        use perturbine_runtime::Error::Cancelled;
        matches!(
            self,
            Self::Runtime(Cancelled)
                | Self::Contrast(contrast::Error::Runtime(Cancelled))
                | Self::Nem(nem::Error::Runtime(Cancelled))
                | Self::Linalg(linalg::Error::Runtime(Cancelled))
                | Self::Netprior(netprior::Error::Runtime(Cancelled))
                | Self::Netprior(netprior::Error::Linalg(linalg::Error::Runtime(Cancelled)))
        )
    }

    #[cfg(feature = "io")]
    pub(crate) fn file(path: &std::path::Path, line: Option<usize>, cause: impl ToString) -> Self {
        Self::File { path: path.into(), line, cause: cause.to_string() }
    }
}
