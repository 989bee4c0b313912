//! From the two shares of a pair to the probability of each state that it can be in.

use std::array::from_fn;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use itertools::Itertools;
use perturbine_runtime::Job;
use rayon::prelude::*;

use super::share::{EXTENTS, Share, Shares, WHOLE, step};
use super::tuning::TUNING;
use crate::Error;

/// How the first of two responses stands to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Unrelated,
    /// They have a part in common, and each has more.
    Module,
    Above,
    Below,
    Group,
}

/// By [`State`].
type Chances = [f64; 5];

/// What is known of an ordered pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pair {
    chances: Chances,
    /// The share of the first response that is in the second, and of the second in the first. NaN if too slight to fit.
    pub(crate) shares: [f32; 2],
    /// The log odds that the two agree in sign.
    pub(crate) sign: f32,
}

impl Pair {
    pub(crate) fn chance(&self, state: State) -> f64 {
        self.chances[state as usize]
    }

    /// The chance that the first shows all of the second.
    pub(crate) fn covers(&self) -> f64 {
        (self.chance(State::Above) + self.chance(State::Group)).min(1.0)
    }

    pub(super) fn reversed(self) -> Self {
        let ([unrelated, module, above, below, group], [first, second]) = (self.chances, self.shares);
        Self { chances: [unrelated, module, below, above, group], shares: [second, first], ..self }
    }
}

/// By the extent of the first's share and of the second's. The last row holds only the unrelated state.
type Table = [[f64; EXTENTS]; EXTENTS + 1];
const UNRELATED: (usize, usize) = (EXTENTS, 0);

/// Where pairs that have something in common are expected, before any is seen. A
/// group outweighs an order, so that a weak twin that cannot be shown to have more is not put above.
const EXPECTED: [[f64; EXTENTS]; EXTENTS] = [[0.2, 0.05, 0.07], [0.05, 0.1, 0.09], [0.07, 0.09, 0.28]];

fn state(first: usize, second: usize) -> State {
    match (first, second) {
        (EXTENTS, _) => State::Unrelated,
        (WHOLE, WHOLE) => State::Group,
        (WHOLE, _) => State::Below,
        (_, WHOLE) => State::Above,
        _ => State::Module,
    }
}

fn by_state(table: &Table) -> Chances {
    let mut sums = [0.0; 5];
    (0..=EXTENTS).cartesian_product(0..EXTENTS).for_each(|(a, b)| sums[state(a, b) as usize] += table[a][b]);
    sums
}

/// A pair's likelihoods, and what else its shares say.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    likelihoods: Table,
    shares: [f32; 2],
    sign: f32,
}

impl Evidence {
    /// Both shares see the rows that are in common, so that evidence is averaged. Only its own sees what a response has
    /// besides, so that evidence is multiplied.
    pub(super) fn new(Shares { each: [first, second], agreement: (agreement, error) }: Shares) -> Self {
        let split = |share: Share| {
            let peak = share.evidence.into_iter().fold(f64::NEG_INFINITY, f64::max);
            let ratios = share.evidence.map(|log| (log - peak).exp());
            let mean = ratios.iter().sum::<f64>() / EXTENTS as f64;
            (peak + mean.ln(), ratios.map(|ratio| ratio / mean))
        };
        let ((a, of_first), (b, of_second)) = (split(first), split(second));
        let mut likelihoods: Table = from_fn(|row| of_second.map(|ratio| ratio * of_first.get(row).unwrap_or(&0.0)));
        likelihoods[WHOLE][WHOLE] *= step(agreement - TUNING.twin_agreement, 0.03 + error);
        likelihoods[UNRELATED.0][UNRELATED.1] = (-a.midpoint(b)).clamp(-500.0, 500.0).exp();
        Self {
            likelihoods,
            shares: [first.mean as f32, second.mean as f32],
            sign: first.sign.midpoint(second.sign) as f32,
        }
    }

    fn slight() -> Self {
        Self { shares: [f32::NAN; 2], ..Self::new(Shares { each: [Share::SLIGHT; 2], agreement: (0.0, 0.03) }) }
    }

    fn joint(&self, prior: &Table) -> Table {
        from_fn(|a| from_fn(|b| prior[a][b] * self.likelihoods[a][b]))
    }

    fn pair(&self, joint: Chances) -> Pair {
        Pair { chances: joint.map(|chance| chance / joint.iter().sum::<f64>()), shares: self.shares, sign: self.sign }
    }

    fn posterior(&self, prior: &Table) -> Pair {
        self.pair(by_state(&self.joint(prior)))
    }

    /// The posterior when other relations imply, with these probabilities, that the first covers the second and that
    /// the second covers the first.
    fn given_paths(&self, prior: &Table, [down, up]: [f64; 2]) -> Pair {
        let mut implied = [0.0; 5];
        implied[State::Above as usize] = 0.95 * down * (1.0 - up);
        implied[State::Below as usize] = 0.95 * up * (1.0 - down);
        implied[State::Group as usize] = down * up + 0.05 * (down * (1.0 - up) + up * (1.0 - down));
        let (joint, prior, unrelated) =
            (by_state(&self.joint(prior)), by_state(prior), self.likelihoods[UNRELATED.0][UNRELATED.1]);
        self.pair(from_fn(|state| {
            let likelihood = (1.0 - TUNING.faint) * joint[state] / prior[state] + TUNING.faint * unrelated;
            (1.0 - down) * (1.0 - up) * joint[state] + implied[state] * likelihood
        }))
    }
}

