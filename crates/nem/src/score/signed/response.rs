//! One column as a normal core plus sparse effects.
//!
//! In units of the core, a value is N(0, 1) with probability w₀, and N(0, 1 + σₖ²) with probability wₖ. The unit and
//! the weights are fitted by expectation maximisation, on narrow bins so that a round costs the same for any length.

use std::array::from_fn;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::columns::dot;
use super::tuning::TUNING;

/// σₖ. The first stands for no effect.
const SIZES: [f64; 6] = [0.0, 2.0, 4.0, 8.0, 16.0, 32.0];
/// Pseudo-observations of each size.
const PSEUDOCOUNTS: Weights = [10.0, 0.2, 0.2, 0.1, 0.02, 0.01];
/// Where a fit starts.
const MOSTLY_QUIET: Weights = [0.9, 0.04, 0.03, 0.02, 0.007, 0.003];
const MOSTLY_EFFECTS: Weights = [0.4, 0.02, 0.1, 0.2, 0.2, 0.08];
/// A row that is less likely than this to be an effect is left to the core.
const LEAST_CHANCE: f32 = 0.15;

type Weights = [f64; SIZES.len()];

/// Whether a column's unit is still to be found.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    FromQuietRows,
    /// The column has no quiet rows to show it, so the values are taken to be in it already.
    Given,
}

pub(super) struct Response {
    /// In units of the core. A missing one is 0.
    pub(super) values: Vec<f32>,
    /// Each value's noise, where a typical one's is 1. A missing one's is infinite, and that of a 0 that stands for
    /// any size below b is 1 + b² / 2.
    pub(super) variances: Vec<f32>,
    /// The values less their expected effects.
    pub(super) core: Vec<f32>,
    /// The likely effects, largest first.
    pub(super) effects: Vec<Effect>,
    /// The share of the core's variance that is response, not noise.
    pub(super) dense: f32,
    /// What the values were divided by.
    pub(super) unit: f32,
    pub(super) scale: Scale,
    mixture: Mixture,
    /// The expected sum of squares of the effects.
    sparse_energy: f64,
    /// The length of the core, or what it would be if the quiet rows had been given.
    core_length: f32,
    /// The length of the values.
    pub(super) length: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub(super) row: usize,
    pub(super) chance: f32,
    /// The posterior mean and variance of its size, if it is an effect.
    pub(super) size: f32,
    pub(super) variance: f32,
}

impl Effect {
    pub(super) fn energy(&self) -> f64 {
        f64::from(self.chance * (self.size * self.size + self.variance))
    }
}

impl Response {
    /// Effects are allowed to be commoner, or rarer, in the `general` rows.
    pub(super) fn fit(mut values: Vec<f32>, variances: Vec<f32>, scale: Scale, general: &FixedBitSet) -> Self {
        let measured = || values.iter().zip(&variances).filter(|(_, variance)| variance.is_finite());
        let (unit, mixture) = Mixture::fit(measured().map(|(x, variance)| x.abs() / variance.sqrt()).collect(), scale);
        values.iter_mut().for_each(|value| *value /= unit);

        let bins = values.iter().zip(&variances).map(|(x, variance)| bin(x.abs() / variance.sqrt())).collect_vec();
        let mut counts = [[0.0; BINS]; 2];
        for (row, &bin) in bins.iter().enumerate().filter(|(row, _)| variances[*row].is_finite()) {
            counts[usize::from(general[row])][bin] += 1.0;
        }
        let chances = counts.each_ref().map(|counts| mixture.chances(counts));
        let effect = |row: usize| {
            let Posterior { shrinkage, spread, .. } = mixture.posteriors[bins[row]];
            let (x, chance) = (values[row], chances[usize::from(general[row])][bins[row]]);
            Effect { row, chance, size: shrinkage * x, variance: shrinkage * variances[row] + spread * x * x }
        };
        let (mut core, mut effects, mut sparse_energy) = (values.clone(), Vec::new(), 0.0);
        for effect in (0..values.len()).filter(|&row| variances[row].is_finite() && values[row] != 0.0).map(effect) {
            core[effect.row] -= effect.chance * effect.size;
            sparse_energy += effect.energy();
            effects.extend((effect.chance > LEAST_CHANCE).then_some(effect));
        }
        effects.sort_by(|a, b| b.energy().total_cmp(&a.energy()));
        let length = dot(&values, &values).sqrt().max(1e-6);
        let core_length = dot(&core, &core).max(0.5 * values.len() as f32).sqrt();
        Self { values, variances, core, effects, dense: 0.0, unit, scale, mixture, sparse_energy, core_length, length }
    }

