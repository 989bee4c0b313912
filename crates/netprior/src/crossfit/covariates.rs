//! The phenotypes as features.

use faer::{ColRef, MatRef};
use itertools::Itertools;
use perturbine_runtime::Job;
use rayon::prelude::*;

use super::folds::Folds;
use super::logistic::Penalty;
use super::regression::{Feature, Regression, Source};
use crate::Error;

/// Often only some hits show a phenotype, and strongly, so each tail may steepen the slope from here on.
const TAIL_START: f32 = 1.5;
/// Screens tend to measure the genes that were expected to matter.
const UNMEASURED: Penalty = Penalty::signed(1.0);
/// Values grow only logarithmically past this many standard deviations, and not at all past the cap.
const SOFT_LIMIT: f64 = 2.0;
const CAP: f64 = 100.0;

/// The regression on the phenotypes alone, fitted. Constant and all-missing columns give no feature.
pub(super) fn regress<'a>(job: Job, folds: &'a Folds, phenotypes: MatRef<f64>) -> Result<Regression<'a>, Error> {
    let columns = (0..phenotypes.ncols()).into_par_iter().filter_map(|j| Some((j, robust_scores(phenotypes.col(j))?)));
    let columns: Vec<(usize, Vec<f32>)> = columns.collect();
    let missing =
        |gene| columns.iter().filter(|(j, _)| phenotypes[(gene, *j)].is_nan()).count() as f32 / columns.len() as f32;

    let mut model = Regression::new(folds);
    if !columns.is_empty() {
        model.extend([Feature::fixed(Source::Phenotypes, UNMEASURED, (0..phenotypes.nrows()).map(missing).collect())]);
        // Many columns share one budget of prior variance; otherwise they would overfit, and overstate probabilities.
        let ridge = columns.len().max(3) as f64;
        let (slope, steeper) = (Penalty::signed(ridge), Penalty::positive(1.5 * ridge, 0.0));
        for (column, scores) in columns {
            let tail = |sign: f32| scores.iter().map(|z| (sign * z - TAIL_START).max(0.0)).collect();
            let tails = [1.0, -1.0].map(|sign| Feature::fixed(Source::Phenotype(column), steeper, tail(sign)));
            model.extend(tails.into_iter().chain([Feature::fixed(Source::Phenotype(column), slope, scores)]));
        }
        model.fit(job)?;
    }
    Ok(model)
}

/// Standardises about the median, so that no outlier sets the scale. A missing value becomes 0.
fn robust_scores(values: ColRef<f64>) -> Option<Vec<f32>> {
    let quantile = |values: &mut [f64], share: f64| {
        let place = (values.len().checked_sub(1)?) as f64 * share;
        let [low, high] =
            [place.floor(), place.ceil()].map(|at| *values.select_nth_unstable_by(at as usize, f64::total_cmp).1);
        Some(low / 2.0 + high / 2.0)
    };
    let mut measured = values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
    let median = quantile(&mut measured, 0.5)?;
    // Values at the median are left out, so that a column that is mostly zeros still has a scale.
    let mut distances =
        measured.iter().map(|value| (value - median).abs()).filter(|&distance| distance > 0.0).collect_vec();
    let spread = quantile(&mut distances, 0.68)?.clamp(f64::MIN_POSITIVE, f64::MAX);
    let score = |value: f64| (((value - median) / spread).clamp(-CAP, CAP) / SOFT_LIMIT).asinh() * SOFT_LIMIT;
    Some(values.iter().map(|&value| if value.is_nan() { 0.0 } else { score(value) as f32 }).collect())
}
