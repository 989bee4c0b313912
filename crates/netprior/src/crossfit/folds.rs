//! The folds. Lane f sees the labels of every gene outside fold f, and a gene is trained on its own fold's lane.

use std::array::from_fn;

use itertools::Itertools;
use rayon::prelude::*;

use super::lanes::{self, LANES, Lanes};
use super::sigmoid;
use crate::Error;

/// A class needs this many genes to be learnt from.
pub(crate) const MIN_CLASS: usize = 3;

/// Whether there are enough negatives to stand alone. If not, every gene that is no known hit counts as one.
pub(crate) fn has_both_classes(labels: &[Option<bool>]) -> bool {
    labels.iter().filter(|&&label| label == Some(false)).count() >= MIN_CLASS
}

pub(super) struct Folds<'a> {
    pub(super) labels: &'a [Option<bool>],
    pub(super) fold_of: Vec<usize>,
    /// The genes that the regression learns from, and their classes.
    pub(super) training: Vec<usize>,
    pub(super) hits: Vec<bool>,
    pub(super) hit_rate: f64,
}

impl<'a> Folds<'a> {
    /// Deals each class in turn, in order of name, which also parts the members of a gene family.
    pub(super) fn deal(labels: &'a [Option<bool>]) -> Result<Self, Error> {
        let mut dealt = [0; 3];
        let deal = |label: &Option<bool>| {
            let count = &mut dealt[label.map_or(2, usize::from)];
            *count += 1;
            *count % LANES
        };
        let fold_of = labels.iter().map(deal).collect();
        let both_classes = has_both_classes(labels);
        let training = labels.iter().positions(|label| label.is_some() || !both_classes).collect_vec();
        let (positives, others) = (dealt[1], training.len() - dealt[1]);
        if positives.min(others) < MIN_CLASS {
            return Err(Error::TooFewLabels { positives, others, least: MIN_CLASS });
        }
        let hits = training.iter().map(|&gene| labels[gene] == Some(true)).collect();
        Ok(Self { labels, fold_of, hits, hit_rate: positives as f64 / training.len() as f64, training })
    }

    /// Each lane's labels, centred, with 0 for the genes that it does not see.
    pub(super) fn known(&self) -> Vec<Lanes> {
        let seen =
            |row: usize, value: f32| from_fn(|lane| if lane == self.fold_of[self.training[row]] { 0.0 } else { value });
        let hits = lanes::sum(self.training.len(), |row| seen(row, self.hits[row].into()));
        let sizes = lanes::sum(self.training.len(), |row| seen(row, 1.0));
        let mut known = vec![[0.0; LANES]; self.labels.len()];
        for (row, &gene) in self.training.iter().enumerate() {
            let seen: Lanes = seen(row, 1.0);
            known[gene] = from_fn(|lane| seen[lane] * (f32::from(self.hits[row]) - (hits[lane] / sizes[lane]) as f32));
        }
        known
    }

    /// Each lane's labels with the unknown ones replaced by their probabilities, centred.
    pub(super) fn impute(&self, mut log_odds: Vec<Lanes>) -> Vec<Lanes> {
        log_odds.par_iter_mut().enumerate().with_min_len(1024).for_each(|(gene, values)| {
            *values = from_fn(|lane| match self.labels[gene] {
                Some(hit) if lane != self.fold_of[gene] => hit.into(),
                _ => sigmoid(values[lane]),
            });
        });
        lanes::centred(log_odds)
    }

    /// The score test of a feature's held-out values against the labels, as a z-score.
    pub(super) fn association(&self, feature: &[Lanes]) -> f64 {
        let (mut sum, mut squares, mut covariance) = (0.0, 0.0, 0.0);
        for (&gene, &hit) in self.training.iter().zip(&self.hits) {
            let value = f64::from(feature[gene][self.fold_of[gene]]);
            sum += value;
            squares += value * value;
            covariance += value * (f64::from(hit) - self.hit_rate);
        }
        let variance = (squares - sum * sum / self.hits.len() as f64) * self.hit_rate * (1.0 - self.hit_rate);
        if variance > 1e-12 { covariance / variance.sqrt() } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lane_is_centred_and_blind_to_its_own_fold() {
        let labels = (0..50).map(|gene| [Some(true), Some(false), None][gene % 3]).collect_vec();
        let folds = Folds::deal(&labels).unwrap();
        let known = folds.known();
        assert!((0..50).all(|gene| known[gene][folds.fold_of[gene]] == 0.0));
        assert!(lanes::sum(50, |gene| known[gene]).iter().all(|total| total.abs() < 1e-5));
        assert_eq!(known[0].iter().filter(|&&value| value > 0.0).count(), LANES - 1);
    }
}
