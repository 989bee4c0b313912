//! From a group's sums to its z-scores.

use std::f64::consts::LN_2;

use super::TUNING;
use super::sums::{Group, Sums};
use crate::Response;

/// `between` has, by feature, the variance that Y has from differences between guides.
pub(super) fn response(sums: &Sums, group: &Group, between: &[f64]) -> Response {
    let (mut response, mut shared) = (Response::default(), [0.0; 2]);
    for row in sums.genes.iter().map(|gene| gene.row) {
        let [observed, expected, excess, borrowed] =
            [&group.observed, &group.expected, &group.excess, &group.borrowed].map(|sums| f64::from(sums[row]));
        let is_told = expected >= TUNING.least_counts[0] || expected > 0.0 && observed >= TUNING.least_counts[1];
        response.push(is_told.then(|| {
            let scale = sums.scales[row] + between[row] / (expected + borrowed);
            let deviance = deviance(observed, expected, excess / expected, expected * expected / borrowed);
            let change = ((observed + 0.5) / (expected + 0.5)).log2();
            let variance = scale * (1.0 + borrowed / expected) / ((observed + 0.5) * (expected + 0.5)).sqrt();
            shared = [shared[0] + borrowed / (expected + borrowed), shared[1] + 1.0];
            [change, variance.sqrt() / LN_2, (deviance / scale).sqrt().copysign(observed - expected)]
        }));
    }
    Response { shared_noise: (shared[0] / shared[1].max(1.0)) as f32, ..response }
}

/// Twice the log-likelihood ratio of two rates to one, for a sum that should have been `expected`, beside `controls`
/// that were just as expected. Each is a scaled negative binomial with the sum's variance and `skew`.
fn deviance(observed: f64, expected: f64, skew: f64, controls: f64) -> f64 {
    let (skew, pooled) = (skew.clamp(1e-4, 0.9999), (observed + controls) / (expected + controls));
    // For one unit of exposure, with a sum of `ratio` where `pooled` is expected.
    let unit = |ratio: f64| {
        let size = (1.0 - skew) / skew;
        let own = if ratio > 0.0 { ratio * (ratio / pooled).ln() } else { 0.0 };
        (own - (ratio + size) * ((ratio + size) / (pooled + size)).ln()) / (1.0 - skew)
    };
    (2.0 * (expected * unit(observed / expected) + controls * unit(1.0))).max(0.0)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_deviance_runs_from_poissons_to_the_gammas_and_allows_for_the_controls() {
        assert_relative_eq!(deviance(20.0, 10.0, 0.0, 1e7), 2.0 * (20.0 * LN_2 - 10.0), max_relative = 1e-3);
        assert_relative_eq!(deviance(20.0, 10.0, 1.0, 1e7), 20.0 * (1.0 - LN_2), max_relative = 1e-3);
        assert_relative_eq!(deviance(10100.0, 1e4, 0.5, 1e4), 0.5, max_relative = 1e-2);
    }
}
