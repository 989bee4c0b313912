//! A quasi-order that genes can leave and enter, with its column sums kept up to date.

use fixedbitset::FixedBitSet;
use perturbine_runtime::vectorised;

use super::placement::{ABOVE, BELOW, Placement};
use crate::graph::Graph;
use crate::likelihood::{Lanes, Prior, Ratios};

/// A gene that is out has nothing above it, not even itself. Its sum is then 0, so it acts as one more null
/// attachment, and holds its effects until it returns.
#[derive(Clone)]
pub(super) struct Order<'a> {
    ratios: &'a Ratios,
    /// By side and then gene: the gene itself, and all that lie on that side of it.
    reach: [Vec<FixedBitSet>; 2],
    /// S[e,s] = Σₚ Φ[p,s] R[e,p], column by column.
    sums: Vec<Lanes>,
}

impl<'a> Order<'a> {
    pub(super) fn new(ratios: &'a Ratios, closed: &Graph) -> Self {
        let rows = |graph: &Graph| (0..graph.nodes()).map(|gene| graph.below(gene).clone()).collect();
        let reversed = Graph::from_fn(closed.nodes(), |a, b| closed.contains(b, a));
        Self { ratios, reach: [rows(&reversed), rows(closed)], sums: ratios.sums(closed) }
    }

    pub(super) fn to_graph(&self) -> Graph {
        Graph::from_rows(self.reach[BELOW].clone())
    }

    pub(super) fn score(&self, prior: &Prior) -> f64 {
        self.ratios.fit_of_sums(&self.sums) + prior.of(&self.to_graph())
    }

    #[inline(always)]
    pub(super) fn reach(&self, side: usize, gene: usize) -> &FixedBitSet {
        &self.reach[side][gene]
    }

    #[inline(always)]
    pub(super) fn sum(&self, gene: usize) -> &[Lanes] {
        &self.sums[gene * self.ratios.blocks()..][..self.ratios.blocks()]
    }

    /// A gene and its twins, or nothing if it is out.
    pub(super) fn group(&self, gene: usize) -> impl Iterator<Item = usize> {
        self.reach[ABOVE][gene].intersection(&self.reach[BELOW][gene])
    }

    /// The number of relations that one of two genes has and the other has not.
    pub(super) fn distance(&self, a: usize, b: usize) -> usize {
        self.reach.iter().map(|reach| reach[a].symmetric_difference_count(&reach[b])).sum()
    }

    /// Whether a gene's relations are other than in `other`.
    pub(super) fn differs(&self, other: &Self, gene: usize) -> bool {
        [ABOVE, BELOW].into_iter().any(|side| self.reach(side, gene) != other.reach(side, gene))
    }

    /// Takes out one gene, or several twins, and returns where they stood. Relations among the rest stay.
    pub(super) fn detach(&mut self, block: &[usize]) -> Placement {
        let mut placement = Placement([ABOVE, BELOW].map(|side| self.reach[side][block[0]].clone()));
        for &gene in block {
            for side in [ABOVE, BELOW] {
                placement.0[side].remove(gene);
                self.reach[side][gene].clear();
            }
            self.sums[gene * self.ratios.blocks()..][..self.ratios.blocks()].fill(Lanes::ZERO);
        }
        self.link(block, &placement, false);
        placement
    }

    /// Puts in one gene, or several as twins.
    pub(super) fn attach(&mut self, block: &[usize], placement: &Placement) {
        let own = self.ratios.sum_of(placement.0[ABOVE].ones().chain(block.iter().copied()));
        for &gene in block {
            for side in [ABOVE, BELOW] {
                self.reach[side][gene].union_with(&placement.0[side]);
                self.reach[side][gene].extend(block.iter().copied());
            }
            self.sums[gene * own.len()..][..own.len()].copy_from_slice(&own);
        }
        self.link(block, placement, true);
    }

    /// Updates the other genes' view of `block`.
    fn link(&mut self, block: &[usize], placement: &Placement, related: bool) {
        for side in [ABOVE, BELOW] {
            for other in placement.0[side].ones() {
                block.iter().for_each(|&gene| self.reach[1 - side][other].set(gene, related));
            }
        }
        let (ratio, sign) = (self.ratios.sum_of(block.iter().copied()), Lanes::splat(if related { 1.0 } else { -1.0 }));
        vectorised(
            #[inline(always)]
            || {
                for lower in placement.0[BELOW].ones() {
                    self.sums[lower * ratio.len()..].iter_mut().zip(&ratio).for_each(|(sum, &r)| *sum += sign * r);
                }
            },
        );
    }
}
