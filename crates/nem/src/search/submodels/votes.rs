//! How often each relation has been chosen.

use crate::lanes::WIDTH;

/// In a count or a ballot, the low half is for a pair's first gene above its second, and the high half for the reverse.
const BOTH_WAYS: u64 = 1 | 1 << 32;

/// The pairs of a sub-model's members. The first joins its first and last gene.
fn pairs(members: usize) -> &'static [(usize, usize)] {
    if members == 2 { &[(0, 1)] } else { &[(0, 2), (0, 1), (1, 2)] }
}

/// The relations of `sets`, a graph on two or three genes, with bit p of each half for pair p.
pub(super) fn ballot(sets: &[u8]) -> u64 {
    let above = |upper: usize, lower: usize| u64::from(sets[lower] >> upper & 1);
    pairs(sets.len()).iter().enumerate().map(|(pair, &(a, b))| (above(a, b) | above(b, a) << 32) << pair).sum()
}

#[derive(Debug, PartialEq)]
pub(super) struct Votes {
    /// Rows are padded to whole vectors.
    stride: usize,
    /// For each pair a < b.
    counts: Vec<u64>,
}

impl Votes {
    pub(super) fn new(genes: usize) -> Self {
        let stride = genes.next_multiple_of(WIDTH);
        Self { stride, counts: vec![0; genes * stride] }
    }

    /// Counts a ballot on the increasing `members`.
    pub(super) fn cast(&mut self, members: &[usize], ballot: u64) {
        for (pair, &(a, b)) in pairs(members.len()).iter().enumerate() {
            self.counts[members[a] * self.stride + members[b]] += ballot >> pair & BOTH_WAYS;
        }
    }

    /// Counts the ballots of eight sub-models: the genes `x` and perhaps `y`, with each gene of `block` in turn.
    #[inline(always)]
    pub(super) fn cast_block(&mut self, x: usize, y: Option<usize>, block: usize, ballots: [u64; WIDTH]) {
        let mut add = |gene: usize, pair: usize| {
            let counts = &mut self.counts[gene * self.stride + block * WIDTH..][..WIDTH];
            counts.iter_mut().zip(ballots).for_each(|(count, ballot)| *count += ballot >> pair & BOTH_WAYS);
        };
        add(x, 0);
        if let Some(y) = y {
            add(y, 2);
            self.counts[x * self.stride + y] += ballots.iter().map(|ballot| ballot >> 1 & BOTH_WAYS).sum::<u64>();
        }
    }

    pub(super) fn count(&self, upper: usize, lower: usize) -> u32 {
        (self.counts[upper.min(lower) * self.stride + upper.max(lower)] >> if upper > lower { 32 } else { 0 }) as u32
    }
}
