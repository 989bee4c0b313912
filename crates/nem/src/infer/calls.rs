//! What the two models of calls report alike.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;

use crate::graph::QuasiOrder;
use crate::score::nested::Ratios;
use crate::{Effects, Module, modules};

/// By gene, the effects that its replicates speak for together, or that they all show.
pub(super) fn shown(effects: &Effects, ratios: &Ratios) -> Vec<FixedBitSet> {
    let of_gene = |gene: usize| {
        let mut shown = FixedBitSet::with_capacity(ratios.effects());
        let is_seen = |&row: &usize| effects.sightings(row, gene) > 0;
        let is_believed = |&row: &usize| ratios.get(row, gene) > 0.0 || effects.is_unanimous(row, gene);
        shown.extend((0..ratios.effects()).filter(is_seen).filter(is_believed));
        shown
    };
    (0..ratios.genes()).into_par_iter().with_min_len(16).map(of_gene).collect()
}

/// Two genes are as alike as their calls correlate, if they share more than chance allows.
pub(super) fn modules(graph: &QuasiOrder, shown: &[FixedBitSet]) -> Vec<Module> {
    let (rows, counts) = (shown[0].len() as f32, shown.iter().map(|it| it.count_ones(..) as f32).collect_vec());
    let alike = |a: usize, b: usize| {
        let both = shown[a].intersection_count(&shown[b]) as f32;
        let spread = (counts[a] * (rows - counts[a]) * counts[b] * (rows - counts[b])).sqrt();
        Some((rows * both - counts[a] * counts[b]) / spread)
            .filter(|&it| both > 1.0 && it > modules::by_chance(rows))
            .unwrap_or(0.0)
    };
    let profile = |gene: usize| (0..shown[gene].len()).map(|row| f32::from(shown[gene][row])).collect();
    modules::find(&graph.hierarchy(), shown, alike, profile)
}
