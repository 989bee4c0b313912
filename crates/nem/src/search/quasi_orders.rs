//! Enumerating the quasi-orders on a few genes.
//!
//! A quasi-order is written as the set of genes at or above each gene. Such sets are transitive exactly when every
//! two of them agree: if t is above s, then all that is above t is above s.

/// The most genes whose sets of sets fit in 128 bits.
pub(crate) const MAX_GENES: usize = 7;

/// For each gene, the bits of the genes at or above it.
pub(super) type Sets = [u8; MAX_GENES];

/// A set of sets of genes.
#[derive(Clone, Copy)]
pub(super) struct Family(u128);

impl Family {
    fn of(genes: usize, has: impl Fn(usize) -> bool) -> u128 {
        (0..1 << genes).filter(|&set| has(set)).map(|set| 1 << set).sum()
    }
}

impl Iterator for Family {
    type Item = u8;

    #[inline(always)]
    fn next(&mut self) -> Option<u8> {
        let set = (self.0 != 0).then(|| self.0.trailing_zeros() as u8)?;
        self.0 &= self.0 - 1;
        Some(set)
    }
}

pub(super) struct QuasiOrders {
    containing: Vec<u128>,
    supersets: Vec<u128>,
    subsets: Vec<u128>,
}

impl QuasiOrders {
    pub(super) fn new(genes: usize) -> Self {
        Self {
            containing: (0..genes).map(|gene| Family::of(genes, |set| set >> gene & 1 == 1)).collect(),
            supersets: (0..1 << genes).map(|of| Family::of(genes, |set| set & of == of)).collect(),
            subsets: (0..1 << genes).map(|of| Family::of(genes, |set| set & of == set)).collect(),
        }
    }

    /// The sets that the next gene may have above it, given those `chosen` for the genes before it.
    #[inline(always)]
    pub(super) fn choices(&self, chosen: &[u8]) -> Family {
        let next = chosen.len();
        let mut allowed = self.containing[next];
        for (gene, &above) in chosen.iter().enumerate() {
            allowed &= !self.containing[gene] | self.supersets[above as usize];
            if above >> next & 1 == 1 {
                allowed &= self.subsets[above as usize];
            }
        }
        Family(allowed)
    }

    /// Every way to choose sets for the first `depth` genes.
    pub(super) fn prefixes(&self, depth: usize) -> Vec<Sets> {
        let extend = |prefixes: Vec<Sets>, gene: usize| {
            let with = |mut sets: Sets, set| {
                sets[gene] = set;
                sets
            };
            prefixes.iter().flat_map(|&sets| self.choices(&sets[..gene]).map(move |set| with(sets, set))).collect()
        };
        (0..depth).fold(vec![Sets::default()], extend)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::QuasiOrder;

    #[test]
    fn the_counts_are_the_known_ones_and_every_graph_is_closed() {
        let all = |genes| QuasiOrders::new(genes).prefixes(genes);
        assert_eq!([1, 2, 3, 4, 5, 6].map(|genes| all(genes).len()), [1, 4, 29, 355, 6942, 209_527]);
        assert!(all(4).iter().map(|sets| QuasiOrder::from_sets(&sets[..4])).all(|graph| graph.closure() == graph));
    }

    #[test]
    fn seven_genes_have_their_nine_million() {
        let orders = QuasiOrders::new(7);
        let count: usize = orders.prefixes(6).iter().map(|sets| orders.choices(&sets[..6]).count()).sum();
        assert_eq!(count, 9_535_241);
    }
}
