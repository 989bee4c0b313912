//! The fit of every quasi-order on a few genes.
//!
//! An effect's likelihood is a sum with one term for each gene, and that term depends only on the set of genes above
//! it. So the terms of all 2ⁿ sets are computed once, and graphs that share a prefix share its partial sums.

use std::sync::Arc;

use perturbine_runtime::vectorised;

use super::Ratios;
use crate::graph::QuasiOrder;
use crate::lanes::{EXP_RANGE, Lanes, LogSum};
use crate::score::Walker;

#[derive(Clone)]
pub(super) struct Subsets<'a> {
    ratios: &'a Ratios,
    /// For each set, exp(Σ R over the set − the effect's peak), where the peak is the largest such sum or null term.
    weights: Arc<Vec<Lanes>>,
    peaks: f64,
    /// Whether a weight may have saturated, so that sums of weights only bound a fit from above.
    saturated: bool,
    /// For each gene, the weights of the null attachment and of the genes before it.
    partial: Vec<Lanes>,
}

impl<'a> Subsets<'a> {
    pub(super) fn new(ratios: &'a Ratios) -> Self {
        let (genes, blocks) = (ratios.genes(), ratios.blocks());
        let (mut weights, mut partial) = (vec![Lanes::ZERO; blocks << genes], vec![Lanes::ZERO; genes * blocks]);
        let (mut peaks, mut lowest) = (Lanes::ZERO, Lanes::ZERO);
        vectorised(
            #[inline(always)]
            || {
                for (block, weight) in weights[..blocks].iter_mut().enumerate() {
                    let best =
                        (0..genes).fold(Lanes::ZERO, |sum, gene| sum + ratios.column(gene)[block].max(Lanes::ZERO));
                    let peak = best.max(ratios.nulls[block]);
                    (peaks, *weight) = (peaks + peak, Lanes::ZERO - peak);
                    partial[block] = Lanes::splat(ratios.has_null().into()) * (ratios.nulls[block] - peak).exp();
                }
                for set in 1..1usize << genes {
                    let (smaller, rest) = weights.split_at_mut(set * blocks);
                    let (without, last) = (&smaller[(set & (set - 1)) * blocks..], set.trailing_zeros() as usize);
                    for ((weight, &sum), &ratio) in rest.iter_mut().zip(without).zip(ratios.column(last)) {
                        *weight = sum + ratio;
                    }
                }
                for weight in &mut weights {
                    lowest = lowest.min(*weight);
                    *weight = weight.exp();
                }
            },
        );
        let saturated = lowest.0.iter().any(|&sum| sum < -EXP_RANGE);
        Self { ratios, weights: Arc::new(weights), peaks: peaks.sum(), saturated, partial }
    }
}

impl Walker for Subsets<'_> {
    #[inline(always)]
    fn extend(&mut self, sets: &[u8]) {
        let (gene, blocks) = (sets.len() - 1, self.ratios.blocks());
        let share = Lanes::splat(self.ratios.weights[gene]);
        let (so_far, next) = self.partial[gene * blocks..].split_at_mut(blocks);
        for ((sum, &earlier), &weight) in
            next.iter_mut().zip(&*so_far).zip(&self.weights[sets[gene] as usize * blocks..])
        {
            *sum = earlier + share * weight;
        }
    }

    #[inline(always)]
    fn finish(&self, sets: &[u8], floor: f64) -> f64 {
        let (gene, blocks, mut logs) = (sets.len() - 1, self.ratios.blocks(), LogSum::new());
        let share = Lanes::splat(self.ratios.weights[gene]);
        for (&earlier, &weight) in
            self.partial[gene * blocks..].iter().zip(&self.weights[sets[gene] as usize * blocks..])
        {
            logs.add(earlier + share * weight);
        }
        match self.peaks + logs.total() {
            bound if self.saturated && bound > floor => self.ratios.fit(&QuasiOrder::from_sets(sets)),
            fit => fit,
        }
    }
}
