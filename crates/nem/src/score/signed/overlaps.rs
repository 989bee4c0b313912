//! How far each response goes along each other one. This finds the pairs that are worth a close look, and the
//! witnesses against a relation.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use perturbine_runtime::Job;

use super::columns::Columns;
use super::response::Response;
use super::tuning::TUNING;
use crate::Error;

/// No witness is believed beyond this many nats.
const MOST_DOUBT: f32 = 20.0;
/// Only the largest few missing effects can sway a witness.
const MOST_UNSEEN: usize = 8;

pub(super) struct Overlaps<'a> {
    responses: &'a [&'a Response],
    /// The pairs a < b that overlap more than chance allows.
    pub(super) candidates: Vec<(usize, usize)>,
    /// By response, how many times more widely than chance even those that go least far along it are spread.
    inflations: Vec<f32>,
    /// The length of each response's signal.
    lengths: Vec<f32>,
    /// The general rows, if there are any, and the rest.
    blocks: Vec<Block>,
}

struct Block {
    rows: usize,
    holds: FixedBitSet,
    /// Row a has the product of a's values with each response's signal, at unit length.
    along: Vec<f32>,
    /// By response, its energy in these rows, and the share of its signal's squared length.
    energies: Vec<f32>,
    weights: Vec<f32>,
}

