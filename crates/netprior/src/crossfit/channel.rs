//! One network as a way to pass values between genes.
//!
//! A is the adjacency matrix scaled to a mean weight of 1, D holds its degrees, and S = D^-½ A D^-½.

use std::array::from_fn;
use std::borrow::Cow;

use itertools::Itertools;
use perturbine_linalg::{Adjacency, SparseRows, Union};

use super::lanes::{self, LANES, Lanes};

/// The share of a value that each step of diffusion passes on.
const REACH: f32 = 0.85;
/// Chebyshev steps towards (I − REACH · S)⁻¹, which leave about 6% of it. More rank no better.
const DIFFUSION_STEPS: usize = 5;
/// Conjugate-gradient steps of the regression on neighbours. Stopping early is part of its regularisation.
const REGRESSION_STEPS: usize = 4;

pub(super) struct Channel<'a> {
    pattern: Cow<'a, Adjacency>,
    /// The entries of S.
    values: Vec<f32>,
    /// The diagonal of D^½.
    roots: Vec<f32>,
}

impl<'a> Channel<'a> {
    pub(super) fn of(network: &'a Adjacency) -> Self {
        Self::new(Cow::Borrowed(network), network.matrix().data())
    }

    /// The sum of the networks, each at a mean weight of 1. Networks often repeat one another's evidence, so an edge
    /// takes the square root of its total.
    pub(super) fn combined(networks: &[&Adjacency], union: Union) -> Self {
        let mut weights = vec![0.0; union.pattern().matrix().nnz()];
        union.sum_into(
            &networks.iter().map(|network| mean(network.matrix().data()).recip()).collect_vec(),
            &mut weights,
        );
        weights.iter_mut().for_each(|weight| *weight = weight.sqrt());
        Self::new(Cow::Owned(union.into_pattern()), &weights)
    }

    fn new(pattern: Cow<'a, Adjacency>, weights: &[f64]) -> Self {
        // The floor keeps vanishing weights from turning subnormal, or a degree from reaching zero.
        let unit = mean(weights).recip();
        let mut values = weights.iter().map(|weight| (weight * unit).max(1e-12) as f32).collect_vec();
        let matrix = pattern.matrix();
        let rows = || (0..matrix.rows()).map(|gene| matrix.indptr().outer_inds_sz(gene));
        let roots = rows().map(|row| values[row].iter().sum::<f32>().sqrt()).collect_vec();
        for (row, root) in rows().zip(&roots) {
            for (value, &other) in values[row.clone()].iter_mut().zip(&matrix.indices()[row]) {
                *value /= root * roots[other as usize];
            }
        }
        Self { pattern, values, roots }
    }

    /// A gene's neighbours, with their entries of S.
    pub(super) fn links(&self, gene: usize) -> impl Iterator<Item = (usize, f32)> {
        let row = self.pattern.matrix().indptr().outer_inds_sz(gene);
        self.pattern.neighbours(gene).map(|(other, _)| other).zip(self.values[row].iter().copied())
    }

    /// ln(1 + degree), standardised.
    pub(super) fn log_degrees(&self) -> Vec<f32> {
        let logs = self.roots.iter().map(|root| f64::from((root * root).ln_1p())).collect_vec();
        let centre = mean(&logs);
        let spread = mean(&logs.iter().map(|log| (log - centre).powi(2)).collect_vec()).sqrt().max(1e-3);
        logs.iter().map(|log| ((log - centre) / spread) as f32).collect()
    }

    /// S (I − REACH · S)⁻¹ b: what arrives from b along paths of every length.
    ///
    /// The spectrum of S lies in [−1, 1], so Chebyshev's iteration needs no inner products.
    pub(super) fn diffuse(&self, b: &[Lanes]) -> Vec<Lanes> {
        let (mut earlier, mut latest, mut omega) = (vec![[0.0; LANES]; b.len()], b.to_vec(), 2.0);
        for _ in 0..DIFFUSION_STEPS {
            omega = 1.0 / (1.0 - REACH * REACH * omega / 4.0);
            self.rows().multiply(&latest, &mut earlier, |gene, passed, x| {
                *x = from_fn(|lane| x[lane] + omega * (REACH * passed[lane] + b[gene][lane] - x[lane]));
            });
            std::mem::swap(&mut earlier, &mut latest);
        }
        self.rows().multiply(&latest, &mut earlier, |_, passed, out| *out = passed);
        earlier
    }

    /// S D^½ S b: high for genes that share neighbours with the known hits, whether or not they touch one.
    pub(super) fn share(&self, b: &[Lanes]) -> Vec<Lanes> {
        self.step(&self.step(b, |gene| self.roots[gene]), |_| 1.0)
    }

