//! Binary data as bit sets. It has only a few *classes* of cells, such as "two ones and a zero".

use std::array::from_fn;

use indexmap::IndexMap;
use itertools::Itertools;

use super::SubModels;
use super::bits::{QUAD_BITS, Quad, SideBySide, size};
use crate::lanes::{Lanes, WIDTH};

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
    pub(super) effects: SideBySide,
}

impl Classes {
    /// `None` if there are more than `most`.
    pub(super) fn new(models: &SubModels, most: usize) -> Option<Self> {
        let (ratios, quads) = (models.ratios, models.ratios.effects().div_ceil(QUAD_BITS));
        let mut counts = IndexMap::<_, usize, foldhash::fast::RandomState>::default();
        let mut by_gene = Vec::new();
        for (gene, shown) in models.shown.iter().enumerate() {
            let mut bits = Vec::<Vec<Quad>>::new();
            for effect in 0..ratios.effects() {
                let entry = counts.entry((ratios.get(effect, gene).to_bits(), shown.contains(effect)));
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
        let sizes = Lanes(lanes.map(|feature| feature.map_or(0.0, Feature::size)));
        Stack { class, sizes, effects: SideBySide::new(lanes.map(|feature| feature.map(|it| &it.effects[..])), quads) }
    };
    block.iter().flatten().map(|feature| feature.class).sorted().dedup().map(stack).collect()
}

impl Feature {
    pub(super) fn size(&self) -> f64 {
        size(&self.effects)
    }
}
