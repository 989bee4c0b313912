//! The phenotypes as features.

use faer::MatRef;
use rayon::prelude::*;

use crate::fit::Source;
use crate::regression::{Feature, Penalty, Regression, spread};
use crate::scale::Scale;

/// Often only some hits show a phenotype, and strongly, so each tail may steepen the slope from here on.
const TAIL_START: f32 = 1.0;
/// Screens tend to measure the genes that were expected to matter.
const UNMEASURED: Penalty = Penalty::signed(1.0);
/// Values grow only logarithmically past this many standard deviations, and not at all past the cap.
const SOFT_LIMIT: f64 = 2.0;
const CAP: f64 = 100.0;

/// The phenotypes, made ready for any number of fits.
pub(crate) struct Covariates {
    /// The standardised values of each column that varies, with 0 where missing.
    columns: Vec<(usize, Vec<f32>)>,
    /// The share of those columns that each gene lacks.
    missing: Vec<f32>,
    count: usize,
}

impl Covariates {
    pub(crate) fn new(phenotypes: MatRef<f64>) -> Self {
        let standardised = |column| {
            let scale = Scale::of(phenotypes.col(column).iter().copied())?;
            let score = |value| ((scale.z_score(value).clamp(-CAP, CAP) / SOFT_LIMIT).asinh() * SOFT_LIMIT) as f32;
            Some((column, phenotypes.col(column).iter().map(|&x| if x.is_nan() { 0.0 } else { score(x) }).collect()))
        };
        let columns: Vec<_> = (0..phenotypes.ncols()).into_par_iter().filter_map(standardised).collect();
        let mut missing = vec![0.0; phenotypes.nrows()];
        for (column, _) in &columns {
            let values = missing.iter_mut().zip(phenotypes.col(*column).iter());
            values.for_each(|(missing, value)| *missing += f32::from(value.is_nan()) / columns.len() as f32);
        }
        Self { columns, missing, count: phenotypes.ncols() }
    }

    /// A slope and two tails for each column, and being unmeasured.
    pub(super) fn features(&self) -> impl Iterator<Item = Feature> {
        // Many columns share one budget of prior variance; otherwise they would overfit, and overstate probabilities.
        let ridge = self.columns.len().max(3) as f64;
        let of_column = move |(column, scores): &(usize, Vec<f32>)| {
            let tail = |sign: f32| scores.iter().map(|z| (sign * z - TAIL_START).max(0.0)).collect();
            let steeper = Penalty::positive(1.5 * ridge);
            [(steeper, tail(1.0)), (steeper, tail(-1.0)), (Penalty::signed(ridge), scores.clone())]
                .map(|(penalty, values)| Feature::fixed(Source::Phenotype(*column), penalty, values))
        };
        let unmeasured =
            (!self.columns.is_empty()).then(|| Feature::fixed(Source::Phenotypes, UNMEASURED, self.missing.clone()));
        unmeasured.into_iter().chain(self.columns.iter().flat_map(of_column))
    }

    /// The standard deviation of each column's part. Its sign is the side on which the known hits lie, since the signs
    /// of the weights say little where columns are alike.
    pub(super) fn effects(&self, model: &Regression, labels: &[Option<bool>]) -> Vec<f64> {
        let effect = |(column, scores): &(usize, Vec<f32>)| {
            let mean = |is_hit| {
                let class = scores.iter().zip(labels).filter(|(_, label)| (**label == Some(true)) == is_hit);
                class.clone().map(|(&z, _)| f64::from(z)).sum::<f64>() / class.count() as f64
            };
            (
                *column,
                spread(&model.part(|source| source == Source::Phenotype(*column))).copysign(mean(true) - mean(false)),
            )
        };
        let mut effects = vec![0.0; self.count];
        self.columns.par_iter().map(effect).collect::<Vec<_>>().into_iter().for_each(|(at, it)| effects[at] = it);
        effects
    }
}
