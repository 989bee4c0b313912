//! Scoring every quasi-order.
//!
//! An effect's likelihood is a sum with one term for each gene, and that term depends only on the set of genes above
//! it. So the terms of all 2ⁿ sets are computed once, and graphs that share a prefix share its partial sums.

use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

pub(crate) use super::quasi_orders::MAX_GENES;
use super::quasi_orders::{QuasiOrders, Sets, to_graph};
use crate::Error;
use crate::graph::Graph;
use crate::likelihood::{EXP_RANGE, Lanes, LogSum, Prior, Ratios};

/// Ten million graphs this many nats below the best hold under 1e-10 of the posterior between them.
const NEGLIGIBLE: f64 = 40.0;

/// The best graph, and each relation's posterior probability, row by row.
pub(crate) fn infer(job: Job, ratios: &Ratios, prior: &Prior) -> Result<(Graph, Vec<f64>), Error> {
    let genes = ratios.genes();
    let orders = QuasiOrders::new(genes);
    let terms = Terms::new(&orders, ratios, prior);
    let depth = genes.saturating_sub(4).min(2);
    let prefixes = orders.prefixes(depth);
    job.begin("scoring every graph", prefixes.len());
    let explore = |sets: &Sets| {
        let standings = terms.explore(job, &sets[..depth])?;
        job.advance()?;
        Ok(standings)
    };
    let parts: Vec<Standings> = prefixes.par_iter().map(explore).collect::<Result<_, Error>>()?;

    let best = parts.iter().reduce(|best, part| if part.best > best.best + prior.rounding { part } else { best });
    let best = best.expect("there is at least one graph");
    let mass = |upper: usize, lower: usize| {
        parts.iter().map(|part| part.mass[lower][upper] * (part.best - best.best).exp()).sum::<f64>()
    };
    let total = mass(0, 0);
    let probabilities = (0..genes * genes).map(|pair| (mass(pair / genes, pair % genes) / total).min(1.0));
    Ok((to_graph(&best.winner[..genes]), probabilities.collect()))
}

/// Whether scoring every graph takes no more than a few tenths of a second, times `scale`.
pub(super) fn is_quick(ratios: &Ratios, scale: f64) -> bool {
    const GRAPHS: [f64; MAX_GENES] = [1.0, 4.0, 29.0, 355.0, 6942.0, 209_527.0, 9_535_241.0];
    GRAPHS
        .get(ratios.genes() - 1)
        .is_some_and(|graphs| graphs * (10 + ratios.blocks()) as f64 <= 2.5e8 * scale.powi(4).min(scale))
}

/// The relations that all the best graphs share.
pub(super) fn shared_by_winners(job: Job, orders: &QuasiOrders, ratios: &Ratios, prior: &Prior) -> Result<Sets, Error> {
    Ok(Terms::new(orders, ratios, prior).explore(job, &[])?.shared)
}

/// What is known of the graphs seen so far.
struct Standings {
    best: f64,
    /// The first graph to reach the best score.
    winner: Sets,
    /// The relations of all graphs that tie with it.
    shared: Sets,
    /// By lower and then upper gene, Σ exp(score − best) over the graphs that have the relation.
    mass: [[f64; MAX_GENES]; MAX_GENES],
}

impl Standings {
    fn enter(&mut self, sets: Sets, score: f64, rounding: f64) {
        if score > self.best + rounding {
            let shrink = (self.best - score).exp();
            self.mass.as_flattened_mut().iter_mut().for_each(|mass| *mass *= shrink);
            (self.best, self.winner, self.shared) = (score, sets, sets);
        } else if score >= self.best - rounding {
            self.shared = std::array::from_fn(|gene| self.shared[gene] & sets[gene]);
        }
        let weight = (score - self.best).exp();
        for (masses, set) in self.mass.iter_mut().zip(sets) {
            masses.iter_mut().enumerate().for_each(|(upper, mass)| *mass += weight * f64::from(set >> upper & 1));
        }
    }
}

struct Terms<'a> {
    orders: &'a QuasiOrders,
    ratios: &'a Ratios,
    prior: &'a Prior,
    /// For each set, exp(Σ R over the set − the effect's peak), where the peak is the largest such sum.
    weights: Vec<Lanes>,
    peaks: f64,
    /// Whether a weight may have saturated, so that sums of weights only bound a score from above.
    saturated: bool,
    /// By gene and then set.
    log_priors: Vec<f64>,
}

