//! The one table: a file's lines or a frame's columns, seen as named columns and rows.

mod batch;
mod bytes;
mod fields;
mod frame;
mod layout;
mod lines;
mod row;
mod text;
mod workbook;

use std::sync::Arc;

use itertools::Itertools;
use perturbine_runtime::Job;

pub(super) use self::bytes::{damaged, unpacked};
pub use self::frame::{Cells, Frame};
pub use self::lines::MAX_LINE_BYTES;
pub(super) use self::row::{Row, whole};
use self::text::Text;
use super::columns::{Column, Columns, Values};
use super::{Source, TableOptions};
use crate::Error;

/// A table's layout, and what its columns hold, are judged on this many rows.
const SAMPLE_ROWS: usize = 100;
/// Fewer measurements may count up by chance.
const SERIAL_ROWS: usize = 6;

/// What a row's reader may fail with. The table adds the file and the line.
pub(crate) type Refusal = Box<dyn std::error::Error + Send + Sync>;

enum Rows<'a> {
    Text(Box<Text>),
    Frame(Arc<Frame<'a>>),
}

pub(super) struct Table<'a> {
    pub(super) source: Source<'a>,
    pub(super) columns: Columns,
    /// For the account.
    pub(super) decisions: Vec<String>,
    rows: Rows<'a>,
}

impl<'a> Table<'a> {
    pub(super) fn open(source: Source<'a>) -> Result<Self, Error> {
        let rows = match &source.frame {
            Some(frame) => Rows::Frame(Arc::clone(frame)),
            None => Rows::Text(Box::new(Text::open(&source)?)),
        };
        let columns = Columns::new(Vec::new(), &source.reader.options);
        Ok(Self { source, columns, decisions: Vec::new(), rows }.surveyed())
    }

    /// For a table that must have a header. Its names may be whole numbers, which look like data.
    pub(super) fn open_with_header(source: Source<'a>) -> Result<Self, Error> {
        let mut table = Self::open(source)?;
        match &mut table.rows {
            Rows::Text(text) if text.header().is_none() && table.source.reader.options.header.is_none() => {
                text.require_header().map_err(|cause| table.source.error(text.first_line(), cause))?;
                Ok(table.surveyed())
            }
            _ => Ok(table),
        }
    }

    /// The same file as rows of any length, parted by tabs if it has any. Otherwise they are parted by spaces, unless
    /// the separator that was found `is_sure`.
    pub(super) fn make_ragged(&mut self, format: &str, is_sure: bool) {
        if let Rows::Text(text) = &mut self.rows {
            text.make_ragged(is_sure || self.source.reader.options.separator.is_some());
            self.columns.all.clear();
            self.decisions.push(format!("read as {format}"));
        }
    }

    fn surveyed(mut self) -> Self {
        let (width, rows) = (self.rows.width(), self.sample());
        let column = |place: usize| {
            let values = Values::of(rows.iter().map(|row| row.glimpse(place)));
            let mut column = Column::new(self.header().map(|header| header[place].as_str()), place, values);
            let mut steps = rows.iter().map(|row| row.parse(place)).tuple_windows();
            column.is_serial = rows.len() >= SERIAL_ROWS && steps.all(|(a, b)| a.is_some() && a.map(|a| a + 1.0) == b);
            column
        };
        self.columns.all = (0..width).map(column).collect();
        self
    }

    pub(super) fn options(&self) -> &TableOptions {
        &self.source.reader.options
    }

    pub(super) fn header(&self) -> Option<&[String]> {
        match &self.rows {
            Rows::Text(text) => text.header(),
            Rows::Frame(frame) => Some(&frame.titles),
        }
    }

    /// The first rows.
    pub(super) fn sample(&self) -> Vec<Row<'_>> {
        match &self.rows {
            Rows::Text(text) => text.sample().collect(),
            Rows::Frame(frame) => (0..frame.rows().min(SAMPLE_ROWS)).map(|row| Row::Frame(frame, row)).collect(),
        }
    }

    /// A column's text in the first rows.
    pub(super) fn texts(&self, column: usize) -> Vec<&str> {
        self.sample().iter().map(|row| row.text(column)).collect_vec()
    }

    /// The first column in whose first rows some text passes `test`.
    pub(super) fn column_with(&self, test: impl Fn(&str) -> bool) -> Option<usize> {
        (0..self.columns.all.len()).find(|&column| self.texts(column).into_iter().any(&test))
    }

    /// Gives columns their roles, and blames the table for a failure.
    pub(super) fn choose<T>(&mut self, choose: impl FnOnce(&mut Columns) -> Result<T, String>) -> Result<T, Error> {
        choose(&mut self.columns).map_err(|cause| self.error(cause))
    }

    /// An error about the table as a whole.
    pub(super) fn error(&self, cause: impl Into<Refusal>) -> Error {
        self.source.error(None, cause)
    }

    /// Calls `visit` on each row of data.
    pub(super) fn for_each(
        &mut self,
        job: Job,
        mut visit: impl FnMut(&Row) -> Result<(), Refusal> + Send,
    ) -> Result<(), Error> {
        match &mut self.rows {
            Rows::Text(text) => text.for_each(job, &self.source, visit),
            Rows::Frame(frame) => (0..frame.rows()).try_for_each(|row| {
                (row % 4096 == 0).then(|| job.check()).transpose()?;
                visit(&Row::Frame(frame, row))
                    .map_err(|cause| self.source.error(None, format!("row {}: {cause}", row + 1)))
            }),
        }
    }
}

impl Rows<'_> {
    fn width(&self) -> usize {
        match self {
            Self::Text(text) => text.width(),
            Self::Frame(frame) => frame.titles.len(),
        }
    }
}

/// Whichever reader had the table, its account is kept.
impl Drop for Table<'_> {
    fn drop(&mut self) {
        let mut account = self.columns.account(self.source.path.display().to_string());
        account.decisions = std::mem::take(&mut self.decisions);
        account.decisions.extend(self.header().is_none().then(|| "no header was found".into()));
        self.source.reader.records().push((self.source.path.clone(), account));
    }
}
