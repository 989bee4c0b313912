//! Where both tails count, being a low hit and being a high one are two events, each with prior odds of its own.
//!
//! So a gene has a row for each tail, and the row of the tail that it is not in says that it is no hit there. Without
//! that row, a module's high hits would never be set against its genes that happen to be low.

use itertools::{Itertools, izip};

use super::KNOWN;
use super::evidence::Evidence;
use crate::Direction;
use crate::lanes::{LANES, Lanes};
use crate::regression::{Sample, logit, sigmoid};

/// No hit speaks louder than one of this z-score.
const LOUDEST: f64 = 100.0;

/// Row `tail * genes + gene` stands for a gene in a tail.
pub(super) struct Tails {
    /// For every gene of the screen, the tail that it lies in.
    tail_of: Vec<usize>,
    /// Each tail's share of the hits.
    shares: Vec<f64>,
}

impl Tails {
    pub(super) fn new(evidence: &Evidence, genes: usize) -> Self {
        let is_split = evidence.direction == Direction::Both;
        let (mut tail_of, mut hits) = (vec![0; genes], vec![1.0; 1 + usize::from(is_split)]);
        for (&gene, posterior, &size) in izip!(&evidence.genes, posteriors(evidence), &evidence.sizes) {
            tail_of[gene] = usize::from(is_split && size > 0.0);
            hits[tail_of[gene]] += posterior;
        }
        Self { tail_of, shares: hits.iter().map(|count| count / hits.iter().sum::<f64>()).collect() }
    }

    /// What each gene says to its neighbours: the stronger its phenotype, the louder.
    pub(super) fn seeds(&self, evidence: &Evidence, known: &[usize]) -> Vec<Lanes> {
        let mut seeds = vec![[0.0; LANES]; self.tail_of.len()];
        for (&gene, posterior, size) in izip!(&evidence.genes, posteriors(evidence), &evidence.sizes) {
            seeds[gene][self.tail_of[gene]] = (posterior * size.abs().min(LOUDEST)) as f32;
        }
        known.iter().for_each(|&gene| seeds[gene][KNOWN] = 1.0);
        seeds
    }

    pub(super) fn sample(&self, evidence: &Evidence) -> Sample {
        let row = |(tail, (&gene, log_ratio)): (usize, (&usize, &f64))| {
            let offset = self.shares[tail].ln();
            let evidence = if self.tail_of[gene] == tail { sigmoid(log_ratio - offset) } else { 0.0 };
            (tail * self.tail_of.len() + gene, evidence, offset)
        };
        let (rows, base_rate) = (self.shares.len() * self.tail_of.len(), evidence.share);
        let measured = evidence.genes.iter().zip(&evidence.log_ratios);
        let (genes, evidence, offsets) = (0..self.shares.len()).cartesian_product(measured).map(row).multiunzip();
        Sample { genes, evidence, offsets, lane_of: vec![0; rows], is_held: vec![true; rows], base_rate }
    }

    /// From a value for each row to one for each gene, in its own tail.
    pub(super) fn own(&self, values: &[f64]) -> Vec<f64> {
        self.tail_of.iter().enumerate().map(|(gene, tail)| values[tail * self.tail_of.len() + gene]).collect()
    }
}

fn posteriors(evidence: &Evidence) -> impl Iterator<Item = f64> {
    evidence.log_ratios.iter().map(|log_ratio| sigmoid(log_ratio + logit(evidence.share)))
}
