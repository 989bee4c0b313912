//! The error rates, and their estimation for a given graph.
//!
//! Log odds get rates too: they are then the evidence about a hidden call of 0 or 1, which errs as binary data does.

use std::iter::successors;

use perturbine_runtime::Job;
use rayon::prelude::*;

use super::Ratios;
use crate::Error;
use crate::evidence::{Cells, Effects};
use crate::graph::QuasiOrder;
use crate::lanes::{Lanes, WIDTH, for_each_column};

/// A larger β would let "expected" mean no more than "a little more often", which any two columns can fit. A larger α
/// would explain away the gene at the top, which shows nearly every effect.
const MAX_RATE: f64 = 0.5;
/// Independent columns may be denser than that, but one that shows all but every effect is no accident.
const MAX_INDEPENDENT: f64 = 0.8;
/// Each rate has this many pseudo-observations.
const PSEUDOCOUNT: f64 = 4.0;
/// With more replicates than this, as with single cells, how often a cell's replicates agree shows the rates directly.
const FEW_REPLICATES: f64 = 4.0;
const TYPICAL_ALPHA: f64 = 0.05;
const TYPICAL_BETA: f64 = 0.25;

/// The false-positive rate of each perturbation, and the false-negative rate of all.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rates {
    pub(crate) alphas: Vec<f64>,
    pub(crate) beta: f64,
    /// The null attachment's prior weight, where each gene's is 1. In a genome-wide matrix most effects respond to
    /// nothing. Spread evenly over the genes, each of them would speak against every relation.
    pub(crate) null_weight: f64,
}

impl Rates {
    pub(crate) fn shared(genes: usize, alpha: f64, beta: f64) -> Self {
        Self { alphas: vec![alpha; genes], beta, null_weight: 1.0 }
    }

    /// A starting point that takes most of each column's ones to be real.
    pub(crate) fn hopeful(effects: &Effects) -> Self {
        let (low, high) = extreme_frequencies(effects).unwrap_or((0.0, 1.0));
        let alpha = |gene| {
            let [ones, zeros] = totals(effects, gene, TYPICAL_ALPHA, |_| 1.0);
            TYPICAL_ALPHA.min(0.5 * (ones + 1.0) / (ones + zeros + 2.0)).max(low.min(MAX_RATE))
        };
        Self {
            alphas: (0..effects.genes().len()).map(alpha).collect(),
            beta: (1.0 - high).clamp(TYPICAL_BETA, max_beta(effects)),
            null_weight: null_weight(effects, (effects.effects().len() - effects.silent()) as f64),
        }
    }

    /// The rates under which no effect belongs to any gene, so that the columns are independent.
    pub(crate) fn independent(&self, effects: &Effects) -> Self {
        let alpha = |(gene, &start): (usize, &f64)| {
            let next = |&alpha: &f64| {
                let [ones, zeros] = totals(effects, gene, alpha, |_| 1.0);
                Some(((ones + 0.5) / (ones + zeros + 1.0)).min(MAX_INDEPENDENT))
                    .filter(|next| (next - alpha).abs() > 3e-4 * alpha)
            };
            successors(Some(start), next).take(30).last().unwrap_or(start)
        };
        Self { alphas: self.alphas.par_iter().enumerate().map(alpha).collect(), beta: self.beta, null_weight: 1e12 }
    }

    pub(crate) fn mean_alpha(&self) -> f64 {
        // Summing differences returns a shared rate exactly.
        self.alphas[0] + self.alphas.iter().map(|alpha| alpha - self.alphas[0]).sum::<f64>() / self.alphas.len() as f64
    }

    /// The rates that best suit `graph`, by expectation maximisation from these.
    pub(crate) fn fitted(mut self, job: Job, effects: &Effects, graph: &QuasiOrder, null: bool) -> Result<Self, Error> {
        for _ in 0..30 {
            job.check()?;
            let next = self.step(effects, graph, null);
            let change = std::mem::replace(&mut self, next).distance(&self);
            if change < 3e-4 {
                break;
            }
        }
        Ok(self)
    }

    /// The largest relative difference: in β, in the null weight, or in the α on average.
    pub(crate) fn distance(&self, other: &Self) -> f64 {
        let relative = |a: f64, b: f64| (a - b).abs() / a.max(b);
        let alphas: f64 = self.alphas.iter().zip(&other.alphas).map(|(&a, &b)| relative(a, b)).sum();
        relative(self.beta, other.beta)
            .max(relative(self.null_weight, other.null_weight))
            .max(alphas / self.alphas.len() as f64)
    }

    /// The share of the effects that belong to no gene.
    pub(crate) fn null_share(&self) -> f64 {
        self.null_weight / (self.null_weight + self.alphas.len() as f64)
    }

