//! A quasi-order that genes can leave and enter.

use fixedbitset::FixedBitSet;

use super::{ABOVE, BELOW, Graph, Placement, QuasiOrder};

/// A gene that is out has nothing on either side of it, not even itself.
#[derive(Clone)]
pub(crate) struct Draft {
    /// By side and then gene: the gene itself, and all that lie on that side of it.
    reach: [Vec<FixedBitSet>; 2],
}

impl Draft {
    pub(crate) fn new(order: &QuasiOrder) -> Self {
        Self { reach: [order.reversed().rows().to_vec(), order.rows().to_vec()] }
    }

    /// Every gene must be in.
    pub(crate) fn to_order(&self) -> QuasiOrder {
        QuasiOrder::of_closed(Graph::from_rows(self.rows().to_vec()))
    }

    /// What lies at or below each gene.
    pub(crate) fn rows(&self) -> &[FixedBitSet] {
        &self.reach[BELOW]
    }

    #[inline(always)]
    pub(crate) fn reach(&self, side: usize, gene: usize) -> &FixedBitSet {
        &self.reach[side][gene]
    }

    /// A gene and its twins, or nothing if it is out.
    pub(crate) fn group(&self, gene: usize) -> impl Iterator<Item = usize> {
        self.reach[ABOVE][gene].intersection(&self.reach[BELOW][gene])
    }

    /// One gene for each group of `genes` that is in, those with the fewest ancestors first.
    pub(crate) fn leaders(&self, genes: impl Iterator<Item = usize>) -> Vec<usize> {
        let leaders: FixedBitSet = genes.filter_map(|gene| self.group(gene).next()).collect();
        let mut leaders: Vec<_> = leaders.ones().collect();
        leaders.sort_by_cached_key(|&gene| self.reach(ABOVE, gene).count_ones(..));
        leaders
    }

    /// Where a twin of `gene` would stand.
    pub(crate) fn beside(&self, gene: usize) -> Placement {
        Placement([ABOVE, BELOW].map(|side| self.reach[side][gene].clone()))
    }

    /// The number of relations that one of two genes has and the other has not.
    pub(crate) fn distance(&self, a: usize, b: usize) -> usize {
        self.reach.iter().map(|reach| reach[a].symmetric_difference_count(&reach[b])).sum()
    }

    /// Whether a gene's relations are other than in `other`.
    pub(crate) fn differs(&self, other: &Self, gene: usize) -> bool {
        [ABOVE, BELOW].into_iter().any(|side| self.reach(side, gene) != other.reach(side, gene))
    }

    /// Takes out one gene, or several twins, and returns where they stood. Relations among the rest stay.
    pub(crate) fn detach(&mut self, block: &[usize]) -> Placement {
        let mut placement = self.beside(block[0]);
        for &gene in block {
            for side in [ABOVE, BELOW] {
                placement.0[side].remove(gene);
                self.reach[side][gene].clear();
            }
        }
        self.link(block, &placement, false);
        placement
    }

    /// Puts in one gene, or several as twins.
    pub(crate) fn attach(&mut self, block: &[usize], placement: &Placement) {
        for &gene in block {
            for side in [ABOVE, BELOW] {
                self.reach[side][gene].union_with(&placement.0[side]);
                self.reach[side][gene].extend(block.iter().copied());
            }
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
    }
}
