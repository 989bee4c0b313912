//! The phenotypes as z-scores: each column, and all of them pooled.

use faer::{ColRef, MatRef};
use itertools::{Itertools, izip};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::scale::{Scale, quantile};

/// One z-score for each gene, with NaN where missing.
pub(super) type View = Vec<f64>;

/// Each column that varies, and first their pool if there are several. `controls`, if any, set the scales.
///
/// With `may_turn`, a column that runs against the others is turned round.
pub(super) fn views(phenotypes: MatRef<f64>, controls: &[usize], may_turn: bool) -> Vec<View> {
    let column = |column| standardised(symmetric(phenotypes.col(column)), controls);
    let mut views: Vec<View> = (0..phenotypes.ncols()).into_par_iter().filter_map(column).collect();
    if views.len() > 1 {
        let mut loadings = leading_loadings(&views);
        for (view, loading) in views.iter_mut().zip(&mut loadings).filter(|(_, loading)| **loading < 0.0) {
            if may_turn {
                view.iter_mut().for_each(|z| *z = -*z);
            }
            *loading = if may_turn { -*loading } else { 0.0 };
        }
        views.splice(..0, standardised(pooled(&views, &loadings), controls));
    }
    views
}

fn standardised(values: Vec<f64>, controls: &[usize]) -> Option<View> {
    let scale = if controls.is_empty() {
        Scale::of(values.iter().copied())
    } else {
        Scale::of(controls.iter().map(|&gene| values[gene]))
    }?;
    Some(values.into_iter().map(|value| scale.z_score(value)).collect())
}

/// Takes a phenotype that has a bound to a scale without one, on which noise is as large upwards as downwards: shares
/// and p-values by the normal quantile, and ratios and counts by the power that evens their deciles.
fn symmetric(values: ColRef<f64>) -> Vec<f64> {
    let mut measured = values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
    let (least, most) = measured.iter().fold((f64::INFINITY, 0.0), |(least, most), &x| (x.min(least), x.max(most)));
    // A value at a bound lies half way to the nearest one that is not.
    let gap = |distance: fn(f64) -> f64| {
        measured.iter().map(|&x| distance(x)).filter(|&it| it > 0.0).fold(1.0, f64::min) / 2.0
    };
    let (floor, ceiling) = (gap(|x| x), 1.0 - gap(|x| 1.0 - x).max(1e-16));
    let transform: Box<dyn Fn(f64) -> f64> = if least < 0.0 {
        Box::new(|x| x)
    } else if most <= 1.0 {
        Box::new(|x| Normal::standard().inverse_cdf(x.clamp(floor, ceiling)))
    } else {
        let deciles = [0.1, 0.5, 0.9].map(|share| quantile(&mut measured, share).unwrap_or(1.0).max(floor));
        let raised = move |x: f64, power: f64| ((x.max(floor) / deciles[1]).ln() * power).exp_m1() / power;
        let skew = |power: &f64| {
            ((raised(deciles[2], *power) + raised(deciles[0], *power))
                / (raised(deciles[2], *power) - raised(deciles[0], *power)))
            .abs()
        };
        let powers = (0..=20).rev().map(|step| (f64::from(step) / 20.0).max(1e-6));
        let power = powers.min_by(|a, b| skew(a).total_cmp(&skew(b))).unwrap_or(1.0);
        Box::new(move |x| raised(x, power))
    };
    values.iter().map(|&x| if x.is_nan() { x } else { transform(x) }).collect()
}

/// The direction in which the columns vary most together, by power iteration. Outliers are clipped, and gaps are 0.
fn leading_loadings(views: &[View]) -> Vec<f64> {
    let clipped = |z: f64| if z.is_nan() { 0.0 } else { z.clamp(-4.0, 4.0) };
    // The start is uneven, so that two columns that mirror each other do not cancel.
    let mut loadings = (0..views.len()).map(|column| if column == 0 { 2.0 } else { 1.0 }).collect_vec();
    for _ in 0..12 {
        let mut scores = vec![0.0; views[0].len()];
        for (view, loading) in views.iter().zip(&loadings) {
            scores.iter_mut().zip(view).for_each(|(score, &z)| *score += loading * clipped(z));
        }
        loadings =
            views.par_iter().map(|view| izip!(view, &scores).map(|(&z, score)| clipped(z) * score).sum()).collect();
        let norm = loadings.iter().map(|it| it * it).sum::<f64>().sqrt().copysign(loadings.iter().sum());
        loadings.iter_mut().for_each(|loading| *loading /= norm);
    }
    loadings
}

fn pooled(views: &[View], loadings: &[f64]) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); views[0].len()];
    for (view, loading) in views.iter().zip(loadings) {
        let measured = sums.iter_mut().zip(view).filter(|(_, z)| !z.is_nan());
        measured.for_each(|(sum, z)| *sum = (sum.0 + loading * z, sum.1 + loading * loading));
    }
    sums.into_iter().map(|(sum, variance)| sum / f64::sqrt(variance)).collect()
}
