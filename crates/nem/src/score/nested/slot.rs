//! The fit as a function of where one gene, or one group of twins, is put.
//!
//! With the gene out, let w[e,s] = exp S[e,s] and r = exp R[e,gene]. Placing it below U and above D gives each effect
//! the likelihood
//!
//! ```text
//! L = Σ_{s ∉ D} w[e,s]  +  r · Σ_{s ∈ D} w[e,s]  +  r · exp Σ_{p ∈ U} R[e,p]
//! ```
//!
//! One pass over w estimates what each gene would add on either side. Exponentials saturate here, so the search checks
//! each move against the exact score.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use perturbine_runtime::vectorised;

use super::Ratios;
use super::bystanders::Bystanders;
use crate::graph::{ABOVE, BELOW, Draft, Placement};
use crate::lanes::{Lanes, LogSum, Thin, for_each_column};
use crate::score::{Prior, Slot};

/// Parents under which the block is tried afresh.
const PARENTS: usize = 2;
/// A place that stays this many nats below an effect's best, wherever the block goes, is left out.
const NEGLIGIBLE: f64 = 20.0;

pub(super) struct Weights<'a> {
    ratios: &'a Ratios,
    prior: &'a Prior,
    bystanders: Bystanders,
    block: Vec<usize>,
    /// One gene of each group that the block may be related to, those with the fewest ancestors first.
    leaders: Vec<usize>,
    /// For each leader, its group's w, divided by the exponential of the effect's peak.
    weights: Vec<Thin>,
    /// The same for the null attachment and all other genes.
    nulls: Vec<Lanes>,
    /// The sum of all w, if subtracting from it is safe: a tiny r would magnify the rounding.
    totals: Option<Vec<Lanes>>,
    peaks: Vec<Lanes>,
    r: Vec<Lanes>,
}

/// Each effect's likelihood in three parts.
pub(super) struct Parts {
    elsewhere: Vec<Lanes>,
    /// Without the factor r.
    below: Vec<Lanes>,
    own: Vec<Lanes>,
}

impl Slot<Vec<Lanes>> for Weights<'_> {
    type Parts = Parts;

    fn prepare(
        &mut self,
        draft: &Draft,
        sums: &Vec<Lanes>,
        block: &[usize],
        current: Option<&Placement>,
    ) -> Vec<usize> {
        let (genes, blocks) = (self.ratios.genes(), self.ratios.blocks());
        let sum = |gene: usize| &sums[gene * blocks..][..blocks];
        let is_open = |&other: &usize| {
            self.prior.allows(block[0], other)
                || self.prior.allows(other, block[0])
                || current.is_some_and(|it| it.has(other))
        };
        (self.block, self.leaders) = (block.to_vec(), draft.leaders((0..genes).filter(is_open)));
        let mut others = FixedBitSet::with_capacity(genes);
        others.extend(self.leaders.iter().flat_map(|&leader| draft.group(leader)).chain(block.iter().copied()));
        others.toggle_range(..);
        (self.peaks, self.nulls) = self.bystanders.total(self.ratios, (draft, sums), &others);
        self.r = self.ratios.sum_of(block.iter().copied());
        let mut floors = self.r.clone();

        vectorised(
            #[inline(always)]
            || {
                let lower = self.peaks.clone();
                for &leader in &self.leaders {
                    self.peaks.iter_mut().zip(sum(leader)).for_each(|(peak, &sum)| *peak = peak.max(sum));
                }
                for (block, peak) in self.peaks.iter_mut().enumerate() {
                    // With nothing else in the graph there is no peak, and any number will do.
                    *peak = peak.max(Lanes::splat(-1e9));
                    floors[block] = *peak - Lanes::splat(NEGLIGIBLE) - self.r[block].max(Lanes::ZERO - self.r[block]);
                    (self.nulls[block], self.r[block]) =
                        (self.nulls[block] * (lower[block] - *peak).exp(), self.r[block].exp());
                }
            },
        );
        let mut columns = self.weights.iter_mut().zip(&self.leaders).collect_vec();
        for_each_column(
            &mut columns,
            blocks,
            #[inline(always)]
            |_, (weights, leader)| {
                let size = Lanes::splat(draft.group(**leader).map(|gene| self.ratios.weights[gene]).sum());
                let sums = sum(**leader);
                weights.fill(
                    sums,
                    &floors,
                    #[inline(always)]
                    |block| size * (sums[block] - self.peaks[block]).exp(),
                );
            },
        );
        let is_safe = self.r.iter().flat_map(|r| r.0).all(|r| r > 1e-5);
        self.totals = is_safe.then(|| self.sum_where(self.nulls.clone(), |_| true));
        self.leaders.clone()
    }

    fn evaluate(&self, placement: &Placement, near: Option<(&Placement, &Parts)>) -> (f64, Parts) {
        let same = |side: usize| near.filter(|near| near.0.0[side] == placement.0[side]).map(|near| near.1);
        let (elsewhere, below) =
            same(BELOW).map_or_else(|| self.split(placement), |near| (near.elsewhere.clone(), near.below.clone()));
        let own = same(ABOVE).map_or_else(|| self.own(placement), |near| near.own.clone());
        let fit = vectorised(
            #[inline(always)]
            || {
                let mut logs = LogSum::new();
                for block in 0..own.len() {
                    logs.add(elsewhere[block] + self.r[block] * below[block] + own[block]);
                }
                logs.total()
            },
        );
        (fit, Parts { elsewhere, below, own })
    }

    /// Below, this is exact for one group at a time. Above, it is Jensen's lower bound, from the effects that attach to
    /// the block now.
    fn estimate(&self, placement: &Placement, at: &Parts, gains: &mut [Vec<f64>; 2]) {
        let sign = |side: usize, gene| if placement.0[side].contains(gene) { -1.0 } else { 1.0 };
        let (mut leverage, mut posterior, mut attached) = (self.r.clone(), at.own.clone(), Thin::default());
        vectorised(
            #[inline(always)]
            || {
                for block in 0..leverage.len() {
                    let inverse = (at.elsewhere[block] + self.r[block] * at.below[block] + at.own[block]).recip();
                    leverage[block] = (self.r[block] - Lanes::ONE) * inverse;
                    posterior[block] = at.own[block] * inverse;
                }
                attached.fill(
                    &posterior,
                    &vec![Lanes::splat((-NEGLIGIBLE).exp()); posterior.len()],
                    #[inline(always)]
                    |block| posterior[block],
                );
            },
        );
        // There are no more leaders than genes, so one pass serves both sides.
        let (mut found, blocks) = (vec![[0.0; 2]; self.ratios.genes()], leverage.len());
        for_each_column(
            &mut found,
            2 * blocks,
            #[inline(always)]
            |index, found| {
                if self.prior.allows(index, self.block[0]) {
                    found[ABOVE] = sign(ABOVE, index) * attached.dot(self.ratios.column(index));
                }
                if let Some(&leader) = self.leaders.get(index) {
                    found[BELOW] = self.weights[index].log_gain(sign(BELOW, leader), &leverage);
                }
            },
        );
        gains[ABOVE].iter_mut().zip(&found).for_each(|(gain, found)| *gain += found[ABOVE]);
        self.leaders.iter().zip(&found).for_each(|(&leader, found)| gains[BELOW][leader] += found[BELOW]);
    }

    /// Starting points with ancestors. With none, no effect attaches to the block, so the estimates above cannot find
    /// them. But its own effects, for now, sit on a parent or a child: look where effects that show it are misplaced.
    fn seeds(&self, draft: &Draft, placement: &Placement, at: &Parts) -> Vec<Placement> {
        let mut shown = self.r.clone();
        let mut crowding = Vec::with_capacity(self.leaders.len());
        vectorised(
            #[inline(always)]
            || {
                for (block, shown) in shown.iter_mut().enumerate() {
                    let inverse = (at.elsewhere[block] + at.below[block] + Lanes::TINY).recip();
                    *shown = (Lanes::ONE - self.r[block].recip()).max(Lanes::ZERO) * inverse;
                }
                for (leader, weights) in self.columns().filter(|column| !placement.0[BELOW].contains(column.0)) {
                    crowding.push((weights.dot(&shown), leader));
                }
            },
        );
        let under = |(_, parent): (f64, usize)| {
            let mut seed = placement.clone();
            seed.0[ABOVE].clear();
            seed.pass(draft, ABOVE, parent);
            seed
        };
        let mut seeds = crowding.into_iter().k_largest_by(PARENTS, |a, b| a.0.total_cmp(&b.0)).map(under).collect_vec();
        // Or it has every ancestor that its descendants have in common.
        let mut descendants = placement.0[BELOW].ones();
        if let Some(first) = descendants.next() {
            let mut common = draft.reach(ABOVE, first).clone();
            descendants.for_each(|gene| common.intersect_with(draft.reach(ABOVE, gene)));
            seeds.push(Placement([common, placement.0[BELOW].clone()]));
        }
        seeds
    }
}

