//! Weighted graph Laplacians.

use std::sync::Arc;

use faer::{Mat, MatRef};
use perturbine_runtime::{Launch, Runtime};

use crate::{Adjacency, Error, Sparse, SparseRows};

/// Vectors that share one pass over the matrix: eight `f64` fill a cache line.
pub(crate) const LANES: usize = 8;

/// The matrix D − A, where A holds a graph's weights and D its degrees, or a diagonal block of such a matrix.
///
/// ```
/// use faer::{Mat, mat};
/// use perturbine_linalg::{Adjacency, Laplacian, Stopping};
/// use perturbine_runtime::Runtime;
///
/// let laplacian = Laplacian::new(Adjacency::from_edges(2, [(0, 1, 1.0)])?);
/// let (b, mut x) = (mat![[3.0], [0.0]], Mat::zeros(2, 1));
/// let outcome = laplacian.solve(1.0, b.as_ref(), x.as_mut(), &Stopping::default(), &Runtime::default())?;
/// assert!(outcome.converged && (x[(0, 0)] - 2.0).abs() < 1e-8);
/// # Ok::<(), perturbine_linalg::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Laplacian {
    /// Where A has entries. Copies with other weights share it.
    pub(crate) pattern: Arc<Adjacency>,
    pub(crate) weights: Vec<f64>,
    pub(crate) degrees: Vec<f64>,
}

impl Laplacian {
    /// The Laplacian of a graph.
    pub fn new(graph: Adjacency) -> Self {
        let degrees = (0..graph.nodes()).map(|node| degree(&graph, node)).collect();
        Self { weights: graph.matrix().data().to_vec(), pattern: Arc::new(graph), degrees }
    }

    /// The number of rows.
    pub fn nodes(&self) -> usize {
        self.degrees.len()
    }

    /// The Laplacian as a sparse matrix.
    pub fn to_matrix(&self) -> Sparse {
        let (mut diagonal, mut links) = (Sparse::eye(self.nodes()), self.pattern.matrix().clone());
        diagonal.data_mut().copy_from_slice(&self.degrees);
        links.data_mut().copy_from_slice(&self.weights);
        &diagonal - &links
    }

    /// The product with each column of `x`, in O(columns · (nodes + edges)) time.
    ///
    /// # Errors
    /// If `x` does not have one row for each node.
    pub fn multiply(&self, x: MatRef<f64>, runtime: &Runtime) -> Result<Mat<f64>, Error> {
        Error::unless_shape("x", x.shape(), (self.nodes(), x.ncols()))?;
        runtime.run(|job| {
            let mut product = Mat::zeros(x.nrows(), x.ncols());
            let mut out = vec![[0.0; LANES]; self.nodes()];
            for first in (0..x.ncols()).step_by(LANES) {
                job.check()?;
                self.apply(0.0, &to_lanes(x, first), &mut out);
                from_lanes(&out, product.as_mut(), first);
            }
            Ok(product)
        })
    }

    /// Writes (L + shift · I) x to `out`.
    pub(crate) fn apply<const W: usize>(&self, shift: f64, x: &[[f64; W]], out: &mut [[f64; W]]) {
        SparseRows::new(self.pattern.matrix(), &self.weights).multiply(x, out, |node, inflow, out| {
            *out = std::array::from_fn(|lane| (self.degrees[node] + shift) * x[node][lane] - inflow[lane]);
        });
    }
}

pub(crate) fn degree(graph: &Adjacency, node: usize) -> f64 {
    graph.neighbours(node).map(|(_, weight)| weight).sum()
}

/// The `W` columns from `first` on, side by side, with zeros past the last column.
pub(crate) fn to_lanes<const W: usize>(matrix: MatRef<f64>, first: usize) -> Vec<[f64; W]> {
    let value = |row, column| if column < matrix.ncols() { matrix[(row, column)] } else { 0.0 };
    (0..matrix.nrows()).map(|row| std::array::from_fn(|lane| value(row, first + lane))).collect()
}

pub(crate) fn from_lanes<const W: usize>(lanes: &[[f64; W]], mut matrix: faer::MatMut<f64>, first: usize) {
    for column in first..matrix.ncols().min(first + W) {
        for (row, values) in lanes.iter().enumerate() {
            matrix[(row, column)] = values[column - first];
        }
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn one_edge_carries_weight_times_difference() {
        let laplacian = Laplacian::new(Adjacency::from_edges(2, [(0, 1, 2.0)]).unwrap());
        let product = laplacian.multiply(mat![[5.0, 7.0], [1.0, 7.0]].as_ref(), &Runtime::default()).unwrap();
        assert_eq!(product, mat![[8.0, 0.0], [-8.0, 0.0]]);
        assert_eq!(laplacian.to_matrix().data(), [2.0, -2.0, -2.0, 2.0]);
    }
}
