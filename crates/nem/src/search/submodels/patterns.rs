//! Scoring sub-models by counting patterns.
//!
//! A triple's 29 scores are Σ N(a,b,c) · T(a,b,c), where N counts the effects whose cells have those classes and T is
//! one small table. A pair is a triple without its middle gene.
//!
//! T is differenced against class 0, which then stands for "any class". Counts with a 0 in them concern one or two
//! genes and are known in advance, so a single replicate costs one count a triple. Each lane has another last gene.

use std::array::from_fn;

use itertools::{Itertools, iproduct};
use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

use super::SubModels;
use super::bits::{Quad, size};
use super::classes::{Classes, Feature};
use super::votes::{Votes, ballot};
use crate::Error;
use crate::graph::QuasiOrder;
use crate::lanes::{Lanes, WIDTH};
use crate::score::nested::Ratios;
use crate::search::quasi_orders::Sets;

/// The 29 quasi-orders on three genes, padded to whole batches. A batch's sums fit the registers of AVX2.
const MODELS: usize = 30;
const BATCH: usize = 5;
type Scores = [f64; MODELS];
/// The scores of eight sub-models.
type Tile = [Lanes; MODELS];

/// These keep the table, and the counts of pairs, to tens and hundreds of megabytes.
const MAX_CLASSES: usize = 48;
const MAX_OVERLAPS: usize = 1 << 23;

pub(super) struct Patterns {
    classes: Classes,
    /// The classes of the middle gene: all of them, or for pairs just 0.
    middle: usize,
    table: Vec<Scores>,
    /// The scores of a sub-model without features: the prior, and every effect as class 0.
    start: Tile,
    /// For triples, by gene: each of its features' overlaps with each stack of the later genes.
    overlaps: Option<Vec<Vec<Lanes>>>,
    ballots: [u64; MODELS],
    rounding: f64,
}

impl Patterns {
    /// `None` where scoring effect by effect is quicker.
    pub(super) fn if_cheaper(models: &SubModels) -> Option<Self> {
        let (genes, effects) = (models.ratios.genes() as f64, models.ratios.effects() as f64);
        // An entry of the table costs about as much as 300 effects of one triple, and there are genes³ / 6 triples.
        let affordable = genes * (effects / 1800.0).powf(1.0 / models.size as f64);
        Self::new(models, MAX_CLASSES.min(affordable as usize)).filter(|patterns| {
            let stacks = &patterns.classes.stacks;
            let depth = stacks.iter().flatten().count() as f64 / stacks.len() as f64;
            models.size == 2 || depth.powi(3) < 8.0 * effects
        })
    }

    pub(super) fn new(models: &SubModels, max_classes: usize) -> Option<Self> {
        let (classes, is_triple) = (Classes::new(models, max_classes)?, models.size == 3);
        if is_triple
            && classes.features.iter().flatten().count() * classes.stacks.iter().flatten().count() > MAX_OVERLAPS
        {
            return None;
        }
        let (all, middle) = (models.orders.prefixes(models.size), if is_triple { classes.cells.len() } else { 1 });
        let table = table(&classes.cells, middle, &all, models.size);
        let log_prior = |sets: &Sets| (0..models.size).map(|s| models.prior.column(s, |p| sets[s] >> p & 1 == 1)).sum();
        let start = |model: usize| {
            all.get(model).map_or(f64::NEG_INFINITY, log_prior) + models.ratios.effects() as f64 * table[0][model]
        };
        Some(Self {
            start: from_fn(|model| Lanes::splat(start(model))),
            overlaps: is_triple.then(|| overlaps(&classes)),
            ballots: from_fn(|model| all.get(model).map_or(0, |sets| ballot(&sets[..models.size]))),
            rounding: models.prior.rounding,
            classes,
            middle,
            table,
        })
    }