    /// Ridge regression of b on the genes' adjacency rows, so that neighbours which tell the same story count once.
    ///
    /// In its dual form it solves (K + λI) c = b, with K = D^¼ S D^½ S D^¼ and λ the mean of K's diagonal. The result
    /// is Kc without each gene's own term.
    pub(super) fn regress(&self, b: &[Lanes]) -> Vec<Lanes> {
        let quarter = self.roots.iter().map(|root| root.sqrt()).collect_vec();
        let kernel = |x: &[Lanes]| {
            let scaled = x.iter().zip(&quarter).map(|(x, scale)| x.map(|x| x * scale)).collect_vec();
            self.step(&self.step(&scaled, |gene| self.roots[gene]), |gene| quarter[gene])
        };
        let own =
            |gene: usize| self.roots[gene] * self.links(gene).map(|(other, s)| s * s * self.roots[other]).sum::<f32>();
        let diagonal = (0..b.len()).map(own).collect_vec();
        let lambda = diagonal.iter().sum::<f32>() / self.roots.iter().filter(|&&root| root > 0.0).count() as f32;

        let ratio = |a: [f64; LANES], b: [f64; LANES]| -> Lanes {
            from_fn(|l| if b[l] > 0.0 { (a[l] / b[l]) as f32 } else { 0.0 })
        };
        let (mut fitted, mut residual, mut direction) = (vec![[0.0; LANES]; b.len()], b.to_vec(), b.to_vec());
        for _ in 0..REGRESSION_STEPS {
            let (image, size) = (kernel(&direction), lanes::dot(&residual, &residual));
            let shifted = |gene: usize| -> Lanes { from_fn(|lane| image[gene][lane] + lambda * direction[gene][lane]) };
            let length = ratio(size, lanes::dot(&direction, &(0..b.len()).map(shifted).collect_vec()));
            for gene in 0..b.len() {
                let others = |lane: usize| image[gene][lane] - diagonal[gene] * direction[gene][lane];
                fitted[gene] = from_fn(|lane| fitted[gene][lane] + length[lane] * others(lane));
                residual[gene] = from_fn(|lane| residual[gene][lane] - length[lane] * shifted(gene)[lane]);
            }
            let keep = ratio(lanes::dot(&residual, &residual), size);
            direction.iter_mut().zip(&residual).for_each(|(p, r)| *p = from_fn(|lane| r[lane] + keep[lane] * p[lane]));
        }
        fitted
    }

    /// Whether neighbours have like values of a centred x, as a z-score: xᵀSx over its standard error.
    pub(super) fn smoothness(&self, x: &[Lanes]) -> f64 {
        let around = self.step(x, |_| 1.0);
        let terms = x.iter().zip(&around).map(|(x, around)| f64::from(x[0] * around[0]));
        terms.clone().sum::<f64>() / (2.0 * terms.map(|term| term * term).sum::<f64>()).sqrt().max(f64::MIN_POSITIVE)
    }

    /// Sx, with each row scaled.
    fn step(&self, x: &[Lanes], scale: impl Fn(usize) -> f32 + Sync) -> Vec<Lanes> {
        let mut out = vec![[0.0; LANES]; x.len()];
        self.rows().multiply(x, &mut out, |gene, passed, out| *out = passed.map(|value| value * scale(gene)));
        out
    }

    fn rows(&self) -> SparseRows<'_, f32> {
        SparseRows::new(self.pattern.matrix(), &self.values)
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use perturbine_runtime::Runtime;

    use super::*;
    use crate::Error;

    #[test]
    fn diffusion_on_one_edge_is_near_the_exact_series_and_sharing_takes_two_steps() {
        let graph = Adjacency::from_edges(5, [(0, 1, 7.0), (2, 3, 7.0), (3, 4, 7.0)]).unwrap();
        let b = [1.0, 0.0, 1.0, 0.0, 0.0].map(|value| [value; LANES]);
        let work = |_: perturbine_runtime::Job| {
            Ok::<_, Error>((Channel::of(&graph).diffuse(&b), Channel::of(&graph).share(&b)))
        };
        let (diffused, shared) = Runtime::default().run(work).unwrap();
        // Odd paths lead across the edge: 1 + r² + r⁴ + …
        assert!((diffused[1][0] * (1.0 - REACH * REACH) - 1.0).abs() < 0.07);
        assert_eq!(shared[3][0], 0.0);
        assert!((shared[4][0] - 0.5 * 2f32.sqrt()).abs() < 1e-6);
    }
}
