//! Arithmetic on eight effects at a time. Inside `vectorised`, each operation is one or two instructions.

use std::hint::black_box;
use std::ops::{Add, AddAssign, Mul, Sub};

use perturbine_runtime::vectorised;
use rayon::prelude::*;

pub(crate) const WIDTH: usize = 8;

/// [`Lanes::exp`] saturates at ± this, so that products of three results neither overflow nor turn subnormal.
pub(crate) const EXP_RANGE: f64 = 230.0;

const MANTISSA_BITS: u32 = 52;
const EXPONENT_BIAS: u64 = 1023;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub(crate) struct Lanes(pub(crate) [f64; WIDTH]);

impl Lanes {
    pub(crate) const ZERO: Self = Self::splat(0.0);
    pub(crate) const ONE: Self = Self::splat(1.0);
    pub(crate) const TINY: Self = Self::splat(1e-200);

    #[inline(always)]
    pub(crate) const fn splat(value: f64) -> Self {
        Self([value; WIDTH])
    }

    #[inline(always)]
    fn zip(mut self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        // This emits nothing. It keeps the compiler from vectorising the caller's loop as well, which needs gathers.
        black_box(());
        for lane in 0..WIDTH {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    pub(crate) fn recip(self) -> Self {
        Self::ONE.zip(self, |one, x| one / x)
    }

    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        self.zip(self, |x, _| x.sqrt())
    }

    /// Before a reduction across lanes, this makes the compiler keep the loop that led here in whole vectors.
    #[inline(always)]
    pub(crate) fn whole(self) -> Self {
        black_box(Self(self.0))
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> f64 {
        self.whole().0.iter().sum()
    }

    /// Whether any lane is above that of `other`.
    #[inline(always)]
    pub(crate) fn exceeds(self, other: Self) -> bool {
        self.0.iter().zip(other.0).fold(false, |any, (&a, b)| any | (a > b))
    }

    /// ln x to within ln 2, and about −700 for 0.
    #[inline(always)]
    pub(crate) fn rough_ln(self) -> Self {
        // With these upper bits, the exponent is the excess of a number over 2⁵².
        const WHOLE: f64 = (1u64 << MANTISSA_BITS) as f64;
        let exponent = self.zip(self, |x, _| f64::from_bits(x.to_bits() >> MANTISSA_BITS | WHOLE.to_bits()));
        (exponent - Self::splat(WHOLE + EXPONENT_BIAS as f64)) * Self::splat(std::f64::consts::LN_2)
    }

    /// eˣ to a relative 4e-14. It is 2ᵏ · eʳ with k the whole number nearest to x / ln 2, and Taylor's series for eʳ.
    /// The standard library's `exp` is a call, which stops a loop from vectorising.
    #[inline(always)]
    pub(crate) fn exp(self) -> Self {
        // Adding this rounds to a whole number, and leaves it, with the exponent's bias, in the lowest bits.
        const ROUND: Lanes = Lanes::splat((3u64 << (MANTISSA_BITS - 1)) as f64 + EXPONENT_BIAS as f64);
        let x = self.max(Self::splat(-EXP_RANGE)).min(Self::splat(EXP_RANGE));
        let rounded = x * Self::splat(std::f64::consts::LOG2_E) + ROUND;
        let r = x - (rounded - ROUND) * Self::splat(std::f64::consts::LN_2);
        // In Estrin's order the terms do not wait for each other.
        let (r2, r4) = (r * r, (r * r) * (r * r));
        #[inline(always)]
        fn quarter([a, b, c, d]: [f64; 4], r: Lanes, r2: Lanes) -> Lanes {
            (Lanes::splat(1.0 / a) + Lanes::splat(1.0 / b) * r)
                + (Lanes::splat(1.0 / c) + Lanes::splat(1.0 / d) * r) * r2
        }
        let high =
            quarter([24., 120., 720., 5040.], r, r2) + quarter([40320., 362880., 3628800., 39916800.], r, r2) * r4;
        let series = quarter([1., 1., 2., 6.], r, r2) + high * r4;
        series.zip(rounded, |series, k| series * f64::from_bits(k.to_bits() << MANTISSA_BITS))
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f64::$method)
            }
        }
    )*};
}
lanewise!(Add add, Sub sub, Mul mul);

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// A column of which only the blocks that matter are kept. The others count as zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Thin {
    blocks: Vec<u32>,
    values: Vec<Lanes>,
}

