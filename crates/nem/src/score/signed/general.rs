//! The response that the most perturbations have in common, such as stress or slow growth.
//!
//! It may be a gene's own program or no perturbed gene's, and the data seldom says which. So it is never taken out.
//! Its rows get a slope of their own, and what a pair has besides decides its relation and sign.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use perturbine_runtime::Job;
use rayon::prelude::*;

use super::columns::{dot, gram, leading_direction, leading_eigenvector};
use super::response::Response;
use super::tuning::TUNING;
use crate::Error;

/// From −1 to 1, so that the rows that many perturbations show outweigh those that a few show strongly.
fn bounded(value: f32) -> f32 {
    (value / 3.0).clamp(-1.0, 1.0)
}

/// The rows whose pattern over the perturbations is the commonest one, or none if that pattern is a narrow one.
pub(super) fn find(responses: &[Response]) -> FixedBitSet {
    let rows = responses[0].values.len();
    let mut lengths = vec![0.0; rows];
    for response in responses {
        lengths.iter_mut().zip(&response.values).for_each(|(sum, &value)| *sum += bounded(value).powi(2));
    }
    let (mut loadings, mut members) = (leading_pattern(responses), Vec::new());
    for _ in 0..5 {
        let mut scores = vec![0.0; rows];
        for (response, loading) in responses.iter().zip(&loadings) {
            scores.iter_mut().zip(&response.values).for_each(|(sum, &value)| *sum += loading * bounded(value));
        }
        let fits = |&row: &usize| scores[row].abs() > (TUNING.general_cosine * lengths[row].sqrt()).max(1.0);
        members = (0..rows).filter(fits).collect();
        let loading =
            |response: &Response| members.iter().map(|&row| scores[row].signum() * bounded(response.values[row])).sum();
        loadings = responses.par_iter().map(loading).collect();
        let length = dot(&loadings, &loadings).sqrt().max(f32::MIN_POSITIVE);
        loadings.iter_mut().for_each(|loading| *loading /= length);
    }
    members.into_iter().filter(|_| is_broad(&loadings, 1.0)).collect()
}

/// Whether a unit vector is spread over `times` as many perturbations as a general response must be.
fn is_broad(loadings: &[f32], times: f32) -> bool {
    loadings.iter().map(|loading| loading.powi(4)).sum::<f32>() * times * TUNING.general_breadth <= 1.0
}

/// The first principal direction of the bounded effects.
fn leading_pattern(responses: &[Response]) -> Vec<f32> {
    let effects =
        |response: &Response| response.effects.iter().map(|it| (it.row, bounded(it.chance * it.size))).collect_vec();
    let columns = responses.iter().map(effects).collect_vec();
    let multiply = |loadings: &[f32]| {
        let mut scores = vec![0.0; responses[0].values.len()];
        for (column, loading) in columns.iter().zip(loadings) {
            column.iter().for_each(|&(row, value)| scores[row] += loading * value);
        }
        columns.iter().map(|column| column.iter().map(|&(row, value)| scores[row] * value).sum()).collect()
    };
    // Starting from one column, unlike from all, treats a column and its negative alike.
    let broadest = columns.iter().position_max_by_key(|column| column.len());
    leading_direction((0..columns.len()).map(|column| f32::from(Some(column) == broadest)).collect(), multiply).1
}

/// The size of the correlation of each two responses, row by row. The first principal direction is left out if it is
/// a general one.
pub(super) fn likeness(job: Job, responses: &[Response]) -> Result<Vec<f32>, Error> {
    let count = responses.len();
    let mut products =
        gram(job, (responses[0].values.len(), count), |at, row| responses[at].values[row] / responses[at].length)?;
    let (variance, direction) = leading_eigenvector(&products);
    let variance = if is_broad(&direction, 3.0) { variance } else { 0.0 };
    let left = direction.iter().map(|loading| (1.0 - variance * loading * loading).max(0.1).sqrt()).collect_vec();
    for (a, row) in products.chunks_mut(count).enumerate() {
        for (b, product) in row.iter_mut().enumerate() {
            *product = (*product - variance * direction[a] * direction[b]).abs() / (left[a] * left[b]);
        }
    }
    Ok(products)
}
