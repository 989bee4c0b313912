//! The rates of the default model, and their estimation for a given graph.
//!
//! An effect attaches to gene s with the share wₛ, or else is background. If it is attached, experiment j calls it with
//! the probability pⱼ, its *power*, where the graph expects that, and αⱼ where it does not:
//!
//! ```text
//! P(D | Φ) = Πₑ [ w₀ P(rowₑ | background) + Σₛ wₛ Πⱼ P(callₑⱼ | Φ[gene j, s] ? pⱼ : αⱼ) ]
//! ```
//!
//! An experiment may have failed, and then pⱼ = αⱼ. Log odds are evidence about a hidden call, which errs in the same
//! way, so no one value counts for more than ln(p/α).

use std::array::from_fn;

use itertools::Itertools;
use perturbine_runtime::Job;

use super::Ratios;
use super::background::Background;
use super::moderation::{log_odds, moderate};
use crate::Error;
use crate::evidence::Calls;
use crate::graph::QuasiOrder;
use crate::lanes::{Lanes, WIDTH};

/// The priors of the rates.
struct Priors {
    /// The usual α and power, unless controls have measured them, and the observations that each counts for.
    alpha: f64,
    power: f64,
    observations: f64,
    /// Where the two start for log odds.
    of_odds: (f64, f64),
    /// An effect that is called more often than this is no background; and the same for the hidden calls of log odds,
    /// nearly all of which may be 1 where the odds against an effect are weak.
    highest_background: [f64; 2],
    /// Measured rates count for this many.
    measured_observations: f64,
    /// Powers that an experiment may have, as log odds above the common one. The first stands for failure.
    levels: [f64; LEVELS],
    /// Pseudo-experiments at each level.
    level_counts: [f64; LEVELS],
}

const LEVELS: usize = 8;
const PRIORS: Priors = Priors {
    alpha: 0.05,
    power: 0.75,
    observations: 4.0,
    of_odds: (0.01, 0.95),
    highest_background: [0.85, 0.999],
    measured_observations: 100.0,
    levels: [f64::NEG_INFINITY, -2.0, -1.3, -0.65, 0.0, 0.65, 1.3, 2.3],
    level_counts: [0.2, 0.1, 0.2, 0.6, 1.5, 0.8, 0.4, 0.2],
};

/// What is known of the rates beforehand.
#[derive(Clone, Copy)]
pub(crate) struct Expected {
    pub(crate) alpha: Option<f64>,
    pub(crate) beta: Option<f64>,
    pub(crate) has_background: bool,
    /// Log odds already allow for noise, so their hidden calls are seldom wrong.
    pub(crate) are_odds: bool,
}

#[derive(Clone)]
pub(crate) struct Rates {
    expected: Expected,
    /// By experiment: α, the power, and the probability that it failed.
    alphas: Vec<f64>,
    powers: Vec<f64>,
    failures: Vec<f64>,
    /// The common power, and the share of experiments at each level about it.
    power: f64,
    levels: [f64; LEVELS],
    /// w, by gene. The rest is w₀.
    shares: Vec<f64>,
    background: Background,
    /// What the experiments' own rates cost to describe, in nats. Less this, the likelihood is about the marginal one.
    pub(crate) complexity: f64,
}

/// A rate from counts and its prior.
fn posterior_mean(count: f64, total: f64, (usual, measured): (f64, Option<f64>)) -> f64 {
    let weight = if measured.is_some() { PRIORS.measured_observations } else { PRIORS.observations };
    (count + weight * measured.unwrap_or(usual)) / (total + weight)
}

/// The likelihood of a call of this `chance`, if a 1 has the probability `rate`.
fn likelihood(chance: f64, rate: f64) -> f64 {
    chance * rate + (1.0 - chance) * (1.0 - rate)
}

