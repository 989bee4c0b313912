//! One error for callers who use several parts of the library.

use std::path::PathBuf;

use crate::{contrast, linalg, nem, netprior};

/// Why an analysis failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, or a table in memory, could not be understood or used.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    File {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1, if one is to blame.
        line: Option<usize>,
        /// What is wrong.
        cause: String,
    },
    /// The system could not open, read or write a file.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file, or the folder.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// An option that was given by name is unknown, or of the wrong kind.
    #[error("{0}")]
    Setting(String),
    /// A figure cannot be drawn as asked.
    #[error("{0}")]
    Figure(String),
    /// From counts.
    #[error(transparent)]
    Contrast(contrast::Error),
    /// From ranking.
    #[error(transparent)]
    Netprior(netprior::Error),
    /// From hierarchies and graphs.
    #[error(transparent)]
    Nem(nem::Error),
    /// From the linear algebra.
    #[error(transparent)]
    Linalg(linalg::Error),
    /// From the threads.
    #[error(transparent)]
    Runtime(perturbine_runtime::Error),
}

/// Wherever a run was cancelled, it becomes [`Error::Cancelled`].
macro_rules! wrap {
    ($($variant:ident($part:ident)),+) => {$(
        impl From<$part::Error> for Error {
            fn from(error: $part::Error) -> Self {
                match error {
                    $part::Error::Runtime(error) => error.into(),
                    error => Self::$variant(error),
                }
            }
        }
    )+};
}

wrap!(Contrast(contrast), Netprior(netprior), Nem(nem), Linalg(linalg));

impl From<perturbine_runtime::Error> for Error {
    fn from(error: perturbine_runtime::Error) -> Self {
        match error {
            perturbine_runtime::Error::Cancelled => Self::Cancelled,
            error => Self::Runtime(error),
        }
    }
}

impl Error {
    /// Whether the progress callback asked to stop.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Cancelled)
    }

    #[cfg(feature = "io")]
    pub(crate) fn file(path: &std::path::Path, line: Option<usize>, cause: impl Into<crate::io::Refusal>) -> Self {
        match cause.into().downcast::<std::io::Error>() {
            Ok(source) => Self::Io { path: path.into(), source: *source },
            Err(cause) => Self::File { path: path.into(), line, cause: cause.to_string() },
        }
    }
}
