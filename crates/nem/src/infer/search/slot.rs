//! Finding the best place for one gene, or one group of twins, while all other relations stay.
//!
//! With the gene out, let w[e,s] = exp S[e,s] and r = exp R[e,gene]. Placing it below U and above D gives each effect
//! the likelihood
//!
//! ```text
//! L = Σ_{s ∉ D} w[e,s]  +  r · Σ_{s ∈ D} w[e,s]  +  r · exp Σ_{p ∈ U} R[e,p]
//! ```
//!
//! One pass over w estimates what each gene would add on either side. Only the few edits that those estimates favour
//! are then evaluated. Exponentials saturate here, so the caller checks the result against the exact score.

use itertools::Itertools;
use perturbine_runtime::vectorised;

use super::order::Order;
use super::placement::{ABOVE, BELOW, Placement};
use crate::likelihood::{Lanes, LogSum, Prior, Ratios, for_each_column};

/// Edits of each kind that are evaluated in a step.
const SHORTLIST: usize = 2;
/// An edit that is estimated to lose more than this is not evaluated.
const HOPELESS: f64 = -8.0;

pub(super) struct Slot<'a> {
    ratios: &'a Ratios,
    prior: &'a Prior,
    block: Vec<usize>,
    /// One gene of each group that is in, those with the fewest ancestors first.
    leaders: Vec<usize>,
    /// For each leader, its group's w, divided by the exponential of the effect's peak.
    weights: Vec<Lanes>,
    /// The same for the null attachment and the other genes that are out.
    nulls: Vec<Lanes>,
    /// The sum of all w, if subtracting from it is safe: a tiny r would magnify the rounding.
    totals: Option<Vec<Lanes>>,
    peaks: Vec<Lanes>,
    r: Vec<Lanes>,
    /// By side, what the prior gains when each gene comes to that side.
    prior_gains: [Vec<f64>; 2],
}

/// A placement with its score, up to a constant, and each effect's likelihood in three parts.
struct Trial {
    placement: Placement,
    value: f64,
    elsewhere: Vec<Lanes>,
    /// Without the factor r.
    below: Vec<Lanes>,
    own: Vec<Lanes>,
}

impl<'a> Slot<'a> {
    pub(super) fn new(ratios: &'a Ratios, prior: &'a Prior) -> Self {
        let zeros = |columns: usize| vec![Lanes::ZERO; columns * ratios.blocks()];
        let (block, leaders, prior_gains) = Default::default();
        Self {
            ratios,
            prior,
            block,
            leaders,
            weights: zeros(ratios.genes()),
            nulls: zeros(1),
            totals: None,
            peaks: zeros(1),
            r: zeros(1),
            prior_gains,
        }
    }

    /// The best place found for `block`, which is out of `order`. It is no worse than `current`, which wins ties.
    pub(super) fn best(&mut self, order: &Order, block: &[usize], current: Option<&Placement>) -> Placement {
        self.prepare(order, block);
        let afresh = self.climb(order, self.evaluate(Placement::unrelated(self.ratios.genes()), None));
        let seeded = self.seeds(order, &afresh).into_iter().map(|seed| self.evaluate(seed, Some(&afresh)));
        let seeded = seeded.max_by(|a, b| a.value.total_cmp(&b.value)).map(|seed| self.climb(order, seed));
        let is_new = |current: &&Placement| {
            **current != afresh.placement && seeded.as_ref().is_none_or(|s| s.placement != **current)
        };
        let staying =
            current.filter(is_new).map(|current| self.climb(order, self.evaluate(current.clone(), Some(&afresh))));

        let merit =
            |trial: &Trial| trial.value + if Some(&trial.placement) == current { self.prior.rounding } else { 0.0 };
        let found = [staying, seeded].into_iter().flatten();
        found.fold(afresh, |best, trial| if merit(&trial) > merit(&best) { trial } else { best }).placement
    }