    /// Casts the votes of the sub-models whose first gene is `x`.
    pub(super) fn vote(&self, job: Job, x: usize, votes: &mut Votes) -> Result<(), Error> {
        let Classes { features, stacks, .. } = &self.classes;
        let mut with_x = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for block in x / WIDTH..stacks.len() {
                    let tile = self.without_middle(x, block);
                    match self.overlaps {
                        Some(_) => with_x.push(tile),
                        None => votes.cast_block(x, None, block, self.winners(&tile, x, block)),
                    }
                }
            },
        );
        let Some(overlaps) = &self.overlaps else { return Ok(()) };
        for y in x + 1..features.len() {
            job.check()?;
            vectorised(
                #[inline(always)]
                || self.vote_with([x, y], &with_x[y / WIDTH - x / WIDTH..], &overlaps[y], votes),
            );
        }
        Ok(())
    }

    /// All the terms in which the middle gene has class 0.
    #[inline(always)]
    fn without_middle(&self, x: usize, block: usize) -> Tile {
        let Classes { features, stacks, .. } = &self.classes;
        let mut terms = features[x].iter().map(|a| (Lanes::splat(a.size()), self.entry([a.class, 0, 0]))).collect_vec();
        for c in &stacks[block] {
            terms.push((c.sizes, self.entry([0, 0, c.class])));
            for a in &features[x] {
                terms.push((c.effects.overlap(&a.effects), self.entry([a.class, 0, c.class])));
            }
        }
        let mut tile = self.start;
        add(&self.start, &terms, &mut tile);
        tile
    }

    /// `tiles` and `overlaps` begin at the block of `y`.
    #[inline(always)]
    fn vote_with(&self, [x, y]: [usize; 2], tiles: &[Tile], overlaps: &[Lanes], votes: &mut Votes) {
        let Classes { features, stacks, .. } = &self.classes;
        let both =
            iproduct!(&features[x], &features[y]).map(|(a, b)| (a.class, b.class, intersection(a, b))).collect_vec();
        let singles = features[y].iter().map(|b| (0, b.class, &b.effects));
        let mut without_last = [0.0; MODELS];
        for (a, b, effects) in singles.chain(both.iter().map(|(a, b, effects)| (*a, *b, effects))) {
            let count = size(effects);
            without_last.iter_mut().zip(self.entry([a, b, 0])).for_each(|(score, term)| *score += count * term);
        }

        let (mut terms, mut overlaps, mut scores) = (vec![(Lanes::ONE, &without_last)], overlaps.iter(), self.start);
        for (block, tile) in (y / WIDTH..).zip(tiles) {
            terms.truncate(1);
            for c in &stacks[block] {
                for (b, &count) in features[y].iter().zip(&mut overlaps) {
                    terms.push((count, self.entry([0, b.class, c.class])));
                }
                for (a, b, effects) in &both {
                    terms.push((c.effects.overlap(effects), self.entry([*a, *b, c.class])));
                }
            }
            add(tile, &terms, &mut scores);
            votes.cast_block(x, Some(y), block, self.winners(&scores, y, block));
        }
    }

    #[inline(always)]
    fn entry(&self, [a, b, c]: [usize; 3]) -> &Scores {
        &self.table[(a * self.middle + b) * self.classes.cells.len() + c]
    }

    /// For each gene of `block`, the relations that all its best models share. Only genes after `last` vote.
    #[inline(always)]
    fn winners(&self, tile: &Tile, last: usize, block: usize) -> [u64; WIDTH] {
        let mut best = [tile[0]; 2];
        for [even, odd] in tile.as_chunks().0 {
            best = [best[0].max(*even), best[1].max(*odd)];
        }
        let bar = (best[0].whole().max(best[1].whole()) - Lanes::splat(self.rounding)).whole();
        let voters = last + 1..self.classes.features.len();
        let mut shared = from_fn(|lane| if voters.contains(&(block * WIDTH + lane)) { u64::MAX } else { 0 });
        for (scores, &ballot) in tile.iter().zip(&self.ballots) {
            std::hint::black_box(());
            for (lane, shared) in shared.iter_mut().enumerate() {
                *shared &= if scores.0[lane] >= bar.0[lane] { ballot } else { u64::MAX };
            }
        }
        shared
    }
}

/// Writes `base` + Σ count · entry to `tile`.
#[inline(always)]
fn add(base: &Tile, terms: &[(Lanes, &Scores)], tile: &mut Tile) {
    for (batch, out) in tile.as_chunks_mut::<BATCH>().0.iter_mut().enumerate() {
        let mut sums = base.as_chunks::<BATCH>().0[batch];
        for &(count, entry) in terms {
            for (sum, &term) in sums.iter_mut().zip(&entry.as_chunks::<BATCH>().0[batch]) {
                *sum += count * Lanes::splat(term);
            }
        }
        *out = sums;
    }
}

#[inline(always)]
fn intersection(a: &Feature, b: &Feature) -> Vec<Quad> {
    a.effects.iter().zip(&b.effects).map(|(a, b)| from_fn(|word| a[word] & b[word])).collect()
}

/// T: each model's score for one effect of each pattern of `cells`, differenced along each axis.
fn table(cells: &[(f64, bool)], middle: usize, models: &[Sets], genes: usize) -> Vec<Scores> {
    let (graphs, size) = (models.iter().map(|sets| QuasiOrder::from_sets(&sets[..genes])).collect_vec(), cells.len());
    let entry = |index: usize| {
        let [a, b, c] = [index / size / middle, index / size % middle, index % size].map(|class| cells[class]);
        let pattern = if genes == 2 { &[a, c][..] } else { &[a, b, c] };
        let effect = Ratios::from_fn(1, genes, false, |_, gene| pattern[gene].0);
        let is_shown = pattern.iter().any(|cell| cell.1);
        from_fn(|model| graphs.get(model).filter(|_| is_shown).map_or(0.0, |graph| effect.log_likelihood(graph)))
    };
    let mut table: Vec<Scores> = (0..size * middle * size).into_par_iter().map(entry).collect();
    for (stride, length) in [(1, size), (size, middle), (size * middle, size)] {
        for index in (0..table.len()).filter(|index| index / stride % length > 0) {
            let base = table[index - index / stride % length * stride];
            table[index].iter_mut().zip(base).for_each(|(entry, base)| *entry -= base);
        }
    }
    table
}

fn overlaps(classes: &Classes) -> Vec<Vec<Lanes>> {
    let of_gene = |(gene, features): (usize, &Vec<Feature>)| {
        let mut counts = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for (stack, feature) in iproduct!(classes.stacks[gene / WIDTH..].iter().flatten(), features) {
                    counts.push(stack.effects.overlap(&feature.effects));
                }
            },
        );
        counts
    };
    classes.features.par_iter().enumerate().map(of_gene).collect()
}
