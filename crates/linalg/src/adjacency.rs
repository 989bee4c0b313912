//! Undirected weighted graphs.

use sprs::{CsMatViewI, SpIndex};

use crate::{Error, MAX_NODES, Sparse};

/// Two nodes, counted from 0, and the weight between them.
pub type Edge = (usize, usize, f64);

/// A symmetric matrix of positive weights with an empty diagonal.
#[derive(Clone, Debug, PartialEq)]
pub struct Adjacency(Sparse);

impl Adjacency {
    /// Builds a graph in O(nodes + edges) time.
    ///
    /// An edge listed twice, or in both directions, counts once, at its largest weight. Self-loops and weights of
    /// zero are no edges.
    ///
    /// # Errors
    /// If a node is out of range, or a weight is negative or not finite.
    pub fn from_edges(nodes: usize, edges: impl IntoIterator<Item = Edge, IntoIter: Clone>) -> Result<Self, Error> {
        if nodes > MAX_NODES {
            return Err(Error::TooManyNodes(nodes));
        }
        let edges = edges.into_iter();
        for (edge, (a, b, weight)) in edges.clone().enumerate() {
            if a.max(b) >= nodes {
                return Err(Error::EdgeNode { edge, node: a.max(b), nodes });
            }
            if !(weight.is_finite() && weight >= 0.0) {
                return Err(Error::EdgeWeight { edge, weight });
            }
        }
        // Three counting sorts and no comparison sort: by larger end, by smaller end, and into both rows.
        let links = edges.filter(|&(a, b, weight)| a != b && weight > 0.0);
        let lower = Rows::gather(nodes, links.map(|(a, b, weight)| (a.max(b), a.min(b), weight))).merge_repeats();
        let upper = Rows::gather(nodes, lower.entries().map(|(a, b, weight)| (b, a, weight)));
        drop(lower);
        let full = Rows::gather(nodes, upper.entries().flat_map(|(a, b, weight)| [(a, b, weight), (b, a, weight)]));
        Ok(Self(Sparse::new((nodes, nodes), full.starts, full.columns, full.weights)))
    }

    /// Takes each stored entry of a square matrix as an edge, so one triangle or both may be given.
    ///
    /// # Errors
    /// If the matrix is not square, or a weight is negative or not finite.
    pub fn from_matrix<I: SpIndex, P: SpIndex>(matrix: CsMatViewI<f64, I, P>) -> Result<Self, Error> {
        Error::unless_shape("an adjacency matrix", matrix.shape(), (matrix.rows(), matrix.rows()))?;
        let edges: Vec<Edge> = matrix.iter().map(|(&weight, (a, b))| (a.index(), b.index(), weight)).collect();
        Self::from_edges(matrix.rows(), edges.iter().copied())
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.0.rows()
    }

    /// The number of edges, each counted once.
    pub fn edge_count(&self) -> usize {
        self.0.nnz() / 2
    }

    /// Each edge once, with its smaller node first.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + Clone {
        (0..self.nodes()).flat_map(|a| self.neighbours(a).filter(move |&(b, _)| a < b).map(move |(b, w)| (a, b, w)))
    }

    /// A node's neighbours in increasing order, with their weights.
    pub fn neighbours(&self, node: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone {
        let row = self.0.indptr().outer_inds_sz(node);
        std::iter::zip(&self.0.indices()[row.clone()], &self.0.data()[row]).map(|(&b, &weight)| (b as usize, weight))
    }

    /// The symmetric matrix, in compressed rows.
    pub fn matrix(&self) -> &Sparse {
        &self.0
    }

    /// Divides every weight by the matrix's Frobenius norm.
    pub fn normalised(mut self) -> Self {
        // Dividing by the largest weight first keeps the squares from overflowing.
        let largest = self.0.data().iter().copied().fold(0.0, f64::max);
        let norm = self.0.data().iter().map(|weight| (weight / largest).powi(2)).sum::<f64>().sqrt();
        self.0.map_inplace(|weight| (weight / largest / norm).max(f64::MIN_POSITIVE));
        self
    }

    pub(crate) fn from_valid(matrix: Sparse) -> Self {
        Self(matrix)
    }
}

