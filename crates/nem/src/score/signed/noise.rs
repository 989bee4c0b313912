//! From the values as they were given to responses whose noise is alike in every row and apart in every column.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use perturbine_runtime::Job;
use rayon::prelude::*;

use super::columns::{gram, leading_eigenvector};
use super::response::{Response, Scale};
use crate::{Data, Effects, Error};

/// A list of significant fold changes is taken to begin this many standard errors from 0.
const SIGNIFICANT: f32 = 3.0;
/// Shared controls make at most this share of a column's noise: they are seldom much fewer than the perturbed samples.
const MOST_SHARED: f32 = 0.7;
/// Less than this cannot be told from a faint common response, and is within what the comparisons allow for.
const LEAST_SHARED: f32 = 0.1;

/// The genes, weakest first, and their responses.
pub(super) fn standardise(job: Job, effects: &Effects) -> Result<(Vec<usize>, Vec<Response>), Error> {
    let fit = |gene: usize| job.check().map(|()| response(effects, gene));
    let responses: Vec<_> = (0..effects.genes().len()).into_par_iter().map(fit).collect::<Result<_, _>>()?;
    let by_strength = responses.into_iter().enumerate().sorted_by(|a, b| a.1.energy().total_cmp(&b.1.energy()));
    let (genes, mut responses): (Vec<_>, Vec<_>) = by_strength.unzip();
    if effects.data() == Data::LogFoldChanges {
        responses = even_out_rows(responses);
    }
    let loadings = match &effects.shared_noise[..] {
        [] => estimate_loadings(job, &responses)?,
        shares => Some(genes.iter().map(|&gene| shares[gene].clamp(1e-4, 0.99).sqrt()).collect()),
    };
    Ok((genes, loadings.iter().fold(responses, |responses, loadings| remove_shared_noise(responses, loadings))))
}

/// A gene's own transcript is no effect. Where most values are exactly 0, only the significant ones were kept, and a 0
/// says no more than that the value was below the smallest of them.
fn response(effects: &Effects, gene: usize) -> Response {
    let is_own = |row: usize| effects.effects()[row] == effects.genes()[gene];
    let cell = |row: usize| Some(effects.estimate(row, gene)).filter(|cell| cell.replicates > 0.0 && !is_own(row));
    let cells = (0..effects.effects().len()).map(cell).collect_vec();
    let most = cells.iter().flatten().map(|cell| cell.replicates).fold(1.0, f32::max);
    let mut values = cells.iter().map(|cell| cell.map_or(0.0, |cell| cell.mean * most.sqrt())).collect_vec();
    let mut variances =
        cells.iter().map(|cell| cell.map_or(f32::INFINITY, |cell| most / cell.replicates)).collect_vec();

    let mut sizes = values.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect_vec();
    let (listed, is_censored) = (sizes.len(), 2 * sizes.len() < cells.iter().flatten().count());
    let mut quantile = |share: usize| *sizes.select_nth_unstable_by(listed * share / 100, f32::total_cmp).1;
    // Normal noise has its tenth percentile at 0.19 of its median size.
    if listed == 0 || !is_censored && quantile(10) < 0.45 * quantile(50) {
        return Response::fit(values, variances, Scale::FromQuietRows, &FixedBitSet::new());
    }
    let unit = if effects.data() == Data::ZScores { 1.0 } else { quantile(5) / SIGNIFICANT };
    let bound = (quantile(0) / unit).min(2.0 * SIGNIFICANT);
    for (value, variance) in values.iter_mut().zip(&mut variances) {
        *variance *= if *value == 0.0 { 1.0 + bound * bound / 2.0 } else { 1.0 };
        *value /= unit;
    }
    Response::fit(values, variances, Scale::Given, &FixedBitSet::new())
}