impl Rates {
    /// A start that depends on the calls alone, and takes half of the effects to be attached.
    pub(crate) fn start(calls: &Calls, genes: usize, expected: Expected) -> Self {
        let (mut ones, rows) = (vec![0.0; calls.gene_of.len()], calls.rows() as f64);
        (0..calls.rows())
            .flat_map(|row| calls.row(row))
            .for_each(|it| ones[it.experiment as usize] += f64::from(it.chance > 0.5));
        let frequencies = ones.iter().map(|ones| (ones + 0.5) / (rows + 1.0)).collect_vec();
        let (usual_alpha, usual_power) = if expected.are_odds { PRIORS.of_odds } else { (PRIORS.alpha, PRIORS.power) };
        let (low, high) = replicates_rates(calls, genes).unwrap_or((0.0, usual_power));
        let alpha = |frequency: &f64| expected.alpha.unwrap_or(usual_alpha).min(frequency / 2.0).max(low);
        let power = expected.beta.map_or(high, |beta| 1.0 - beta);

        // An experiment that calls far less than its replicates is likely to be weak.
        let replicates = calls.gene_of.iter().zip(frequencies.iter().copied()).into_group_map();
        let usual = |gene: &usize| {
            replicates[gene].iter().copied().k_largest_by(1 + replicates[gene].len() / 4, f64::total_cmp).last()
        };
        let usual = (0..genes).map(|gene| replicates.contains_key(&gene).then(|| usual(&gene)).flatten()).collect_vec();
        let alphas = frequencies.iter().map(alpha).collect_vec();
        let own = |((&gene, frequency), &alpha): ((&usize, &f64), &f64)| {
            (power * (frequency / usual[gene].unwrap_or(1.0)).min(1.0)).max(alpha)
        };
        Self {
            expected,
            powers: calls.gene_of.iter().zip(&frequencies).zip(&alphas).map(own).collect(),
            background: Background::new(&alphas, PRIORS.highest_background[usize::from(expected.are_odds)]),
            complexity: 0.0,
            alphas,
            failures: vec![0.0; ones.len()],
            power,
            levels: PRIORS.level_counts,
            shares: vec![if expected.has_background { 0.5 } else { 1.0 } / genes as f64; genes],
        }
    }

    /// The same with a background that is fitted to all the effects, as suits a graph without relations.
    pub(crate) fn sceptical(self, calls: &Calls) -> Self {
        Self { background: self.background.of_all(calls), ..self }
    }

    /// The rates that best suit `order`, by at most so many `steps` of expectation maximisation from these.
    pub(crate) fn fitted(mut self, job: Job, calls: &Calls, order: &QuasiOrder, steps: usize) -> Result<Self, Error> {
        let mut last = f64::NEG_INFINITY;
        for _ in 0..steps {
            job.check()?;
            let log_likelihood = self.step(calls, order);
            if (log_likelihood - std::mem::replace(&mut last, log_likelihood)).abs() < 0.01 + 2e-6 * last.abs() {
                break;
            }
        }
        Ok(self)
    }

    pub(crate) fn ratios(&self, calls: &Calls) -> Ratios {
        self.ratios_given(calls, self.background.explain(calls).iter().map(|row| row.0))
    }

    /// The same α and powers, with even shares and a background that is all noise. The full background half explains
    /// any effect that many genes show, so a graph that is still being built gains too little from each step.
    pub(crate) fn hopeful(&self, calls: &Calls) -> (Self, Ratios) {
        let share = self.shares.iter().sum::<f64>().max(0.5) / self.shares.len() as f64;
        let even = Self { shares: vec![share; self.shares.len()], ..self.clone() };
        let null = if self.expected.has_background { 1.0 - share * self.shares.len() as f64 } else { 0.0 };
        let ratios = even.ratios_given(calls, std::iter::repeat_n(0.0, calls.rows())).with_null(null);
        (even, ratios)
    }

    /// The rows that are very likely more than noise, whatever the graph.
    pub(crate) fn responsive(&self, calls: &Calls) -> Vec<usize> {
        let ratios = self.hopeful(calls).1.with_null(1.0);
        let chances = ratios.attached(&ratios.posteriors(&QuasiOrder::unrelated(ratios.genes())).0);
        let prior = ratios.weights.iter().sum::<f64>();
        let given =
            |share: f64, chance: f64| share * chance / (share * chance + (1.0 - share) * (1.0 - chance) * prior);
        let refine =
            |share, _| (chances.iter().map(|&it| given(share, it)).sum::<f64>() + 1.0) / (chances.len() + 2) as f64;
        let share = (0..30).fold(0.5, refine);
        chances.iter().positions(|&chance| given(share, chance) > 0.95).collect()
    }

