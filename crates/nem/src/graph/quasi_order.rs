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
    /// An edge wherever `graph` has a path. A depth-first search closes each strongly connected component once all that
    /// lies below it is closed (Purdom 1970).
    pub(super) fn closing(graph: &Graph) -> Self {
        let (mut below, nodes) = (graph.rows().to_vec(), graph.nodes());
        let (mut seen, mut is_waiting) = (FixedBitSet::with_capacity(nodes), FixedBitSet::with_capacity(nodes));
        // The path has each node with its place among those that wait for their component's first node.
        let (mut path, mut waiting, mut closed) = (Vec::new(), Vec::new(), Vec::new());
        let mut next = seen.zeroes().next();
        loop {
            if let Some(node) = next {
                path.push((node, waiting.len()));
                waiting.push(node);
                seen.insert(node);
                is_waiting.insert(node);
            } else if let Some((node, first)) = path.pop() {
                let mut covered = FixedBitSet::with_capacity(nodes);
                for &lower in closed.iter().rev().filter(|&&lower| graph.contains(node, lower)) {
                    if !covered.contains(lower) {
                        covered.union_with(&below[lower]);
                    }
                }
                covered.union_with(&below[node]);
                if covered.intersection_count(&is_waiting) == waiting.len() - first {
                    for member in waiting.drain(first..) {
                        below[member].clone_from(&covered);
                        is_waiting.remove(member);
                        closed.push(member);
                    }
                } else if let Some(&(parent, _)) = path.last() {
                    below[parent].union_with(&covered);
                }
            } else {
                return Self::of_closed(Graph::from_rows(below));
            }
            next = match path.last() {
                Some(&(node, _)) => first_outside(graph.below(node), &seen),
                None => seen.zeroes().next(),
            };
        }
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

fn first_outside(set: &FixedBitSet, other: &FixedBitSet) -> Option<usize> {
    let (word, bits) =
        set.as_slice().iter().zip(other.as_slice()).map(|(a, b)| a & !b).enumerate().find(|it| it.1 != 0)?;
    Some(word * usize::BITS as usize + bits.trailing_zeros() as usize)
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
