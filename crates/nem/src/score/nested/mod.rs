//! The score of calls, log odds and p-values: the marginal likelihood of a nested effects model.

mod background;
mod bystanders;
mod moderation;
mod rates;
mod ratios;
mod slot;
mod subsets;

use std::borrow::Cow;

use perturbine_runtime::vectorised;
pub(crate) use rates::{Expected, Rates};
pub(crate) use ratios::Ratios;

use super::{Knowledge, Prior, Score, Slot, Walker};
use crate::graph::{ABOVE, BELOW, Placement, QuasiOrder};
use crate::lanes::Lanes;

/// A chain's moves, times the cells of the data, at the default effort. It is a few seconds' work.
const WORK: f64 = 1.5e9;

pub(crate) struct Nested<'a> {
    ratios: Cow<'a, Ratios>,
    prior: Prior,
}

impl<'a> Nested<'a> {
    pub(crate) fn new(ratios: &'a Ratios, knowledge: &Knowledge, link_cost: f64) -> Self {
        Self {
            ratios: Cow::Owned(ratios.sorted()),
            prior: Prior::new(knowledge.clone(), link_cost, ratios.mass(), ratios.effects()),
        }
    }

    /// With a prior that was made for other ratios on as many genes.
    pub(crate) fn with_prior(ratios: &'a Ratios, prior: Prior) -> Self {
        Self { ratios: Cow::Borrowed(ratios), prior }
    }
}

impl Score for Nested<'_> {
    /// S[e,s] = Σₚ Φ[p,s] R[e,p], column by column. It is 0 for a gene that is out, which so acts as one more null
    /// attachment, and holds its effects until it returns.
    type Memory = Vec<Lanes>;

    fn genes(&self) -> usize {
        self.ratios.genes()
    }

    fn prior(&self) -> &Prior {
        &self.prior
    }

    fn remember(&self, order: &QuasiOrder) -> Vec<Lanes> {
        self.ratios.sums(order)
    }

    fn update(&self, sums: &mut Vec<Lanes>, block: &[usize], placement: &Placement, enters: bool) {
        let own = self.ratios.sum_of(placement.0[ABOVE].ones().chain(block.iter().copied()).take_while(|_| enters));
        block.iter().for_each(|gene| sums[gene * own.len()..][..own.len()].copy_from_slice(&own));
        let (ratio, sign) = (self.ratios.sum_of(block.iter().copied()), Lanes::splat(if enters { 1.0 } else { -1.0 }));
        vectorised(
            #[inline(always)]
            || {
                for lower in placement.0[BELOW].ones() {
                    sums[lower * ratio.len()..].iter_mut().zip(&ratio).for_each(|(sum, &r)| *sum += sign * r);
                }
            },
        );
    }

    fn recall(&self, sums: &Vec<Lanes>) -> f64 {
        self.ratios.fit_of_sums(sums)
    }

    fn breadth(&self, gene: usize) -> f64 {
        self.ratios.column(gene).iter().fold(Lanes::ZERO, |sum, &r| sum + r.max(Lanes::ZERO)).sum()
    }

    fn affordable_moves(&self) -> f64 {
        WORK / (self.genes() * (self.ratios.effects() + 200)) as f64
    }

    fn enumeration_cost(&self) -> f64 {
        self.ratios.blocks() as f64
    }

    fn slot(&self) -> impl Slot<Vec<Lanes>> {
        slot::Weights::new(&self.ratios, &self.prior)
    }

    fn walker(&self) -> impl Walker {
        subsets::Subsets::new(&self.ratios)
    }
}
