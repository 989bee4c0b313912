//! The one table reader: lines, then fields, then a layout worked out from the first lines.

mod batch;
mod fields;
mod layout;
mod lines;
mod names;
mod row;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use perturbine_runtime::Job;

use self::batch::Batch;
use self::fields::{Borrowed, Decimal, Fields, Splitter};
use self::layout::{Layout, is_comment};
use self::lines::Lines;
pub use self::lines::MAX_LINE_BYTES;
pub(super) use self::names::{name_and_extensions, names_genes, plain};
use self::row::Row;
use crate::Error;

/// The layout is judged on this many lines that are not comments, or on fewer if they are very long.
const SAMPLE_LINES: usize = 100;
const SAMPLE_BYTES: usize = 1 << 20;

/// What a row's reader may fail with. The table adds the file and the line.
pub(super) type Refusal = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Table {
    path: PathBuf,
    lines: Lines,
    /// The first lines, with their numbers. The rows begin at the layout's start.
    sampled: Vec<(usize, String)>,
    layout: Layout,
    /// Whether rows may differ in length.
    is_ragged: bool,
}

impl Table {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let mut lines = Lines::open(path).map_err(|error| Error::file(path, None, error))?;
        let sampled = sample(&mut lines).map_err(|cause| Error::file(path, Some(lines.number), cause))?;
        let layout = Layout::of(&sampled.iter().map(|(_, line)| line.as_str()).collect_vec());
        Ok(Self { path: path.into(), lines, sampled, layout, is_ragged: false })
    }

    /// The same file as rows of any length.
    pub(super) fn ragged(self) -> Self {
        let layout = Layout::ragged(&self.sampled.iter().map(|(_, line)| line.as_str()).collect_vec());
        Self { layout, is_ragged: true, ..self }
    }

    /// The names of the columns, if the file has a header.
    pub(super) fn header(&self) -> Option<&[String]> {
        self.layout.header.as_ref().map(|names| &names[usize::from(self.layout.numbered)..])
    }

    /// The number of columns.
    pub(super) fn width(&self) -> usize {
        self.layout.width - usize::from(self.layout.numbered)
    }

    /// The first column with one of these names, which are written as [`plain`] gives them.
    pub(super) fn column(&self, names: &[&str]) -> Option<usize> {
        let header = self.header()?.iter().map(|name| plain(name)).collect_vec();
        names.iter().find_map(|name| header.iter().position(|column| column == name))
    }

    /// The column headed `gene`. Otherwise the first, unless that holds numbers and a later one is headed as names are.
    pub(super) fn gene_column(&self) -> usize {
        let named =
            self.header().and_then(|header| header.iter().position(|name| name.is_empty() || names_genes(name)));
        self.column(&["gene"]).or(named.filter(|_| self.has_numbers(0))).unwrap_or(0)
    }

    /// A column's values in the first rows.
    pub(super) fn sample(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.layout.rows.iter().map(move |row| row.get(column + usize::from(self.layout.numbered)))
    }

    /// Whether a column has any number in the first rows.
    pub(super) fn has_numbers(&self, column: usize) -> bool {
        self.sample(column).any(|field| Decimal::Either.parse(field).is_some_and(|value| !value.is_nan()))
    }

    /// Whether a column starts with text, and no numbers.
    pub(super) fn is_text(&self, column: usize) -> bool {
        !self.has_numbers(column) && self.sample(column).any(|field| Decimal::Either.parse(field).is_none())
    }

    /// The header of a table that must have one. Its names may be whole numbers, which look like data.
    pub(super) fn require_header(&mut self) -> Result<Vec<String>, Error> {
        if self.layout.header.is_none() {
            let mut fields = Fields::default();
            let &(line, ref text) =
                self.sampled.get(self.layout.start).ok_or_else(|| self.error("the file has no rows"))?;
            Splitter::new(self.layout.delimiter)
                .split(text, &mut fields)
                .map_err(|cause| Error::file(&self.path, Some(line), cause))?;
            let is_value =
                |field: &str| self.layout.decimal.parse(field).is_some() && !field.parse().is_ok_and(|id: u64| id > 1);
            if fields.iter().skip(1).all(is_value) && (fields.filled() > 1 || !names_genes(fields.get(0))) {
                return Err(Error::file(&self.path, Some(line), "expected a header that names the columns"));
            }
            self.layout.header = Some(fields.iter().map(String::from).collect());
            self.layout.start += 1;
            self.layout.rows.drain(..self.layout.rows.len().min(1));
        }
        Ok(self.header().unwrap_or_default().to_vec())
    }

    /// An error about the file as a whole.
    pub(super) fn error(&self, cause: impl ToString) -> Error {
        Error::file(&self.path, None, cause)
    }

    /// An error about the header.
    pub(super) fn header_error(&self, cause: impl ToString) -> Error {
        Error::file(&self.path, self.layout.start.checked_sub(1).map(|header| self.sampled[header].0), cause)
    }

    /// Calls `visit` on each row of data.
    pub(super) fn for_each(
        &mut self,
        job: Job,
        mut visit: impl FnMut(Row) -> Result<(), Refusal> + Send,
    ) -> Result<(), Error> {
        let Self { path, lines, sampled, layout, is_ragged } = self;
        let (mut batch, mut next, mut splitter) = (Batch::default(), Batch::default(), Splitter::new(layout.delimiter));
        sampled[layout.start..].iter().for_each(|(number, line)| batch.push(*number, line, &mut splitter));
        let mut take = |fields: &Borrowed, unterminated: bool| {
            if !*is_ragged && (fields.filled() > layout.width || fields.len() < layout.width) {
                return Err(format!("expected {} columns, but found {}", layout.width, fields.len()).into());
            }
            visit(Row { fields, skip: layout.numbered.into(), decimal: layout.decimal, unterminated })
        };
        loop {
            job.check()?;
            let unterminated = lines.unterminated;
            let take_all = || {
                batch.rows().try_for_each(|(number, fields)| {
                    take(&fields, unterminated == Some(number)).map_err(|cause| Error::file(path, Some(number), cause))
                })
            };
            let (taken, has_more) = rayon::join(take_all, || next.refill(lines, &mut splitter));
            taken?;
            match batch.fault {
                Some((number, cause)) => return Err(Error::file(path, Some(number), cause)),
                None if has_more => std::mem::swap(&mut batch, &mut next),
                None => return Ok(()),
            }
        }
    }
}

/// The first lines that are not blank. Of a run of comments only the last is kept, since it may be the header.
fn sample(lines: &mut Lines) -> Result<Vec<(usize, String)>, String> {
    let (mut sample, mut bytes) = (Vec::<(usize, String)>::new(), 0);
    while sample.len() < SAMPLE_LINES && (bytes < SAMPLE_BYTES || sample.len() < 6) {
        let Some(line) = lines.next()?.map(String::from) else { break };
        if line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c)) {
            continue;
        }
        if is_comment(&line) && sample.last().is_some_and(|(_, last)| is_comment(last)) {
            sample.pop();
        }
        bytes += line.len();
        sample.push((lines.number, line));
    }
    Ok(sample)
}