    fn prepare(&mut self, order: &Order, block: &[usize]) {
        let genes = self.ratios.genes();
        self.block = block.to_vec();
        self.leaders = (0..genes).filter(|&gene| order.group(gene).next() == Some(gene)).collect();
        self.leaders.sort_by_cached_key(|&gene| order.reach(ABOVE, gene).count_ones(..));
        let out = (0..genes).filter(|&gene| !order.reach(ABOVE, gene).contains(gene)).count();
        let nulls = (out - block.len()) as f64 + self.ratios.null;
        let gains = |gain: &dyn Fn(usize, usize) -> f64| {
            (0..genes).map(|other| block.iter().map(|&gene| gain(gene, other)).sum()).collect()
        };
        self.prior_gains =
            [gains(&|gene, other| self.prior.gain(other, gene)), gains(&|gene, other| self.prior.gain(gene, other))];
        self.r = self.ratios.sum_of(block.iter().copied());

        vectorised(
            #[inline(always)]
            || {
                self.peaks.fill(if nulls > 0.0 || self.leaders.is_empty() {
                    Lanes::ZERO
                } else {
                    Lanes::splat(f64::NEG_INFINITY)
                });
                for &leader in &self.leaders {
                    self.peaks.iter_mut().zip(order.sum(leader)).for_each(|(peak, &sum)| *peak = peak.max(sum));
                }
                for ((null, r), &peak) in self.nulls.iter_mut().zip(&mut self.r).zip(&self.peaks) {
                    (*null, *r) = (Lanes::splat(nulls) * (Lanes::ZERO - peak).exp(), r.exp());
                }
            },
        );
        let blocks = self.peaks.len();
        let mut columns = self.weights.chunks_mut(blocks).zip(&self.leaders).collect_vec();
        for_each_column(
            &mut columns,
            blocks,
            #[inline(always)]
            |_, (weights, leader)| {
                let size = Lanes::splat(order.group(**leader).count() as f64);
                for ((weight, &sum), &peak) in weights.iter_mut().zip(order.sum(**leader)).zip(&self.peaks) {
                    *weight = size * (sum - peak).exp();
                }
            },
        );
        let is_safe = self.r.iter().flat_map(|r| r.0).all(|r| r > 1e-5);
        self.totals = is_safe.then(|| self.sum_where(self.nulls.clone(), |_| true));
    }

    #[inline(always)]
    fn columns(&self) -> impl Iterator<Item = (usize, &[Lanes])> {
        self.leaders.iter().copied().zip(self.weights.chunks(self.peaks.len()))
    }

