//! Binary data as bit sets. It has only a few *classes* of cells, such as "two ones and a zero".

use std::array::from_fn;
use std::hint::black_box;

use indexmap::IndexMap;
use itertools::Itertools;

use super::SubModels;
use crate::likelihood::{Lanes, WIDTH};

/// Words are counted four at a time.
pub(super) type Quad = [u64; 4];
const QUAD_BITS: usize = 256;

pub(super) struct Classes {
    /// Each class's ratio, and whether it shows its effect. Class 0 is the commonest.
    pub(super) cells: Vec<(f64, bool)>,
    /// By gene.
    pub(super) features: Vec<Vec<Feature>>,
    /// By block of eight genes.
    pub(super) stacks: Vec<Vec<Stack>>,
}

/// The effects whose cell for one gene has one class other than 0.
pub(super) struct Feature {
    pub(super) class: usize,
    pub(super) effects: Vec<Quad>,
}

/// The features of eight genes for one class, side by side, so that each lane counts for one gene.
pub(super) struct Stack {
    pub(super) class: usize,
    pub(super) sizes: Lanes,
    effects: Vec<[Words; 4]>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Words([u64; WIDTH]);

impl Classes {
    /// `None` if there are more than `most`.
    pub(super) fn new(models: &SubModels, most: usize) -> Option<Self> {
        let (ratios, quads) = (models.ratios, models.ratios.effects().div_ceil(QUAD_BITS));
        let mut counts = IndexMap::<_, usize, foldhash::fast::RandomState>::default();
        let mut by_gene = Vec::new();
        for gene in 0..ratios.genes() {
            let mut bits = Vec::<Vec<Quad>>::new();
            for effect in 0..ratios.effects() {
                let entry = counts.entry((ratios.get(effect, gene).to_bits(), models.shown[gene].contains(effect)));
                let class = Some(entry.index()).filter(|&class| class < most)?;
                *entry.or_default() += 1;
                bits.resize_with(bits.len().max(class + 1), || vec![Quad::default(); quads]);
                bits[class].as_flattened_mut()[effect / 64] |= 1 << (effect % 64);
            }
            by_gene.push(bits);
        }

        let order = (0..counts.len()).sorted_by(|&a, &b| counts[b].cmp(&counts[a])).collect_vec();
        let features_of = |mut bits: Vec<Vec<Quad>>| {
            let mut feature =
                |class: usize| Some(Feature { class, effects: std::mem::take(bits.get_mut(order[class])?) });
            (1..order.len()).filter_map(&mut feature).filter(|feature| feature.size() > 0.0).collect_vec()
        };
        let features = by_gene.into_iter().map(features_of).collect_vec();
        let keys = counts.keys().collect_vec();
        Some(Self {
            cells: order.iter().map(|&class| (f64::from_bits(keys[class].0), keys[class].1)).collect(),
            stacks: features.chunks(WIDTH).map(|block| stacks(block, quads)).collect(),
            features,
        })
    }
}

fn stacks(block: &[Vec<Feature>], quads: usize) -> Vec<Stack> {
    let stack = |class: usize| {
        let of = |lane: usize| block.get(lane)?.iter().find(|feature| feature.class == class);
        let lanes: [_; WIDTH] = from_fn(of);
        let words =
            |quad: usize, word: usize| Words(lanes.map(|feature| feature.map_or(0, |it| it.effects[quad][word])));
        let sizes = Lanes(lanes.map(|feature| feature.map_or(0.0, Feature::size)));
        Stack { class, sizes, effects: (0..quads).map(|quad| from_fn(|word| words(quad, word))).collect() }
    };
    block.iter().flatten().map(|feature| feature.class).sorted().dedup().map(stack).collect()
}

impl Feature {
    pub(super) fn size(&self) -> f64 {
        size(&self.effects)
    }
}

#[inline(always)]
pub(super) fn size(effects: &[Quad]) -> f64 {
    f64::from(effects.as_flattened().iter().map(|word| word.count_ones()).sum::<u32>())
}

impl Stack {
    /// How many of `effects` each of the eight genes has.
    ///
    /// Adders first fold four words into one of carries, so that only a quarter of them need counting (Harley and Seal).
    #[inline(always)]
    pub(super) fn overlap(&self, effects: &[Quad]) -> Lanes {
        let (mut ones, mut twos, mut fours) = ([0; WIDTH], [0; WIDTH], [0; WIDTH]);
        for (quad, stack) in effects.iter().zip(&self.effects) {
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
