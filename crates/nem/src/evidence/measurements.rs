//! A plain matrix with names.

use perturbine_runtime::BadSize;

use super::MAX_CELLS;
use crate::Error;

/// A row for each effect and a column for each experiment. Replicates repeat a column's name; NaN is missing.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurements {
    columns: Vec<String>,
    effects: Vec<String>,
    /// Row by row.
    values: Vec<f64>,
}

impl Measurements {
    /// A matrix with the given columns and no rows yet.
    pub fn new<S: Into<String>>(columns: impl IntoIterator<Item = S>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), effects: Vec::new(), values: Vec::new() }
    }

    /// Adds a row.
    ///
    /// # Errors
    /// If the row has the wrong length, or the matrix would pass [`MAX_CELLS`].
    pub fn push(&mut self, effect: &str, values: &[f64]) -> Result<(), Error> {
        BadSize::unless_count("values in a row", values.len(), self.columns.len())?;
        BadSize::unless_within("values", self.values.len() + values.len(), MAX_CELLS)?;
        self.effects.push(effect.into());
        self.values.extend(values);
        Ok(())
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Each effect with its row.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&str, &[f64])> + Clone {
        let width = self.columns.len();
        self.effects
            .iter()
            .enumerate()
            .map(move |(row, effect)| (effect.as_str(), &self.values[row * width..][..width]))
    }
}
