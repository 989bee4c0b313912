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

    /// The order of these `nodes` alone, numbered in that order.
    pub(crate) fn among(&self, nodes: &[usize]) -> Self {
        Self(self.0.among(nodes))
    }

    /// The reverse of [`Self::among`]: this order as that of the `nodes` among `count`.
    pub(crate) fn spread(&self, nodes: &[usize], count: usize) -> Self {
        let mut graph = Graph::unrelated(count);
        self.edges().for_each(|(a, b)| graph.insert(nodes[a], nodes[b]));
        Self(graph)
    }

    /// Without the relations of the other nodes.
    pub(crate) fn keeping(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        Self(Graph::from_fn(self.nodes(), |a, b| self.contains(a, b) && is_kept(a) && is_kept(b)))
    }

    /// A part of this order that has only `allowed` relations: a node stays above only those whose allowed
    /// descendants it may all be above.
    pub(crate) fn pruned(&self, allowed: impl Fn(usize, usize) -> bool) -> Self {
        let allowed = Graph::from_fn(self.nodes(), |a, b| self.contains(a, b) && allowed(a, b));
        Self(Graph::from_fn(self.nodes(), |a, b| {
            allowed.contains(a, b) && allowed.below(b).is_subset(allowed.below(a))
        }))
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
