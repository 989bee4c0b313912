//! Twins, and their one response.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::columns::leading_eigenvector;
use super::posterior::{Listed, State};
use super::response::{Response, Scale};
use super::tuning::TUNING;

/// Sets of units in which each two form a group with more than this `chance`. The surest pairs are served first.
pub(super) fn twins(units: usize, pairs: &Listed, chance: f64) -> Vec<Vec<usize>> {
    let is_twin =
        |a: usize, b: usize| pairs.get(&(a.min(b), a.max(b))).is_some_and(|pair| pair.chance(State::Group) > chance);
    let likely = pairs.iter().filter(|&(&(a, b), _)| is_twin(a, b));
    let (mut sets, mut set_of) = ((0..units).map(|unit| vec![unit]).collect_vec(), (0..units).collect_vec());
    for (&(a, b), _) in likely.sorted_by(|x, y| y.1.chance(State::Group).total_cmp(&x.1.chance(State::Group))) {
        let (into, from) = (set_of[a], set_of[b]);
        if into != from && sets[into].iter().all(|&a| sets[from].iter().all(|&b| is_twin(a, b))) {
            let moved = std::mem::take(&mut sets[from]);
            moved.iter().for_each(|&unit| set_of[unit] = into);
            sets[into].extend(moved);
        }
    }
    sets.into_iter().filter(|set| set.len() > 1).map(|set| set.into_iter().sorted().collect()).collect()
}

/// The weighted mean of the `members`, and each one's slope on it. An effect that only one member has is off-target,
/// and is left out.
pub(super) fn pool(members: &[&Response], general: &FixedBitSet) -> (Response, Vec<f32>) {
    let rows = members[0].values.len();
    let signals = members.iter().map(|it| (0..rows).map(|row| it.signal(row)).collect_vec()).collect_vec();
    let products = signals.iter().cartesian_product(&signals).map(|(a, b)| super::columns::dot(a, b));
    let slopes = leading_eigenvector(&products.collect_vec()).1;

    let mean = |row: usize| {
        let terms = || members.iter().zip(&slopes).map(|(it, &slope)| (slope, it.values[row], 1.0 / it.variances[row]));
        let (sum, precision) = terms().fold((0.0, 0.0), |(s, p), (k, x, w)| (s + k * w * x, p + k * k * w));
        let kept = |(slope, value, weight): (f32, f32, f32)| {
            let others = precision - slope * slope * weight;
            let by_others = (sum - slope * weight * value) / others;
            let (expected, is_quiet) = (slope * by_others, by_others * by_others * others < 4.0);
            let variance = 1.0 / weight + slope * slope / others + (TUNING.scatter as f32 * expected).powi(2);
            let is_stray = others > 1e-6 && is_quiet && (value - expected).powi(2) > 9.0 * variance;
            slope * weight * if is_stray && value.abs() > 2.0 * expected.abs() { expected } else { value }
        };
        if precision > 0.0 {
            (terms().map(kept).sum::<f32>() / precision, 1.0 / precision)
        } else {
            (0.0, f32::INFINITY)
        }
    };
    let (values, variances) = (0..rows).map(mean).unzip();
    let scale = if members.iter().any(|it| it.scale == Scale::Given) { Scale::Given } else { Scale::FromQuietRows };
    let mut pooled = Response::fit(values, variances, scale, general);
    let noise: f32 = members.iter().zip(&slopes).map(|(it, slope)| slope * slope * (1.0 - it.dense)).sum();
    pooled.dense = (1.0 - noise / pooled.unit.powi(2)).clamp(0.0, 0.95);
    (pooled, slopes)
}
