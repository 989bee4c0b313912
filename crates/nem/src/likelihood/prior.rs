//! What each relation adds to a graph's score, before any data.

use super::Ratios;

/// The log prior of a graph, as a sum over ordered pairs of genes.
#[derive(Clone, Debug)]
pub(crate) struct Prior {
    genes: usize,
    /// What each pair adds when it is not related, and when it is.
    terms: Vec<[f64; 2]>,
    /// Scores closer than this are equal to within rounding.
    pub(crate) rounding: f64,
}

impl Prior {
    /// Each relation costs a hair, so that among equal scores the graph with fewer relations wins.
    pub(crate) fn sparing(ratios: &Ratios) -> Self {
        Self::uniform(ratios.genes(), Self::rounding(ratios))
    }

    /// A bound on the rounding in a score: from the sums of ratios, and from each effect's exponentials.
    pub(crate) fn rounding(ratios: &Ratios) -> f64 {
        1e-11 + 2e-15 * ratios.mass() + 1e-13 * ratios.effects() as f64
    }

    pub(crate) fn uniform(genes: usize, rounding: f64) -> Self {
        let term = |pair: usize| [0.0, if pair / genes == pair % genes { 0.0 } else { -3.0 * rounding }];
        Self { genes, terms: (0..genes * genes).map(term).collect(), rounding }
    }

    /// The log prior of the relations into `lower`, given which genes are `above` it.
    pub(crate) fn column(&self, lower: usize, above: impl Fn(usize) -> bool) -> f64 {
        (0..self.genes).map(|upper| self.terms[upper * self.genes + lower][usize::from(above(upper))]).sum()
    }
}
