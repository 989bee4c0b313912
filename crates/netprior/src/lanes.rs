//! A value for each gene in each of eight folds: one AVX2 register a gene.

use std::array::from_fn;

use perturbine_runtime::vectorised;

pub(crate) const LANES: usize = 8;
pub(crate) type Lanes = [f32; LANES];

/// Σᵢ term(i) in each lane. Short runs are summed in `f32` and their totals in `f64`, which is quick and accurate.
#[inline(always)]
pub(crate) fn sum(count: usize, term: impl Fn(usize) -> Lanes) -> [f64; LANES] {
    const RUN: usize = 64;
    let mut total = [0.0; LANES];
    for start in (0..count).step_by(RUN) {
        let run =
            (start..count.min(start + RUN)).map(&term).fold([0.0; LANES], |a, b| from_fn(|lane| a[lane] + b[lane]));
        total = from_fn(|lane| total[lane] + f64::from(run[lane]));
    }
    total
}

pub(crate) fn dot(a: &[Lanes], b: &[Lanes]) -> [f64; LANES] {
    vectorised(
        #[inline(always)]
        || sum(a.len(), |gene| from_fn(|lane| a[gene][lane] * b[gene][lane])),
    )
}

pub(crate) fn centred(mut values: Vec<Lanes>) -> Vec<Lanes> {
    let means = sum(values.len(), |gene| values[gene]).map(|total| (total / values.len() as f64) as f32);
    values.iter_mut().for_each(|value| *value = from_fn(|lane| value[lane] - means[lane]));
    values
}

/// Scales each lane to a root mean square of `gain` and takes asinh, so that a few genes beside many hits do not set
/// a feature's weight.
pub(crate) fn compress(mut values: Vec<Lanes>, gain: f32) -> Vec<Lanes> {
    // Anything smaller is what rounding leaves of a signal that cancels.
    let scale = |mean_square: f64| if mean_square > 1e-18 { gain / mean_square.sqrt() as f32 } else { 0.0 };
    let scales = dot(&values, &values).map(|squares| scale(squares / values.len() as f64));
    vectorised(
        #[inline(always)]
        || {
            values.iter_mut().for_each(|value| *value = from_fn(|lane| value[lane] * scales[lane]));
            for value in values.as_flattened_mut() {
                *value = asinh(*value);
            }
        },
    );
    values
}

/// ln(x + √(x² + 1)) to 2e-6, in a form that vectorises. With y = 2ᵏ m, ln y = k ln 2 + 2 atanh((m − 1) / (m + 1)).
#[inline(always)]
fn asinh(x: f32) -> f32 {
    let bits = (x.abs() + (x * x + 1.0).sqrt()).to_bits();
    let (k, m) = ((bits >> 23) as i32 - 127, f32::from_bits(bits & 0x007f_ffff | 1f32.to_bits()));
    let t = (m - 1.0) / (m + 1.0);
    let series = [7.0, 5.0, 3.0, 1.0].iter().fold(2.0 / 9.0, |series, odd| series * (t * t) + 2.0 / odd);
    (k as f32 * std::f32::consts::LN_2 + t * series).copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn asinh_matches_the_standard_library() {
        for x in (-4000..4000).map(|step| step as f32 / 13.0) {
            assert!((asinh(x) - x.asinh()).abs() < 2e-6, "{x}");
        }
    }
}