/// By the places a < b of the units.
pub(super) type Listed = IndexMap<(usize, usize), Pair, foldhash::fast::RandomState>;

pub(super) struct Pairs {
    pub(super) listed: Listed,
    /// What holds for every other pair.
    pub(super) unlisted: Pair,
    /// In the order of `listed`.
    evidence: Vec<Evidence>,
    prior: Table,
}

/// The likeliest way down from one unit to another through others.
#[derive(Clone, Copy, Default)]
struct Path {
    chance: f64,
    /// The log odds that the signs multiply to 1: those of the least certain step.
    sign: f32,
}

impl Pairs {
    /// The prior is learnt from the pairs themselves.
    pub(super) fn new(units: usize, evidence: Vec<((usize, usize), Evidence)>) -> Self {
        let (places, evidence): (Vec<_>, Vec<_>) = evidence.into_iter().unzip();
        let (pairs, slight) = ((units * (units - 1) / 2) as f64, Evidence::slight());
        let prior_from = |counts: Table| {
            let common: f64 = counts[..EXTENTS].as_flattened().iter().sum();
            let share = (common + 1.0) / (pairs + 20.0);
            let weight = |a: usize, b: usize| {
                (counts[a][b].midpoint(counts[b][a]) + TUNING.prior_pairs * EXPECTED[a][b])
                    / (common + TUNING.prior_pairs)
            };
            from_fn(|a| {
                from_fn(|b| {
                    if a < EXTENTS {
                        share * weight(a, b)
                    } else if b == 0 {
                        1.0 - share
                    } else {
                        0.0
                    }
                })
            })
        };
        let refine = |prior: Table, _| {
            let mut counts = Table::default();
            for (count, evidence) in
                evidence.iter().map(|it| (1.0, it)).chain([(pairs - evidence.len() as f64, &slight)])
            {
                let joint = evidence.joint(&prior);
                let scale = count / joint.as_flattened().iter().sum::<f64>();
                counts.as_flattened_mut().iter_mut().zip(joint.as_flattened()).for_each(|(sum, it)| *sum += scale * it);
            }
            prior_from(counts)
        };
        let prior = (0..15).fold(prior_from(Table::default()), refine);
        let listed = places.into_iter().zip(evidence.iter().map(|evidence| evidence.posterior(&prior))).collect();
        Self { listed, unlisted: slight.posterior(&prior), evidence, prior }
    }

    /// Lets relations that follow from likely ones count as likely beforehand, and take their signs from them.
    pub(super) fn follow_paths(&mut self, job: Job, units: usize) -> Result<(), Error> {
        let mut steps = vec![Vec::new(); units];
        for (&(a, b), pair) in &self.listed {
            for (from, to, pair) in [(a, b, *pair), (b, a, pair.reversed())] {
                steps[from]
                    .extend((pair.covers() > 0.5).then_some((to, Path { chance: pair.covers(), sign: pair.sign })));
            }
        }
        let from_each = (0..units).into_par_iter().map(|from| job.check().map(|()| detours(&steps, from)));
        let mut paths = IndexMap::<_, [Path; 2], foldhash::fast::RandomState>::default();
        for (from, found) in from_each.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
            for (to, path) in found {
                paths.entry((from.min(to), from.max(to))).or_default()[usize::from(from > to)] = path;
            }
        }
        for (place, paths) in paths {
            let evidence = self.listed.get_index_of(&place).map_or_else(Evidence::slight, |index| self.evidence[index]);
            let pair = evidence.given_paths(&self.prior, paths.map(|path| path.chance.min(TUNING.implied)));
            let signs = [pair.sign, paths[0].sign, paths[1].sign];
            let sign = signs.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or_default();
            self.listed.insert(place, Pair { sign, ..pair });
        }
        Ok(())
    }
}

/// The best path of two or more steps from `from` to each unit that has one (after Dijkstra).
fn detours(steps: &[Vec<(usize, Path)>], from: usize) -> Vec<(usize, Path)> {
    let (mut best, mut detours) = (vec![Path::default(); steps.len()], vec![Path::default(); steps.len()]);
    best[from] = Path { chance: 1.0, sign: f32::INFINITY };
    let (mut queue, mut is_done) = (BinaryHeap::from([(1f64.to_bits(), from)]), vec![false; steps.len()]);
    // The first step of each unit's best path. A detour must not pass through its own end.
    let mut first = vec![from; steps.len()];
    while let Some((_, at)) = queue.pop() {
        if std::mem::replace(&mut is_done[at], true) {
            continue;
        }
        for &(to, step) in &steps[at] {
            let sign = (best[at].sign * step.sign).signum() * best[at].sign.abs().min(step.sign.abs());
            let path = Path { chance: best[at].chance * step.chance, sign };
            if at != from && to != from && first[at] != to && path.chance > detours[to].chance {
                detours[to] = path;
            }
            if path.chance > best[to].chance {
                (best[to], first[to]) = (path, if at == from { to } else { first[at] });
                queue.push((path.chance.to_bits(), to));
            }
        }
    }
    detours.into_iter().enumerate().filter(|(_, path)| path.chance > 0.0).collect_vec()
}
