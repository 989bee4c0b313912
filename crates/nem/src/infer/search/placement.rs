//! Where a gene stands among the others, and the edits that keep that place transitive.

use fixedbitset::FixedBitSet;

use super::order::Order;

/// The two sides of a gene, used as indices.
pub(super) const ABOVE: usize = 0;
pub(super) const BELOW: usize = 1;

/// The genes above and the genes below. All of the first are above all of the second, and twins are in both.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Placement(pub(super) [FixedBitSet; 2]);

impl Placement {
    pub(super) fn unrelated(genes: usize) -> Self {
        Self([0; 2].map(|_| FixedBitSet::with_capacity(genes)))
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(set, other)| set.as_mut_slice().copy_from_slice(other.as_slice()));
    }

    /// Puts `gene` on `side`, with all that lies beyond it. The other side loses what `gene` is not related to.
    pub(super) fn include(&mut self, order: &Order, side: usize, gene: usize) {
        self.0[side].union_with(order.reach(side, gene));
        self.0[1 - side].intersect_with(order.reach(1 - side, gene));
    }

    /// Takes `gene` off `side`, with all that lies between.
    pub(super) fn exclude(&mut self, order: &Order, side: usize, gene: usize) {
        self.0[side].difference_with(order.reach(1 - side, gene));
    }

    pub(super) fn toggle(&mut self, order: &Order, side: usize, gene: usize) {
        if self.0[side].contains(gene) { self.exclude(order, side, gene) } else { self.include(order, side, gene) }
    }

    /// Puts `gene` on `side` and on that side alone.
    pub(super) fn pass(&mut self, order: &Order, side: usize, gene: usize) {
        self.include(order, side, gene);
        self.exclude(order, 1 - side, gene);
    }

    /// The sum of `gains` over the genes that are on a side here or in `other`, but not in both.
    pub(super) fn gain_over(&self, other: &Self, gains: &[Vec<f64>; 2]) -> f64 {
        let mut total = 0.0;
        for side in [ABOVE, BELOW] {
            for (word, (a, b)) in self.0[side].as_slice().iter().zip(other.0[side].as_slice()).enumerate() {
                let mut differing = a ^ b;
                while differing != 0 {
                    total += gains[side][word * usize::BITS as usize + differing.trailing_zeros() as usize];
                    differing &= differing - 1;
                }
            }
        }
        total
    }
}
