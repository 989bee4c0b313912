//! A table that is already in memory, such as a data frame.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::fields::Decimal;
use crate::Error;

/// The values of one column.
#[derive(Clone, Debug)]
pub enum Cells<'a> {
    /// Empty text is missing.
    Text(Vec<Cow<'a, str>>),
    /// NaN is missing.
    Numbers(Cow<'a, [f64]>),
}

impl<'a> Cells<'a> {
    /// A column of any kind of strings.
    pub fn text<S: Into<Cow<'a, str>>>(values: impl IntoIterator<Item = S>) -> Self {
        Self::Text(values.into_iter().map(Into::into).collect())
    }

    fn len(&self) -> usize {
        match self {
            Self::Text(values) => values.len(),
            Self::Numbers(values) => values.len(),
        }
    }
}

/// Named columns of equal length. They get their roles as a file's do.
#[derive(Debug)]
pub struct Frame<'a> {
    name: String,
    pub(super) titles: Vec<String>,
    columns: Vec<Cells<'a>>,
    /// Numbers as text, made when a column of them first serves as names.
    spelled: Vec<OnceLock<Vec<String>>>,
}

impl<'a> Frame<'a> {
    /// `name` stands for the table in messages, and names a network. Row names are a column whose name is empty.
    ///
    /// # Errors
    /// If the columns differ in length.
    pub fn new<S: Into<String>>(
        name: impl Into<String>,
        columns: impl IntoIterator<Item = (S, Cells<'a>)>,
    ) -> Result<Self, Error> {
        let (titles, columns): (_, Vec<_>) = columns.into_iter().map(|(title, cells)| (title.into(), cells)).unzip();
        let frame = Self { name: name.into(), titles, spelled: vec![OnceLock::new(); columns.len()], columns };
        match frame.columns.iter().all(|cells| cells.len() == frame.rows()) {
            true => Ok(frame),
            false => Err(Error::file(frame.name.as_ref(), None, "its columns differ in length")),
        }
    }

    /// The table's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn rows(&self) -> usize {
        self.columns.first().map_or(0, Cells::len)
    }

    pub(super) fn text(&self, row: usize, column: usize) -> &str {
        let spell = |value: &f64| if value.is_nan() { String::new() } else { value.to_string() };
        match &self.columns[column] {
            Cells::Text(values) => values[row].trim(),
            Cells::Numbers(values) => &self.spelled[column].get_or_init(|| values.iter().map(spell).collect())[row],
        }
    }

    pub(super) fn number(&self, row: usize, column: usize) -> Option<f64> {
        match &self.columns[column] {
            Cells::Text(values) => Decimal::Point.parse(values[row].trim()),
            Cells::Numbers(values) => Some(values[row]),
        }
    }
}