impl<'a> Overlaps<'a> {
    pub(super) fn new(job: Job, responses: &'a [&'a Response], general: &FixedBitSet) -> Result<Self, Error> {
        job.begin("finding overlaps", 0);
        let (count, rows) = (responses.len(), responses[0].values.len());
        let squares =
            |response: &Response, rows: &[usize]| rows.iter().map(|&row| response.signal(row).powi(2)).sum::<f32>();
        let all = (0..rows).collect_vec();
        let lengths = responses.iter().map(|response| squares(response, &all).sqrt().max(1e-6)).collect_vec();
        let signal = |at: usize, row: usize| responses[at].signal(row) / lengths[at];

        let block = |rows: Vec<usize>| {
            let signals = Columns::new(rows.len(), count, |at, row| signal(at, rows[row]));
            let is_inside = |row: usize| general[row] == general[rows[0]];
            let energy = |it: &&Response| {
                let sparse: f64 = it.effects.iter().filter(|effect| is_inside(effect.row)).map(|it| it.energy()).sum();
                1.0 + sparse as f32 + it.dense * rows.len() as f32
            };
            Ok(Block {
                rows: rows.len(),
                holds: rows.iter().copied().collect(),
                along: signals.products(job, |at, row| responses[at].values[rows[row]])?,
                energies: responses.iter().map(energy).collect(),
                weights: responses
                    .iter()
                    .zip(&lengths)
                    .map(|(it, length)| squares(it, &rows) / length.powi(2))
                    .collect(),
            })
        };
        let (common, specific) = all.iter().partition::<Vec<usize>, _>(|&&row| general[row]);
        let blocks =
            [common, specific].into_iter().filter(|rows| !rows.is_empty()).map(block).collect::<Result<_, Error>>()?;

        // A score test of the slope. Bounding the values keeps one large coincidence from passing.
        let bounded = |at: usize, row: usize| responses[at].values[row].clamp(-2.5, 2.5);
        let sums = Columns::new(rows, count, signal).products(job, bounded)?;
        let variances = Columns::new(rows, count, |at, row| signal(at, row).powi(2));
        let variances = variances.products(job, |at, row| bounded(at, row).powi(2))?;
        let bar = (2.0 * (count as f32 / 4.0).ln()).max(0.0);
        let passes = |pair: usize| sums[pair].powi(2) >= bar * variances[pair].max(1e-6);
        let pairs = (0..count).array_combinations().map(|[a, b]| (a, b));
        let candidates = pairs.filter(|&(a, b)| passes(a * count + b) || passes(b * count + a)).collect();
        let inflation = |b: usize| {
            let mut squares =
                (0..count).map(|a| sums[a * count + b].powi(2) / variances[a * count + b].max(1e-6)).collect_vec();
            // A third of squared standard normals are below this.
            *squares.select_nth_unstable_by(count / 3, f32::total_cmp).1 / 0.1855
        };
        let inflations = (0..count).map(inflation).collect();
        Ok(Self { responses, candidates, inflations, lengths, blocks })
    }

    /// A rough squared correlation of two responses, less their noise.
    pub(super) fn agreement(&self, a: usize, b: usize) -> f64 {
        let cosine = |a: usize, b: usize| {
            let along: f32 = self.blocks.iter().map(|block| block.along[a * self.responses.len() + b]).sum();
            along / self.lengths[a].max(along.abs()).max(1e-6)
        };
        f64::from(cosine(a, b).abs().max(cosine(b, a).abs())).powi(2)
    }

    /// How many of `lower`'s effects say as much about `upper` as one independent effect would.
    ///
    /// Co-regulated effects move together in any broad response, whatever its cause. If most perturbations seem to show
    /// some of a response, then showing it means that much less (as in genomic control, Devlin and Roeder 1999).
    /// Among a few dozen perturbations or fewer, most may really show it.
    pub(super) fn redundancy(&self, upper: usize, lower: usize) -> f64 {
        let (count, breadth) = (self.responses.len() as f32, self.responses[upper].dense);
        f64::from(1.0 + (self.inflations[lower] - 1.0).max(0.0) * breadth * count * count / (count * count + 900.0))
    }

    /// The evidence, in nats, that `upper` misses a part of `lower`'s response that is no off-target effect.
    ///
    /// If A shows all of B at the slope k, it goes k times as far as B does along any third response. A witness along
    /// which it falls short has a part in common with B, which is therefore reproducible, and which A lacks.
    pub(super) fn missed_part(&self, upper: usize, lower: usize) -> f64 {
        let count = self.responses.len();
        let slope = |along: f32, energy: f32| (along * self.lengths[lower] / energy).abs().max(1e-6);
        let total = |value: &dyn Fn(&Block) -> f32| self.blocks.iter().map(value).sum::<f32>();
        let overall = slope(total(&|block| block.along[upper * count + lower]), total(&|block| block.energies[lower]));
        let noise = |at: usize| 1.0 - self.responses[at].dense;
        // What was not measured in `upper`, such as its own gene, cannot be missed.
        let unseen = self.responses[lower].effects.iter().map(|effect| effect.row);
        let unseen =
            unseen.filter(|&row| self.responses[upper].variances[row].is_infinite()).take(MOST_UNSEEN).collect_vec();

        let (mut shortfalls, mut variances) = (vec![0.0; count], vec![1e-6; count]);
        for block in &self.blocks {
            // Each block has a slope of its own, but one near 0 would mean that the block is missed.
            let slope = slope(block.along[upper * count + lower], block.energies[lower]).max(0.6 * overall);
            let rest = (block.energies[upper] - slope * slope * block.energies[lower]).max(0.0) / block.rows as f32;
            let (variance, scale) = (noise(lower) + (noise(upper) + rest) / (slope * slope), 1.0 / slope);
            let [uppers, lowers] = [upper, lower].map(|at| &block.along[at * count..][..count]);
            let unseen = unseen.iter().filter(|&&row| block.holds[row]).collect_vec();
            for witness in 0..count {
                let along = |&&row: &&usize| self.responses[lower].values[row] * self.responses[witness].signal(row);
                let seen = lowers[witness] - unseen.iter().map(along).sum::<f32>() / self.lengths[witness];
                shortfalls[witness] += seen.abs() - scale * uppers[witness].abs();
                variances[witness] += block.weights[witness] * variance;
            }
        }
        (shortfalls[upper], shortfalls[lower]) = (0.0, 0.0);
        let allowed = TUNING.witness_tolerance * total(&|block| block.energies[lower]).sqrt();
        let doubts =
            shortfalls.iter().zip(variances).map(|(short, variance)| (short - allowed).max(0.0).powi(2) / variance);
        // The best of many witnesses has had as many chances.
        f64::from((doubts.fold(0.0, f32::max) / 2.0 - (count as f32).ln()).clamp(0.0, MOST_DOUBT))
    }
}
