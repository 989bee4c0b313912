//! Features, their weights, and the log odds that they add up to.

mod logistic;

use faer::Mat;
use itertools::Itertools;
use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

use self::logistic::Problem;
pub(crate) use self::logistic::{Penalty, logit, sigmoid};
use crate::Error;
use crate::fit::{Fit, Round, Source};
use crate::lanes::{LANES, Lanes};

/// Genes in one thread's share of a pass over the features.
const SHARE: usize = 1024;

/// The genes that a regression learns from.
#[derive(Clone)]
pub(crate) struct Sample {
    pub(crate) genes: Vec<usize>,
    /// For each of those, the chance that it is a hit, had the odds been even.
    pub(crate) evidence: Vec<f64>,
    /// For each of those, a part of its log odds that is known in advance. Scores leave it out.
    pub(crate) offsets: Vec<f64>,
    /// For every gene of the screen, the lane of each feature that it is trained on.
    pub(crate) lane_of: Vec<usize>,
    /// For every gene, whether that lane alone scores it. Other genes take the mean of all lanes.
    pub(crate) is_held: Vec<bool>,
    /// The share of hits, before any feature is known.
    pub(crate) base_rate: f64,
}

#[derive(Clone)]
enum Values {
    Fixed(Vec<f32>),
    ByLane(Vec<Lanes>),
}

#[derive(Clone)]
pub(crate) struct Feature {
    source: Source,
    penalty: Penalty,
    values: Values,
}

impl Feature {
    /// One that is the same in every lane.
    pub(crate) fn fixed(source: Source, penalty: Penalty, values: Vec<f32>) -> Self {
        Self { source, penalty, values: Values::Fixed(values) }
    }

    pub(crate) fn by_lane(source: Source, penalty: Penalty, values: Vec<Lanes>) -> Self {
        Self { source, penalty, values: Values::ByLane(values) }
    }

    #[inline(always)]
    fn at(&self, gene: usize) -> Lanes {
        match &self.values {
            Values::Fixed(values) => [values[gene]; LANES],
            Values::ByLane(values) => values[gene],
        }
    }
}

pub(crate) struct Regression<'a> {
    sample: &'a Sample,
    features: Vec<Feature>,
    weights: Vec<f64>,
    /// The sample's values in their own lanes, for as many of the features as have been fitted.
    design: Mat<f32>,
    trace: Vec<Round>,
    converged: bool,
}

