//! The folds. Lane f sees the labels of every gene outside fold f, and a gene is trained on its own fold's lane.

use std::array::from_fn;

use itertools::Itertools;
use rayon::prelude::*;

use crate::Error;
use crate::lanes::{self, LANES, Lanes};
use crate::regression::{Sample, sigmoid, spread};

/// A class needs this many genes to be learnt from.
pub(crate) const MIN_CLASS: usize = 3;
/// As many hits are taken to be unknown as known. A hit is then half as likely to be unlabelled as any other gene.
const UNLABELLED: f64 = 1.0 / 3.0;

#[derive(Clone)]
pub(super) struct Folds<'a> {
    labels: &'a [Option<bool>],
    /// Whether there are enough negatives to stand alone. If not, every gene that is no known hit counts as one.
    pub(super) has_both_classes: bool,
    pub(super) sample: Sample,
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
        let lane_of = labels.iter().map(deal).collect();
        let has_both_classes = dealt[0] >= MIN_CLASS;
        let genes = labels.iter().positions(|label| label.is_some() || !has_both_classes).collect_vec();
        let (positives, others) = (dealt[1], genes.len() - dealt[1]);
        if positives.min(others) < MIN_CLASS {
            return Err(Error::TooFewLabels { positives, others, least: MIN_CLASS });
        }
        let evidence = genes.iter().map(|&gene| labels[gene].map_or(UNLABELLED, f64::from)).collect();
        let known_rate = positives as f64 / genes.len() as f64;
        let base_rate = if has_both_classes { known_rate } else { (2.0 * known_rate).min(0.99) };
        let is_held = labels.iter().map(Option::is_some).collect();
        Ok(Self {
            labels,
            has_both_classes,
            sample: Sample { offsets: vec![0.0; genes.len()], genes, evidence, lane_of, is_held, base_rate },
        })
    }

    /// For each gene, whether it is a hit and whether it is not, with 0 for both in the lanes that do not see it.
    pub(super) fn classes(&self) -> [Vec<Lanes>; 2] {
        [true, false].map(|class| {
            let mut seen = vec![[0.0; LANES]; self.labels.len()];
            for &gene in self.sample.genes.iter().filter(|&&gene| (self.labels[gene] == Some(true)) == class) {
                seen[gene] = from_fn(|lane| f32::from(lane != self.sample.lane_of[gene]));
            }
            seen
        })
    }

    /// Each lane's labels, centred, with 0 for the genes that it does not see.
    pub(super) fn known(&self) -> Vec<Lanes> {
        let [hits, others] = self.classes();
        let [hit_count, other_count] = [&hits, &others].map(|class| lanes::sum(class.len(), |gene| class[gene]));
        let rates: Lanes = from_fn(|lane| (hit_count[lane] / (hit_count[lane] + other_count[lane])) as f32);
        let centred = |(hit, other): (Lanes, Lanes)| from_fn(|l| hit[l] - (hit[l] + other[l]) * rates[l]);
        hits.into_iter().zip(others).map(centred).collect()
    }

    /// Whether held-out `gains` amount to odds of 20 to 1, and to twice their standard error.
    pub(super) fn are_beyond_chance(&self, gains: &[f64]) -> bool {
        let squares = |class: bool| {
            let is_of_class = |(gene, _): &(&usize, &f64)| (self.labels[**gene] == Some(true)) == class;
            let gains = self.sample.genes.iter().zip(gains).filter(is_of_class).map(|(_, &gain)| gain).collect_vec();
            spread(&gains).powi(2) * gains.len() as f64
        };
        gains.iter().sum::<f64>() > 20f64.ln().max(2.0 * (squares(true) + squares(false)).sqrt())
    }

    /// Each lane's labels with the unknown ones replaced by their probabilities, centred.
    pub(super) fn impute(&self, mut log_odds: Vec<Lanes>) -> Vec<Lanes> {
        log_odds.par_iter_mut().enumerate().with_min_len(1024).for_each(|(gene, values)| {
            *values = from_fn(|lane| match self.labels[gene] {
                Some(hit) if lane != self.sample.lane_of[gene] => hit.into(),
                _ => sigmoid(values[lane]),
            });
        });
        lanes::centred(log_odds)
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
        assert!((0..50).all(|gene| known[gene][folds.sample.lane_of[gene]] == 0.0));
        assert!(lanes::sum(50, |gene| known[gene]).iter().all(|total| total.abs() < 1e-5));
        assert_eq!(known[0].iter().filter(|&&value| value > 0.0).count(), LANES - 1);
    }
}
