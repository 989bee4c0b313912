//! Whether a ranking can be trusted: cross-validation beside two baselines, and stability.

mod metrics;
mod result;

use std::sync::atomic::{AtomicBool, Ordering};

use derive_setters::Setters;
use faer::{Mat, MatRef};
use itertools::Itertools;
use perturbine_runtime::{BadOption, Job, Launch, Runtime};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::metrics::auroc_and_average_precision;
pub use self::result::{Evaluation, Overlap, Performance, Ranker, Stability};
use crate::crossfit::{Covariates, Crossfit, MIN_CLASS};
use crate::networks::Networks;
use crate::{Error, Options, Screen, em};

/// The share of the measured genes that a subsample keeps, as in the paper.
const SUBSAMPLE: f64 = 0.8;
/// The rank-biased overlap gives the top hundred genes most of its weight.
const PERSISTENCE: f64 = 0.99;

/// How rankings are evaluated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EvaluateOptions {
    /// The folds of the cross-validation.
    pub folds: usize,
    /// The last rank of the running overlap, and of the rank-biased overlap before it is extrapolated.
    pub depth: usize,
    /// Fits on 80% of the phenotypes, whose agreement is the stability. With 0, stability is not measured.
    pub subsamples: usize,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self { folds: 5, depth: 500, subsamples: 5 }
    }
}

/// Cross-validates `crossfit`, `em` where both classes are labelled, the phenotypes alone and degree alone.
///
/// The folds are stratified, and held-out labels reach nothing, the weights included. With both classes the measures
/// set held-out hits against held-out non-hits; with positives alone, against the unlabelled genes. `model` gives the
/// models' options, and its `method` is ignored.
///
/// # Errors
/// If an option is out of range, or a fold would leave too few hits to learn from.
pub fn evaluate(
    screen: &Screen,
    model: &Options,
    options: &EvaluateOptions,
    runtime: &Runtime,
) -> Result<Evaluation, Error> {
    model.check()?;
    let (positives, negatives) = (screen.account().positives, screen.account().negatives);
    options.check(positives)?;
    let both_classes = options.fewest_in_training(negatives) >= MIN_CLASS;
    let phenotypes = screen.phenotypes_for(model);
    let applies = |ranker: &Ranker| match ranker {
        Ranker::Em => both_classes,
        Ranker::Phenotype => phenotypes.ncols() > 0,
        _ => true,
    };
    let rankers =
        [Ranker::Crossfit, Ranker::Em, Ranker::Phenotype, Ranker::Degree].into_iter().filter(applies).collect_vec();

    runtime.run(|job| {
        let trial = Trial {
            screen,
            model,
            options,
            both_classes,
            networks: Networks::new(&screen.networks, screen.genes.len()),
            no_networks: Networks::new(&[], screen.genes.len()),
            converged: true.into(),
        };
        let fold_of = stratified_folds(job, &screen.labels, options.folds);
        let mut evaluation = Evaluation::new(screen, model, options);
        for ranker in rankers {
            let (performance, overlap) = trial.cross_validate(job, ranker, &fold_of, phenotypes.as_ref())?;
            evaluation.performance.push(performance);
            evaluation.overlap.extend(overlap);
            if ranker != Ranker::Degree && phenotypes.ncols() > 0 && options.subsamples > 0 {
                evaluation.stability.push(trial.stability(job, ranker, phenotypes.as_ref())?);
            }
        }
        Ok(Evaluation { converged: trial.converged.into_inner(), ..evaluation })
    })
}

/// Deals the hits, the non-hits and the unlabelled genes in turn, each in a random order.
fn stratified_folds(job: Job, labels: &[Option<bool>], folds: usize) -> Vec<usize> {
    let mut genes = (0..labels.len()).collect_vec();
    genes.shuffle(&mut job.random());
    genes.sort_by_key(|&gene| labels[gene]);
    let mut fold_of = vec![0; labels.len()];
    genes.into_iter().enumerate().for_each(|(turn, gene)| fold_of[gene] = turn % folds);
    fold_of
}

type Scores = Result<Vec<f64>, Error>;

struct Trial<'a> {
    screen: &'a Screen,
    model: &'a Options,
    options: &'a EvaluateOptions,
    both_classes: bool,
    networks: Networks,
    no_networks: Networks,
    converged: AtomicBool,
}