/// Compressed rows whose columns may be unsorted or repeated.
struct Rows {
    starts: Vec<usize>,
    columns: Vec<u32>,
    weights: Vec<f64>,
}

impl Rows {
    /// A stable counting sort by row.
    fn gather(nodes: usize, entries: impl Iterator<Item = Edge> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        entries.clone().for_each(|(row, ..)| starts[row + 1] += 1);
        for row in 0..nodes {
            starts[row + 1] += starts[row];
        }
        let (mut columns, mut weights, mut next) = (vec![0; starts[nodes]], vec![0.0; starts[nodes]], starts.clone());
        entries.for_each(|(row, column, weight)| {
            (columns[next[row]], weights[next[row]]) = (column as u32, weight);
            next[row] += 1;
        });
        Self { starts, columns, weights }
    }

    /// Keeps one entry for each column of a row, with the largest of its weights.
    fn merge_repeats(mut self) -> Self {
        let nodes = self.starts.len() - 1;
        let (mut kept, mut last_seen) = (0, vec![usize::MAX; nodes]);
        for row in 0..nodes {
            let old = self.starts[row]..self.starts[row + 1];
            self.starts[row] = kept;
            for entry in old {
                let (column, weight) = (self.columns[entry], self.weights[entry]);
                let seen = &mut last_seen[column as usize];
                if (self.starts[row]..kept).contains(seen) {
                    self.weights[*seen] = self.weights[*seen].max(weight);
                } else {
                    (self.columns[kept], self.weights[kept], *seen) = (column, weight, kept);
                    kept += 1;
                }
            }
        }
        self.starts[nodes] = kept;
        self
    }

    fn entries(&self) -> impl Iterator<Item = Edge> + Clone {
        self.starts.windows(2).enumerate().flat_map(move |(row, ends)| {
            (ends[0]..ends[1]).map(move |entry| (row, self.columns[entry] as usize, self.weights[entry]))
        })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn repeats_count_once_at_their_largest_weight() {
        let edges = [(2, 0, 1.0), (0, 2, 3.0), (2, 0, 2.0), (1, 1, 5.0), (0, 1, 0.0), (2, 1, 4.0)];
        let graph = Adjacency::from_edges(4, edges).unwrap();
        assert_eq!(graph.edges().collect::<Vec<_>>(), [(0, 2, 3.0), (1, 2, 4.0)]);
        assert_eq!(Adjacency::from_matrix(graph.matrix().to_csc().view()).unwrap(), graph);
    }

    #[test]
    fn bad_edges_are_refused() {
        for weight in [-1.0, f64::NAN, f64::INFINITY] {
            assert!(matches!(Adjacency::from_edges(2, [(0, 1, weight)]), Err(Error::EdgeWeight { edge: 0, .. })));
        }
        assert!(matches!(Adjacency::from_edges(2, [(0, 2, 1.0)]), Err(Error::EdgeNode { node: 2, .. })));
        assert!(matches!(Adjacency::from_edges(usize::MAX, []), Err(Error::TooManyNodes(_))));
        assert!(matches!(Adjacency::from_matrix(Sparse::zero((2, 3)).view()), Err(Error::Shape { .. })));
    }

    #[test]
    fn normalising_survives_extreme_scales() {
        for scale in [1e-300, 1.0, 1e300] {
            let graph = Adjacency::from_edges(3, [(0, 1, 3.0 * scale), (1, 2, 4.0 * scale)]).unwrap().normalised();
            assert_relative_eq!(graph.matrix().data()[0], 3.0 / 50f64.sqrt(), max_relative = 1e-15);
        }
    }
}
