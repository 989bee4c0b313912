//! The readable form of a quasi-order (Markowetz et al. 2007, section 2.4).

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::{Graph, QuasiOrder};

/// Tables repeat a group's name for each member, so it lists no more than this many.
const NAMED_MEMBERS: usize = 12;

/// A graph with its cycles merged and its shortcuts removed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hierarchy {
    /// The nodes of each strongly connected component. A group comes before all that lie below it.
    pub groups: Vec<Vec<usize>>,
    /// The group of each node.
    pub group_of: Vec<usize>,
    /// The transitive reduction, as (upstream, downstream) groups.
    pub edges: Vec<(usize, usize)>,
    /// For each group, 1 plus its shortest distance to a sink (Yu and Gerstein 2006).
    pub levels: Vec<usize>,
    /// For each edge, whether the two groups' responses oppose. Only signed data can show that.
    pub repressing: Vec<bool>,
    /// For each node, whether its response is the mirror image of its group's.
    pub opposed: Vec<bool>,
}

impl Hierarchy {
    pub(super) fn of(order: &QuasiOrder) -> Self {
        // A node reaches more than any node strictly below it, so this is a topological order.
        let sizes = order.rows().iter().map(|row| row.count_ones(..)).collect_vec();
        let nodes = (0..order.nodes()).sorted_by_key(|&node| Reverse(sizes[node]));
        let (mut groups, mut group_of) = (Vec::<Vec<usize>>::new(), vec![usize::MAX; order.nodes()]);
        for node in nodes {
            if group_of[node] == usize::MAX {
                let group = order.below(node).ones().filter(|&other| sizes[other] == sizes[node]).collect_vec();
                group.iter().for_each(|&member| group_of[member] = groups.len());
                groups.push(group);
            }
        }

        let (mut edges, leaders) = (Vec::new(), groups.iter().map(|group| group[0]).collect_vec());
        for (upper, &leader) in leaders.iter().enumerate() {
            let mut covered = FixedBitSet::with_capacity(order.nodes());
            for (lower, &other) in leaders.iter().enumerate().skip(upper + 1) {
                if !covered.contains(other) && order.contains(leader, other) {
                    covered.union_with(order.below(other));
                    edges.push((upper, lower));
                }
            }
        }

        let mut levels = vec![1; groups.len()];
        for children in edges.chunk_by(|a, b| a.0 == b.0).rev() {
            levels[children[0].0] = 1 + children.iter().map(|&(_, lower)| levels[lower]).min().unwrap_or(0);
        }
        let (repressing, opposed) = (vec![false; edges.len()], vec![false; order.nodes()]);
        Self { groups, group_of, edges, levels, repressing, opposed }
    }

    /// The hierarchy as a graph on its nodes; see [`Graph::reduction`].
    pub fn reduction(&self) -> Graph {
        let mut reduced = Graph::unrelated(self.group_of.len());
        for group in &self.groups {
            group.iter().circular_tuple_windows().for_each(|(&a, &b)| reduced.insert(a, b));
        }
        self.edges.iter().for_each(|&(a, b)| reduced.insert(self.groups[a][0], self.groups[b][0]));
        reduced
    }

    /// How a node is shown in its group's box: by its name, after (−) if it is [`Self::opposed`].
    ///
    /// # Panics
    /// If the node has no name.
    pub fn label(&self, node: usize, names: &[String]) -> String {
        format!("{}{}", if self.opposed[node] { "(−) " } else { "" }, names[node])
    }

    /// Each group's name: the `names` of its nodes, joined by `+`. Of more than twelve, the rest are counted, as in
    /// `+5 more`. A name that is taken, as by a gene called `A+B`, gets a number.
    ///
    /// # Panics
    /// If a node has no name.
    pub fn group_names(&self, names: &[String]) -> Vec<String> {
        let join = |group: &Vec<usize>| {
            let rest = (group.len() > NAMED_MEMBERS).then(|| format!("{} more", group.len() - NAMED_MEMBERS));
            group.iter().take(NAMED_MEMBERS).map(|&node| &names[node]).chain(&rest).join("+")
        };
        let (mut found, mut taken) = (self.groups.iter().map(join).collect_vec(), foldhash::HashSet::default());
        // A gene on its own keeps its name.
        for group in (0..found.len()).sorted_by_key(|&group| self.groups[group].len()) {
            let plain = found[group].clone();
            for number in 2.. {
                if taken.insert(found[group].clone()) {
                    break;
                }
                found[group] = format!("{plain} ({number})");
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_merges_a_shortcut_goes_and_levels_take_the_shortest_way_down() {
        let edges = [(4, 0), (0, 1), (1, 0), (1, 2), (4, 2), (4, 3)];
        let hierarchy = Graph::from_edges(5, edges).unwrap().hierarchy();
        assert_eq!(hierarchy.groups, [vec![4], vec![0, 1], vec![2], vec![3]]);
        assert_eq!(hierarchy.group_of, [1, 1, 2, 3, 0]);
        assert_eq!(hierarchy.edges, [(0, 1), (0, 3), (1, 2)]);
        assert_eq!(hierarchy.levels, [2, 2, 1, 1]);
    }
}