impl<'a> Weights<'a> {
    pub(super) fn new(ratios: &'a Ratios, prior: &'a Prior) -> Self {
        let zeros = |columns: usize| vec![Lanes::ZERO; columns * ratios.blocks()];
        let (block, leaders, totals) = Default::default();
        Self {
            ratios,
            prior,
            bystanders: Bystanders::default(),
            block,
            leaders,
            weights: vec![Thin::default(); ratios.genes()],
            nulls: zeros(1),
            totals,
            peaks: zeros(1),
            r: zeros(1),
        }
    }

    #[inline(always)]
    fn columns(&self) -> impl Iterator<Item = (usize, &Thin)> {
        self.leaders.iter().copied().zip(&self.weights)
    }

    /// The sums of w outside D and inside it.
    fn split(&self, placement: &Placement) -> (Vec<Lanes>, Vec<Lanes>) {
        let below = self.sum_where(vec![Lanes::ZERO; self.nulls.len()], |leader| placement.0[BELOW].contains(leader));
        let elsewhere = match &self.totals {
            Some(totals) => {
                totals.iter().zip(&below).map(|(&total, &below)| (total - below).max(Lanes::ZERO)).collect()
            }
            None => self.sum_where(self.nulls.clone(), |leader| !placement.0[BELOW].contains(leader)),
        };
        (elsewhere, below)
    }

    fn sum_where(&self, mut sums: Vec<Lanes>, counts: impl Fn(usize) -> bool) -> Vec<Lanes> {
        vectorised(
            #[inline(always)]
            || {
                for (_, weights) in self.columns().filter(|column| counts(column.0)) {
                    for (block, weight) in weights.iter() {
                        sums[block] += weight;
                    }
                }
            },
        );
        sums
    }

    /// The block's own term of L.
    fn own(&self, placement: &Placement) -> Vec<Lanes> {
        let mut own = self.ratios.sum_of(placement.0[ABOVE].ones().chain(self.block.iter().copied()));
        let size = Lanes::splat(self.block.iter().map(|&gene| self.ratios.weights[gene]).sum());
        vectorised(
            #[inline(always)]
            || {
                for (own, &peak) in own.iter_mut().zip(&self.peaks) {
                    *own = size * (*own - peak).exp();
                }
            },
        );
        own
    }
}
