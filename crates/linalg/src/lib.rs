//! The linear algebra behind Perturbine: sparse graphs and their Laplacians, products with several vectors at
//! once, and preconditioned conjugate gradients. Nothing here is ever dense in the number of nodes.

mod adjacency;
mod cg;
pub mod dense;
mod laplacian;
mod product;
mod sum;

pub use adjacency::{Adjacency, Edge};
pub use cg::{Convergence, Stopping, solve_in};
pub use laplacian::Laplacian;
pub use product::SparseRows;
pub use sum::{LaplacianSum, Union};

/// The sparse matrix type that goes in and out. Its 32-bit indices halve the traffic of a product.
pub type Sparse<T = f64> = sprs::CsMatI<T, u32, usize>;

/// The most nodes that a graph may have.
pub const MAX_NODES: usize = 10_000_000;

/// Why a graph or a linear system was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("edge {edge} has weight {weight}; weights must be finite and not negative")]
    EdgeWeight { edge: usize, weight: f64 },
    #[error("edge {edge} names node {node}, but there are {nodes} nodes, counted from 0")]
    EdgeNode { edge: usize, node: usize, nodes: usize },
    #[error("{0} nodes are more than the limit of {MAX_NODES}")]
    TooManyNodes(usize),
    #[error("{what} is {rows} x {columns}, but must be {expected_rows} x {expected_columns}")]
    Shape { what: &'static str, rows: usize, columns: usize, expected_rows: usize, expected_columns: usize },
    #[error("{0} must hold finite numbers only")]
    NotFinite(&'static str),
    #[error("a dense system is not positive definite; rescale covariates that are extremely large")]
    NotPositiveDefinite,
    #[error(transparent)]
    Option(#[from] perturbine_runtime::BadOption),
    #[error(transparent)]
    Runtime(#[from] perturbine_runtime::Error),
}

impl Error {
    fn unless_shape(what: &'static str, found: (usize, usize), expected: (usize, usize)) -> Result<(), Self> {
        let ((rows, columns), (expected_rows, expected_columns)) = (found, expected);
        if found == expected {
            Ok(())
        } else {
            Err(Self::Shape { what, rows, columns, expected_rows, expected_columns })
        }
    }
}
