//! Scoring triples by counting patterns.
//!
//! Binary data has only a few *classes* of cells, such as "two ones and a zero". A triple's 29 scores are then
//! Σ N(a,b,c) · T(a,b,c), where N counts the effects whose cells have those classes and T is one small table.
//!
//! T is differenced against the commonest class, numbered 0, which then stands for "any class". Counts with a 0 in
//! them concern one or two genes and are known in advance, so a single replicate costs one popcount a triple.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;
use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

use super::quasi_orders::{Sets, to_graph};
use super::submodels::{SubModels, Votes};
use crate::Error;
use crate::likelihood::{Lanes, Ratios, WIDTH};

/// The 29 quasi-orders on three genes, padded to whole vectors.
const MODELS: usize = 32;
type Scores = [Lanes; MODELS / WIDTH];
/// Bits of effects, in whole vectors.
type Words = [u64; 8];

/// These keep the table, and the counts of pairs, to tens and hundreds of megabytes.
const MAX_CLASSES: usize = 48;
const MAX_FEATURES: usize = 8192;

/// The effects whose cell for one gene has one class other than 0.
struct Feature {
    class: usize,
    effects: Vec<Words>,
}

pub(super) struct Patterns {
    classes: usize,
    table: Vec<Scores>,
    /// The scores of a triple without features: the prior, and every effect as class 0.
    start: Scores,
    features: Vec<Feature>,
    features_of: Vec<Range<usize>>,
    /// How many effects each two features share.
    overlaps: Vec<u32>,
    /// Each model's sets, a byte for each gene.
    models: [u64; MODELS],
    rounding: f64,
}

impl Patterns {
    /// `None` where scoring effect by effect is quicker.
    pub(super) fn if_cheaper(models: &SubModels) -> Option<Self> {
        let (genes, effects) = (models.ratios.genes() as f64, models.ratios.effects() as f64);
        // An entry of the table costs about as much as 300 effects of one triple, and there are genes³ / 6 triples.
        let affordable = genes * (effects / 1800.0).cbrt();
        Self::new(models, MAX_CLASSES.min(affordable as usize))
            .filter(|patterns| (patterns.features.len() as f64 / genes).powi(3) < 4.0 * effects)
    }

    pub(super) fn new(models: &SubModels, max_classes: usize) -> Option<Self> {
        let ratios = models.ratios;
        let class = |effect, gene: usize| (ratios.get(effect, gene).to_bits(), models.shown[gene].contains(effect));
        let mut classes = IndexMap::<_, usize, foldhash::fast::RandomState>::default();
        for (gene, effect) in (0..ratios.genes()).cartesian_product(0..ratios.effects()) {
            *classes.entry(class(effect, gene)).or_default() += 1;
            if classes.len() > max_classes {
                return None;
            }
        }
        classes.sort_by(|_, a, _, b| b.cmp(a));

        let (mut features, mut features_of) = (Vec::new(), Vec::new());
        for gene in 0..ratios.genes() {
            let mut bits = vec![vec![Words::default(); ratios.effects().div_ceil(512)]; classes.len()];
            for effect in 0..ratios.effects() {
                bits[classes.get_index_of(&class(effect, gene))?].as_flattened_mut()[effect / 64] |= 1 << (effect % 64);
            }
            let first = features.len();
            let used =
                bits.into_iter().enumerate().skip(1).filter(|(_, bits)| bits.as_flattened().iter().any(|&w| w != 0));
            features.extend(used.map(|(class, effects)| Feature { class, effects }));
            features_of.push(first..features.len());
        }
        if features.len() > MAX_FEATURES {
            return None;
        }

        let all = models.orders.prefixes(3);
        let table = table(&classes.keys().map(|&(bits, shown)| (f64::from_bits(bits), shown)).collect_vec(), &all);
        let log_prior = |sets: &Sets| (0..3).map(|s| models.prior.column(s, |p| sets[s] >> p & 1 == 1)).sum();
        let mut start = by_model(|model| all.get(model).map_or(f64::NEG_INFINITY, log_prior));
        add(&mut start, ratios.effects() as u32, &table[0]);
        let pack = |sets: &Sets| u64::from_le_bytes([sets[0], sets[1], sets[2], 0, 0, 0, 0, 0]);
        Some(Self {
            classes: classes.len(),
            table,
            start,
            overlaps: overlaps(&features),
            features,
            features_of,
            models: std::array::from_fn(|model| all.get(model).map_or(0, pack)),
            rounding: models.prior.rounding,
        })
    }