impl Thin {
    /// Keeps `value(block)` wherever `column` exceeds `floors`.
    #[inline(always)]
    pub(crate) fn fill(&mut self, column: &[Lanes], floors: &[Lanes], value: impl Fn(usize) -> Lanes) {
        self.blocks.resize(floors.len(), 0);
        // Every block is written and only some are counted, since a branch here could not be foreseen.
        let mut count = 0;
        for (block, (lanes, &floor)) in column.iter().zip(floors).enumerate() {
            self.blocks[count] = block as u32;
            count += usize::from(lanes.exceeds(floor));
        }
        self.blocks.truncate(count);
        self.values.clear();
        for &block in &self.blocks {
            self.values.push(value(block as usize));
        }
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, Lanes)> {
        self.blocks.iter().zip(&self.values).map(|(&block, &value)| (block as usize, value))
    }

    /// Σ aᵢbᵢ, where this is a.
    #[inline(always)]
    pub(crate) fn dot(&self, b: &[Lanes]) -> f64 {
        let mut sum = Lanes::ZERO;
        for (block, a) in self.iter() {
            sum += a * b[block];
        }
        sum.sum()
    }

    /// Σ ln(1 + sign · aᵢbᵢ). Rounding can take a term below zero, so each has a floor.
    #[inline(always)]
    pub(crate) fn log_gain(&self, sign: f64, b: &[Lanes]) -> f64 {
        let mut logs = LogSum::new();
        for (block, a) in self.iter() {
            logs.add((Lanes::ONE + Lanes::splat(sign) * a * b[block]).max(Lanes::TINY));
        }
        logs.total()
    }
}

/// Calls `kernel` on each item and its index, vectorised. Items that each take `length` [`Lanes`] of work go to other
/// threads only in shares that are worth handing over.
#[inline(always)]
pub(crate) fn for_each_column<T: Send>(items: &mut [T], length: usize, kernel: impl Fn(usize, &mut T) + Sync) {
    const SHARE: usize = 1 << 15;
    let share = SHARE.div_ceil(length);
    items.par_chunks_mut(share).enumerate().for_each(|(index, items)| {
        vectorised(
            #[inline(always)]
            || {
                for (index, item) in (index * share..).zip(items) {
                    kernel(index, item);
                }
            },
        )
    });
}

/// Σ ln x with a single logarithm: it multiplies the mantissas and adds up the exponents.
pub(crate) struct LogSum {
    mantissas: Lanes,
    exponents: [u64; WIDTH],
    terms: u64,
}

impl LogSum {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { mantissas: Lanes::ONE, exponents: [0; WIDTH], terms: 0 }
    }

    /// Takes positive numbers that are not subnormal.
    #[inline(always)]
    pub(crate) fn add(&mut self, x: Lanes) {
        let product = self.mantissas * x;
        for lane in 0..WIDTH {
            let bits = product.0[lane].to_bits();
            self.exponents[lane] += bits >> MANTISSA_BITS;
            self.mantissas.0[lane] = f64::from_bits(bits & ((1 << MANTISSA_BITS) - 1) | 1f64.to_bits());
        }
        self.terms += WIDTH as u64;
    }

    #[inline(always)]
    pub(crate) fn total(self) -> f64 {
        let exponent = black_box(self.exponents).iter().sum::<u64>() as i64 - (self.terms * EXPONENT_BIAS) as i64;
        self.mantissas.whole().0.iter().product::<f64>().ln() + exponent as f64 * std::f64::consts::LN_2
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn exp_matches_the_standard_library_and_saturates() {
        for x in (-2300..=2300).map(|step| f64::from(step) / 10.0) {
            assert_relative_eq!(Lanes::splat(x).exp().0[0], x.exp(), epsilon = 0.0, max_relative = 4e-14);
        }
        assert_eq!(Lanes::splat(f64::NEG_INFINITY).exp(), Lanes::splat(-EXP_RANGE).exp());
    }

    #[test]
    fn a_long_sum_of_logarithms_neither_overflows_nor_drifts() {
        let values = Lanes([1e-300, 1e300, 1e300, 0.3, 1.0, 1.99, 7.0, 1e-5]);
        let mut sum = LogSum::new();
        (0..5000).for_each(|_| sum.add(values));
        assert_relative_eq!(sum.total(), 5000.0 * values.0.map(f64::ln).iter().sum::<f64>(), max_relative = 1e-14);
    }
}
