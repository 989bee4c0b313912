//! Products between all pairs of columns.

use faer::{Mat, MatRef};
use perturbine_linalg::dense::product_f32;
use perturbine_runtime::Job;
use rayon::prelude::*;

use crate::Error;

/// Columns that one thread multiplies at a time. It is fixed, so that rounding does not depend on the threads.
const BATCH: usize = 192;

/// Columns of equal length, one after another.
pub(super) struct Columns {
    rows: usize,
    values: Vec<f32>,
}

impl Columns {
    pub(super) fn new(rows: usize, count: usize, cell: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        let mut values = vec![0.0; rows * count];
        values.par_chunks_mut(rows).enumerate().for_each(|(column, values)| {
            values.iter_mut().enumerate().for_each(|(row, value)| *value = cell(column, row));
        });
        Self { rows, values }
    }

    fn matrix(&self) -> MatRef<'_, f32> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.values.len() / self.rows)
    }

    /// With as many other columns, given by `cell(column, row)`: row a has the product of the other column a with each
    /// of these.
    pub(super) fn products(&self, job: Job, cell: impl Fn(usize, usize) -> f32 + Sync) -> Result<Vec<f32>, Error> {
        let count = self.values.len() / self.rows;
        let mut products = vec![0.0; count * count];
        products.par_chunks_mut(BATCH * count).enumerate().try_for_each(|(batch, products)| {
            job.check()?;
            let others = Mat::from_fn(self.rows, products.len() / count, |row, at| cell(batch * BATCH + at, row));
            let product = product_f32(self.matrix().transpose(), others.as_ref());
            products.chunks_mut(count).enumerate().for_each(|(at, row)| row.copy_from_slice(product.col_as_slice(at)));
            Ok::<_, Error>(())
        })?;
        Ok(products)
    }
}

/// The products of `count` columns with one another, row by row.
pub(super) fn gram(
    job: Job,
    (rows, count): (usize, usize),
    cell: impl Fn(usize, usize) -> f32 + Sync,
) -> Result<Vec<f32>, Error> {
    Columns::new(rows, count, &cell).products(job, &cell)
}

/// Σ aᵢbᵢ, in sixteen running sums so that it vectorises.
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<16>(), b.as_chunks::<16>(), [0.0; 16]);
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The eigenvalue of largest size of a symmetric matrix, and its unit vector, by power iteration from `start`.
/// `multiply` applies the matrix.
pub(super) fn leading_direction(start: Vec<f32>, multiply: impl Fn(&[f32]) -> Vec<f32>) -> (f32, Vec<f32>) {
    (0..30).fold((0.0, start), |(_, direction), _| {
        let image = multiply(&direction);
        let length = dot(&image, &image).sqrt().max(f32::MIN_POSITIVE);
        (length, image.iter().map(|value| value / length).collect())
    })
}

/// [`leading_direction`] of a square matrix that is given row by row.
pub(super) fn leading_eigenvector(matrix: &[f32]) -> (f32, Vec<f32>) {
    let rows = || matrix.par_chunks(matrix.len().isqrt());
    let longest = rows().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b))).unwrap_or_default();
    leading_direction(longest.to_vec(), |direction| rows().map(|row| dot(row, direction)).collect())
}
