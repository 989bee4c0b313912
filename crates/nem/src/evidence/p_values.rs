//! From p-values to log odds.
//!
//! An effect's p-value has a falling density, which is fitted to each experiment as a mixture of uniform densities on
//! (0, t]. It assumes nothing of the tail, and is flat below the last t, so that no p-value is worth more than that one.

use std::array::from_fn;

/// t. An effect's p-values lie below the first, but for a share that is spread evenly.
const BOUNDS: [f64; 8] = [0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-6, 1e-9];
const EVEN_SHARE: f64 = 0.1;
/// A mixture must beat the uniform density by this many nats, or the experiment is taken to have no effects.
const LEAST_GAIN: f64 = 4.0;

/// By the number of bounds that a p-value is within.
type Steps = [f64; BOUNDS.len() + 1];

/// Replaces one experiment's p-values by the log of an effect's density over the uniform density of none. NaN stays.
pub(super) fn to_log_odds(p_values: &mut [f64]) {
    let step = |p: f64| BOUNDS.iter().take_while(|&&bound| p <= bound).count();
    let mut counts = Steps::default();
    p_values.iter().filter(|p| !p.is_nan()).for_each(|&p| counts[step(p)] += 1.0);
    let (densities, gain) = fit(&counts);
    let ceiling = if gain < LEAST_GAIN { 0.0 } else { f64::INFINITY };
    let log_odds = densities.map(|density| density.ln().min(ceiling));
    p_values.iter_mut().filter(|p| !p.is_nan()).for_each(|p| *p = log_odds[step(*p)]);
}

/// An effect's density, and the log-likelihood of the whole mixture, by expectation maximisation.
fn fit(counts: &Steps) -> (Steps, f64) {
    let density = |weights: &[f64; BOUNDS.len()], step: usize| (0..step).map(|k| weights[k] / BOUNDS[k]).sum::<f64>();
    let (mut weights, total) = ([0.02; BOUNDS.len()], counts.iter().sum::<f64>());
    let mixture = |weights: &[f64; BOUNDS.len()]| -> Steps {
        from_fn(|step| 1.0 - weights.iter().sum::<f64>() + density(weights, step))
    };
    for _ in 0..200 {
        let densities = mixture(&weights);
        let members = |k: usize| {
            (k + 1..counts.len()).map(|step| counts[step] * weights[k] / BOUNDS[k] / densities[step]).sum::<f64>()
        };
        // A tenth of an observation keeps each weight above 0.
        weights = from_fn(|k| (members(k) + 0.1) / (total + 2.0));
    }
    let (share, gain) =
        (weights.iter().sum::<f64>(), counts.iter().zip(mixture(&weights)).map(|(count, it)| count * it.ln()).sum());
    (from_fn(|step| EVEN_SHARE + (1.0 - EVEN_SHARE) * density(&weights, step) / share), gain)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use itertools::Itertools;

    use super::*;

    fn quantiles(count: u32) -> impl Iterator<Item = f64> {
        (0..count).map(move |k| (f64::from(k) + 0.5) / f64::from(count))
    }

    #[test]
    fn the_fit_recovers_a_known_density_and_its_tail_is_flat() {
        let mut values = [0.005, 0.5, 1e-12, 1e-80]
            .into_iter()
            .chain(quantiles(7000))
            .chain(quantiles(3000).map(|u| u / 100.0))
            .collect_vec();
        to_log_odds(&mut values);
        // The values are exact quantiles, so only the even share and the pseudo-observations err.
        assert_relative_eq!(values[0].exp(), 90.0, max_relative = 0.06);
        assert_eq!((values[1], values[2]), (EVEN_SHARE.ln(), values[3]));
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
