//! The features, their weights, and the scores that they add up to.

use faer::Mat;
use itertools::Itertools;
use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

use super::folds::{Folds, has_both_classes};
use super::lanes::{LANES, Lanes};
use super::logistic::{Penalty, Problem};
use crate::ranking::Fit;
use crate::{Error, Round};

/// Genes in one thread's share of a pass over the features.
const SHARE: usize = 1024;

/// What a feature's part of the score is credited to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Intercept,
    Network(usize),
    Combined,
    Phenotype(usize),
    /// The phenotypes as a whole.
    Phenotypes,
    Degree,
}

enum Values {
    Fixed(Vec<f32>),
    ByLane(Vec<Lanes>),
}

pub(super) struct Feature {
    pub(super) source: Source,
    penalty: Penalty,
    values: Values,
}

impl Feature {
    /// One that no label went into.
    pub(super) fn fixed(source: Source, penalty: Penalty, values: Vec<f32>) -> Self {
        Self { source, penalty, values: Values::Fixed(values) }
    }

    pub(super) fn by_lane(source: Source, penalty: Penalty, values: Vec<Lanes>) -> Self {
        Self { source, penalty, values: Values::ByLane(values) }
    }

    pub(super) fn lanes(&self) -> Option<&[Lanes]> {
        match &self.values {
            Values::Fixed(_) => None,
            Values::ByLane(values) => Some(values),
        }
    }

    #[inline(always)]
    fn at(&self, gene: usize) -> Lanes {
        match &self.values {
            Values::Fixed(values) => [values[gene]; LANES],
            Values::ByLane(values) => values[gene],
        }
    }
}

pub(super) struct Regression<'a> {
    folds: &'a Folds<'a>,
    features: Vec<Feature>,
    weights: Vec<f64>,
    /// The training genes' held-out values, for as many of the features as have been fitted.
    design: Mat<f32>,
    trace: Vec<Round>,
    converged: bool,
}

impl<'a> Regression<'a> {
    pub(super) fn new(folds: &'a Folds) -> Self {
        Self {
            features: vec![Feature::fixed(Source::Intercept, Penalty::signed(1e-6), vec![1.0; folds.labels.len()])],
            weights: vec![(folds.hit_rate / (1.0 - folds.hit_rate)).ln()],
            design: Mat::zeros(folds.training.len(), 0),
            trace: Vec::new(),
            converged: true,
            folds,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.features.len()
    }

    /// Whether there is more than the intercept.
    pub(super) fn has_features(&self) -> bool {
        self.len() > 1
    }

    pub(super) fn extend(&mut self, features: impl IntoIterator<Item = Feature>) {
        self.features.extend(features);
    }

    /// Replaces the features from `start` on. Their weights stay, as the next fit's starting point.
    pub(super) fn replace_from(&mut self, start: usize, features: Vec<Feature>) {
        self.features.splice(start.., features);
        self.design.truncate(self.design.nrows(), start.min(self.design.ncols()));
    }

    pub(super) fn fit(&mut self, job: Job) -> Result<(), Error> {
        let Folds { training, fold_of, hits, .. } = self.folds;
        let held_out = |row: usize, column: usize| self.features[column].at(training[row])[fold_of[training[row]]];
        self.design.resize_with(training.len(), self.features.len(), held_out);
        self.weights.resize(self.len(), 0.0);
        let penalties = self.features.iter().map(|feature| feature.penalty).collect_vec();
        let (round, converged) =
            Problem { design: &self.design, hits, penalties: &penalties }.fit(job, &mut self.weights)?;
        self.trace.push(round);
        self.converged = converged;
        Ok(())
    }

    /// Each gene's log odds in each lane.
    pub(super) fn log_odds(&self) -> Vec<Lanes> {
        self.sum(|_| true)
    }

    fn sum(&self, counts: impl Fn(Source) -> bool + Sync) -> Vec<Lanes> {
        let mut sums = vec![[0.0; LANES]; self.folds.labels.len()];
        let terms = self
            .features
            .iter()
            .zip(&self.weights)
            .filter(|(feature, weight)| **weight != 0.0 && counts(feature.source));
        sums.par_chunks_mut(SHARE).enumerate().for_each(|(share, sums)| {
            vectorised(
                #[inline(always)]
                || {
                    for (feature, &weight) in terms.clone() {
                        for (gene, sum) in (share * SHARE..).zip(&mut *sums) {
                            sum.iter_mut().zip(feature.at(gene)).for_each(|(sum, value)| *sum += weight as f32 * value);
                        }
                    }
                },
            )
        });
        sums
    }

    /// One source's part of each gene's score. A labelled gene takes it from the lane that held it out, and any other
    /// gene from the mean of all lanes.
    fn part(&self, counts: impl Fn(Source) -> bool + Sync) -> Vec<f64> {
        let value = |(gene, lanes): (usize, Lanes)| match self.folds.labels[gene] {
            Some(_) => f64::from(lanes[self.folds.fold_of[gene]]),
            None => lanes.map(f64::from).iter().sum::<f64>() / LANES as f64,
        };
        self.sum(counts).into_iter().enumerate().map(value).collect()
    }

    /// The scores, split into centred parts: each network, the combined one, the phenotypes and degree.
    pub(super) fn explain(self, networks: usize, phenotypes: usize) -> Fit {
        let credited = |source| if let Source::Phenotype(_) = source { Source::Phenotypes } else { source };
        let sources = (0..networks).map(Source::Network).chain([Source::Combined, Source::Phenotypes, Source::Degree]);
        let mut parts: Vec<_> =
            sources.collect_vec().into_par_iter().map(|part| self.part(|source| credited(source) == part)).collect();
        let baseline = self.weights[0] + parts.iter_mut().map(|part| centre(part)).sum::<f64>();
        let scores =
            (0..self.folds.labels.len()).map(|gene| baseline + parts.iter().map(|part| part[gene]).sum::<f64>());
        let effect = |column| {
            let mut part = self.part(|source| source == Source::Phenotype(column));
            let slope = self
                .features
                .iter()
                .zip(&self.weights)
                .rfind(|(feature, _)| feature.source == Source::Phenotype(column));
            centre(&mut part);
            spread(&part).copysign(slope.map_or(1.0, |(_, &weight)| weight))
        };
        Fit {
            scores: scores.collect(),
            weights: parts[..=networks].iter().map(|part| spread(part)).collect(),
            fixed_effects: (0..phenotypes).into_par_iter().map(effect).collect(),
            calibrated: has_both_classes(self.folds.labels),
            parts,
            baseline,
            trace: self.trace,
            converged: self.converged,
            neighbours: Vec::new(),
        }
    }
}

/// Subtracts the mean, and returns it.
fn centre(values: &mut [f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    mean
}

/// The standard deviation of centred values.
fn spread(values: &[f64]) -> f64 {
    (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt()
}
