//! One network as a way to pass values between genes.
//!
//! A is the adjacency matrix scaled to a mean weight of 1, D holds its degrees, and S = D^-½ A D^-½.

use std::array::from_fn;
use std::cmp::Reverse;

use aligned_vec::AVec;
use itertools::{Itertools, izip};
use perturbine_linalg::{Adjacency, SparseRows, Union};

use crate::lanes::{LANES, Lanes};

/// The share of a value that each step of diffusion passes on.
const REACH: f32 = 0.85;
/// Chebyshev steps towards (I − REACH · S)⁻¹, which leave about 6% of it. More rank no better.
const DIFFUSION_STEPS: usize = 5;

/// S on the genes that have edges, by falling degree. The hubs' values, which most rows fetch, then share cache lines,
/// and rows of one length follow each other, so the processor foresees where each ends.
pub(crate) struct Channel {
    genes: Vec<usize>,
    /// For every gene of the screen, its row, which is out of range if it has no edges.
    row_of: Vec<u32>,
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
    /// The diagonal of D^½.
    roots: Vec<f32>,
    /// The diagonal of S².
    returns: Vec<f32>,
}

/// A value for each row of a channel. None straddles two cache lines.
pub(crate) type Local = AVec<Lanes>;

impl Channel {
    pub(crate) fn of(network: &Adjacency) -> Self {
        Self::new(network, network.matrix().data())
    }

    /// The sum of the networks, each at a mean weight of 1. Networks often repeat one another's evidence, so an edge
    /// takes the square root of its total.
    pub(crate) fn combined(networks: &[&Adjacency], union: Union) -> Self {
        let mut weights = vec![0.0; union.pattern().matrix().nnz()];
        union.sum_into(
            &networks.iter().map(|network| mean(network.matrix().data()).recip()).collect_vec(),
            &mut weights,
        );
        weights.iter_mut().for_each(|weight| *weight = weight.sqrt());
        Self::new(union.pattern(), &weights)
    }

    fn new(pattern: &Adjacency, weights: &[f64]) -> Self {
        let (matrix, unit) = (pattern.matrix(), mean(weights).recip());
        let entries = |gene: usize| matrix.indptr().outer_inds_sz(gene);
        let linked = (0..matrix.rows()).filter(|&gene| !entries(gene).is_empty());
        let genes = linked.sorted_by_key(|&gene| Reverse(entries(gene).len())).collect_vec();
        let mut row_of = vec![u32::MAX; matrix.rows()];
        genes.iter().zip(0..).for_each(|(&gene, row)| row_of[gene] = row);

        let (mut starts, mut columns, mut values) =
            (vec![0], Vec::with_capacity(weights.len()), Vec::with_capacity(weights.len()));
        for &gene in &genes {
            columns.extend(matrix.indices()[entries(gene)].iter().map(|&other| row_of[other as usize]));
            // The floor keeps vanishing weights from turning subnormal, or a degree from reaching zero.
            values.extend(weights[entries(gene)].iter().map(|weight| (weight * unit).max(1e-12) as f32));
            starts.push(columns.len());
        }
        let rows = || starts.array_windows().map(|&[start, end]| start..end);
        let roots = rows().map(|row| values[row].iter().sum::<f32>().sqrt()).collect_vec();
        for (row, root) in rows().zip(&roots) {
            izip!(&mut values[row.clone()], &columns[row])
                .for_each(|(value, &other)| *value /= root * roots[other as usize]);
        }
        let returns = rows().map(|row| values[row].iter().map(|value| value * value).sum()).collect();
        Self { genes, row_of, starts, columns, values, roots, returns }
    }

    /// A gene's neighbours, with their entries of S.
    pub(crate) fn links(&self, gene: usize) -> impl Iterator<Item = (usize, f32)> {
        let entries = self.starts.get(self.row_of[gene] as usize..).map_or(0..0, |starts| starts[0]..starts[1]);
        entries.map(|entry| (self.genes[self.columns[entry] as usize], self.values[entry]))
    }