    /// By gene, its mean α, and whether it more likely than not failed in every experiment.
    pub(crate) fn by_gene(&self, calls: &Calls) -> Vec<(f64, bool)> {
        let mut sums = vec![(0.0, 0.0, 1.0); self.shares.len()];
        for ((&gene, alpha), failure) in calls.gene_of.iter().zip(&self.alphas).zip(&self.failures) {
            sums[gene] = (sums[gene].0 + alpha, sums[gene].1 + 1.0, sums[gene].2 * failure);
        }
        sums.into_iter().map(|(alphas, count, failure)| (alphas / count, count > 0.0 && failure > 0.5)).collect()
    }

    /// The mean α, and the common false-negative rate of the experiments that worked.
    pub(crate) fn common(&self) -> (f64, f64) {
        (self.alphas.iter().sum::<f64>() / self.alphas.len() as f64, 1.0 - self.power)
    }

    /// `backgrounds` has each row's log-likelihood as background.
    fn ratios_given(&self, calls: &Calls, backgrounds: impl Iterator<Item = f64>) -> Ratios {
        // By experiment, the log-likelihood of a call over that of a 0, if unexpected and if expected.
        let logs = |experiment: usize, chance: f64| {
            [self.alphas[experiment], self.powers[experiment]]
                .map(|rate| (likelihood(chance, rate) / (1.0 - rate)).ln())
        };
        let of_ones = (0..self.alphas.len()).map(|experiment| logs(experiment, 1.0)).collect_vec();
        let (mut of_zeros, quiet) =
            (vec![0.0; self.shares.len()], self.alphas.iter().map(|alpha| (1.0 - alpha).ln()).sum::<f64>());
        for ((&gene, alpha), power) in calls.gene_of.iter().zip(&self.alphas).zip(&self.powers) {
            of_zeros[gene] += ((1.0 - power) / (1.0 - alpha)).ln();
        }
        let rest = if self.expected.has_background { 1.0 - self.shares.iter().sum::<f64>() } else { 0.0 };
        let mut ratios = Ratios::filled(calls.rows(), &of_zeros, self.shares.clone(), rest);
        for (row, background) in backgrounds.enumerate() {
            let mut unexpected = quiet;
            for call in calls.row(row) {
                let experiment = call.experiment as usize;
                let [without, with] =
                    if call.chance == 1.0 { of_ones[experiment] } else { logs(experiment, call.chance.into()) };
                ratios.add(row, calls.gene_of[experiment], with - without);
                unexpected += without;
            }
            ratios.add_row(row, unexpected, background - unexpected);
        }
        ratios
    }

    /// Returns the log-likelihood before the step.
    fn step(&mut self, calls: &Calls, order: &QuasiOrder) -> f64 {
        let explained = self.background.explain(calls);
        let ratios = self.ratios_given(calls, explained.iter().map(|row| row.0));
        let (posteriors, log_likelihood) = ratios.posteriors(order);
        let (blocks, expected) = (ratios.blocks(), ratios.expectations(&posteriors, order));
        let totals = |columns: &[Lanes]| {
            columns.chunks(blocks).map(|it| it.iter().fold(Lanes::ZERO, |sum, &x| sum + x).sum()).collect_vec()
        };
        let (owned, chances) = (totals(&posteriors), totals(&expected));
        let attached = ratios.attached(&posteriors);

        // By experiment, its ones where they are expected and where they are not.
        let (mut seen, mut spurious) = (vec![0.0; self.alphas.len()], vec![0.0; self.alphas.len()]);
        for (row, attached) in attached.iter().enumerate().filter(|(_, attached)| **attached > 1e-6) {
            for call in calls.row(row) {
                let (experiment, chance) = (call.experiment as usize, f64::from(call.chance));
                let expected = expected[calls.gene_of[experiment] * blocks + row / WIDTH].0[row % WIDTH];
                let one = |rate: f64| if chance == 1.0 { 1.0 } else { chance * rate / likelihood(chance, rate) };
                seen[experiment] += expected * one(self.powers[experiment]);
                spurious[experiment] += (attached - expected).max(0.0) * one(self.alphas[experiment]);
            }
        }
        let total: f64 = owned.iter().sum();
        let chances = calls.gene_of.iter().map(|&gene| chances[gene]).collect_vec();
        let others = chances.iter().map(|chances| (total - chances).max(0.0)).collect_vec();
        self.complexity = self.refit_alphas(&spurious, &others)
            + self.refit_powers(&seen, &chances)
            + self.background.refit(calls, &explained, |row| 1.0 - attached[row]);

        // A Dirichlet prior that holds a fifth of the attached effects, so that no gene's place is ever closed.
        let pseudocount = 1.0 + total / (4.0 * owned.len() as f64);
        let share = if self.expected.has_background { (total + 1.0) / (calls.rows() as f64 + 2.0) } else { 1.0 };
        let scale = share / (total + pseudocount * owned.len() as f64);
        self.shares = owned.iter().map(|count| (count + pseudocount) * scale).collect();
        log_likelihood
    }

