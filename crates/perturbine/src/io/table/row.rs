//! A row as its reader sees it.

use super::fields::{Borrowed, Decimal};
use super::{Frame, Refusal};
use crate::io::tsv::unguarded;

const NOT_UTF8: &str = "this is not UTF-8 text; save the file as UTF-8";

/// One row of data.
#[derive(Clone, Copy)]
pub(crate) enum Row<'a> {
    Line { fields: Borrowed<'a>, decimal: Decimal, is_unterminated: bool },
    Frame(&'a Frame<'a>, usize),
}

impl<'a> Row<'a> {
    /// The number of columns, without a line's empty ones at the end.
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Line { fields, .. } => fields.filled(),
            Self::Frame(frame, _) => frame.titles.len(),
        }
    }

    /// Whether the file ends within this row, with no line break.
    pub(crate) fn is_unterminated(&self) -> bool {
        matches!(self, Self::Line { is_unterminated: true, .. })
    }

    /// The names that are not empty, after the first two fields.
    pub(crate) fn members(&self) -> impl Iterator<Item = Result<&'a str, Refusal>> {
        (2..self.len()).filter(|&column| !self.text(column).is_empty()).map(|column| self.name(column))
    }

    #[inline]
    pub(crate) fn text(&self, column: usize) -> &'a str {
        match *self {
            Self::Line { fields, .. } => fields.spans.get(column).map_or("", |span| &fields.text[span.clone()]),
            Self::Frame(frame, row) => frame.text(row, column),
        }
    }

    /// Text that a result will show, which must be whole.
    #[inline]
    pub(crate) fn name(&self, column: usize) -> Result<&'a str, Refusal> {
        match self.text(column) {
            "" => Err(format!("a name is empty or missing in column {}", column + 1).into()),
            text => whole(text),
        }
    }

    /// NaN if the value is missing, and `None` if it is no number.
    #[inline]
    pub(crate) fn parse(&self, column: usize) -> Option<f64> {
        match *self {
            Self::Line { decimal, .. } => decimal.parse(self.text(column)),
            Self::Frame(frame, row) => frame.number(row, column),
        }
    }

    /// NaN if the value is missing.
    #[inline]
    pub(crate) fn number(&self, column: usize) -> Result<f64, Refusal> {
        self.parse(column).ok_or_else(|| {
            let field = self.text(column);
            let advice = match Decimal::Either.parse(field) {
                Some(_) => "is ambiguous; use one kind of decimal mark, and no thousands separator",
                None => "is not a number; write NA for a missing value",
            };
            format!("\"{field}\" in column {} {advice}", column + 1).into()
        })
    }

    /// Replaces `values` by the numbers in `columns`.
    pub(crate) fn numbers(&self, columns: &[usize], values: &mut Vec<f64>) -> Result<(), Refusal> {
        values.clear();
        columns.iter().try_for_each(|&column| self.number(column).map(|value| values.push(value)))
    }

    /// As [`Self::parse`], but a number that is written amiss, such as `1,234` or `<5%`, counts as one. Its column is
    /// then refused, and not passed over as text.
    pub(super) fn glimpse(&self, column: usize) -> Option<f64> {
        self.parse(column).or_else(|| {
            let bare = self.text(column).trim_matches(['<', '>', '~', '%', '*', ' ', '(', ')']).replace([',', ' '], "");
            bare.parse().ok().filter(|value: &f64| value.is_finite()).map(|_| 0.5)
        })
    }
}

/// A name as it was before it was written, unless some of its bytes were not UTF-8.
#[inline]
pub(crate) fn whole(name: &str) -> Result<&str, Refusal> {
    if name.is_ascii() || !name.contains(char::REPLACEMENT_CHARACTER) {
        Ok(unguarded(name))
    } else {
        Err(NOT_UTF8.into())
    }
}
