//! Every kind of data as one matrix of log-likelihood ratios, and the score of a graph on it:
//!
//! ```text
//! ln P(D | Φ) = c + Σₑ ln( [nₑ + Σₛ wₛ exp(Σₚ Φ[p,s] R[e,p])] / W )
//! ```
//!
//! nₑ is the null attachment's term, wₛ a gene's prior weight, and W the sum of the weights. In the paper's score every
//! wₛ is 1, and nₑ is 1 or, with no null attachment, 0.

use perturbine_runtime::vectorised;
use rayon::prelude::*;

use crate::evidence::{Cells, Effects, Tally};
use crate::graph::QuasiOrder;
use crate::lanes::{Lanes, LogSum, WIDTH, for_each_column};

/// Blocks of all genes together that one thread sums at a time.
const STRIP: usize = 1 << 13;

/// R, column by column. Columns are padded with zeros, which score the same under every graph.
#[derive(Clone, Debug)]
pub(crate) struct Ratios {
    genes: usize,
    effects: usize,
    values: Vec<Lanes>,
    /// c, the log-likelihood if no effect were expected anywhere.
    constant: f64,
    /// w, by gene.
    pub(super) weights: Vec<f64>,
    /// The null attachment's prior weight, and ln nₑ.
    null: f64,
    pub(super) nulls: Vec<Lanes>,
}

impl Ratios {
    /// The paper's. Counts need `rates`, which are α and β. Log odds are taken as they are.
    pub(crate) fn new(effects: &Effects, rates: Option<(f64, f64)>, null: bool) -> Self {
        let (rows, genes) = (effects.effects().len(), effects.genes().len());
        match (&effects.cells, rates) {
            (Cells::LogOdds(cells), _) => Self::from_fn(rows, genes, null, |effect, gene| cells[effect * genes + gene]),
            (Cells::Counts(cells), Some((alpha, beta))) => {
                let log =
                    |tally: Tally, [one, zero]: [f64; 2]| f64::from(tally.ones) * one + f64::from(tally.zeros) * zero;
                let (expected, unexpected) = ([(1.0 - beta).ln(), beta.ln()], [alpha.ln(), (1.0 - alpha).ln()]);
                let mut constants = vec![0.0; genes];
                let ratios = Self::from_fn(rows, genes, null, |effect, gene| {
                    let (cell, background) =
                        (cells[effect * genes + gene], log(cells[effect * genes + gene], unexpected));
                    constants[gene] += background;
                    log(cell, expected) - background
                });
                Self { constant: constants.iter().sum(), ..ratios }
            }
            _ => unreachable!("counts come with rates, and signed data has a score of its own"),
        }
    }

    /// With each gene's column all one value, to which [`Self::add`] and [`Self::add_row`] then add.
    pub(super) fn filled(effects: usize, columns: &[f64], weights: Vec<f64>, null: f64) -> Self {
        let (genes, blocks, mask) = (columns.len(), effects.div_ceil(WIDTH), last_block(effects));
        let mut values = Vec::with_capacity(genes * blocks);
        for column in columns.iter().copied().map(Lanes::splat) {
            values.extend(std::iter::repeat_n(column, blocks - 1).chain([column * mask]));
        }
        Self { genes, effects, values, constant: 0.0, weights, null, nulls: vec![Lanes::splat(null.ln()); blocks] }
    }

    pub(super) fn add(&mut self, effect: usize, gene: usize, value: f64) {
        let blocks = self.blocks();
        self.values[gene * blocks + effect / WIDTH].0[effect % WIDTH] += value;
    }

    /// Adds to c, and to ln nₑ.
    pub(super) fn add_row(&mut self, effect: usize, constant: f64, null: f64) {
        self.constant += constant;
        self.nulls[effect / WIDTH].0[effect % WIDTH] += null;
    }

    /// With this weight for the null attachment, which is also every nₑ.
    pub(crate) fn with_null(self, null: f64) -> Self {
        Self { null, nulls: vec![Lanes::splat(null.ln()); self.blocks()], ..self }
    }