    /// A call that is wrong more often than not is no false positive, so α stays below one half.
    fn refit_alphas(&mut self, spurious: &[f64], chances: &[f64]) -> f64 {
        let (count, total) = (spurious.iter().sum::<f64>(), chances.iter().sum::<f64>());
        let common = posterior_mean(count, total, (PRIORS.alpha, self.expected.alpha)).min(0.5);
        // Each count gets half a pseudo-observation, so its total gets as many as that stands for.
        let mut estimates = spurious
            .iter()
            .zip(chances)
            .map(|(&count, chances)| log_odds(count, chances + 0.5 / common - 1.0))
            .collect_vec();
        let cost = moderate(&mut estimates);
        let rates = estimates.iter().map(|(log, _)| 1.0 / (1.0 + (-log).exp())).collect_vec();
        let implied =
            (rates.iter().zip(chances).map(|(rate, chances)| rate * chances).sum::<f64>() + common) / (total + 1.0);
        self.alphas = rates.iter().map(|rate| (rate * common / implied).min(0.5)).collect();
        cost
    }

    /// An effect is *expected* only if some replicate is more likely than not to show it, which bounds the common power.
    fn refit_powers(&mut self, seen: &[f64], chances: &[f64]) -> f64 {
        let (mut cost, experiments) = (0.0, self.levels.iter().sum::<f64>());
        let (odds, mut counts, mut worked) = (self.power / (1.0 - self.power), PRIORS.level_counts, [0.0; 2]);
        for (experiment, (seen, chances)) in seen.iter().zip(chances).enumerate() {
            let powers =
                PRIORS.levels.map(|level| (1.0 - 1.0 / (1.0 + odds * level.exp())).max(self.alphas[experiment]));
            let log = |level: usize| {
                self.levels[level].ln() + seen * powers[level].ln() + (chances - seen) * (1.0 - powers[level]).ln()
            };
            let logs: [f64; LEVELS] = from_fn(log);
            let weights = logs.map(|log| (log - logs.into_iter().fold(f64::NEG_INFINITY, f64::max)).exp());
            let posterior = weights.map(|weight| weight / weights.iter().sum::<f64>());
            counts = from_fn(|level| counts[level] + posterior[level]);
            self.powers[experiment] = posterior.iter().zip(powers).map(|(chance, power)| chance * power).sum();
            cost += posterior
                .iter()
                .zip(self.levels)
                .map(|(p, count)| p * (p * experiments / count).max(1e-300).ln())
                .sum::<f64>();
            self.failures[experiment] = posterior[0];
            worked = [worked[0] + (1.0 - posterior[0]) * seen, worked[1] + (1.0 - posterior[0]) * chances];
        }
        let least = 1.0 - 0.5f64.powf(self.shares.len() as f64 / seen.len() as f64);
        let measured = self.expected.beta.map(|beta| 1.0 - beta);
        (self.power, self.levels) = (posterior_mean(worked[0], worked[1], (PRIORS.power, measured)).max(least), counts);
        cost
    }
}

/// With many replicates, as with single cells, a low and a high share of ones among them show the rates directly.
fn replicates_rates(calls: &Calls, genes: usize) -> Option<(f64, f64)> {
    const MANY: usize = 8;
    if calls.gene_of.len() < MANY * genes {
        return None;
    }
    let replicates = calls.gene_of.iter().counts();
    let shares_in = |row: usize| {
        let mut shares = vec![0.0; genes];
        for call in calls.row(row).iter().filter(|call| call.chance > 0.5) {
            let gene = calls.gene_of[call.experiment as usize];
            shares[gene] += 1.0 / replicates[&gene] as f64;
        }
        shares
    };
    let mut shares = (0..calls.rows()).flat_map(shares_in).collect_vec();
    let last = shares.len() - 1;
    let mut quantile = |share: f64| *shares.select_nth_unstable_by((share * last as f64) as usize, f64::total_cmp).1;
    Some((quantile(0.2).min(0.5), quantile(0.99).clamp(0.01, PRIORS.power)))
}