    /// After the values, or the general rows, have changed.
    pub(super) fn refit(self, general: &FixedBitSet) -> Self {
        let refitted = Self::fit(self.values, self.variances, self.scale, general);
        Self { unit: self.unit * refitted.unit, ..refitted }
    }

    /// The rows that more likely than not are effects.
    pub(super) fn shown(&self) -> FixedBitSet {
        let mut shown = FixedBitSet::with_capacity(self.values.len());
        shown.extend(self.effects.iter().filter(|effect| effect.chance > 0.5).map(|effect| effect.row));
        shown
    }

    /// Whether the effects are too clear to be noise.
    pub(super) fn is_clear(&self) -> bool {
        self.mixture.gain > TUNING.clear_response
    }

    /// For z-scores, whether even the core is clearly wider than their noise.
    pub(super) fn is_wide(&self) -> bool {
        self.unit > 1.2 + 3.0 / (self.values.len() as f32).sqrt()
    }

    /// The share of the rows that are effects.
    pub(super) fn rate(&self) -> f64 {
        1.0 - self.mixture.weights[0]
    }

    /// The geometric mean of the effects' σ.
    pub(super) fn typical_size(&self) -> f64 {
        let logs = self.mixture.weights.iter().zip(SIZES).skip(1).map(|(weight, size)| weight * size.ln());
        (logs.sum::<f64>() / self.rate()).exp()
    }

    /// The log likelihood ratio of an effect to none.
    pub(super) fn log_odds(&self, row: usize) -> f64 {
        let (x, variance) = (self.values[row], self.variances[row]);
        if variance.is_finite() { self.mixture.posteriors[bin(x.abs() / variance.sqrt())].ratio.ln() } else { 0.0 }
    }

    /// If a value was left out as too small, the size that it was below, and otherwise 0.
    pub(super) fn bound(&self, row: usize) -> f32 {
        let is_censored = self.scale == Scale::Given && self.values[row] == 0.0;
        if is_censored { (2.0 * (self.variances[row] - 1.0)).max(0.0).sqrt() } else { 0.0 }
    }

    /// The expected value without its noise.
    pub(super) fn signal(&self, row: usize) -> f32 {
        self.values[row] - (1.0 - self.dense) * self.core[row]
    }

    /// The expected sum of squares of the values without their noise.
    pub(super) fn energy(&self) -> f64 {
        1.0 + self.sparse_energy + f64::from(self.dense) * self.values.len() as f64
    }

    /// The core, at unit length.
    pub(super) fn unit_core(&self, row: usize) -> f32 {
        self.core[row] / self.core_length
    }

    pub(super) fn core_correlation(&self, other: &Self) -> f32 {
        dot(&self.core, &other.core) / (self.core_length * other.core_length)
    }

    /// The squared correlation of the whole columns, noise and all.
    pub(super) fn squared_cosine(&self, other: &Self) -> f64 {
        f64::from(dot(&self.values, &other.values) / (self.length * other.length)).powi(2)
    }