    pub(crate) fn has_null(&self) -> bool {
        self.null > 0.0
    }

    /// The same on `count` genes, of which these are the `genes`. The others have no evidence and no weight.
    pub(crate) fn spread(self, genes: &[usize], count: usize) -> Self {
        let (mut values, mut weights) = (vec![Lanes::ZERO; count * self.blocks()], vec![0.0; count]);
        for (at, &gene) in genes.iter().enumerate() {
            values[gene * self.blocks()..][..self.blocks()].copy_from_slice(self.column(at));
            weights[gene] = self.weights[at];
        }
        Self { genes: count, values, weights, ..self }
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
        Self { genes, effects, values, constant: 0.0, weights: vec![1.0; genes], null: 0.0, nulls: Vec::new() }
            .with_null(null.into())
    }

    /// Some effects and genes alone, with no null attachment.
    pub(crate) fn submatrix(&self, effects: &[usize], genes: &[usize]) -> Self {
        let columns: Vec<&[Lanes]> = genes.iter().map(|&gene| self.column(gene)).collect();
        Self::from_fn(effects.len(), genes.len(), false, |row, gene| {
            columns[gene][effects[row] / WIDTH].0[effects[row] % WIDTH]
        })
    }

    /// By effect, the sum of its positive ratios: the most that any set of genes could explain.
    fn ceilings(&self) -> Vec<Lanes> {
        let mut ceilings = vec![Lanes::ZERO; self.blocks()];
        for column in self.values.chunks(self.blocks()) {
            ceilings.iter_mut().zip(column).for_each(|(ceiling, ratio)| *ceiling += ratio.max(Lanes::ZERO));
        }
        ceilings
    }

    /// With the effects in order of their ceilings, so that those of one gene mostly share their blocks.
    pub(super) fn sorted(&self) -> Self {
        let at = |column: &[Lanes], effect: usize| column[effect / WIDTH].0[effect % WIDTH];
        let (ceilings, mut order, mut sorted) = (self.ceilings(), Vec::from_iter(0..self.effects), self.clone());
        order.sort_by_cached_key(|&effect| at(&ceilings, effect).to_bits());
        let columns = sorted.values.chunks_mut(self.blocks()).zip(self.values.chunks(self.blocks()));
        for (to, from) in columns.chain([(&mut sorted.nulls[..], &self.nulls[..])]) {
            to.iter_mut().flat_map(|lanes| &mut lanes.0).zip(&order).for_each(|(to, &effect)| *to = at(from, effect));
        }
        sorted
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
        sum_of_columns(&self.values, self.blocks(), genes)
    }

    /// Σ |R|, which bounds the difference between any two scores.
    pub(crate) fn mass(&self) -> f64 {
        self.values.iter().fold(Lanes::ZERO, |sum, &value| sum + value.max(Lanes::ZERO - value)).sum()
    }

    /// ln P(D | Φ), in O(effects · relations) time.
    pub(crate) fn log_likelihood(&self, order: &QuasiOrder) -> f64 {
        self.fit(order) + self.offset()
    }

