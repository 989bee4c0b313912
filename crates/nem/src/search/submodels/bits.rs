//! Sets of effects as bits, and counting what they share.

use std::array::from_fn;
use std::hint::black_box;

use crate::lanes::{Lanes, WIDTH};

/// Words are counted four at a time.
pub(super) type Quad = [u64; 4];
pub(super) const QUAD_BITS: usize = 256;

/// Eight sets, so that each lane counts for one.
pub(super) struct SideBySide(Vec<[Words; 4]>);

#[repr(align(64))]
struct Words([u64; WIDTH]);

#[inline(always)]
pub(super) fn size(effects: &[Quad]) -> f64 {
    f64::from(effects.as_flattened().iter().map(|word| word.count_ones()).sum::<u32>())
}

impl SideBySide {
    /// Each set is `quads` long, or absent.
    pub(super) fn new(sets: [Option<&[Quad]>; WIDTH], quads: usize) -> Self {
        let words = |quad: usize, word: usize| Words(sets.map(|set| set.map_or(0, |set| set[quad][word])));
        Self((0..quads).map(|quad| from_fn(|word| words(quad, word))).collect())
    }

    /// How many of `effects` each of the eight sets has.
    ///
    /// Adders first fold four words into one of carries, so that only a quarter of them need counting (Harley and Seal).
    #[inline(always)]
    pub(super) fn overlap(&self, effects: &[Quad]) -> Lanes {
        let (mut ones, mut twos, mut fours) = ([0; WIDTH], [0; WIDTH], [0; WIDTH]);
        for (quad, stack) in effects.iter().zip(&self.0) {
            // As in `Lanes`, this keeps the compiler from vectorising the outer loop.
            black_box(());
            for lane in 0..WIDTH {
                let shared = |word: usize| quad[word] & stack[word].0[lane];
                let carries =
                    [add_bits(&mut ones[lane], shared(0), shared(1)), add_bits(&mut ones[lane], shared(2), shared(3))];
                fours[lane] += u64::from(add_bits(&mut twos[lane], carries[0], carries[1]).count_ones());
            }
        }
        let count = |word: u64| u64::from(word.count_ones());
        // Below 2⁵², a whole number is the low bits of itself plus 2⁵². Unlike a cast, that vectorises everywhere.
        const OFFSET: f64 = (1u64 << 52) as f64;
        let mut totals = Lanes::ZERO;
        for lane in 0..WIDTH {
            totals.0[lane] =
                f64::from_bits(OFFSET.to_bits() + 4 * fours[lane] + 2 * count(twos[lane]) + count(ones[lane]));
        }
        totals - Lanes::splat(OFFSET)
    }
}

/// A full adder for each bit. Returns the carries.
#[inline(always)]
fn add_bits(sum: &mut u64, a: u64, b: u64) -> u64 {
    let carries = *sum & a | (*sum ^ a) & b;
    *sum ^= a ^ b;
    carries
}