    /// The squared correlation over the rows where either has an effect and both have a value, less the noise, with its standard error.
    pub(super) fn agreement(&self, other: &Self) -> (f64, f64) {
        let mut rows = FixedBitSet::with_capacity(self.values.len());
        rows.extend(self.effects.iter().chain(&other.effects).filter(|it| it.chance > 0.5).map(|effect| effect.row));
        let (mut product, mut squares, mut noise) = (0.0, [1e-9; 2], [0.0; 2]);
        for row in rows.ones().filter(|&row| self.values[row] != 0.0 && other.values[row] != 0.0) {
            product += f64::from(self.values[row] * other.values[row]);
            for (side, response) in [self, other].into_iter().enumerate() {
                squares[side] += f64::from(response.values[row].powi(2));
                noise[side] += f64::from(response.variances[row]);
            }
        }
        let [a, b]: [f64; 2] = from_fn(|side| (squares[side] - noise[side]).max(0.3 * squares[side]));
        (product * product / (a * b), (1.0 / a + 1.0 / b).sqrt().min(0.3))
    }
}

/// Sixteen bins for each doubling, from 2⁻⁵ to 2⁹.
const BINS: usize = 224;
const FIRST_BIN: u32 = (127 - 5) << 4;

fn bin(size: f32) -> usize {
    ((size.to_bits() >> 19).saturating_sub(FIRST_BIN) as usize).min(BINS - 1)
}

fn middle(bin: usize) -> f64 {
    f32::from_bits((bin as u32 + FIRST_BIN) << 19 | 1 << 18).into()
}

struct Mixture {
    weights: Weights,
    /// Its log-likelihood less that of the best single normal.
    gain: f64,
    /// By bin.
    posteriors: Vec<Posterior>,
}

/// What a value's size says of its effect.
#[derive(Clone, Copy)]
struct Posterior {
    /// The likelihood ratio of an effect to none.
    ratio: f64,
    /// The mean and the variance, over the sizes, of the factor by which the value shrinks.
    shrinkage: f32,
    spread: f32,
}

impl Mixture {
    /// The unit of the core, and the mixture in that unit. A unit that suits the median is preferred, unless one that
    /// suits the smallest tenth does clearly better, as it does when most rows are effects.
    fn fit(mut sizes: Vec<f32>, scale: Scale) -> (f32, Self) {
        let count = sizes.len();
        let mut quantile = |share: usize| *sizes.select_nth_unstable_by(count * share / 100, f32::total_cmp).1;
        let (first_unit, lower) = match scale {
            Scale::FromQuietRows if count > 0 && quantile(50) > 0.0 => (quantile(50) / 0.6745, quantile(10) / 0.1257),
            _ => (1.0, 1.0),
        };
        let mut counts = [0.0; BINS];
        sizes.iter().for_each(|size| counts[bin(size / first_unit)] += 1.0);
        let bins =
            (0..BINS).filter(|&bin| counts[bin] > 0.0).map(|bin| (counts[bin], middle(bin).powi(2))).collect_vec();

        let (mut best, lower) = (maximise(&bins, 1.0, MOSTLY_QUIET, scale), f64::from(lower / first_unit));
        if (0.02..0.7).contains(&lower) {
            let other = maximise(&bins, (lower * MOSTLY_EFFECTS[0]).powi(2), MOSTLY_EFFECTS, scale);
            best = if other.2 > best.2 + 10.0 { other } else { best };
        }
        let (variance, weights, log_likelihood) = best;
        let plain = match scale {
            Scale::FromQuietRows => {
                bins.iter().map(|(count, square)| count * square).sum::<f64>() / count.max(1) as f64
            }
            Scale::Given => 1.0,
        };
        let gain = log_likelihood + bins.iter().map(|(count, x)| count * (x / plain + plain.ln()) / 2.0).sum::<f64>();
        let posteriors = (0..BINS).map(|bin| Posterior::of(&weights, middle(bin))).collect();
        (first_unit * variance.sqrt() as f32, Self { weights, gain, posteriors })
    }

