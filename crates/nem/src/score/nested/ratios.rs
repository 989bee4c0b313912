//! Every kind of data as one matrix of log-likelihood ratios, and the score of a graph on it:
//!
//! ```text
//! ln P(D | Φ) = c + Σₑ ln( 1/(n+1) · [1 + Σₛ exp(Σₚ Φ[p,s] R[e,p])] )
//! ```
//!
//! The leading 1 is the null attachment. Without it the prior is 1/n. Estimated rates give it a weight w in place of
//! 1, and the prior is then 1/(n+w).

use perturbine_runtime::vectorised;

use super::Rates;
use crate::evidence::{Cells, Effects, Tally};
use crate::graph::QuasiOrder;
use crate::lanes::{Lanes, LogSum, WIDTH};

/// R, column by column. Columns are padded with zeros, which score the same under every graph.
#[derive(Clone, Debug)]
pub(crate) struct Ratios {
    genes: usize,
    effects: usize,
    values: Vec<Lanes>,
    /// c, the log-likelihood if no effect were expected anywhere.
    constant: f64,
    /// The null attachment's weight, where each gene's is 1. It is 0 if there is none.
    pub(crate) null: f64,
}

impl Ratios {
    /// Counts need `rates`. Log odds without them are taken as they are.
    pub(crate) fn new(effects: &Effects, rates: Option<&Rates>, null: bool) -> Self {
        match (&effects.cells, rates) {
            (Cells::LogOdds(cells), None) => {
                let genes = effects.genes().len();
                Self::from_fn(effects.effects().len(), genes, null, |effect, gene| cells[effect * genes + gene])
            }
            // ln(chance · eᴿ + 1 − chance), without overflow.
            (Cells::LogOdds(cells), Some(rates)) => Self::with_rates(cells, rates, null, |odds, [one, zero]| {
                (one + odds).max(zero) + (-(one + odds - zero).abs()).exp().ln_1p()
            }),
            (Cells::Signed(_), _) => unreachable!("signed data has a score of its own"),
            (Cells::Counts(cells), rates) => {
                let log =
                    |tally: Tally, [one, zero]: [f64; 2]| f64::from(tally.ones) * one + f64::from(tally.zeros) * zero;
                Self::with_rates(cells, rates.expect("counts come with rates"), null, log)
            }
        }
    }

    /// `log` gives a cell's log-likelihood from the log chances of a 1 and of a 0.
    fn with_rates<T: Copy>(cells: &[T], rates: &Rates, null: bool, log: impl Fn(T, [f64; 2]) -> f64) -> Self {
        let genes = rates.alphas.len();
        let expected = [(1.0 - rates.beta).ln(), rates.beta.ln()];
        let unexpected: Vec<_> = rates.alphas.iter().map(|alpha| [alpha.ln(), (1.0 - alpha).ln()]).collect();
        let mut constants = vec![0.0; genes];
        let ratios = Self::from_fn(cells.len() / genes, genes, null, |effect, gene| {
            let (cell, background) =
                (cells[effect * genes + gene], log(cells[effect * genes + gene], unexpected[gene]));
            constants[gene] += background;
            log(cell, expected) - background
        });
        Self { constant: constants.iter().sum(), null: ratios.null * rates.null_weight, ..ratios }
    }

    pub(crate) fn from_fn(
        effects: usize,
        genes: usize,
        null: bool,
        mut ratio: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let blocks = effects.div_ceil(WIDTH);
        let mut values = vec![Lanes::ZERO; genes * blocks];
        for block in 0..blocks {
            for gene in 0..genes {
                for (effect, value) in (block * WIDTH..effects).zip(&mut values[gene * blocks + block].0) {
                    *value = ratio(effect, gene);
                }
            }
        }
        Self { genes, effects, values, constant: 0.0, null: null.into() }
    }

    /// Some effects and genes alone, with no null attachment.
    pub(crate) fn submatrix(&self, effects: &[usize], genes: &[usize]) -> Self {
        let columns: Vec<&[Lanes]> = genes.iter().map(|&gene| self.column(gene)).collect();
        Self::from_fn(effects.len(), genes.len(), false, |row, gene| {
            columns[gene][effects[row] / WIDTH].0[effects[row] % WIDTH]
        })
    }

    /// The same with no ratio further than `limit` from 0.
    pub(crate) fn clamped(mut self, limit: f64) -> Self {
        self.values.iter_mut().for_each(|value| *value = value.min(Lanes::splat(limit)).max(Lanes::splat(-limit)));
        self
    }

    pub(crate) fn genes(&self) -> usize {
        self.genes
    }

    pub(crate) fn effects(&self) -> usize {
        self.effects
    }

    /// The length of a column.
    #[inline(always)]
    pub(crate) fn blocks(&self) -> usize {
        self.effects.div_ceil(WIDTH)
    }

    #[inline(always)]
    pub(crate) fn column(&self, gene: usize) -> &[Lanes] {
        &self.values[gene * self.blocks()..][..self.blocks()]
    }

