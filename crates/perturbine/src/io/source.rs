//! Where a table comes from, and who keeps the account of it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;

use super::{ColumnAccount, Frame, Refusal, TableOptions};
use crate::Error;

const EXTENSIONS: [&str; 16] =
    ["gz", "bz2", "xz", "zst", "zip", "xlsx", "tsv", "csv", "txt", "tab", "tab2", "tab3", "sif", "gmt", "edges", "dat"];

/// Gives tables their options, and remembers what was made of their columns. Its clones share that account.
///
/// ```
/// use perturbine::io::{self, Cells, Frame, Reader};
///
/// let columns = [("target", Cells::text(["rel"])), ("source", Cells::text(["tak"]))];
/// let reader = Reader::default();
/// let relations = io::read_relations(reader.frame(Frame::new("mine", columns)?), &Default::default())?;
/// assert_eq!(relations, [("tak".into(), "rel".into())]);
/// assert_eq!(reader.account()[0].to_string(), "mine: to = target; from = source");
/// # Ok::<(), perturbine::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    /// How its tables are read.
    pub options: TableOptions,
    account: Arc<Mutex<Vec<(PathBuf, ColumnAccount)>>>,
}

impl Reader {
    /// A reader that has read nothing yet.
    pub fn new(options: TableOptions) -> Self {
        Self { options, account: Arc::default() }
    }

    /// A file, for any of the `read_` functions.
    pub fn file(&self, path: impl AsRef<Path>) -> Source<'static> {
        Source { path: path.as_ref().into(), frame: None, reader: self.clone() }
    }

    /// Columns in memory, for the same.
    pub fn frame<'a>(&self, frame: Frame<'a>) -> Source<'a> {
        Source { path: frame.name().into(), frame: Some(Arc::new(frame)), reader: self.clone() }
    }

    /// What was made of each table so far, in the order of their names.
    pub fn account(&self) -> Vec<ColumnAccount> {
        self.records().iter().map(|(_, table)| table.clone()).sorted_by(|a, b| a.table.cmp(&b.table)).collect()
    }

    /// The files that were read, which no result may replace.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.records().iter().map(|(path, _)| path.clone()).collect()
    }

    pub(super) fn records(&self) -> MutexGuard<'_, Vec<(PathBuf, ColumnAccount)>> {
        self.account.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A reader with other options and the same account.
    pub(super) fn with(&self, options: TableOptions) -> Self {
        Self { options, account: Arc::clone(&self.account) }
    }
}

/// A table to be read. Any path converts into one, and a [`Reader`] makes one with options.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    /// Or the frame's name.
    pub(super) path: PathBuf,
    pub(super) frame: Option<Arc<Frame<'a>>>,
    pub(super) reader: Reader,
}

impl<P: AsRef<Path>> From<P> for Source<'_> {
    fn from(path: P) -> Self {
        Reader::default().file(path)
    }
}

impl Source<'_> {
    /// A file's name without its extensions, and those. Other dots stay, as in `9606.protein.links.v12.0`.
    pub(super) fn name_and_extensions(&self) -> (String, Vec<&'static str>) {
        if let Some(frame) = &self.frame {
            return (frame.name().into(), Vec::new());
        }
        let (mut name, mut extensions) = (self.path.as_path(), Vec::new());
        while let Some(known) =
            EXTENSIONS.iter().find(|known| name.extension().is_some_and(|it| it.eq_ignore_ascii_case(known)))
        {
            name = Path::new(name.file_stem().unwrap_or_default());
            extensions.push(*known);
        }
        (name.file_name().unwrap_or_default().to_string_lossy().into(), extensions)
    }

    pub(super) fn error(&self, line: Option<usize>, cause: impl Into<Refusal>) -> Error {
        Error::file(&self.path, line, cause)
    }
}
