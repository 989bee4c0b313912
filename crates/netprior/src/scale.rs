//! The centre and spread of a phenotype, which no outlier sets.

use itertools::Itertools;

#[derive(Clone, Copy)]
pub(crate) struct Scale {
    median: f64,
    spread: f64,
}

impl Scale {
    /// NaN is a missing value. Values that do not vary have no scale.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut measured = values.into_iter().filter(|value| !value.is_nan()).collect_vec();
        let median = quantile(&mut measured, 0.5)?;
        // Values at the median are left out, so that a column that is mostly zeros still has a scale.
        let mut distances = measured.iter().map(|value| (value - median).abs()).filter(|&it| it > 0.0).collect_vec();
        Some(Self { median, spread: quantile(&mut distances, 0.68)?.clamp(f64::MIN_POSITIVE, f64::MAX) })
    }

    /// In standard deviations from the median, up to a thousand.
    pub(crate) fn z_score(self, value: f64) -> f64 {
        ((value - self.median) / self.spread).clamp(-1e3, 1e3)
    }
}

pub(crate) fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let place = (values.len().checked_sub(1)?) as f64 * share;
    let [low, high] =
        [place.floor(), place.ceil()].map(|at| *values.select_nth_unstable_by(at as usize, f64::total_cmp).1);
    Some(low / 2.0 + high / 2.0)
}
