//! A prior on the partition and on the reduced edges.
//!
//! A graph is described by its *links*: one for each gene that joins another's group, and one for each edge between
//! groups that no path implies. Relations that follow from these are free, so a large group or a deep chain costs no
//! more than its description.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use statrs::function::factorial::ln_binomial;

use crate::graph::{ABOVE, BELOW, Draft, Placement};

/// Each further link is this many nats less likely, before the choice of which pairs the links join.
const RELUCTANCE: f64 = 1.0;

pub(crate) struct Links;

impl Links {
    /// Of one graph with so many `links` among the ordered pairs of `genes`, against the empty graph.
    pub(crate) fn log_prior(genes: usize, links: usize) -> f64 {
        -ln_binomial((genes * genes) as u64, links as u64) - RELUCTANCE * links as f64
    }

    /// What one more link costs, in nats.
    pub(crate) fn cost(genes: usize, links: usize) -> f64 {
        (Self::log_prior(genes, links) - Self::log_prior(genes, links + 1)).max(RELUCTANCE)
    }

    /// `rows` has what lies at or below each gene.
    pub(crate) fn count(rows: &[FixedBitSet]) -> usize {
        let is_leader =
            (0..rows.len()).map(|gene| rows[gene].ones().find(|&other| rows[other][gene]) == Some(gene)).collect_vec();
        let (mut covered, mut links) = (FixedBitSet::with_capacity(rows.len()), 0);
        for (gene, row) in rows.iter().enumerate() {
            let lower = || row.ones().filter(|&other| other != gene && is_leader[other]);
            if !is_leader[gene] {
                links += 1;
            } else if lower().next().is_some() {
                covered.clear();
                for other in lower() {
                    let was_covered = covered[other];
                    covered.union_with(&rows[other]);
                    covered.set(other, was_covered);
                }
                links += lower().filter(|&other| !covered[other]).count();
            }
        }
        links
    }

    /// The same from the bits of the genes at or above each of a few genes.
    pub(crate) fn count_few(sets: &[u8]) -> usize {
        let leaders =
            (0..sets.len()).filter(|&gene| !sets[..gene].contains(&sets[gene])).fold(0u8, |all, gene| all | 1 << gene);
        let higher = |gene: usize| sets[gene] & leaders & !(1 << gene);
        let parents = |gene: usize| {
            let each = (0..sets.len()).filter(|&other| higher(gene) >> other & 1 == 1);
            each.fold(higher(gene), |parents, other| parents & !higher(other)).count_ones() as usize
        };
        (0..sets.len()).map(|gene| if leaders >> gene & 1 == 1 { parents(gene) } else { 1 }).sum()
    }

    /// What a gene adds to `draft` at `placement`. A group of twins adds as many more wherever it goes.
    pub(crate) fn added(draft: &Draft, placement: &Placement) -> isize {
        if !placement.0[ABOVE].is_disjoint(&placement.0[BELOW]) {
            return 1;
        }
        let size = |gene: usize| draft.reach(ABOVE, gene).intersection_count(draft.reach(BELOW, gene));
        let [parents, children] = [ABOVE, BELOW].map(|side| {
            let is_nearest =
                |&gene: &usize| draft.reach(1 - side, gene).intersection_count(&placement.0[side]) == size(gene);
            placement.0[side]
                .ones()
                .filter(|&gene| draft.group(gene).next() == Some(gene))
                .filter(is_nearest)
                .collect_vec()
        });
        let was_edge = |&(&upper, &lower): &(&usize, &usize)| {
            draft.reach(BELOW, upper).intersection_count(draft.reach(ABOVE, lower)) == size(upper) + size(lower)
        };
        (parents.len() + children.len()) as isize
            - parents.iter().cartesian_product(&children).filter(was_edge).count() as isize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::graph::Graph;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn each_way_of_counting_agrees_with_the_hierarchy(edges in prop::collection::vec((0..7usize, 0..7usize), 0..12)) {
            let order = Graph::from_edges(7, edges).unwrap().closure();
            let hierarchy = order.hierarchy();
            let links = 7 - hierarchy.groups.len() + hierarchy.edges.len();
            let sets = (0..7).map(|lower| (0..7).map(|upper| u8::from(order.contains(upper, lower)) << upper).sum()).collect_vec();
            prop_assert_eq!((Links::count(order.rows()), Links::count_few(&sets)), (links, links));

            let mut draft = Draft::new(&order);
            let placement = draft.detach(&[3]);
            let without = Links::count(order.keeping(|gene| gene != 3).rows());
            prop_assert_eq!(Links::added(&draft, &placement), links as isize - without as isize);
        }
    }
}
