//! The default model. A gene's score is a sum of phenotype, degree and network effects, as in netprioR, but every
//! weight is learnt from labels that were held out when its feature was computed.

mod covariates;
mod folds;
mod rows;

use itertools::Itertools;
use perturbine_runtime::Job;

pub(crate) use self::covariates::Covariates;
use self::folds::Folds;
pub(crate) use self::folds::MIN_CLASS;
use crate::Error;
use crate::fit::{Fit, Source};
use crate::lanes::{self, Lanes};
use crate::networks::{self, Networks};
use crate::regression::{Feature, Penalty, Regression, sigmoid};

/// A kind of network feature. None may count against a gene.
struct Kind {
    /// Its prior precision in one network.
    each: f64,
    /// The same in all networks together, which is more likely to matter than any one.
    combined: f64,
    /// Its root mean square before asinh.
    gain: f32,
}

/// Most genes are far from any known hit, so a low gain leaves the few near ones apart.
const DIFFUSION: Kind = Kind { each: 8.0, combined: 3.0, gain: 0.3 };
/// The regression on rows is fitted to all networks at once, so its sum is trusted most.
const ROWS: Kind = Kind { each: 8.0, combined: 1.0, gain: 0.3 };
/// Imputed labels reach every gene.
const IMPUTED: Kind = Kind { each: 5.0, combined: 5.0, gain: 1.0 };
const IMPUTATION_ROUNDS: usize = 3;
/// Known genes are well-studied genes, and a few of them overfit degree badly.
const DEGREE: Penalty = Penalty::signed(50.0);

/// What the networks make of some labels. It serves any phenotypes.
#[derive(Clone)]
pub(crate) struct Crossfit<'a> {
    networks: &'a Networks,
    labels: &'a [Option<bool>],
    folds: Folds<'a>,
    features: Vec<Feature>,
}

impl<'a> Crossfit<'a> {
    pub(crate) fn new(job: Job, networks: &'a Networks, labels: &'a [Option<bool>]) -> Result<Self, Error> {
        let folds = Folds::deal(labels)?;
        let mut features = vec![Feature::fixed(Source::Degree, DEGREE, networks.log_degrees.clone())];
        features.extend(DIFFUSION.diffused(job, networks, &folds.known())?);
        features
            .extend(rows::parts(job, networks, &folds)?.into_iter().map(|(source, part)| ROWS.feature(source, part)));
        Ok(Self { networks, labels, folds, features })
    }

    /// The scores alone, and whether anything was learnt.
    pub(crate) fn score(self, job: Job, covariates: &Covariates) -> Result<Fit, Error> {
        let mut model = regress(job, &self.folds, covariates, self.features)?;
        impute(job, self.networks, &self.folds, &mut model)?;
        Ok(Fit { learnt: Some(self.folds.are_beyond_chance(&model.held_out_gains()?)), ..model.scores() })
    }

    /// The same scores with their reasons.
    pub(crate) fn explain(self, job: Job, covariates: &Covariates) -> Result<Fit, Error> {
        let Self { networks, labels, folds, features } = self;
        let mut model = regress(job, &folds, covariates, features)?;
        // Imputed labels would lend each network what the others know.
        let weights = model.worths(job, networks.count)?;
        impute(job, networks, &folds, &mut model)?;

        let (fit, learnt) = (model.explain(networks.count), folds.are_beyond_chance(&model.held_out_gains()?));
        let probability = |&score: &f64| if learnt { sigmoid(score) } else { folds.sample.base_rate };
        Ok(Fit {
            probabilities: folds.has_both_classes.then(|| fit.scores.iter().map(probability).collect()),
            learnt: Some(learnt),
            neighbours: networks.neighbours(labels.iter().positions(|&label| label == Some(true)), &weights),
            fixed_effects: covariates.effects(&model, labels),
            weights,
            ..fit
        })
    }
}

fn regress<'a>(
    job: Job,
    folds: &'a Folds,
    covariates: &Covariates,
    features: Vec<Feature>,
) -> Result<Regression<'a>, Error> {
    let mut model = Regression::new(&folds.sample);
    model.extend(covariates.features().chain(features));
    model.fit(job)?;
    Ok(model)
}

/// Diffuses the unknown labels' probabilities too, and fits again. Without known non-hits that gains nothing.
fn impute(job: Job, networks: &Networks, folds: &Folds, model: &mut Regression) -> Result<(), Error> {
    let before = model.len();
    for _ in 0..if folds.has_both_classes { IMPUTATION_ROUNDS } else { 0 } {
        let features = IMPUTED.diffused(job, networks, &folds.impute(model.log_odds()))?;
        model.replace_from(before, features);
        model.fit(job)?;
    }
    Ok(())
}

impl Kind {
    fn diffused(&self, job: Job, networks: &Networks, labels: &[Lanes]) -> Result<Vec<Feature>, Error> {
        networks::each(job, networks.all(), |source, channel| self.feature(source, channel.diffuse(labels)))
    }

    fn feature(&self, source: Source, values: Vec<Lanes>) -> Feature {
        let ridge = if source == Source::Combined { self.combined } else { self.each };
        Feature::by_lane(source, Penalty::positive(ridge), lanes::compress(values, self.gain))
    }
}
