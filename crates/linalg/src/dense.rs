//! The few small dense operations that the models need. Each runs on one thread, so its rounding never varies.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::Solve;
use faer::{Accum, Mat, MatRef, Par, Side};

use crate::Error;

/// The product AB.
pub fn product(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    matmul(product.as_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

/// The product AB in single precision. The two are not generic, so that faer is compiled here and only here.
pub fn product_f32(a: MatRef<f32>, b: MatRef<f32>) -> Mat<f32> {
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    matmul(product.as_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

/// Solves AX = B by Cholesky factorisation, reading the lower triangle of A.
///
/// # Errors
/// If A is not positive definite.
pub fn solve(a: MatRef<f64>, b: MatRef<f64>) -> Result<Mat<f64>, Error> {
    Ok(a.llt(Side::Lower).map_err(|_| Error::NotPositiveDefinite)?.solve(b))
}
