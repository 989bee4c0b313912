//! Every kind of data as one matrix of log-likelihood ratios, and the score of a graph on it:
//!
//! ```text
//! ln P(D | Φ) = c + Σₑ ln( 1/(n+1) · [1 + Σₛ exp(Σₚ Φ[p,s] R[e,p])] )
//! ```
//!
//! The leading 1 is the null attachment. Without it the prior is 1/n.

use perturbine_runtime::vectorised;

use super::{Lanes, LogSum, WIDTH};
use crate::data::{Cells, Effects, Tally};
use crate::graph::Graph;

/// The false-positive rate of each perturbation, and the false-negative rate of all.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rates {
    pub(crate) alphas: Vec<f64>,
    pub(crate) beta: f64,
}

impl Rates {
    pub(crate) fn shared(genes: usize, alpha: f64, beta: f64) -> Self {
        Self { alphas: vec![alpha; genes], beta }
    }

    pub(crate) fn mean_alpha(&self) -> f64 {
        // Summing differences returns a shared rate exactly.
        self.alphas[0] + self.alphas.iter().map(|alpha| alpha - self.alphas[0]).sum::<f64>() / self.alphas.len() as f64
    }
}

/// R, column by column. Columns are padded with zeros, which score the same under every graph.
#[derive(Clone, Debug)]
pub(crate) struct Ratios {
    genes: usize,
    effects: usize,
    values: Vec<Lanes>,
    /// c, the log-likelihood if no effect were expected anywhere.
    constant: f64,
    pub(crate) null: bool,
}

impl Ratios {
    /// Counts need `rates`; log odds are taken as they are.
    pub(crate) fn new(effects: &Effects, rates: Option<&Rates>, null: bool) -> Self {
        let (genes, rows) = (effects.genes().len(), effects.effects().len());
        match &effects.cells {
            Cells::LogOdds(cells) => Self::from_fn(rows, genes, null, |effect, gene| cells[effect * genes + gene]),
            Cells::Counts(cells) => {
                let Rates { alphas, beta } = rates.expect("counts come with rates");
                let expected = [(1.0 - beta).ln(), beta.ln()];
                let unexpected: Vec<_> = alphas.iter().map(|alpha| [alpha.ln(), (1.0 - alpha).ln()]).collect();
                let log =
                    |tally: Tally, [one, zero]: [f64; 2]| f64::from(tally.ones) * one + f64::from(tally.zeros) * zero;
                let ratio = |effect: usize, gene: usize| {
                    let tally = cells[effect * genes + gene];
                    log(tally, expected) - log(tally, unexpected[gene])
                };
                let row =
                    |row: &[Tally]| row.iter().zip(&unexpected).map(|(&tally, &logs)| log(tally, logs)).sum::<f64>();
                Self { constant: cells.chunks(genes).map(row).sum(), ..Self::from_fn(rows, genes, null, ratio) }
            }
        }
    }

    pub(crate) fn from_fn(effects: usize, genes: usize, null: bool, ratio: impl Fn(usize, usize) -> f64) -> Self {
        let blocks = effects.div_ceil(WIDTH);
        let mut values = vec![Lanes::ZERO; genes * blocks];
        for block in 0..blocks {
            for gene in 0..genes {
                for (effect, value) in (block * WIDTH..effects).zip(&mut values[gene * blocks + block].0) {
                    *value = ratio(effect, gene);
                }
            }
        }
        Self { genes, effects, values, constant: 0.0, null }
    }

    /// Some effects and genes alone, with no null attachment.
    pub(crate) fn submatrix(&self, effects: &[usize], genes: &[usize]) -> Self {
        let columns: Vec<&[Lanes]> = genes.iter().map(|&gene| self.column(gene)).collect();
        Self::from_fn(effects.len(), genes.len(), false, |row, gene| {
            columns[gene][effects[row] / WIDTH].0[effects[row] % WIDTH]
        })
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

    /// Σ |R|, which bounds the difference between any two scores.
    pub(crate) fn mass(&self) -> f64 {
        self.values.iter().fold(Lanes::ZERO, |sum, &value| sum + value.max(Lanes::ZERO - value)).sum()
    }

    /// ln P(D | Φ), in O(effects · relations) time.
    pub(crate) fn log_likelihood(&self, order: &Graph) -> f64 {
        let places = (self.genes + usize::from(self.null)) as f64;
        self.constant + self.fit(order) - (self.blocks() * WIDTH) as f64 * places.ln()
    }

    /// The log-likelihood less a constant.
    pub(crate) fn fit(&self, order: &Graph) -> f64 {
        self.fit_of_sums(&self.sums(order))
    }

    /// S[e,s] = Σₚ Φ[p,s] R[e,p], column by column.
    pub(crate) fn sums(&self, order: &Graph) -> Vec<Lanes> {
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
    pub(crate) fn posteriors(&self, order: &Graph) -> Vec<Lanes> {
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

    /// The null attachment's S: 0, or −∞ if there is none.
    #[inline(always)]
    pub(crate) fn null_sum(&self) -> Lanes {
        Lanes::splat(if self.null { 0.0 } else { f64::NEG_INFINITY })
    }

    /// For a block of effects, the largest S, and Σₛ exp(S − largest).
    #[inline(always)]
    fn peak_and_total(&self, sums: &[Lanes], block: usize) -> (Lanes, Lanes) {
        let row = sums[block..].iter().step_by(self.blocks());
        let mut peak = self.null_sum();
        for &sum in row.clone() {
            peak = peak.max(sum);
        }
        let mut total = (self.null_sum() - peak).exp();
        for &sum in row {
            total += (sum - peak).exp();
        }
        (peak, total)
    }
}
