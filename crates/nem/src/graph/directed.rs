//! A directed graph as rows of bits.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use perturbine_runtime::BadSize;

use super::{Hierarchy, QuasiOrder};
use crate::Error;

/// The most nodes that a graph may have.
pub const MAX_NODES: usize = 20_000;

/// A directed graph, which may have cycles. An edge (a, b) says that a is upstream of b.
///
/// Every node counts as upstream of itself, so self-loops are implied and never listed.
///
/// ```
/// use perturbine_nem::graph::Graph;
///
/// let chain = Graph::from_edges(3, [(0, 1), (1, 2)])?;
/// assert!(chain.closure().contains(0, 2));
/// assert_eq!(chain.closure().reduction(), chain);
/// # Ok::<(), perturbine_nem::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    /// For each node, itself and the heads of its edges.
    below: Vec<FixedBitSet>,
}

impl Graph {
    /// A graph on `nodes` nodes, counted from 0.
    ///
    /// # Errors
    /// If a node is out of range, or there are more than [`MAX_NODES`].
    pub fn from_edges(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Result<Self, Error> {
        BadSize::unless_within("nodes", nodes, MAX_NODES)?;
        let mut graph = Self::unrelated(nodes);
        for (a, b) in edges {
            if a.max(b) >= nodes {
                return Err(Error::Node { node: a.max(b), nodes });
            }
            graph.insert(a, b);
        }
        Ok(graph)
    }

    /// A graph of (upstream, downstream) names, with those names in the order in which the edges first mention them.
    ///
    /// # Errors
    /// If there are more than [`MAX_NODES`] names.
    pub fn from_names<S: AsRef<str>>(edges: impl IntoIterator<Item = (S, S)>) -> Result<(Self, Vec<String>), Error> {
        let mut names = IndexSet::<String, foldhash::fast::RandomState>::default();
        let mut number = |name: &str| names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0);
        let edges: Vec<_> = edges.into_iter().map(|(a, b)| (number(a.as_ref()), number(b.as_ref()))).collect();
        Ok((Self::from_edges(names.len(), edges)?, names.into_iter().collect()))
    }

    pub(crate) fn unrelated(nodes: usize) -> Self {
        let mut graph = Self { below: vec![FixedBitSet::with_capacity(nodes); nodes] };
        (0..nodes).for_each(|node| graph.insert(node, node));
        graph
    }

    pub(crate) fn from_fn(nodes: usize, has_edge: impl Fn(usize, usize) -> bool) -> Self {
        let mut graph = Self::unrelated(nodes);
        for (a, row) in graph.below.iter_mut().enumerate() {
            row.extend((0..nodes).filter(|&b| has_edge(a, b)));
        }
        graph
    }

    /// Each row must hold its own node.
    pub(crate) fn from_rows(below: Vec<FixedBitSet>) -> Self {
        Self { below }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.below.len()
    }

    /// Whether `a` is `b`, or has an edge to it.
    pub fn contains(&self, a: usize, b: usize) -> bool {
        self.below.get(a).is_some_and(|row| row.contains(b))
    }

    /// The edges between distinct nodes, in order.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.below.iter().enumerate().flat_map(|(a, row)| row.ones().filter(move |&b| a != b).map(move |b| (a, b)))
    }

    /// The number of edges between distinct nodes.
    pub fn edge_count(&self) -> usize {
        self.below.iter().map(|row| row.count_ones(..) - 1).sum()
    }

    /// The number of edges that `other` has too.
    pub fn shared_edges(&self, other: &Self) -> usize {
        self.below.iter().zip(&other.below).map(|(row, other)| row.intersection_count(other) - 1).sum()
    }

    /// The transitive closure: an edge wherever there is a path. Takes O(nodes² + nodes · reduced edges / 64) time.
    pub fn closure(&self) -> QuasiOrder {
        QuasiOrder::closing(self)
    }

    /// A graph with the same closure and as few edges as possible. Each group of nodes that reach one another
    /// becomes a ring, and groups are joined at their first nodes.
    pub fn reduction(&self) -> Self {
        self.hierarchy().reduction()
    }

    /// Merges each strongly connected component into a group, removes shortcuts and finds the levels.
    pub fn hierarchy(&self) -> Hierarchy {
        self.closure().hierarchy()
    }

    pub(crate) fn insert(&mut self, a: usize, b: usize) {
        self.below[a].insert(b);
    }

    pub(crate) fn reversed(&self) -> Self {
        let mut graph = Self::unrelated(self.nodes());
        self.edges().for_each(|(a, b)| graph.insert(b, a));
        graph
    }

    /// The graph of these `nodes` alone, numbered in that order.
    pub(crate) fn among(&self, nodes: &[usize]) -> Self {
        let mut places = vec![None; self.nodes()];
        nodes.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
        let mut graph = Self::unrelated(nodes.len());
        self.edges().filter_map(|(a, b)| places[a].zip(places[b])).for_each(|(a, b)| graph.insert(a, b));
        graph
    }

    /// Whether a node has any edge.
    pub(crate) fn is_related(&self, node: usize) -> bool {
        (0..self.nodes()).any(|other| other != node && (self.contains(node, other) || self.contains(other, node)))
    }

    pub(crate) fn rows(&self) -> &[FixedBitSet] {
        &self.below
    }

    pub(super) fn rows_mut(&mut self) -> &mut [FixedBitSet] {
        &mut self.below
    }

    pub(crate) fn below(&self, node: usize) -> &FixedBitSet {
        &self.below[node]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn has_path(graph: &Graph, from: usize, to: usize, steps: usize) -> bool {
        let onward = |next| next != from && graph.contains(from, next) && has_path(graph, next, to, steps - 1);
        from == to || (steps > 0 && (0..graph.nodes()).any(onward))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_closure_holds_exactly_the_paths(edges in prop::collection::vec((0..7usize, 0..7usize), 0..12)) {
            let graph = Graph::from_edges(7, edges).unwrap();
            prop_assert_eq!(graph.closure(), Graph::from_fn(7, |a, b| has_path(&graph, a, b, 6)));
            prop_assert_eq!(graph.closure().closure(), graph.closure());
        }

        #[test]
        fn the_reduction_closes_to_the_same_relation_and_is_minimal(
            edges in prop::collection::vec((0..10usize, 0..10usize), 0..25),
        ) {
            let graph = Graph::from_edges(10, edges).unwrap();
            let reduced = graph.reduction();
            prop_assert_eq!(reduced.closure(), graph.closure());
            prop_assert!(reduced.edge_count() <= graph.edge_count());
            for dropped in reduced.edges() {
                let fewer = Graph::from_edges(10, reduced.edges().filter(|&edge| edge != dropped)).unwrap();
                prop_assert_ne!(fewer.closure(), graph.closure());
            }
        }
    }

    #[test]
    fn bad_nodes_are_refused() {
        assert!(matches!(Graph::from_edges(2, [(0, 2)]), Err(Error::Node { node: 2, nodes: 2 })));
        assert!(matches!(Graph::from_edges(usize::MAX, []), Err(Error::Size(_))));
    }
}