    /// A gene's degree, at a mean weight of 1.
    pub(crate) fn degree(&self, gene: usize) -> f32 {
        self.roots.get(self.row_of[gene] as usize).map_or(0.0, |root| root * root)
    }

    /// S (I − REACH · S)⁻¹ b: what arrives from b along paths of every length.
    ///
    /// The spectrum of S lies in [−1, 1], so Chebyshev's iteration needs no inner products.
    pub(crate) fn diffuse(&self, b: &[Lanes]) -> Vec<Lanes> {
        let b = self.gather(b);
        let (mut earlier, mut latest, mut omega) = (self.zeros(), b.clone(), 2.0);
        for _ in 0..DIFFUSION_STEPS {
            omega = 1.0 / (1.0 - REACH * REACH * omega / 4.0);
            self.rows().multiply(
                &latest,
                &mut earlier,
                #[inline(always)]
                |row, passed, x| {
                    for (x, passed, b) in izip!(x, passed, b[row]) {
                        *x += omega * (REACH * passed + b - *x);
                    }
                },
            );
            std::mem::swap(&mut earlier, &mut latest);
        }
        self.scatter(&self.step(&latest))
    }

    /// Sb, which arrives from the neighbours, and S²b without each gene's own term, from those that share them.
    pub(crate) fn near_and_far(&self, b: &[Lanes]) -> [Local; 2] {
        let b = self.gather(b);
        let near = self.step(&b);
        let mut far = self.step(&near);
        izip!(&mut *far, &*b, &self.returns).for_each(|(far, b, own)| *far = from_fn(|lane| far[lane] - own * b[lane]));
        [near, far]
    }

    /// Sb.
    pub(crate) fn step(&self, b: &Local) -> Local {
        let mut out = self.zeros();
        self.rows().multiply(b, &mut out, |_, passed, out| *out = passed);
        out
    }

    /// From a value for every gene to one for each row.
    pub(crate) fn gather(&self, values: &[Lanes]) -> Local {
        AVec::from_iter(0, self.genes.iter().map(|&gene| values[gene]))
    }

    /// And back, with 0 for the genes without edges.
    pub(crate) fn scatter(&self, values: &Local) -> Vec<Lanes> {
        let mut all = vec![[0.0; LANES]; self.row_of.len()];
        self.add(values, &mut all);
        all
    }

    pub(crate) fn add(&self, values: &Local, all: &mut [Lanes]) {
        self.genes
            .iter()
            .zip(values.iter())
            .for_each(|(&gene, value)| all[gene] = from_fn(|lane| all[gene][lane] + value[lane]));
    }

    fn zeros(&self) -> Local {
        aligned_vec::avec![[0.0; LANES]; self.genes.len()]
    }

    fn rows(&self) -> SparseRows<'_, f32> {
        SparseRows::from_parts(&self.starts, &self.columns, &self.values)
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use perturbine_runtime::{Launch, Runtime};

    use super::*;
    use crate::Error;

    #[test]
    fn diffusion_on_one_edge_is_near_the_exact_series_and_sharing_takes_two_steps() {
        let graph = Adjacency::from_edges(5, [(0, 1, 7.0), (2, 3, 7.0), (3, 4, 7.0)]).unwrap();
        let b = [1.0, 0.0, 1.0, 0.0, 0.0].map(|value| [value; LANES]);
        let work = |_: perturbine_runtime::Job| {
            let channel = Channel::of(&graph);
            Ok::<_, Error>((channel.diffuse(&b), channel.scatter(&channel.near_and_far(&b)[1])))
        };
        let (diffused, shared) = Runtime::default().run(work).unwrap();
        // Odd paths lead across the edge: 1 + r² + r⁴ + …
        assert!((diffused[1][0] * (1.0 - REACH * REACH) - 1.0).abs() < 0.07);
        assert_eq!([shared[0][0], shared[2][0], shared[3][0]], [0.0; 3]);
        assert!((shared[4][0] - 0.5).abs() < 1e-6);
    }
}
