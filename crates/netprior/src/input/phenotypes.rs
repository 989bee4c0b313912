//! Numbers measured for each gene.

use perturbine_runtime::BadSize;

use super::MAX_COLUMNS;
use super::names::Names;
use crate::Error;

/// A table with a row for each gene: a screen's phenotypes, other covariates or expression profiles.
#[derive(Clone, Debug, Default)]
pub struct Phenotypes {
    columns: Vec<String>,
    genes: Names,
    /// Row by row.
    values: Vec<f64>,
    pub(crate) repeats: usize,
}

impl Phenotypes {
    /// A table with the given columns and no genes yet.
    ///
    /// # Errors
    /// If there are more than [`MAX_COLUMNS`] columns.
    pub fn new<S: Into<String>>(columns: impl IntoIterator<Item = S>) -> Result<Self, Error> {
        let columns: Vec<String> = columns.into_iter().take(MAX_COLUMNS + 1).map(Into::into).collect();
        BadSize::unless_within("columns", columns.len(), MAX_COLUMNS)?;
        Ok(Self { columns, ..Self::default() })
    }

    /// Adds a gene's row, in which NaN is a missing value. Giving the same row twice is harmless.
    ///
    /// # Errors
    /// If the row has the wrong length or an infinite value, or the gene already has another row.
    pub fn insert(&mut self, gene: &str, values: &[f64]) -> Result<(), Error> {
        BadSize::unless_count("values in a row of phenotypes", values.len(), self.columns.len())?;
        if let Some((column, &value)) = self.columns.iter().zip(values).find(|(_, value)| value.is_infinite()) {
            return Err(Error::Phenotype { gene: gene.into(), column: column.clone(), value });
        }
        if let Some(earlier) = self.genes.find(gene) {
            if !Self::same_row(self.row(earlier), values) {
                return Err(Error::ConflictingRows(gene.into()));
            }
            self.repeats += 1;
        } else {
            self.genes.number(gene)?;
            self.values.extend(values);
        }
        Ok(())
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Each gene with its row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &[f64])> + Clone {
        self.genes.iter().enumerate().map(|(number, gene)| (gene, self.row(number)))
    }

    pub(super) fn same_row(a: &[f64], b: &[f64]) -> bool {
        a.iter().zip(b).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
    }

    fn row(&self, gene: usize) -> &[f64] {
        &self.values[gene * self.columns.len()..][..self.columns.len()]
    }
}
