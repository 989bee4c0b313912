//! The genes that a moving gene cannot be related to. On real data they are most, and few change from move to move.

use fixedbitset::FixedBitSet;
use perturbine_runtime::vectorised;

use super::Ratios;
use crate::graph::{ABOVE, Draft};
use crate::lanes::{EXP_RANGE, Lanes};

/// Past this, a sum of terms is about to saturate.
const HUGE: Lanes = Lanes::splat(1e85);

/// Each gene's terms of the likelihood, kept for as long as its ancestors stay.
#[derive(Default)]
pub(super) struct Bystanders {
    /// By effect, what the terms are relative to: its largest S when they were last all computed.
    reference: Vec<Lanes>,
    /// By gene, its ancestors when its terms were computed, and wₛ exp(S[e,s] − reference).
    terms: Vec<(FixedBitSet, Vec<Lanes>)>,
}

impl Bystanders {
    /// By effect, about the logarithm of the sum of the terms of `genes` and of the null attachment; and that sum over
    /// its exponential.
    pub(super) fn total(
        &mut self,
        ratios: &Ratios,
        (draft, sums): (&Draft, &[Lanes]),
        genes: &FixedBitSet,
    ) -> (Vec<Lanes>, Vec<Lanes>) {
        let kept = (!self.terms.is_empty()).then(|| self.sum(ratios, (draft, sums), genes));
        let mut totals = kept.filter(|totals| !totals.iter().any(|total| total.exceeds(HUGE))).unwrap_or_else(|| {
            self.reference = ratios.peaks_and_totals(sums).0;
            self.terms = vec![Default::default(); ratios.genes()];
            self.sum(ratios, (draft, sums), genes)
        });
        let mut peaks = ratios.nulls.clone();
        vectorised(
            #[inline(always)]
            || {
                for ((peak, total), &reference) in peaks.iter_mut().zip(&mut totals).zip(&self.reference) {
                    let null = std::mem::replace(peak, peak.max(reference + total.rough_ln()));
                    *total = *total * (reference - *peak).exp()
                        + Lanes::splat(ratios.has_null().into()) * (null - *peak).exp();
                }
            },
        );
        (peaks, totals)
    }

    fn sum(&mut self, ratios: &Ratios, (draft, sums): (&Draft, &[Lanes]), genes: &FixedBitSet) -> Vec<Lanes> {
        let mut totals = vec![Lanes::ZERO; ratios.blocks()];
        vectorised(
            #[inline(always)]
            || {
                // What saturates below is taken for nothing.
                let floor = Lanes::splat(-EXP_RANGE).exp();
                for gene in genes.ones() {
                    let ((ancestors, terms), weight) = (&mut self.terms[gene], Lanes::splat(ratios.weights[gene]));
                    if ancestors != draft.reach(ABOVE, gene) {
                        ancestors.clone_from(draft.reach(ABOVE, gene));
                        terms.resize(totals.len(), Lanes::ZERO);
                        for ((term, &sum), &reference) in
                            terms.iter_mut().zip(&sums[gene * totals.len()..]).zip(&self.reference)
                        {
                            *term = weight * ((sum - reference).exp() - floor);
                        }
                    }
                    totals.iter_mut().zip(&*terms).for_each(|(total, &term)| *total += term);
                }
            },
        );
        totals
    }
}
