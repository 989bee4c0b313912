//! What is known of each pair of genes: what was found when their units were last apart.

use itertools::Itertools;

use super::posterior::Pair;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Comparisons {
    /// By round and then gene.
    members: Vec<Vec<Member>>,
    /// By the ids of two units, the smaller first.
    pairs: foldhash::HashMap<(u32, u32), Pair>,
    unlisted: Option<Pair>,
}

/// A gene's part in a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Member {
    pub(super) unit: u32,
    pub(super) is_opposed: bool,
}

impl Comparisons {
    /// `genes` has the one gene of each first unit, by id.
    pub(super) fn new(genes: impl Iterator<Item = usize>) -> Self {
        let members = genes.zip(0..).sorted().map(|(_, unit)| Member { unit, is_opposed: false });
        Self { members: vec![members.collect()], pairs: Default::default(), unlisted: None }
    }

    /// How often twins have been pooled.
    pub(super) fn rounds(&self) -> usize {
        self.members.len() - 1
    }

    /// Moves genes into new units. `is_opposed` compares a gene's old unit with the new one.
    pub(super) fn start_round(&mut self, moved: Vec<(usize, Member)>) {
        let mut members = self.members[self.rounds()].clone();
        for (gene, Member { unit, is_opposed }) in moved {
            members[gene] = Member { unit, is_opposed: members[gene].is_opposed ^ is_opposed };
        }
        self.members.push(members);
    }

    pub(super) fn record(&mut self, (a, b): (u32, u32), pair: Pair) {
        self.pairs.insert((a.min(b), a.max(b)), if a < b { pair } else { pair.reversed() });
    }

    pub(super) fn finish(&mut self, listed: impl Iterator<Item = ((u32, u32), Pair)>, unlisted: Pair) {
        listed.for_each(|(units, pair)| self.record(units, pair));
        self.unlisted = Some(unlisted);
    }

    /// −1 if a gene's response opposes its last unit's, and otherwise 1.
    pub(crate) fn orientation(&self, gene: usize) -> f32 {
        if self.members[self.rounds()][gene].is_opposed { -1.0 } else { 1.0 }
    }

    /// Of two distinct genes. `None` if they overlap too little to be looked at.
    pub(crate) fn listed(&self, a: usize, b: usize) -> Option<Pair> {
        let (a, b) =
            self.members.iter().rev().map(|members| (members[a], members[b])).find(|(a, b)| a.unit != b.unit)?;
        let &pair = self.pairs.get(&(a.unit.min(b.unit), a.unit.max(b.unit)))?;
        let mut pair = if a.unit < b.unit { pair } else { pair.reversed() };
        pair.sign *= if a.is_opposed == b.is_opposed { 1.0 } else { -1.0 };
        Some(pair)
    }

    /// What holds for a pair that is not [`Self::listed`].
    pub(crate) fn unlisted(&self) -> Pair {
        self.unlisted.expect("the comparisons are finished")
    }
}
