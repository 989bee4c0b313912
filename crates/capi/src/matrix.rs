//! Dense matrices.

use std::borrow::Cow;
use std::ffi::c_char;

use perturbine::nem::Measurements;
use perturbine::netprior::Phenotypes;

use crate::error::Fallible;
use crate::pointers::{array, names, required};

/// Rows are gathered this many at a time, so that each column is read in whole cache lines.
const BLOCK: usize = 32;

/// A column-major matrix: the value in row i and column j is `values[i + j * rows]`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ptb_matrix {
    /// The number of rows, which are genes or effects.
    pub rows: usize,
    /// The number of columns, which are phenotypes, samples or experiments.
    pub columns: usize,
    /// rows * columns values.
    pub values: *const f64,
    /// A name for each row, or null.
    pub row_names: *const *const c_char,
    /// A name for each column, or null. Experiments are named by their perturbed genes, so replicates repeat a name.
    pub column_names: *const *const c_char,
}

/// A [`ptb_matrix`] whose pointers have been checked.
pub(crate) struct Matrix<'a> {
    pub(crate) columns: Vec<Cow<'a, str>>,
    rows: Vec<Cow<'a, str>>,
    values: &'a [f64],
}

impl<'a> Matrix<'a> {
    pub(crate) unsafe fn new(matrix: Option<&'a ptb_matrix>) -> Fallible<Self> {
        let &ptb_matrix { rows, columns, ref values, ref row_names, ref column_names } =
            required(matrix, "the matrix")?;
        // SAFETY: the header's contract.
        unsafe {
            Ok(Self {
                values: array(values, rows.saturating_mul(columns), "the matrix's values")?,
                rows: names(row_names, rows, "the matrix's row names")?,
                columns: names(column_names, columns, "the matrix's column names")?,
            })
        }
    }

    pub(crate) fn for_each_row<E>(&self, mut visit: impl FnMut(&str, &[f64]) -> Result<(), E>) -> Result<(), E> {
        let width = self.columns.len();
        let mut block = vec![0.0; BLOCK.min(self.rows.len()) * width];
        for (first, names) in (0..).step_by(BLOCK).zip(self.rows.chunks(BLOCK)) {
            for (j, column) in self.values.chunks(self.rows.len()).enumerate() {
                (0..names.len()).for_each(|i| block[i * width + j] = column[first + i]);
            }
            names.iter().enumerate().try_for_each(|(i, name)| visit(name, &block[i * width..][..width]))?;
        }
        Ok(())
    }

    pub(crate) fn to_phenotypes(&self) -> Fallible<Phenotypes> {
        let mut table = Phenotypes::new(self.columns.iter().cloned())?;
        self.for_each_row(|gene, row| table.insert(gene, row))?;
        Ok(table)
    }

    pub(crate) fn to_measurements(&self) -> Fallible<Measurements> {
        let mut table = Measurements::new(self.columns.iter().cloned());
        self.for_each_row(|effect, row| table.push(effect, row))?;
        Ok(table)
    }
}