    fn step(&self, effects: &Effects, graph: &QuasiOrder, null: bool) -> Self {
        let ratios = Ratios::new(effects, Some(self), null);
        let (posteriors, blocks) = (ratios.posteriors(graph), ratios.blocks());
        let expected = expectations(&posteriors, graph);
        // The rows that pad each column have their prior for a posterior.
        let padding = (blocks * WIDTH - ratios.effects()) as f64 / (1.0 + ratios.null / ratios.genes() as f64);
        let attached = posteriors.iter().fold(Lanes::ZERO, |sum, &chance| sum + chance).sum() - padding;
        let count = |(gene, &alpha): (usize, &f64)| {
            let chance = |effect: usize| expected[gene * blocks + effect / WIDTH].0[effect % WIDTH].min(1.0);
            (
                totals(effects, gene, alpha, |effect| 1.0 - chance(effect)),
                totals(effects, gene, 1.0 - self.beta, chance),
            )
        };
        let (unexpected, expected): (Vec<_>, Vec<_>) = self.alphas.par_iter().enumerate().map(count).unzip();
        let pool =
            |counts: &[[f64; 2]]| counts.iter().fold([0.0; 2], |sum, count| [sum[0] + count[0], sum[1] + count[1]]);
        let rate =
            |wrong: f64, right: f64, typical: f64| (wrong + PSEUDOCOUNT * typical) / (wrong + right + PSEUDOCOUNT);

        let ([seen, missed], [spurious, quiet]) = (pool(&expected), pool(&unexpected));
        let (beta, pooled) =
            (rate(missed, seen, TYPICAL_BETA).min(max_beta(effects)), rate(spurious, quiet, TYPICAL_ALPHA));

        let alpha = |(gene, &[spurious, quiet]): (usize, &[f64; 2])| {
            rate(spurious, quiet, pooled).min(max_alpha(effects, gene))
        };
        let alphas = unexpected.iter().enumerate().map(alpha).collect();
        Self { alphas, beta, null_weight: null_weight(effects, attached) }
    }
}

/// Single cells mostly miss an effect. So the cap is on the chance that a good share of the replicates all miss it.
fn max_beta(effects: &Effects) -> f64 {
    MAX_RATE.powf((FEW_REPLICATES / replicates(effects)).min(1.0))
}

/// The mean number of calls in a cell.
fn replicates(effects: &Effects) -> f64 {
    if matches!(effects.cells, Cells::Counts(_)) {
        effects.experiments() as f64 / effects.genes().len() as f64
    } else {
        1.0
    }
}

/// With many replicates, a low and a high share of ones among the cells.
fn extreme_frequencies(effects: &Effects) -> Option<(f64, f64)> {
    let cells = match &effects.cells {
        Cells::Counts(cells) if replicates(effects) > FEW_REPLICATES => cells,
        _ => return None,
    };
    let measured = cells.iter().filter(|cell| f64::from(cell.ones + cell.zeros) > FEW_REPLICATES);
    let mut shares: Vec<_> = measured.map(|cell| f64::from(cell.ones) / f64::from(cell.ones + cell.zeros)).collect();
    let last = shares.len().checked_sub(1)?;
    let mut quantile = |share: f64| *shares.select_nth_unstable_by((share * last as f64) as usize, f64::total_cmp).1;
    Some((quantile(0.05), quantile(0.995)))
}

/// Weak log odds need a high rate of hidden ones to account for even a modest share of positive values. So they are
/// capped only for a gene that shows most effects.
fn max_alpha(effects: &Effects, gene: usize) -> f64 {
    let rows = effects.effects().len();
    let shows_most = || 2 * (0..rows).filter(|&effect| effects.sightings(effect, gene) > 0).count() > rows;
    if matches!(effects.cells, Cells::Counts(_)) || shows_most() { MAX_RATE } else { 1.0 }
}

/// The weight under which `attached` effects belong to some gene. It is never less than a gene's own.
fn null_weight(effects: &Effects, attached: f64) -> f64 {
    let unattached = effects.effects().len() as f64 - attached;
    (effects.genes().len() as f64 * unattached / (attached + PSEUDOCOUNT)).max(1.0)
}

/// A gene's ones and zeros, with each effect weighted. `chance` is that of a 1 before the log odds are seen.
fn totals(effects: &Effects, gene: usize, chance: f64, weight: impl Fn(usize) -> f64) -> [f64; 2] {
    let (genes, prior_odds) = (effects.genes().len(), chance / (1.0 - chance));
    let cell = |effect: usize| match &effects.cells {
        Cells::Counts(cells) => [cells[effect * genes + gene].ones, cells[effect * genes + gene].zeros].map(f64::from),
        Cells::Signed(_) => [0.0; 2],
        // Log odds of 0 are a missing value.
        Cells::LogOdds(cells) if cells[effect * genes + gene] == 0.0 => [0.0; 2],
        Cells::LogOdds(cells) => {
            let zero = 1.0 / (1.0 + prior_odds * cells[effect * genes + gene].exp());
            [1.0 - zero, zero]
        }
    };
    (0..effects.effects().len()).fold([0.0; 2], |[ones, zeros], effect| {
        let (weight, [one, zero]) = (weight(effect), cell(effect));
        [ones + weight * one, zeros + weight * zero]
    })
}

/// The posterior probability that each effect is expected after each perturbation, column by column.
pub(crate) fn expectations(posteriors: &[Lanes], graph: &QuasiOrder) -> Vec<Lanes> {
    let blocks = posteriors.len() / graph.nodes();
    let mut expected = vec![Lanes::ZERO; posteriors.len()];
    for_each_column(
        &mut expected.chunks_mut(blocks).collect::<Vec<_>>(),
        4 * blocks,
        #[inline(always)]
        |gene, expected| {
            for lower in graph.below(gene).ones() {
                expected.iter_mut().zip(&posteriors[lower * blocks..]).for_each(|(sum, &chance)| *sum += chance);
            }
        },
    );
    expected
}
