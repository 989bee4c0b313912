//! Where a gene stands among the others, and the edits that keep that place transitive.

use fixedbitset::FixedBitSet;

use super::Draft;

/// The two sides of a gene, used as indices.
pub(crate) const ABOVE: usize = 0;
pub(crate) const BELOW: usize = 1;

/// The genes above and the genes below. All of the first are above all of the second, and twins are in both.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placement(pub(crate) [FixedBitSet; 2]);

impl Placement {
    pub(crate) fn unrelated(genes: usize) -> Self {
        Self([0; 2].map(|_| FixedBitSet::with_capacity(genes)))
    }

    /// Whether `gene` is on either side.
    pub(crate) fn has(&self, gene: usize) -> bool {
        self.0.iter().any(|side| side[gene])
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(set, other)| set.as_mut_slice().copy_from_slice(other.as_slice()));
    }

    /// Puts `gene` on `side`, with all that lies beyond it. The other side loses what `gene` is not related to.
    pub(crate) fn include(&mut self, draft: &Draft, side: usize, gene: usize) {
        self.0[side].union_with(draft.reach(side, gene));
        self.0[1 - side].intersect_with(draft.reach(1 - side, gene));
    }

    /// Takes `gene` off `side`, with all that lies between.
    pub(crate) fn exclude(&mut self, draft: &Draft, side: usize, gene: usize) {
        self.0[side].difference_with(draft.reach(1 - side, gene));
    }

    pub(crate) fn toggle(&mut self, draft: &Draft, side: usize, gene: usize) {
        if self.0[side].contains(gene) { self.exclude(draft, side, gene) } else { self.include(draft, side, gene) }
    }

    /// Puts `gene` on `side` and on that side alone.
    pub(crate) fn pass(&mut self, draft: &Draft, side: usize, gene: usize) {
        self.include(draft, side, gene);
        self.exclude(draft, 1 - side, gene);
    }

    /// The sum of `gains` over the genes that are on a side here or in `other`, but not in both.
    pub(crate) fn gain_over(&self, other: &Self, gains: &[Vec<f64>; 2]) -> f64 {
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