    /// By bin, the chance of an effect among rows that have these `counts`, with a rate of their own.
    fn chances(&self, counts: &[f64; BINS]) -> [f32; BINS] {
        let chance = |rate: f64, bin: usize| 1.0 / (1.0 + (1.0 - rate) / (rate * self.posteriors[bin].ratio));
        let (overall, rows) = (1.0 - self.weights[0], counts.iter().sum::<f64>());
        let step = |rate: f64, _| {
            let effects: f64 =
                (0..BINS).filter(|&bin| counts[bin] > 0.0).map(|bin| counts[bin] * chance(rate, bin)).sum();
            (effects + PSEUDOCOUNTS[0] * overall) / (rows + PSEUDOCOUNTS[0])
        };
        let rate = (0..20).fold(overall, step);
        from_fn(|bin| chance(rate * TUNING.caution, bin) as f32)
    }
}

/// Each size's part of the density at a value whose square is `square`. Far out, the widest takes all.
fn densities(weights: &Weights, square: f64) -> Weights {
    from_fn(|k| {
        let variance = 1.0 + SIZES[k] * SIZES[k];
        weights[k] / variance.sqrt() * (-0.5 * square / variance).max(-200.0 + 10.0 * k as f64).exp()
    })
}

/// The core's variance, the weights and the log-likelihood, from bins of (count, square).
fn maximise(bins: &[(f64, f64)], mut variance: f64, mut weights: Weights, scale: Scale) -> (f64, Weights, f64) {
    let mut log_likelihood = f64::NEG_INFINITY;
    let rows: f64 = bins.iter().map(|bin| bin.0).sum();
    for _ in 0..60 {
        let (mut members, mut squares, mut total) = (PSEUDOCOUNTS, 0.0, -0.5 * rows * variance.ln());
        for &(count, square) in bins {
            let parts = densities(&weights, square / variance);
            let density: f64 = parts.iter().sum();
            for (k, part) in parts.into_iter().enumerate() {
                members[k] += count * part / density;
                squares += count * part / density * square / (1.0 + SIZES[k] * SIZES[k]);
            }
            total += count * density.ln();
        }
        weights = members.map(|count| count / members.iter().sum::<f64>());
        if scale == Scale::FromQuietRows && rows > 0.0 {
            variance = squares / rows;
        }
        if total - std::mem::replace(&mut log_likelihood, total) < 0.003 {
            break;
        }
    }
    (variance, weights, log_likelihood)
}

impl Posterior {
    fn of(weights: &Weights, size: f64) -> Self {
        let parts = densities(weights, size * size);
        let effect: f64 = parts[1..].iter().sum();
        let moment = |power: i32| {
            parts.iter().zip(SIZES).map(|(part, s)| part * (s * s / (1.0 + s * s)).powi(power)).sum::<f64>() / effect
        };
        Self {
            ratio: effect / (1.0 - weights[0]) / (parts[0] / weights[0]),
            shrinkage: moment(1) as f32,
            spread: (moment(2) - moment(1).powi(2)).max(0.0) as f32,
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use rand::SeedableRng;
    use rand_distr::{Distribution, StandardNormal};

    use super::*;

    fn fitted(effects: usize, size: f32, unit: f32) -> Response {
        let noise = StandardNormal.sample_iter(perturbine_runtime::Random::seed_from_u64(1)).take(4000);
        let values =
            noise.enumerate().map(|(row, x): (usize, f32)| unit * (x + if row < effects { size } else { 0.0 }));
        Response::fit(values.collect(), vec![1.0; 4000], Scale::FromQuietRows, &FixedBitSet::new())
    }

    #[test]
    fn the_unit_is_the_noise_whatever_the_scale_and_however_many_rows_respond() {
        for (effects, unit) in [(0, 1.0), (100, 0.02), (100, 50.0), (2400, 1.0)] {
            let response = fitted(effects, 12.0, unit);
            // The quiet rows give the unit to about 2%, and the fixed sizes fit many effects of one size only roughly.
            assert_relative_eq!(response.unit, unit, max_relative = 0.25);
            assert_eq!(response.shown().count_ones(..effects), effects);
            assert!(response.shown().count_ones(effects..) <= effects / 25 && response.is_clear() == (effects > 0));
        }
    }
}