    /// Casts the votes of the triples whose first gene is `x`.
    pub(super) fn vote(&self, job: Job, x: usize, votes: &mut Votes) -> Result<(), Error> {
        let genes = self.features_of.len();
        let mut of_x = self.start;
        self.add_single(&mut of_x, x, |a| [a, 0, 0]);
        let with_third = |z| {
            let mut scores = [Lanes::ZERO; MODELS / WIDTH];
            self.add_single(&mut scores, z, |c| [0, 0, c]);
            self.add_pair(&mut scores, [x, z], |a, c| [a, 0, c]);
            scores
        };
        let of_xz = (0..genes).map(with_third).collect_vec();

        for y in x + 1..genes {
            job.check()?;
            let mut of_xy = of_x;
            self.add_single(&mut of_xy, y, |b| [0, b, 0]);
            self.add_pair(&mut of_xy, [x, y], |a, b| [a, b, 0]);
            let both = self.of(x).iter().cartesian_product(self.of(y)).map(|(a, b)| {
                let effects = a.effects.iter().zip(&b.effects).map(|(a, b)| std::array::from_fn(|w| a[w] & b[w]));
                (a.class, b.class, effects.collect_vec())
            });
            let both = both.collect_vec();
            vectorised(
                #[inline(always)]
                || {
                    for (z, of_xz) in of_xz.iter().enumerate().skip(y + 1) {
                        let mut scores = of_xy;
                        add(&mut scores, 1, of_xz);
                        self.add_pair(&mut scores, [y, z], |b, c| [0, b, c]);
                        for (a, b, effects) in &both {
                            for third in self.of(z) {
                                add(&mut scores, overlap(effects, &third.effects), self.entry([*a, *b, third.class]));
                            }
                        }
                        votes.cast([x, y, z], &self.shared_by_winners(&scores).to_le_bytes());
                    }
                },
            );
        }
        Ok(())
    }

    #[inline(always)]
    fn of(&self, gene: usize) -> &[Feature] {
        &self.features[self.features_of[gene].clone()]
    }

    #[inline(always)]
    fn entry(&self, [a, b, c]: [usize; 3]) -> &Scores {
        &self.table[(a * self.classes + b) * self.classes + c]
    }

    fn add_single(&self, scores: &mut Scores, gene: usize, place: impl Fn(usize) -> [usize; 3]) {
        for feature in self.features_of[gene].clone() {
            let size = self.overlaps[feature * self.features.len() + feature];
            add(scores, size, self.entry(place(self.features[feature].class)));
        }
    }

    #[inline(always)]
    fn add_pair(&self, scores: &mut Scores, genes: [usize; 2], place: impl Fn(usize, usize) -> [usize; 3]) {
        for first in self.features_of[genes[0]].clone() {
            for second in self.features_of[genes[1]].clone() {
                let entry = self.entry(place(self.features[first].class, self.features[second].class));
                add(scores, self.overlaps[first * self.features.len() + second], entry);
            }
        }
    }

    #[inline(always)]
    fn shared_by_winners(&self, scores: &Scores) -> u64 {
        let bar = scores[0].max(scores[1]).max(scores[2].max(scores[3])).largest() - self.rounding;
        let mut shared = u64::MAX;
        for (model, sets) in self.models.iter().enumerate() {
            shared &= if scores[model / WIDTH].0[model % WIDTH] >= bar { *sets } else { u64::MAX };
        }
        shared
    }
}

/// T: each model's score for one effect of each pattern of `classes`, differenced along each axis.
fn table(classes: &[(f64, bool)], models: &[Sets]) -> Vec<Scores> {
    let graphs = models.iter().map(|sets| to_graph(&sets[..3])).collect_vec();
    let size = classes.len();
    let entry = |index: usize| {
        let cells = [index / size / size, index / size % size, index % size].map(|class| classes[class]);
        let effect = Ratios::from_fn(1, 3, false, |_, gene| cells[gene].0);
        let is_shown = cells.iter().any(|cell| cell.1);
        by_model(|model| graphs.get(model).filter(|_| is_shown).map_or(0.0, |graph| effect.log_likelihood(graph)))
    };
    let mut table: Vec<Scores> = (0..size.pow(3)).into_par_iter().map(entry).collect();
    for stride in [1, size, size * size] {
        for index in (0..table.len()).filter(|index| index / stride % size > 0) {
            let base = table[index - index / stride % size * stride];
            table[index].iter_mut().zip(base).for_each(|(entry, base)| *entry = *entry - base);
        }
    }
    table
}

fn overlaps(features: &[Feature]) -> Vec<u32> {
    let mut overlaps = vec![0; features.len().pow(2)];
    overlaps.par_chunks_mut(features.len().max(1)).zip(features).for_each(|(row, first)| {
        vectorised(
            #[inline(always)]
            || {
                for (count, second) in row.iter_mut().zip(features) {
                    *count = overlap(&first.effects, &second.effects);
                }
            },
        )
    });
    overlaps
}

fn by_model(score: impl Fn(usize) -> f64) -> Scores {
    std::array::from_fn(|block| Lanes(std::array::from_fn(|lane| score(block * WIDTH + lane))))
}

#[inline(always)]
fn add(scores: &mut Scores, count: u32, entry: &Scores) {
    for (score, &term) in scores.iter_mut().zip(entry) {
        *score += Lanes::splat(f64::from(count)) * term;
    }
}

#[inline(always)]
fn overlap(a: &[Words], b: &[Words]) -> u32 {
    let mut counts = Words::default();
    for (a, b) in a.iter().zip(b) {
        for word in 0..counts.len() {
            counts[word] += u64::from((a[word] & b[word]).count_ones());
        }
    }
    counts.iter().sum::<u64>() as u32
}
