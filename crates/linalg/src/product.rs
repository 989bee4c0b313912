//! The product of a sparse matrix with several vectors at once.

use num_traits::Float;
use perturbine_runtime::{prefetch, vectorised};
use rayon::prelude::*;

use crate::Sparse;

/// Stored entries in one thread's share of a product. Smaller shares cost more to hand over than to compute.
const SHARE: usize = 1 << 16;
/// Entries that are asked for ahead of their use. The scattered reads of x hide the stream from the processor.
const AHEAD: usize = 256;

/// A borrowed matrix in compressed rows, ready to multiply.
#[derive(Clone, Copy, Debug)]
pub struct SparseRows<'a, T> {
    starts: &'a [usize],
    columns: &'a [u32],
    values: &'a [T],
}

impl<'a, T: Float + Send + Sync> SparseRows<'a, T> {
    /// The matrix with the entries of `pattern`, and `values` in place of its own.
    ///
    /// # Panics
    /// If `pattern` is in compressed columns, or there is not one value for each of its entries.
    pub fn new(pattern: &'a Sparse, values: &'a [T]) -> Self {
        assert!(pattern.is_csr() && pattern.nnz() == values.len());
        Self { starts: pattern.indptr().into_raw_storage(), columns: pattern.indices(), values }
    }

    /// The matrix whose row i has the entries from `starts[i]` up to `starts[i + 1]`, in any order.
    pub fn from_parts(starts: &'a [usize], columns: &'a [u32], values: &'a [T]) -> Self {
        Self { starts, columns, values }
    }

    /// Calls `finish(i, (Ax)ᵢ, &mut out[i])` for each row i, on the threads of the current job.
    ///
    /// The `W` vectors lie side by side, so one load fetches a node's value in all of them, and the matrix is read
    /// once. `finish` fuses the caller's next step into the same pass. Takes O(W · entries) time.
    pub fn multiply<const W: usize, U: Send>(
        self,
        x: &[[T; W]],
        out: &mut [U],
        finish: impl Fn(usize, [T; W], &mut U) + Sync,
    ) {
        let rows = out.len().div_ceil(self.values.len() / SHARE + 1).max(1);
        out.par_chunks_mut(rows).enumerate().for_each(|(share, out)| {
            vectorised(
                #[inline(always)]
                || {
                    for (row, out) in (share * rows..).zip(out) {
                        finish(row, self.row_times(row, x), out);
                    }
                },
            )
        });
    }

    #[inline(always)]
    fn row_times<const W: usize>(self, row: usize, x: &[[T; W]]) -> [T; W] {
        let entries = self.starts[row]..self.starts[row + 1];
        for entry in entries.clone().step_by(64 / size_of::<T>()) {
            prefetch(self.columns, entry + AHEAD);
            prefetch(self.values, entry + AHEAD);
        }
        let mut sum = [T::zero(); W];
        for (&column, &value) in std::iter::zip(&self.columns[entries.clone()], &self.values[entries]) {
            let x = &x[column as usize];
            for lane in 0..W {
                sum[lane] = sum[lane] + value * x[lane];
            }
        }
        sum
    }
}