    /// The log-likelihood less the fit.
    fn offset(&self) -> f64 {
        self.constant - (self.blocks() * WIDTH) as f64 * (self.weights.iter().sum::<f64>() + self.null).ln()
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

    /// Σₑ ln(nₑ + Σₛ wₛ exp S[e,s]).
    pub(crate) fn fit_of_sums(&self, sums: &[Lanes]) -> f64 {
        let (peaks, totals) = self.peaks_and_totals(sums);
        fit(&peaks, &totals)
    }

    /// The posterior probability that each effect is attached to each gene, column by column, and the log-likelihood.
    pub(crate) fn posteriors(&self, order: &QuasiOrder) -> (Vec<Lanes>, f64) {
        let mut sums = self.sums(order);
        let (peaks, totals) = self.peaks_and_totals(&sums);
        let mut scales: Vec<_> = totals.iter().map(|total| total.recip()).collect();
        scales.last_mut().into_iter().for_each(|scale| *scale = *scale * last_block(self.effects));
        for_each_column(
            &mut sums.chunks_mut(self.blocks()).collect::<Vec<_>>(),
            self.blocks(),
            #[inline(always)]
            |gene, sums| {
                for ((sum, &peak), &scale) in sums.iter_mut().zip(&peaks).zip(&scales) {
                    *sum = Lanes::splat(self.weights[gene]) * (*sum - peak).exp() * scale;
                }
            },
        );
        (sums, fit(&peaks, &totals) + self.offset())
    }

    /// By effect, the posterior probability that it is attached to some gene.
    pub(super) fn attached(&self, posteriors: &[Lanes]) -> Vec<f64> {
        let sums = sum_of_columns(posteriors, self.blocks(), 0..self.genes);
        sums.iter().flat_map(|sum| sum.0).take(self.effects).map(|chance| chance.min(1.0)).collect()
    }

    /// The posterior probability that each effect is expected after each perturbation, column by column.
    pub(super) fn expectations(&self, posteriors: &[Lanes], order: &QuasiOrder) -> Vec<Lanes> {
        let of_gene = |gene| sum_of_columns(posteriors, self.blocks(), order.below(gene).ones());
        (0..self.genes).into_par_iter().with_min_len(64).map(of_gene).collect::<Vec<_>>().concat()
    }

    /// For each effect, the largest of ln nₑ and of the genes' S, and the sum of all their terms over its exponential.
    /// Taking the largest out first keeps anything from overflowing.
    pub(super) fn peaks_and_totals(&self, sums: &[Lanes]) -> (Vec<Lanes>, Vec<Lanes>) {
        let (mut peaks, mut totals) = (self.nulls.clone(), self.nulls.clone());
        // A strip of effects stays in cache for its second pass.
        let strip = STRIP.div_ceil(self.genes);
        for_each_column(
            &mut peaks.chunks_mut(strip).zip(totals.chunks_mut(strip)).collect::<Vec<_>>(),
            4 * STRIP,
            #[inline(always)]
            |index, (peaks, totals)| {
                let column = |gene: usize| &sums[gene * self.blocks() + index * strip..];
                for gene in 0..self.genes {
                    peaks.iter_mut().zip(column(gene)).for_each(|(peak, &sum)| *peak = peak.max(sum));
                }
                for (total, &peak) in totals.iter_mut().zip(&**peaks) {
                    *total = Lanes::splat(self.has_null().into()) * (*total - peak).exp();
                }
                for (gene, &weight) in self.weights.iter().enumerate() {
                    for ((total, &sum), &peak) in totals.iter_mut().zip(column(gene)).zip(&**peaks) {
                        *total += Lanes::splat(weight) * (sum - peak).exp();
                    }
                }
            },
        );
        (peaks, totals)
    }
}

fn fit(peaks: &[Lanes], totals: &[Lanes]) -> f64 {
    let mut logs = LogSum::new();
    totals.iter().for_each(|&total| logs.add(total));
    peaks.iter().fold(Lanes::ZERO, |sum, &peak| sum + peak).sum() + logs.total()
}

/// 1 in the lanes of the last block that hold an effect, and 0 in the padding.
fn last_block(effects: usize) -> Lanes {
    Lanes(std::array::from_fn(|lane| f64::from(lane <= (effects - 1) % WIDTH)))
}

fn sum_of_columns(values: &[Lanes], blocks: usize, columns: impl Iterator<Item = usize>) -> Vec<Lanes> {
    let mut sums = vec![Lanes::ZERO; blocks];
    vectorised(
        #[inline(always)]
        || {
            for column in columns {
                sums.iter_mut().zip(&values[column * blocks..]).for_each(|(sum, &value)| *sum += value);
            }
        },
    );
    sums
}
