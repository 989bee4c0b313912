//! Named columns.

use std::borrow::Cow;
use std::ops::Index;

/// Named columns of equal length.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The table's name, which is also its file's.
    pub name: String,
    /// Each column with its name.
    pub columns: Vec<(String, Column)>,
}

/// The values of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Names. Empty text means none.
    Text(Texts),
    /// Numbers. NaN means missing, and is written as `NA`.
    Numbers(Vec<f64>),
    /// Counts, ranks, signs and labels.
    Integers(Vec<Option<i32>>),
    /// Yes or no, which are written as 1 and 0.
    Booleans(Vec<Option<bool>>),
}

impl Column {
    /// The values of any column but text as numbers, with NaN where missing.
    pub fn to_numbers(&self) -> Option<Cow<'_, [f64]>> {
        match self {
            Self::Text(_) => None,
            Self::Numbers(values) => Some(values.into()),
            Self::Integers(values) => Some(values.iter().map(|value| value.map_or(f64::NAN, f64::from)).collect()),
            Self::Booleans(values) => Some(values.iter().map(|value| value.map_or(f64::NAN, f64::from)).collect()),
        }
    }
}

/// A column of text. A closed graph has millions of rows but few names, so rows only point to their names.
#[derive(Clone, Debug, PartialEq)]
pub struct Texts {
    names: Vec<String>,
    places: Vec<u32>,
}

impl Texts {
    /// The texts that rows may have.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// For each row, its place in [`Self::names`].
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// Each row's text.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.places.len()).map(|row| &self[row])
    }
}

impl Index<usize> for Texts {
    type Output = str;

    fn index(&self, row: usize) -> &str {
        &self.names[self.places[row] as usize]
    }
}

impl Table {
    pub(super) fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), columns: Vec::new() }
    }

    pub(super) fn text<S: Into<String>>(self, name: &str, values: impl IntoIterator<Item = S>) -> Self {
        let names: Vec<String> = values.into_iter().map(Into::into).collect();
        let rows = 0..names.len();
        self.names(name, names, rows)
    }

    /// A column of text, given as places in `names`.
    pub(super) fn names(
        mut self,
        name: &str,
        names: impl Into<Vec<String>>,
        places: impl IntoIterator<Item = usize>,
    ) -> Self {
        let places = places.into_iter().map(|place| place as u32).collect();
        self.columns.push((name.into(), Column::Text(Texts { names: names.into(), places })));
        self
    }

    pub(super) fn numbers(mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.columns.push((name.into(), Column::Numbers(values.into_iter().collect())));
        self
    }

    /// Numbers for people to read, to six significant digits.
    pub(super) fn rounded(self, name: &str, values: impl IntoIterator<Item: Into<Option<f64>>>) -> Self {
        self.numbers(name, values.into_iter().map(|value| value.into().map_or(f64::NAN, significant)))
    }

    pub(super) fn counts(self, name: &str, values: impl IntoIterator<Item = usize>) -> Self {
        self.integers(name, values.into_iter().map(|count| i32::try_from(count).ok()))
    }

    pub(super) fn integers(mut self, name: &str, values: impl IntoIterator<Item = Option<i32>>) -> Self {
        self.columns.push((name.into(), Column::Integers(values.into_iter().collect())));
        self
    }

    pub(super) fn booleans(mut self, name: &str, values: impl IntoIterator<Item: Into<Option<bool>>>) -> Self {
        self.columns.push((name.into(), Column::Booleans(values.into_iter().map(Into::into).collect())));
        self
    }

    /// A column `sign`, if there is one, of −1 wherever something opposes.
    pub(super) fn signs(self, opposes: Option<impl Iterator<Item = bool>>) -> Self {
        opposes.into_iter().fold(self, |table, all| table.integers("sign", all.map(|it| Some(if it { -1 } else { 1 }))))
    }

    pub(super) fn optional(self, name: &str, values: Option<impl IntoIterator<Item = f64>>) -> Self {
        values.into_iter().fold(self, |table, values| table.numbers(name, values))
    }

    /// A column of row names, then one column for each of `columns`.
    pub(super) fn matrix<'a>(
        self,
        key: &str,
        columns: &[String],
        rows: impl Iterator<Item = (&'a str, &'a [f64])> + Clone,
    ) -> Self {
        let named = self.text(key, rows.clone().map(|(name, _)| name));
        columns
            .iter()
            .enumerate()
            .fold(named, |table, (j, name)| table.numbers(name, rows.clone().map(|(_, row)| row[j])))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, column)| match column {
            Column::Text(values) => values.places.len(),
            Column::Numbers(values) => values.len(),
            Column::Integers(values) => values.len(),
            Column::Booleans(values) => values.len(),
        })
    }

    /// The first column of that name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.0 == name).map(|(_, column)| column)
    }
}

fn significant(value: f64) -> f64 {
    // Powers of ten up to 10²² are exact.
    match 5.0 - value.abs().log10().floor() {
        places @ 0.0..=22.0 => (value * 10f64.powi(places as i32)).round() / 10f64.powi(places as i32),
        _ if value.is_normal() => format!("{value:.5e}").parse().unwrap_or(value),
        _ => value,
    }
}
