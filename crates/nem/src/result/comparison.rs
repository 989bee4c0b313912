//! What signed data says of a pair of genes.

use serde::Serialize;
use strum::Display;

use super::Inference;
use crate::score::signed::State;

/// A pair is called unrelated only if that is at least this likely.
const SURELY_UNRELATED: f64 = 0.8;

/// How one gene's response stands to another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// They are proportional, at any scale and in either sign.
    Group,
    /// The first shows all of the second, in proportion, and more.
    Upstream,
    /// The reverse.
    Downstream,
    /// They have a part in common, and each has more.
    Module,
    /// They have nothing in common.
    Unrelated,
    /// The data cannot tell which of these holds, or one of the two has no detectable response.
    TooWeak,
}

/// Two genes' responses, side by side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// Which holds, in the graph that was found.
    pub verdict: Verdict,
    /// The probability that the first shows all of the second's response: that it is upstream, or in one group with it.
    pub probability: f64,
    /// 1 if what they have in common agrees, and −1 if it opposes. `None` if they have nothing in common.
    pub sign: Option<i8>,
    /// The share of the first's response that the second shows, and of the second's that the first shows. `None` if
    /// they overlap too little to tell.
    pub shares: Option<[f64; 2]>,
}

impl Inference {
    /// For signed data, what is known of two distinct genes.
    ///
    /// # Panics
    /// If there is no such gene.
    pub fn comparison(&self, first: usize, second: usize) -> Option<Comparison> {
        let comparisons = self.comparisons.as_ref().filter(|_| first != second)?;
        let pair = comparisons.listed(first, second).unwrap_or(comparisons.unlisted());
        let verdict = match (self.graph.contains(first, second), self.graph.contains(second, first)) {
            (true, true) => Verdict::Group,
            (true, false) => Verdict::Upstream,
            (false, true) => Verdict::Downstream,
            _ if !self.perturbations[first].placed || !self.perturbations[second].placed => Verdict::TooWeak,
            _ if pair.shares[0].is_nan() => Verdict::Unrelated,
            _ if pair.chance(State::Module) > 0.5 => Verdict::Module,
            _ if pair.chance(State::Unrelated) > SURELY_UNRELATED => Verdict::Unrelated,
            _ => Verdict::TooWeak,
        };
        let is_related = matches!(verdict, Verdict::Group | Verdict::Upstream | Verdict::Downstream);
        Some(Comparison {
            verdict,
            probability: pair.covers(),
            sign: (is_related || !pair.shares[0].is_nan() && pair.chance(State::Unrelated) < 0.5)
                .then(|| self.sign(first, second)),
            shares: Some(pair.shares.map(f64::from)).filter(|shares| !shares[0].is_nan()),
        })
    }

    /// A relation that only follows from others has the product of their signs.
    fn sign(&self, first: usize, second: usize) -> i8 {
        let known = |a: usize, b: usize| Some(self.comparisons.as_ref()?.listed(a, b)?.sign);
        let [upper, lower] = if self.graph.contains(first, second) { [first, second] } else { [second, first] };
        let between = self.graph.below(upper).ones().filter(|&middle| self.graph.contains(middle, lower));
        let mut detours = between.filter_map(|middle| Some(known(upper, middle)? * known(middle, lower)?));
        if known(first, second).or_else(|| detours.next()).is_some_and(|sign| sign < 0.0) { -1 } else { 1 }
    }

    /// Marks the genes that oppose the most of their group, and the edges between groups that oppose.
    pub(super) fn sign_hierarchy(&mut self) {
        let mut leaders = Vec::new();
        let mut opposed = vec![false; self.genes.len()];
        for group in &self.hierarchy.groups {
            let first = group.iter().copied().min_by_key(|&gene| &self.genes[gene]).unwrap_or_default();
            let (unlike, like): (Vec<_>, Vec<_>) = group.iter().partition(|&&gene| self.sign(first, gene) < 0);
            let [fewer, more]: [Vec<usize>; 2] =
                if unlike.len() > like.len() { [like, unlike] } else { [unlike, like] };
            fewer.into_iter().for_each(|gene| opposed[gene] = true);
            leaders.push(more[0]);
        }
        let edges = self.hierarchy.edges.iter();
        self.hierarchy.repressing =
            edges.map(|&(upper, lower)| self.sign(leaders[upper], leaders[lower]) < 0).collect();
        self.hierarchy.opposed = opposed;
    }
}