impl<'s> Trial<'s> {
    /// Does what depends on the labels alone, and returns the scores as a function of the phenotypes.
    fn scorer<'a>(
        &'a self,
        job: Job,
        ranker: Ranker,
        labels: &'a [Option<bool>],
    ) -> Result<impl Fn(Job, MatRef<f64>) -> Scores + Sync + use<'a, 's>, Error> {
        let (networks, model, converged) = (&self.screen.networks, self.model, &self.converged);
        let crossfit = match ranker {
            Ranker::Crossfit => Some(Crossfit::new(job, &self.networks, labels)?),
            Ranker::Phenotype => Some(Crossfit::new(job, &self.no_networks, labels)?),
            Ranker::Em | Ranker::Degree => None,
        };
        Ok(move |job: Job, phenotypes: MatRef<f64>| {
            let degree = |gene| networks.iter().map(|network| network.neighbours(gene).len() as f64).sum();
            let fit = match crossfit.clone() {
                Some(crossfit) => crossfit.score(job, &Covariates::new(phenotypes))?,
                None if ranker == Ranker::Em => em::fit(job, networks, labels, phenotypes, model)?,
                None => return Ok((0..labels.len()).map(degree).collect()),
            };
            converged.fetch_and(fit.converged, Ordering::Relaxed);
            Ok(fit.scores)
        })
    }

    /// Each gene is tested in its own fold. Folds' scores are on scales of their own, so their ranks are pooled.
    fn cross_validate(
        &self,
        job: Job,
        ranker: Ranker,
        fold_of: &[usize],
        phenotypes: MatRef<f64>,
    ) -> Result<(Performance, Vec<Overlap>), Error> {
        job.begin("cross-validating", self.options.folds);
        let truth = &self.screen.labels;
        let test = |fold: usize| {
            let is_seen = |gene: usize, hit: bool| fold_of[gene] != fold && (hit || self.both_classes);
            let labels = (0..truth.len()).map(|gene| truth[gene].filter(|&hit| is_seen(gene, hit))).collect_vec();
            let scores = self.scorer(job, ranker, &labels)?(job.task(fold), phenotypes)?;
            job.advance()?;

            let candidates = labels.iter().positions(Option::is_none).collect_vec();
            let ranks = metrics::rank_ranges(&candidates.iter().map(|&gene| scores[gene]).collect_vec());
            let standing = |(first, last): (usize, usize)| -((first + last - 1) as f64) / candidates.len() as f64;
            // Degree is the same in every fold, and ranking it again would only break its ties.
            let pooled = |gene: usize, ranks| if ranker == Ranker::Degree { scores[gene] } else { standing(ranks) };
            let is_tested = |gene: usize| fold_of[gene] == fold && (truth[gene].is_some() || !self.both_classes);
            let tested = candidates.iter().zip(ranks).filter(|(gene, _)| is_tested(**gene));
            let tested = tested.map(|(&gene, ranks)| (pooled(gene, ranks), truth[gene] == Some(true))).collect_vec();
            let ranked = candidates.iter().map(|&gene| (scores[gene], truth[gene] == Some(true)));
            Ok((tested, overlap(ranker, fold, ranked, self.options.depth)))
        };
        let folds: Vec<_> = (0..self.options.folds).into_par_iter().map(test).collect::<Result<_, Error>>()?;
        let (tested, overlaps): (Vec<_>, Vec<_>) = folds.into_iter().unzip();
        let tested = tested.concat();
        let chance = tested.iter().filter(|gene| gene.1).count() as f64 / tested.len() as f64;
        let (auroc, average_precision) = auroc_and_average_precision(tested);
        Ok((Performance { method: ranker, auroc, average_precision, chance }, overlaps.concat()))
    }

    fn stability(&self, job: Job, ranker: Ranker, phenotypes: MatRef<f64>) -> Result<Stability, Error> {
        job.begin("subsampling the phenotypes", self.options.subsamples);
        let labels = &self.screen.labels;
        let scorer = self.scorer(job, ranker, labels)?;
        let rank = |subsample: usize| {
            let task = job.task(self.options.folds + subsample);
            let scores = scorer(task, thinned(task, phenotypes).as_ref())?;
            job.advance()?;
            Ok(metrics::rank_ranges(&labels.iter().positions(Option::is_none).map(|gene| scores[gene]).collect_vec()))
        };
        let rankings: Vec<_> = (0..self.options.subsamples).into_par_iter().map(rank).collect::<Result<_, Error>>()?;
        let pairs = rankings.iter().array_combinations().collect_vec();
        let mean = |measure: &dyn Fn(&[_], &[_]) -> f64| {
            pairs.iter().map(|&[a, b]: &[&Vec<_>; 2]| measure(a, b)).sum::<f64>() / pairs.len() as f64
        };
        Ok(Stability {
            method: ranker,
            spearman: mean(&metrics::spearman),
            rank_biased_overlap: mean(&|a, b| metrics::rank_biased_overlap(a, b, self.options.depth, PERSISTENCE)),
        })
    }
}

fn overlap(
    method: Ranker,
    fold: usize,
    genes: impl Iterator<Item = (f64, bool)> + Clone,
    depth: usize,
) -> Vec<Overlap> {
    let hits = genes.clone().filter(|gene| gene.1).count() as f64;
    let (overlaps, p_values): (Vec<_>, Vec<_>) = metrics::running_overlap(genes, depth).into_iter().unzip();
    let rows = itertools::izip!(1.., overlaps, &p_values, metrics::q_values(&p_values));
    let row = |(rank, overlap, &p_value, q_value)| Overlap {
        method,
        fold: fold + 1,
        rank,
        overlap,
        share: overlap / hits,
        p_value,
        q_value,
    };
    rows.map(row).collect()
}

/// The phenotypes with a random fifth of the measured genes made missing.
fn thinned(job: Job, phenotypes: MatRef<f64>) -> Mat<f64> {
    let mut measured = phenotypes.row_iter().positions(|row| row.iter().any(|value| !value.is_nan())).collect_vec();
    measured.shuffle(&mut job.random());
    let mut thinned = phenotypes.to_owned();
    let kept = (SUBSAMPLE * measured.len() as f64).ceil() as usize;
    measured[kept..].iter().for_each(|&gene| thinned.row_mut(gene).fill(f64::NAN));
    thinned
}

impl EvaluateOptions {
    fn check(&self, positives: usize) -> Result<(), Error> {
        BadOption::unless(
            (2..=positives.max(2)).contains(&self.folds),
            "folds",
            self.folds,
            "from 2 to the number of known hits",
        )?;
        BadOption::unless(self.depth > 0, "depth", self.depth, "at least 1")?;
        BadOption::unless(
            matches!(self.subsamples, 0 | 2..=1000),
            "subsamples",
            self.subsamples,
            "0, or from 2 to 1000",
        )?;
        if self.fewest_in_training(positives) < MIN_CLASS {
            return Err(Error::TooFewToEvaluate { positives, folds: self.folds, least: MIN_CLASS });
        }
        Ok(())
    }

    fn fewest_in_training(&self, class: usize) -> usize {
        class - class.div_ceil(self.folds)
    }
}
