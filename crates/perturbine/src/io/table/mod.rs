//! The one table reader: lines, then fields, then a layout worked out from the first lines.

mod fields;
mod layout;
mod lines;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use perturbine_runtime::Job;

use self::fields::{Decimal, Fields, Splitter};
use self::layout::{Layout, is_comment};
use self::lines::Lines;
pub use self::lines::MAX_LINE_BYTES;
use crate::Error;

/// The layout is judged on this many lines that are not comments, or on fewer if they are very long.
const SAMPLE_LINES: usize = 100;
const SAMPLE_BYTES: usize = 1 << 20;

/// What a row's reader may fail with. The table adds the file and the line.
pub(super) type Refusal = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Table {
    path: PathBuf,
    lines: Lines,
    /// Lines that were read for the sample and are still to be visited, with their numbers.
    sampled: VecDeque<(usize, String)>,
    layout: Layout,
    splitter: Splitter,
    /// Whether rows may differ in length.
    ragged: bool,
}

impl Table {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let mut lines = Lines::open(path).map_err(|error| Error::file(path, None, error))?;
        let mut sampled = sample(&mut lines).map_err(|cause| Error::file(path, Some(lines.number), cause))?;
        let layout = Layout::of(&sampled.iter().map(|(_, line)| line.as_str()).collect_vec());
        sampled.drain(..layout.start);
        Ok(Self { path: path.into(), lines, sampled, splitter: Splitter::new(layout.delimiter), layout, ragged: false })
    }

    /// The names of the columns, if the file has a header.
    pub(super) fn header(&self) -> Option<&[String]> {
        self.layout.header.as_ref().map(|names| &names[usize::from(self.layout.numbered)..])
    }

    /// The number of columns.
    pub(super) fn width(&self) -> usize {
        self.layout.width - usize::from(self.layout.numbered)
    }

    /// The first column with one of these names, in any case.
    pub(super) fn column(&self, names: &[&str]) -> Option<usize> {
        let header = self.header()?;
        names.iter().find_map(|name| header.iter().position(|column| column.eq_ignore_ascii_case(name)))
    }

    /// The header of a table that must have one. Its names may be whole numbers, which look like data.
    pub(super) fn require_header(&mut self) -> Result<Vec<String>, Error> {
        if self.layout.header.is_none() {
            let mut fields = Fields::default();
            let (line, text) = self.sampled.pop_front().ok_or_else(|| self.error("the file has no rows"))?;
            self.splitter.split(&text, &mut fields).map_err(|cause| Error::file(&self.path, Some(line), cause))?;
            let is_value =
                |field: &str| self.layout.decimal.parse(field).is_some() && !field.parse().is_ok_and(|id: u64| id > 1);
            if fields.iter().skip(1).all(is_value) {
                return Err(Error::file(&self.path, Some(line), "expected a header that names the columns"));
            }
            self.layout.header = Some(fields.iter().map(String::from).collect());
        }
        Ok(self.header().unwrap_or_default().to_vec())
    }

    /// An error about the file as a whole.
    pub(super) fn error(&self, cause: impl ToString) -> Error {
        Error::file(&self.path, None, cause)
    }

    /// Calls `visit` on each row of data.
    pub(super) fn for_each(
        &mut self,
        job: Job,
        mut visit: impl FnMut(Row) -> Result<(), Refusal>,
    ) -> Result<(), Error> {
        let Self { path, lines, sampled, layout, splitter, ragged } = self;
        let mut fields = Fields::default();
        let mut take = |line: &str| -> Result<(), Refusal> {
            if is_comment(line) {
                return Ok(());
            }
            splitter.split(line, &mut fields)?;
            match fields.filled() {
                0 => Ok(()),
                filled if !*ragged && (filled > layout.width || fields.len() < layout.width) => {
                    Err(format!("expected {} columns, but found {}", layout.width, fields.len()).into())
                }
                _ => visit(Row { fields: &fields, skip: layout.numbered.into(), decimal: layout.decimal }),
            }
        };
        for (number, line) in sampled.drain(..) {
            take(&line).map_err(|cause| Error::file(path, Some(number), cause))?;
        }
        loop {
            job.check()?;
            match lines.next().map_err(Refusal::from).and_then(|line| line.map(&mut take).transpose()) {
                Ok(Some(())) => {}
                Ok(None) => return Ok(()),
                Err(cause) => return Err(Error::file(path, Some(lines.number), cause)),
            }
        }
    }
}

/// The first lines that are not blank. Of a run of comments only the last is kept, since it may be the header.
fn sample(lines: &mut Lines) -> Result<VecDeque<(usize, String)>, String> {
    let (mut sample, mut bytes) = (VecDeque::<(usize, String)>::new(), 0);
    while sample.len() < SAMPLE_LINES && (bytes < SAMPLE_BYTES || sample.len() < 6) {
        let Some(line) = lines.next()?.map(String::from) else { break };
        if line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c)) {
            continue;
        }
        if is_comment(&line) && sample.back().is_some_and(|(_, last)| is_comment(last)) {
            sample.pop_back();
        }
        bytes += line.len();
        sample.push_back((lines.number, line));
    }
    Ok(sample)
}

/// One row of data.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    fields: &'a Fields,
    skip: usize,
    decimal: Decimal,
}

impl<'a> Row<'a> {
    pub(super) fn text(self, column: usize) -> &'a str {
        self.fields.get(column + self.skip)
    }

    /// NaN if the value is missing.
    pub(super) fn number(self, column: usize) -> Result<f64, Refusal> {
        let field = self.text(column);
        self.decimal.parse(field).ok_or_else(|| {
            let advice = match Decimal::Either.parse(field) {
                Some(_) => "is ambiguous; use one kind of decimal mark, and no thousands separator",
                None => "is not a number; write NA for a missing value",
            };
            format!("\"{field}\" in column {} {advice}", column + self.skip + 1).into()
        })
    }

    /// Replaces `values` by the numbers in `columns`.
    pub(super) fn numbers(
        self,
        columns: impl IntoIterator<Item = usize>,
        values: &mut Vec<f64>,
    ) -> Result<(), Refusal> {
        values.clear();
        columns.into_iter().try_for_each(|column| self.number(column).map(|value| values.push(value)))
    }
}
