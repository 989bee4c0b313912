//! Rates that differ between experiments only as far as the data insists.

/// The least spread between experiments' log odds.
const LEAST_SPREAD: f64 = 0.03;

/// Draws estimates of log odds towards their mean, by a normal prior whose spread is fitted. Each comes with its
/// variance. Returns what their differences cost to describe, in nats.
pub(super) fn moderate(estimates: &mut [(f64, f64)]) -> f64 {
    let (mut mean, mut spread) = (0.0, 1.0);
    for _ in 0..8 {
        let average = |term: &dyn Fn(f64, f64) -> f64| {
            let weights = estimates.iter().map(|(_, variance)| 1.0 / (variance + spread));
            weights.clone().zip(&*estimates).map(|(weight, it)| weight * term(it.0, it.1)).sum::<f64>()
                / weights.sum::<f64>()
        };
        let centre = average(&|value, _| value);
        (mean, spread) =
            (centre, average(&|value, variance| (value - centre).powi(2) - variance).max(LEAST_SPREAD.powi(2)));
    }
    let shrink = |(value, variance): &mut (f64, f64)| {
        *value = mean + (*value - mean) * spread / (spread + *variance);
        ((*value - mean).powi(2) / spread + (spread / *variance).ln_1p()) / 2.0
    };
    estimates.iter_mut().map(shrink).sum()
}

/// The log odds of `count` in `total`, and their variance.
pub(super) fn log_odds(count: f64, total: f64) -> (f64, f64) {
    let (ones, zeros) = (count + 0.5, (total - count).max(0.0) + 0.5);
    ((ones / zeros).ln(), 1.0 / ones + 1.0 / zeros)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_within_the_noise_shrink_and_clear_ones_stay() {
        let (mut noisy, mut clear) = ([(-1.0, 2.0), (1.0, 2.0)], [(-1.0, 0.001), (1.0, 0.001)]);
        assert!(moderate(&mut noisy) < 0.1 && moderate(&mut clear) > 6.0);
        assert!(noisy[1].0 < 0.05 && clear[1].0 > 0.99);
    }
}
