//! Scoring every quasi-order.

use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

pub(crate) use super::quasi_orders::MAX_GENES;
use super::quasi_orders::{QuasiOrders, Sets};
use crate::Error;
use crate::graph::QuasiOrder;
use crate::score::{Links, Prior, Score, Walker};

/// Ten million graphs this many nats below the best hold under 1e-10 of the posterior between them.
const NEGLIGIBLE: f64 = 40.0;

/// The best graph, and each relation's posterior probability, row by row.
pub(crate) fn best(job: Job, score: &impl Score) -> Result<(QuasiOrder, Vec<f64>), Error> {
    let (genes, prior) = (score.genes(), score.prior());
    let (orders, walker, log_priors) = (QuasiOrders::new(genes), score.walker(), log_priors(score));
    let terms = Terms { genes, orders: &orders, log_priors, prior };
    let depth = genes.saturating_sub(4).min(2);
    let prefixes = orders.prefixes(depth);
    job.begin("scoring every graph", prefixes.len());
    let explore = |sets: &Sets| {
        let standings = terms.explore(job, walker.clone(), &sets[..depth])?;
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
    Ok((QuasiOrder::from_sets(&best.winner[..genes]), probabilities.collect()))
}

/// Whether scoring every graph takes no more than a few tenths of a second, times `scale`. At the default scale, up to
/// six genes always count as quick, so that their answer is certain.
pub(super) fn is_quick(score: &impl Score, scale: f64) -> bool {
    const GRAPHS: [f64; MAX_GENES] = [1.0, 4.0, 29.0, 355.0, 6942.0, 209_527.0, 9_535_241.0];
    scale >= 1.0 && score.genes() <= 6
        || GRAPHS
            .get(score.genes() - 1)
            .is_some_and(|graphs| graphs * (10.0 + score.enumeration_cost()) <= 2.5e8 * scale.powi(4).min(scale))
}

/// The relations that all the best graphs share.
pub(super) fn shared_by_winners(job: Job, orders: &QuasiOrders, score: &impl Score) -> Result<Sets, Error> {
    let terms = Terms { genes: score.genes(), orders, log_priors: log_priors(score), prior: score.prior() };
    Ok(terms.explore(job, score.walker(), &[])?.shared)
}

/// By gene and then set, the log prior of the relations into the gene.
fn log_priors(score: &impl Score) -> Vec<f64> {
    let genes = score.genes();
    (0..genes << genes).map(|index| score.prior().column(index >> genes, |upper| index >> upper & 1 == 1)).collect()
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
    genes: usize,
    orders: &'a QuasiOrders,
    log_priors: Vec<f64>,
    prior: &'a Prior,
}

impl Terms<'_> {
    /// Scores the graphs that begin with `prefix`.
    fn explore(&self, job: Job, walker: impl Walker, prefix: &[u8]) -> Result<Standings, Error> {
        let (winner, shared, mass) = Default::default();
        let standings = Standings { best: f64::NEG_INFINITY, winner, shared, mass };
        let mut walk = Walk { terms: self, walker, prefix, sets: Sets::default(), standings };
        walk.descend(job, 0, 0.0)?;
        Ok(walk.standings)
    }
}

struct Walk<'a, W> {
    terms: &'a Terms<'a>,
    walker: W,
    prefix: &'a [u8],
    sets: Sets,
    standings: Standings,
}

impl<W: Walker> Walk<'_, W> {
    /// Tries each set above `gene`. `log_prior` is that of the earlier genes' sets.
    fn descend(&mut self, job: Job, gene: usize, log_prior: f64) -> Result<(), Error> {
        let terms = self.terms;
        job.check()?;
        vectorised(
            #[inline(always)]
            || {
                for set in terms.orders.choices(&self.sets[..gene]) {
                    if self.prefix.get(gene).is_some_and(|&fixed| fixed != set) {
                        continue;
                    }
                    self.sets[gene] = set;
                    let log_prior = log_prior + terms.log_priors[gene << terms.genes | set as usize];
                    if gene + 1 < terms.genes {
                        self.walker.extend(&self.sets[..=gene]);
                        self.descend(job, gene + 1, log_prior)?;
                    } else {
                        let floor = self.standings.best - NEGLIGIBLE - log_prior;
                        let fit = self.walker.finish(&self.sets[..=gene], floor);
                        if fit > floor {
                            let Prior { link_cost, rounding, .. } = *terms.prior;
                            let links = if link_cost > 0.0 { Links::count_few(&self.sets[..=gene]) } else { 0 };
                            self.standings.enter(self.sets, fit + log_prior - link_cost * links as f64, rounding);
                        }
                    }
                }
                Ok(())
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use perturbine_runtime::{Launch, Runtime};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::score::Knowledge;
    use crate::score::nested::{Nested, Ratios};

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
            let score = Nested::new(&ratios, &Knowledge::none(genes), 0.0);
            let (winner, probabilities) = Runtime::default().run(|job| best(job, &score)).unwrap();

            let graphs = QuasiOrders::new(genes).prefixes(genes).into_iter().map(|sets| QuasiOrder::from_sets(&sets[..genes]));
            let scored: Vec<_> = graphs.map(|graph| (ratios.fit(&graph) - ratios.fit(&winner), graph)).collect();
            prop_assert!(scored.iter().all(|(lead, _)| *lead < 1e-7));
            let mass = |a, b| scored.iter().filter(|entry| entry.1.contains(a, b)).map(|entry| entry.0.exp()).sum::<f64>();
            for (pair, probability) in probabilities.iter().enumerate() {
                prop_assert!((probability - mass(pair / genes, pair % genes) / mass(0, 0)).abs() < 1e-7);
            }
        }
    }
}