/// Fold changes of weakly expressed genes are the noisier, and their noise would pass for effects. A row's noise shows in
/// those of its values that are no effects, so the two are estimated in turn. Each row's estimate is drawn towards the
/// common one by as much as the rows' spread is due to chance, which is much when there are few perturbations.
fn even_out_rows(mut responses: Vec<Response>) -> Vec<Response> {
    let mut logs = vec![0.0; responses[0].values.len()];
    for _ in 0..3 {
        // The log of a row's variance as it was given, and that estimate's own variance.
        let estimate = |(row, log): (usize, &f32)| {
            let quiet = responses.iter().filter(|it| it.scale == Scale::FromQuietRows && it.values[row] != 0.0);
            let (count, squares) = quiet.fold((0.0, 0.0), |(count, squares), it| {
                (count + it.core[row] / it.values[row], squares + it.core[row] * it.values[row] / it.variances[row])
            });
            (count > 1.0).then(|| (log + (squares / count).ln() + 1.0 / count, 2.0 / (count - 0.8)))
        };
        let estimates: Vec<_> = logs.par_iter().enumerate().map(estimate).collect();
        let mean = |term: &dyn Fn(f32, f32) -> f32| {
            estimates.iter().flatten().map(|&(log, error)| term(log, error)).sum::<f32>()
                / estimates.iter().flatten().count().max(1) as f32
        };
        let common = mean(&|log, _| log);
        let spread = mean(&|log, error| (log - common).powi(2) - error).max(0.0);
        let moderated =
            |it: &Option<(f32, f32)>| it.map_or(0.0, |(log, error)| (log - common) * spread / (spread + error));
        let factors = logs
            .iter_mut()
            .zip(&estimates)
            .map(|(log, it)| ((std::mem::replace(log, moderated(it)) - *log) / 2.0).exp());
        let factors = factors.collect_vec();
        responses = adjust(responses, |_, row, value| value * factors[row]);
    }
    responses
}

/// Columns that were set against the same controls share those controls' noise d: a core is l·d + √(1 − l²)·ε. The
/// correlation l·l′ is what nearly all pairs have, so it shows in the lower quartile of a column's correlations.
fn estimate_loadings(job: Job, responses: &[Response]) -> Result<Option<Vec<f32>>, Error> {
    let (count, correlations) = (responses.len(), core_correlations(job, responses)?);
    let signs = leading_eigenvector(&correlations).1.into_iter().map(f32::signum).collect_vec();
    let quartile = |a: usize| {
        let mut others =
            (0..count).filter(|&b| b != a).map(|b| signs[a] * signs[b] * correlations[a * count + b]).collect_vec();
        if count < 2 { 0.0 } else { others.select_nth_unstable_by((count - 2) / 4, f32::total_cmp).1.max(0.0) }
    };
    let quartiles: Vec<_> = (0..count).into_par_iter().map(quartile).collect();
    let typical = (quartiles.iter().sum::<f32>() / count as f32).sqrt();
    let loadings = quartiles.iter().zip(signs).map(|(q, sign)| sign * (q / typical).min(MOST_SHARED.sqrt()));
    Ok((typical * typical >= LEAST_SHARED).then(|| loadings.collect()))
}

/// Taking out just under the best estimate of d leaves the cores uncorrelated.
fn remove_shared_noise(responses: Vec<Response>, loadings: &[f32]) -> Vec<Response> {
    let rows = responses[0].values.len();
    // A column that responds strongly has a response in its core too, so it says less of the controls.
    let weight = |(l, response): (&f32, &Response)| l / (1.0 - l * l + 3.0 * response.energy() as f32 / rows as f32);
    let weights = loadings.iter().zip(&responses).map(weight).collect_vec();
    let precision: f32 = weights.iter().zip(loadings).map(|(weight, loading)| weight * loading).sum();
    let (factor, mut shared) = ((1.0 - (1.0 + precision).sqrt().recip()) / precision, vec![0.0; rows]);
    for (response, weight) in responses.iter().zip(weights) {
        shared.iter_mut().zip(&response.core).for_each(|(sum, core)| *sum += factor * weight * core);
    }
    adjust(responses, |column, row, value| value - loadings[column] * shared[row])
}

/// Whatever a core has in common with another, once shared noise is gone, is response.
pub(super) fn measure_dense_signal(job: Job, responses: &mut [Response]) -> Result<(), Error> {
    let (correlations, count) = (core_correlations(job, responses)?, responses.len());
    for (a, response) in responses.iter_mut().enumerate() {
        let best = (0..count).filter(|&b| b != a).map(|b| correlations[a * count + b].abs()).fold(0.0, f32::max);
        let by_chance = (2.0 * (count as f32).ln() / response.values.len() as f32).sqrt();
        response.dense = (best - by_chance).clamp(0.0, 0.95);
    }
    Ok(())
}

fn core_correlations(job: Job, responses: &[Response]) -> Result<Vec<f32>, Error> {
    gram(job, (responses[0].values.len(), responses.len()), |column, row| responses[column].unit_core(row))
}

/// Changes each value that was given, by its column and row, and fits again.
fn adjust(responses: Vec<Response>, change: impl Fn(usize, usize, f32) -> f32 + Sync) -> Vec<Response> {
    let adjusted = |(column, mut response): (usize, Response)| {
        for (row, value) in response.values.iter_mut().enumerate().filter(|(_, value)| **value != 0.0) {
            *value = change(column, row, *value);
        }
        response.refit(&FixedBitSet::new())
    };
    responses.into_par_iter().enumerate().map(adjusted).collect()
}