impl<'a> Regression<'a> {
    pub(crate) fn new(sample: &'a Sample) -> Self {
        Self {
            features: vec![Feature::fixed(Source::Intercept, Penalty::signed(1e-3), vec![1.0; sample.lane_of.len()])],
            weights: vec![logit(sample.base_rate)],
            design: Mat::zeros(sample.genes.len(), 0),
            trace: Vec::new(),
            converged: true,
            sample,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.features.len()
    }

    pub(crate) fn extend(&mut self, features: impl IntoIterator<Item = Feature>) {
        self.features.extend(features);
    }

    /// Replaces the features from `start` on. Their weights stay, as the next fit's starting point.
    pub(crate) fn replace_from(&mut self, start: usize, features: Vec<Feature>) {
        self.features.splice(start.., features);
        self.design.truncate(self.design.nrows(), start.min(self.design.ncols()));
    }

    pub(crate) fn fit(&mut self, job: Job) -> Result<(), Error> {
        let Sample { genes, lane_of, evidence, offsets, .. } = self.sample;
        let filled = self.design.ncols();
        self.design.resize_with(genes.len(), self.features.len(), |_, _| 0.0);
        for (column, feature) in self.features.iter().enumerate().skip(filled) {
            let rows = self.design.col_as_slice_mut(column).iter_mut().zip(genes);
            match &feature.values {
                Values::Fixed(values) => rows.for_each(|(row, &gene)| *row = values[gene]),
                Values::ByLane(values) => rows.for_each(|(row, &gene)| *row = values[gene][lane_of[gene]]),
            }
        }
        self.weights.resize(self.len(), 0.0);
        let problem = Problem { design: &self.design, evidence, offsets, penalties: &self.penalties() };
        let (round, converged) = problem.fit(job, &mut self.weights)?;
        self.trace.push(round);
        self.converged = converged;
        Ok(())
    }

    /// For each gene of the sample, how much better than by the base rate it is predicted when left out, in nats.
    pub(crate) fn held_out_gains(&self) -> Result<Vec<f64>, Error> {
        let problem = Problem {
            design: &self.design,
            evidence: &self.sample.evidence,
            offsets: &self.sample.offsets,
            penalties: &self.penalties(),
        };
        problem.gains(&self.weights, self.sample.base_rate)
    }

    /// What each network is worth: the held-out gain of its features alone. Alike networks do not rob each other.
    pub(crate) fn worths(&self, job: Job, networks: usize) -> Result<Vec<f64>, Error> {
        let Sample { evidence, offsets, base_rate, .. } = self.sample;
        let worth = |network| {
            let is_own = |feature: &Feature| [Source::Intercept, Source::Network(network)].contains(&feature.source);
            let own = self.features.iter().positions(is_own).collect_vec();
            let design = Mat::from_fn(evidence.len(), own.len(), |row, column| self.design[(row, own[column])]);
            let penalties = own.iter().map(|&feature| self.features[feature].penalty).collect_vec();
            let problem = Problem { design: &design, evidence, offsets, penalties: &penalties };
            let mut weights = vec![0.0; own.len()];
            weights[0] = logit(*base_rate);
            problem.fit(job, &mut weights)?;
            let is_used = weights[1..].iter().any(|&weight| weight != 0.0);
            Ok(if is_used { problem.gains(&weights, *base_rate)?.iter().sum::<f64>().max(0.0) } else { 0.0 })
        };
        (0..networks).into_par_iter().map(worth).collect()
    }

    fn penalties(&self) -> Vec<Penalty> {
        self.features.iter().map(|feature| feature.penalty).collect()
    }

    /// Each gene's log odds in each lane.
    pub(crate) fn log_odds(&self) -> Vec<Lanes> {
        self.sum(|_| true)
    }

    fn sum(&self, counts: impl Fn(Source) -> bool) -> Vec<Lanes> {
        let mut sums = vec![[0.0; LANES]; self.sample.lane_of.len()];
        let terms = self.features.iter().zip(&self.weights);
        let terms = terms.filter(|(feature, weight)| **weight != 0.0 && counts(feature.source)).collect_vec();
        sums.par_chunks_mut(SHARE).enumerate().for_each(|(share, sums)| {
            vectorised(
                #[inline(always)]
                || {
                    for &(feature, &weight) in &terms {
                        for (gene, sum) in (share * SHARE..).zip(&mut *sums) {
                            sum.iter_mut().zip(feature.at(gene)).for_each(|(sum, value)| *sum += weight as f32 * value);
                        }
                    }
                },
            )
        });
        sums
    }

    /// The part of each gene's log odds that is due to the sources that count.
    pub(crate) fn part(&self, counts: impl Fn(Source) -> bool) -> Vec<f64> {
        let value = |(gene, lanes): (usize, Lanes)| match self.sample.is_held[gene] {
            true => f64::from(lanes[self.sample.lane_of[gene]]),
            false => lanes.map(f64::from).iter().sum::<f64>() / LANES as f64,
        };
        self.sum(counts).into_iter().enumerate().map(value).collect()
    }

    /// The log odds alone.
    pub(crate) fn scores(&self) -> Fit {
        Fit { scores: self.part(|_| true), trace: self.trace.clone(), converged: self.converged, ..Fit::default() }
    }

    /// The log odds with their centred parts: each network, their sum, the phenotypes and degree.
    pub(crate) fn explain(&self, networks: usize) -> Fit {
        let credited = |source| if let Source::Phenotype(_) = source { Source::Phenotypes } else { source };
        let others = [Source::Combined, Source::Phenotypes, Source::Degree];
        let sources = (0..networks).map(Source::Network).chain(others).collect_vec();
        let mut parts: Vec<_> = sources.into_par_iter().map(|part| self.part(|it| credited(it) == part)).collect();
        let baseline = self.weights[0] + parts.iter_mut().map(|part| centre(part)).sum::<f64>();
        Fit { parts, baseline, ..self.scores() }
    }
}

/// Subtracts the mean, and returns it.
pub(crate) fn centre(values: &mut [f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    mean
}

/// The standard deviation.
pub(crate) fn spread(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}