impl<'a> Terms<'a> {
    fn new(orders: &'a QuasiOrders, ratios: &'a Ratios, prior: &'a Prior) -> Self {
        let (genes, blocks) = (ratios.genes(), ratios.blocks());
        let mut weights = vec![Lanes::ZERO; blocks << genes];
        let (mut peaks, mut lowest) = (Lanes::ZERO, Lanes::ZERO);
        vectorised(
            #[inline(always)]
            || {
                for gene in 0..genes {
                    for (weight, &ratio) in weights.iter_mut().zip(ratios.column(gene)) {
                        peaks += ratio.max(Lanes::ZERO);
                        *weight = *weight - ratio.max(Lanes::ZERO);
                    }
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
        let log_prior = |index: usize| prior.column(index >> genes, |upper| index >> upper & 1 == 1);
        let saturated = lowest.0.iter().any(|&sum| sum < -EXP_RANGE);
        let log_priors = (0..genes << genes).map(log_prior).collect();
        Self { orders, ratios, prior, weights, peaks: peaks.sum(), saturated, log_priors }
    }

    #[inline(always)]
    fn weights(&self, set: u8) -> &[Lanes] {
        &self.weights[set as usize * self.ratios.blocks()..][..self.ratios.blocks()]
    }

    #[inline(always)]
    fn log_prior(&self, gene: usize, set: u8) -> f64 {
        self.log_priors[gene << self.ratios.genes() | set as usize]
    }

    /// Scores the graphs that begin with `prefix`.
    fn explore(&self, job: Job, prefix: &[u8]) -> Result<Standings, Error> {
        let (genes, blocks) = (self.ratios.genes(), self.ratios.blocks());
        let mut partial = vec![Lanes::ZERO; genes * blocks];
        partial
            .iter_mut()
            .zip(self.weights(0))
            .for_each(|(sum, &weight)| *sum = Lanes::splat(self.ratios.null) * weight);
        let mut walk = Walk {
            terms: self,
            prefix,
            sets: Sets::default(),
            standings: Standings {
                best: f64::NEG_INFINITY,
                winner: Sets::default(),
                shared: Sets::default(),
                mass: Default::default(),
            },
        };
        walk.descend(job, 0, &mut partial, self.peaks)?;
        Ok(walk.standings)
    }
}

struct Walk<'a> {
    terms: &'a Terms<'a>,
    prefix: &'a [u8],
    sets: Sets,
    standings: Standings,
}

impl Walk<'_> {
    /// Tries each set above `gene`. `partial` starts with the sum of the earlier genes' weights, and goes on with room
    /// for the later ones. `offset` is all of the score that is not a logarithm of weights.
    fn descend(&mut self, job: Job, gene: usize, partial: &mut [Lanes], offset: f64) -> Result<(), Error> {
        let terms = self.terms;
        let (so_far, deeper) = partial.split_at_mut(terms.ratios.blocks());
        job.check()?;
        vectorised(
            #[inline(always)]
            || {
                for set in terms.orders.choices(&self.sets[..gene]) {
                    if self.prefix.get(gene).is_some_and(|&fixed| fixed != set) {
                        continue;
                    }
                    self.sets[gene] = set;
                    let offset = offset + terms.log_prior(gene, set);
                    if gene + 1 < terms.ratios.genes() {
                        for ((sum, &earlier), &weight) in deeper.iter_mut().zip(&*so_far).zip(terms.weights(set)) {
                            *sum = earlier + weight;
                        }
                        self.descend(job, gene + 1, deeper, offset)?;
                    } else {
                        let mut logs = LogSum::new();
                        for (&earlier, &weight) in so_far.iter().zip(terms.weights(set)) {
                            logs.add(earlier + weight);
                        }
                        let score = offset + logs.total();
                        if score > self.standings.best - NEGLIGIBLE {
                            self.enter(score, offset);
                        }
                    }
                }
                Ok(())
            },
        )
    }

    fn enter(&mut self, mut score: f64, offset: f64) {
        let Terms { ratios, prior, peaks, saturated, .. } = *self.terms;
        if saturated {
            score = offset - peaks + ratios.fit(&to_graph(&self.sets[..ratios.genes()]));
        }
        self.standings.enter(self.sets, score, prior.rounding);
    }
}

#[cfg(test)]
mod tests {
    use perturbine_runtime::Runtime;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(48) })]

        #[test]
        fn the_winner_and_the_posterior_match_scoring_each_graph_alone(
            values in prop::collection::vec(-3.0..3.0, 55),
            genes in 1..=5usize,
            scale in prop::sample::select(vec![0.3, 1.0, 2000.0]),
            null: bool,
        ) {
            let ratios = Ratios::from_fn(11, genes, null, |effect, gene| scale * values[effect * 5 + gene]);
            let prior = Prior::flat(&ratios, genes);
            let (winner, probabilities) = Runtime::default().run(|job| infer(job, &ratios, &prior)).unwrap();

            let graphs = QuasiOrders::new(genes).prefixes(genes).into_iter().map(|sets| to_graph(&sets[..genes]));
            let scored: Vec<_> = graphs.map(|graph| (ratios.fit(&graph) - ratios.fit(&winner), graph)).collect();
            prop_assert!(scored.iter().all(|(lead, _)| *lead < 1e-7));
            let mass = |a, b| scored.iter().filter(|entry| entry.1.contains(a, b)).map(|entry| entry.0.exp()).sum::<f64>();
            for (pair, probability) in probabilities.iter().enumerate() {
                prop_assert!((probability - mass(pair / genes, pair % genes) / mass(0, 0)).abs() < 1e-7);
            }
        }
    }
}