    pub(crate) fn get(&self, effect: usize, gene: usize) -> f64 {
        self.column(gene)[effect / WIDTH].0[effect % WIDTH]
    }

    /// Σ R[e,p] over the given genes p.
    pub(crate) fn sum_of(&self, genes: impl Iterator<Item = usize>) -> Vec<Lanes> {
        let mut sums = vec![Lanes::ZERO; self.blocks()];
        vectorised(
            #[inline(always)]
            || {
                for gene in genes {
                    sums.iter_mut().zip(self.column(gene)).for_each(|(sum, &ratio)| *sum += ratio);
                }
            },
        );
        sums
    }

    /// Σ |R|, which bounds the difference between any two scores.
    pub(crate) fn mass(&self) -> f64 {
        self.values.iter().fold(Lanes::ZERO, |sum, &value| sum + value.max(Lanes::ZERO - value)).sum()
    }

    /// ln P(D | Φ), in O(effects · relations) time.
    pub(crate) fn log_likelihood(&self, order: &QuasiOrder) -> f64 {
        let places = self.genes as f64 + self.null;
        self.constant + self.fit(order) - (self.blocks() * WIDTH) as f64 * places.ln()
    }

    /// The log-likelihood less a constant.
    pub(crate) fn fit(&self, order: &QuasiOrder) -> f64 {
        self.fit_of_sums(&self.sums(order))
    }

    /// S[e,s] = Σₚ Φ[p,s] R[e,p], column by column.
    pub(crate) fn sums(&self, order: &QuasiOrder) -> Vec<Lanes> {
        let mut sums = self.values.clone();
        vectorised(
            #[inline(always)]
            || {
                for (upper, lower) in order.edges() {
                    sums[lower * self.blocks()..].iter_mut().zip(self.column(upper)).for_each(|(sum, &r)| *sum += r);
                }
            },
        );
        sums
    }

    /// Σₑ ln(1 + Σₛ exp S[e,s]). Each effect's largest term is taken out first, so nothing overflows.
    pub(crate) fn fit_of_sums(&self, sums: &[Lanes]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let (mut peaks, mut logs) = (Lanes::ZERO, LogSum::new());
                for block in 0..self.blocks() {
                    let (peak, total) = self.peak_and_total(sums, block);
                    peaks += peak;
                    logs.add(total);
                }
                peaks.sum() + logs.total()
            },
        )
    }

    /// The posterior probability that each effect is attached to each gene, column by column.
    pub(crate) fn posteriors(&self, order: &QuasiOrder) -> Vec<Lanes> {
        let mut sums = self.sums(order);
        vectorised(
            #[inline(always)]
            || {
                for block in 0..self.blocks() {
                    let (peak, total) = self.peak_and_total(&sums, block);
                    let scale = total.recip();
                    for sum in sums[block..].iter_mut().step_by(self.blocks()) {
                        *sum = (*sum - peak).exp() * scale;
                    }
                }
            },
        );
        sums
    }

    /// What the log-likelihood gains once each gene, and the null attachment, has a fitted share of the effects in place
    /// of an even one. A few rounds of expectation maximisation find most of it.
    pub(crate) fn gain_from_uneven_shares(&self, order: &QuasiOrder) -> f64 {
        let mut columns: Vec<Vec<Lanes>> = self.posteriors(order).chunks(self.blocks()).map(Vec::from).collect();
        let total =
            |columns: &[Vec<Lanes>], block: usize| columns.iter().fold(Lanes::TINY, |sum, column| sum + column[block]);
        columns.push((0..self.blocks()).map(|block| (Lanes::ONE - total(&columns, block)).max(Lanes::ZERO)).collect());
        let (places, mut gain) = (self.genes as f64 + self.null, LogSum::new());
        let mut shares = [vec![1.0 / places; self.genes], vec![self.null / places]].concat();
        for _ in 0..10 {
            for (column, share) in columns.iter_mut().zip(&mut shares).filter(|(_, share)| **share > 1e-100) {
                let mean =
                    column.iter().fold(Lanes::ZERO, |sum, &chance| sum + chance).sum() / (self.blocks() * WIDTH) as f64;
                let factor = Lanes::splat(mean / std::mem::replace(share, mean));
                column.iter_mut().for_each(|chance| *chance = *chance * factor);
            }
            for block in 0..self.blocks() {
                let total = total(&columns, block);
                gain.add(total);
                columns.iter_mut().for_each(|column| column[block] = column[block] * total.recip());
            }
        }
        gain.total()
    }

    /// For a block of effects, the largest S, and Σₛ exp(S − largest).
    #[inline(always)]
    fn peak_and_total(&self, sums: &[Lanes], block: usize) -> (Lanes, Lanes) {
        let row = sums[block..].iter().step_by(self.blocks());
        let mut peak = Lanes::splat(if self.null > 0.0 { 0.0 } else { f64::NEG_INFINITY });
        for &sum in row.clone() {
            peak = peak.max(sum);
        }
        let mut total = Lanes::splat(self.null) * (Lanes::ZERO - peak).exp();
        for &sum in row {
            total += (sum - peak).exp();
        }
        (peak, total)
    }
}
