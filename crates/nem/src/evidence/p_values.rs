//! From p-values to log odds, through a beta-uniform mixture (Pounds and Morris 2003).

use itertools::Itertools;

/// A beta part with a larger shape is too like the uniform one to tell apart.
const MAX_SHAPE: f64 = 0.5;
/// A mixture must beat the uniform density by this many nats, or the experiment is taken to have no effects.
const LEAST_GAIN: f64 = 3.0;

/// Replaces one experiment's p-values by ln(a pᵃ⁻¹), the beta density of an effect over the uniform density of none.
/// NaN stays.
pub(super) fn to_log_odds(p_values: &mut [f64]) {
    p_values.iter_mut().filter(|p| !p.is_nan()).for_each(|p| *p = p.max(f64::MIN_POSITIVE).ln());
    let mixture = Mixture::fit(p_values);
    let ceiling = if mixture.gain < LEAST_GAIN { 0.0 } else { f64::INFINITY };
    p_values
        .iter_mut()
        .filter(|p| !p.is_nan())
        .for_each(|log_p| *log_p = log_ratio(mixture.shape, *log_p).min(ceiling));
}

fn log_ratio(shape: f64, log_p: f64) -> f64 {
    shape.ln() + (shape - 1.0) * log_p
}

/// The density (1 − share) + share · a pᵃ⁻¹, where a is the shape.
struct Mixture {
    share: f64,
    shape: f64,
    /// Its log-likelihood, which is 0 for the uniform density.
    gain: f64,
}

impl Mixture {
    /// By expectation maximisation, on narrow bins of ln p so that a round costs the same for any number of values.
    fn fit(logs: &[f64]) -> Self {
        let bin = |log_p: &f64| (100.0 * (1.0 - log_p).ln()) as usize;
        let mut bins = vec![(0.0, 0.0); 1 + bin(&f64::MIN_POSITIVE.ln())];
        for log_p in logs.iter().filter(|log_p| !log_p.is_nan()) {
            bins[bin(log_p)] = (bins[bin(log_p)].0 + 1.0, bins[bin(log_p)].1 + log_p);
        }
        let bins = bins.into_iter().filter(|bin| bin.0 > 0.0).map(|(count, sum)| (count, sum / count)).collect_vec();
        let total: f64 = bins.iter().map(|bin| bin.0).sum();

        let mut mixture = Self { share: 0.2, shape: 0.2, gain: f64::NEG_INFINITY };
        for _ in 0..500 {
            let (mut members, mut log_sum, mut gain) = (0.0, 0.0, 0.0);
            for &(count, log_p) in &bins {
                let effect = mixture.share * log_ratio(mixture.shape, log_p).exp();
                let density = effect + (1.0 - mixture.share);
                members += count * effect / density;
                log_sum += count * effect / density * log_p;
                gain += count * density.ln();
            }
            let is_done = gain - mixture.gain < 1e-6;
            // One pseudo-observation on each side keeps both parameters inside their ranges.
            mixture = Self {
                share: (members + 1.0) / (total + 2.0),
                shape: ((members + 1.0) / (2.0 - log_sum)).min(MAX_SHAPE),
                gain,
            };
            if is_done {
                break;
            }
        }
        mixture
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn quantiles(count: u32) -> impl Iterator<Item = f64> {
        (0..count).map(move |k| (f64::from(k) + 0.5) / f64::from(count))
    }

    #[test]
    fn the_fit_recovers_a_known_mixture() {
        let logs = quantiles(7000).chain(quantiles(3000).map(|u| u.powf(1.0 / 0.1))).map(f64::ln).collect_vec();
        let mixture = Mixture::fit(&logs);
        // The values are exact quantiles, so only the bins and the pseudo-observations err.
        assert_abs_diff_eq!([mixture.share, mixture.shape][..], [0.3, 0.1], epsilon = 0.003);
    }

    #[test]
    fn uniform_p_values_show_no_effect_and_zero_stays_finite() {
        let mut uniform = quantiles(1000).collect_vec();
        to_log_odds(&mut uniform);
        assert!(uniform.iter().all(|&odds| odds <= 0.0));
        let mut extremes = [0.0, 1.0, f64::NAN];
        to_log_odds(&mut extremes);
        assert!(extremes[0].is_finite() && extremes[0] > 0.0 && extremes[1] < 0.0 && extremes[2].is_nan());
    }
}