    /// Scores a placement, reusing what it has in common with `near`.
    fn evaluate(&self, placement: Placement, near: Option<&Trial>) -> Trial {
        let same = |side: usize| near.filter(|near| near.placement.0[side] == placement.0[side]);
        let log_prior: f64 = [ABOVE, BELOW]
            .iter()
            .flat_map(|&side| placement.0[side].ones().map(move |gene| self.prior_gains[side][gene]))
            .sum();
        let (elsewhere, below) =
            same(BELOW).map_or_else(|| self.split(&placement), |near| (near.elsewhere.clone(), near.below.clone()));
        let own = same(ABOVE).map_or_else(|| self.own(&placement), |near| near.own.clone());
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
        Trial { placement, value: fit + log_prior, elsewhere, below, own }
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
                    sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += weight);
                }
            },
        );
        sums
    }

    /// The block's own term of L.
    fn own(&self, placement: &Placement) -> Vec<Lanes> {
        let mut own = self.ratios.sum_of(placement.0[ABOVE].ones().chain(self.block.iter().copied()));
        let size = Lanes::splat(self.block.len() as f64);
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

    /// Takes the best of the promising edits until none helps.
    fn climb(&self, order: &Order, mut best: Trial) -> Trial {
        loop {
            let trials = self.edits(order, &best).into_iter().map(|edit| self.evaluate(edit, Some(&best)));
            match trials.max_by(|a, b| a.value.total_cmp(&b.value)) {
                Some(trial) if trial.value > best.value + self.prior.rounding => best = trial,
                _ => return best,
            }
        }
    }

    /// By side, what moving each gene onto or off that side would add. Below, this is exact for one group at a time.
    /// Above, it is Jensen's lower bound, from the effects that attach to the block now.
    fn gains(&self, at: &Trial) -> [Vec<f64>; 2] {
        let sign = |side: usize, gene| if at.placement.0[side].contains(gene) { -1.0 } else { 1.0 };
        let mut gains = [ABOVE, BELOW].map(|side| {
            self.prior_gains[side].iter().enumerate().map(|(gene, gain)| sign(side, gene) * gain).collect_vec()
        });
        let (mut leverage, mut posterior) = (self.r.clone(), at.own.clone());
        vectorised(
            #[inline(always)]
            || {
                for block in 0..leverage.len() {
                    let inverse = (at.elsewhere[block] + self.r[block] * at.below[block] + at.own[block]).recip();
                    leverage[block] = (self.r[block] - Lanes::ONE) * inverse;
                    posterior[block] = at.own[block] * inverse;
                }
            },
        );
        // There are no more leaders than genes, so one pass serves both sides.
        let (mut found, blocks) = (vec![[0.0; 2]; self.ratios.genes()], leverage.len());
        for_each_column(
            &mut found,
            2 * blocks,
            #[inline(always)]
            |index, found| {
                found[ABOVE] = sign(ABOVE, index) * Lanes::dot(&posterior, self.ratios.column(index));
                if let Some(&leader) = self.leaders.get(index) {
                    found[BELOW] = Lanes::log_gain(sign(BELOW, leader), &self.weights[index * blocks..], &leverage);
                }
            },
        );
        gains[ABOVE].iter_mut().zip(&found).for_each(|(gain, found)| *gain += found[ABOVE]);
        self.leaders.iter().zip(&found).for_each(|(&leader, found)| gains[BELOW][leader] += found[BELOW]);
        gains
    }

    /// The edits worth evaluating: the best few single ones of each kind, and all the gainful ones of a side at once.
    fn edits(&self, order: &Order, at: &Trial) -> Vec<Placement> {
        let (gains, current) = (self.gains(at), &at.placement);
        let (mut edits, mut scratch) = (Vec::new(), current.clone());
        for side in [ABOVE, BELOW] {
            let is_opposite = |gene: usize| current.0[1 - side].contains(gene) && !current.0[side].contains(gene);
            for passes in [false, true] {
                let apply = |placement: &mut Placement, gene| {
                    placement.copy_from(current);
                    if passes { placement.pass(order, side, gene) } else { placement.toggle(order, side, gene) }
                };
                let estimates = self.leaders.iter().filter(|&&gene| !passes || is_opposite(gene)).map(|&gene| {
                    apply(&mut scratch, gene);
                    (scratch.gain_over(current, &gains), gene)
                });
                for (_, gene) in
                    estimates.filter(|edit| edit.0 > HOPELESS).k_largest_by(SHORTLIST, |a, b| a.0.total_cmp(&b.0))
                {
                    apply(&mut scratch, gene);
                    edits.push(scratch.clone());
                }
            }
            edits.push(self.all_gainful(order, current, side, &gains));
        }
        edits.into_iter().filter(|edit| edit != current).unique_by(|edit| edit.0.clone()).collect()
    }

    /// Toggles each gene on `side` whose estimate is a gain, working inwards from the far end.
    fn all_gainful(&self, order: &Order, current: &Placement, side: usize, gains: &[Vec<f64>; 2]) -> Placement {
        let (mut best, mut scratch, mut best_gain) = (current.clone(), current.clone(), 0.0);
        for step in 0..self.leaders.len() {
            let gene = self.leaders[if side == ABOVE { step } else { self.leaders.len() - 1 - step }];
            if gains[side][gene] > 0.0 && best.0[side].contains(gene) == current.0[side].contains(gene) {
                scratch.copy_from(&best);
                scratch.toggle(order, side, gene);
                let gain = scratch.gain_over(current, gains);
                if gain > best_gain {
                    std::mem::swap(&mut best, &mut scratch);
                    best_gain = gain;
                }
            }
        }
        best
    }

    /// Starting points with ancestors. With none, no effect attaches to the block, so the estimates above cannot find
    /// them. But its own effects, for now, sit on a parent or a child: look where effects that show it are misplaced.
    fn seeds(&self, order: &Order, at: &Trial) -> Vec<Placement> {
        let mut shown = self.r.clone();
        let mut crowding = Vec::with_capacity(self.leaders.len());
        vectorised(
            #[inline(always)]
            || {
                for (block, shown) in shown.iter_mut().enumerate() {
                    let inverse = (at.elsewhere[block] + at.below[block] + Lanes::TINY).recip();
                    *shown = (Lanes::ONE - self.r[block].recip()).max(Lanes::ZERO) * inverse;
                }
                for (leader, weights) in self.columns().filter(|column| !at.placement.0[BELOW].contains(column.0)) {
                    crowding.push((Lanes::dot(&shown, weights), leader));
                }
            },
        );
        let under = |(_, parent): (f64, usize)| {
            let mut seed = at.placement.clone();
            seed.0[ABOVE].clear();
            seed.pass(order, ABOVE, parent);
            seed
        };
        let mut seeds =
            crowding.into_iter().k_largest_by(SHORTLIST, |a, b| a.0.total_cmp(&b.0)).map(under).collect_vec();
        // Or it has every ancestor that its descendants have in common.
        let mut descendants = at.placement.0[BELOW].ones();
        if let Some(first) = descendants.next() {
            let mut common = order.reach(ABOVE, first).clone();
            descendants.for_each(|gene| common.intersect_with(order.reach(ABOVE, gene)));
            seeds.push(Placement([common, at.placement.0[BELOW].clone()]));
        }
        seeds.retain(|seed| *seed != at.placement);
        seeds
    }
}
