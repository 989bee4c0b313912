//! A row as its reader sees it.

use super::Refusal;
use super::fields::{Borrowed, Decimal};

/// One row of data.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(super) fields: &'a Borrowed<'a>,
    /// 1 if the first field only numbers the row.
    pub(super) skip: usize,
    pub(super) decimal: Decimal,
    pub(super) unterminated: bool,
}

impl<'a> Row<'a> {
    /// The number of columns, without empty ones at the end.
    pub(crate) fn len(self) -> usize {
        self.fields.filled().saturating_sub(self.skip)
    }

    /// Whether the file ends within this row, with no line break.
    pub(crate) fn is_unterminated(self) -> bool {
        self.unterminated
    }

    /// The fields that are not empty, after the first two.
    pub(crate) fn members(self) -> impl Iterator<Item = &'a str> {
        self.fields.iter().skip(self.skip + 2).filter(|field| !field.is_empty())
    }

    pub(crate) fn text(self, column: usize) -> &'a str {
        self.fields.get(column + self.skip)
    }

    /// NaN if the value is missing.
    pub(crate) fn number(self, column: usize) -> Result<f64, Refusal> {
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
    pub(crate) fn numbers(
        self,
        columns: impl IntoIterator<Item = usize>,
        values: &mut Vec<f64>,
    ) -> Result<(), Refusal> {
        values.clear();
        columns.into_iter().try_for_each(|column| self.number(column).map(|value| values.push(value)))
    }
}
