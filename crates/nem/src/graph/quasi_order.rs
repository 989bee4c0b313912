//! A closed graph.

use std::ops::Deref;

use fixedbitset::FixedBitSet;

use super::{Graph, Hierarchy};

/// A graph that is transitively closed: whatever is above a node is above all that lies below it.
///
/// [`Graph::closure`] makes one. It can be used wherever a `&Graph` can, and `into()` gives the graph itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuasiOrder(Graph);

impl QuasiOrder {
    /// An edge wherever `graph` has a path (Warshall 1962).
    pub(super) fn closing(graph: &Graph) -> Self {
        let mut below = graph.rows().to_vec();
        for middle in 0..below.len() {
            let onward = below[middle].clone();
            below.iter_mut().filter(|row| row.contains(middle)).for_each(|row| row.union_with(&onward));
        }
        Self::of_closed(Graph::from_rows(below))
    }

    /// For a graph that is closed by construction.
    pub(crate) fn of_closed(graph: Graph) -> Self {
        Self(graph)
    }

    pub(crate) fn unrelated(nodes: usize) -> Self {
        Self(Graph::unrelated(nodes))
    }

    /// From the bits of the nodes at or above each node, which must be transitive.
    pub(crate) fn from_sets(sets: &[u8]) -> Self {
        Self(Graph::from_fn(sets.len(), |upper, lower| sets[lower] >> upper & 1 == 1))
    }

    /// Merges the nodes that are above one another into groups, removes shortcuts and finds the levels.
    pub fn hierarchy(&self) -> Hierarchy {
        Hierarchy::of(self)
    }

    /// Adds a relation and all that follow from it. Returns how many are new.
    pub(crate) fn relate(&mut self, upper: usize, lower: usize) -> usize {
        if self.contains(upper, lower) {
            return 0;
        }
        let onward = self.below(lower).clone();
        let extend = |row: &mut FixedBitSet| {
            let new = onward.difference_count(row);
            row.union_with(&onward);
            new
        };
        self.0.rows_mut().iter_mut().filter(|row| row.contains(upper)).map(extend).sum()
    }

    /// The same order with each node `a` called `new[a]`.
    pub(crate) fn renumbered(&self, new: &[usize]) -> Self {
        Self(self.0.renumbered(new))
    }
}

impl Deref for QuasiOrder {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.0
    }
}

impl From<QuasiOrder> for Graph {
    fn from(order: QuasiOrder) -> Self {
        order.0
    }
}

impl PartialEq<Graph> for QuasiOrder {
    fn eq(&self, graph: &Graph) -> bool {
        self.0 == *graph
    }
}

impl PartialEq<QuasiOrder> for Graph {
    fn eq(&self, order: &QuasiOrder) -> bool {
        *self == order.0
    }
}
