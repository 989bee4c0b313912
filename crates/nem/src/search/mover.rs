//! Finding the best place for one gene, or one group of twins, while all other relations stay.
//!
//! The score estimates what each gene would add on either side. Only the few edits that those estimates favour are
//! then evaluated.

use itertools::Itertools;

use crate::graph::{ABOVE, BELOW, Draft, Placement};
use crate::score::{Links, Prior, Slot};

/// Edits of each kind that are evaluated in a step.
const SHORTLIST: usize = 2;
/// An edit that is estimated to lose more than this is not evaluated.
const HOPELESS: f64 = -8.0;

/// The best place found for `block`, which is out of `draft`. It is no worse than `current`, which wins ties.
pub(super) fn best_place<M, S: Slot<M>>(
    (slot, prior): (&mut S, &Prior),
    (draft, memory): (&Draft, &M),
    block: &[usize],
    current: Option<&Placement>,
) -> Placement {
    let genes = draft.rows().len();
    let gains = |gain: &dyn Fn(usize, usize) -> f64| {
        (0..genes).map(|other| block.iter().map(|&gene| gain(gene, other)).sum()).collect()
    };
    let prior_gains = [gains(&|gene, other| prior.gain(other, gene)), gains(&|gene, other| prior.gain(gene, other))];
    let leaders = slot.prepare(draft, memory, block, current);
    let mover = Mover { slot, draft, leaders, prior_gains, prior };

    let afresh = mover.climb(mover.evaluate(Placement::unrelated(genes), None));
    let seeds =
        slot.seeds(draft, &afresh.placement, &afresh.parts).into_iter().filter(|seed| *seed != afresh.placement);
    let seeded = seeds.map(|seed| mover.evaluate(seed, Some(&afresh))).max_by(|a, b| a.value.total_cmp(&b.value));
    let seeded = seeded.map(|seed| mover.climb(seed));
    let is_new = |current: &&Placement| {
        **current != afresh.placement && seeded.as_ref().is_none_or(|s| s.placement != **current)
    };
    let staying = current.filter(is_new).map(|current| mover.climb(mover.evaluate(current.clone(), Some(&afresh))));

    let merit = |trial: &Trial<_>| trial.value + if Some(&trial.placement) == current { prior.rounding } else { 0.0 };
    let found = [staying, seeded].into_iter().flatten();
    found.fold(afresh, |best, trial| if merit(&trial) > merit(&best) { trial } else { best }).placement
}

struct Mover<'a, S> {
    slot: &'a S,
    draft: &'a Draft,
    /// A gene of each group that the block might be related to, those with the fewest ancestors first.
    leaders: Vec<usize>,
    /// By side, what the prior gains when each gene comes to that side.
    prior_gains: [Vec<f64>; 2],
    prior: &'a Prior,
}

/// A placement with its score, up to a constant.
struct Trial<Parts> {
    placement: Placement,
    value: f64,
    parts: Parts,
}

impl<S> Mover<'_, S> {
    fn evaluate<M>(&self, placement: Placement, near: Option<&Trial<S::Parts>>) -> Trial<S::Parts>
    where
        S: Slot<M>,
    {
        let on_side = |side: usize| placement.0[side].ones().map(|gene| self.prior_gains[side][gene]).sum::<f64>();
        let links = if self.prior.link_cost > 0.0 { Links::added(self.draft, &placement) } else { 0 };
        let log_prior = on_side(ABOVE) + on_side(BELOW) - self.prior.link_cost * links as f64;
        let (fit, parts) = self.slot.evaluate(&placement, near.map(|near| (&near.placement, &near.parts)));
        Trial { placement, value: fit + log_prior, parts }
    }

    /// Takes the best of the promising edits until none helps.
    fn climb<M>(&self, mut best: Trial<S::Parts>) -> Trial<S::Parts>
    where
        S: Slot<M>,
    {
        loop {
            let mut gains = self.prior_gains.clone();
            for side in [ABOVE, BELOW] {
                best.placement.0[side].ones().for_each(|gene| gains[side][gene] *= -1.0);
            }
            self.slot.estimate(&best.placement, &best.parts, &mut gains);
            let trials = self.edits(&best.placement, &gains).into_iter().map(|edit| self.evaluate(edit, Some(&best)));
            match trials.max_by(|a, b| a.value.total_cmp(&b.value)) {
                Some(trial) if trial.value > best.value + self.prior.rounding => best = trial,
                _ => return best,
            }
        }
    }

    /// The edits worth evaluating: the best few single ones of each kind, and all the gainful ones of a side at once.
    fn edits(&self, current: &Placement, gains: &[Vec<f64>; 2]) -> Vec<Placement> {
        let (mut edits, mut scratch) = (Vec::new(), current.clone());
        for side in [ABOVE, BELOW] {
            let is_opposite = |gene: usize| current.0[1 - side].contains(gene) && !current.0[side].contains(gene);
            for passes in [false, true] {
                let apply = |placement: &mut Placement, gene| {
                    placement.copy_from(current);
                    if passes {
                        placement.pass(self.draft, side, gene)
                    } else {
                        placement.toggle(self.draft, side, gene)
                    }
                };
                let estimates = self.leaders.iter().filter(|&&gene| !passes || is_opposite(gene)).map(|&gene| {
                    apply(&mut scratch, gene);
                    (scratch.gain_over(current, gains), gene)
                });
                for (_, gene) in
                    estimates.filter(|edit| edit.0 > HOPELESS).k_largest_by(SHORTLIST, |a, b| a.0.total_cmp(&b.0))
                {
                    apply(&mut scratch, gene);
                    edits.push(scratch.clone());
                }
            }
            edits.push(self.all_gainful(current, side, gains));
        }
        edits.into_iter().filter(|edit| edit != current).unique_by(|edit| edit.0.clone()).collect()
    }

    /// Toggles each gene on `side` whose estimate is a gain, working inwards from the far end.
    fn all_gainful(&self, current: &Placement, side: usize, gains: &[Vec<f64>; 2]) -> Placement {
        let (mut best, mut scratch, mut best_gain) = (current.clone(), current.clone(), 0.0);
        for step in 0..self.leaders.len() {
            let gene = self.leaders[if side == ABOVE { step } else { self.leaders.len() - 1 - step }];
            if gains[side][gene] > 0.0 && best.0[side].contains(gene) == current.0[side].contains(gene) {
                scratch.copy_from(&best);
                scratch.toggle(self.draft, side, gene);
                let gain = scratch.gain_over(current, gains);
                if gain > best_gain {
                    std::mem::swap(&mut best, &mut scratch);
                    best_gain = gain;
                }
            }
        }
        best
    }
}
