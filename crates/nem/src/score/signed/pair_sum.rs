//! A graph's score as a sum over its related pairs.
//!
//! A pair adds the log odds of its state against the claim being false. So an order is claimed only if it is likelier
//! than all the states in which it would be wrong together, the reverse order among them.

use itertools::Itertools;

use super::{Pair, Signed, State};
use crate::graph::{ABOVE, BELOW, Draft, Graph, Placement, QuasiOrder};
use crate::score::{Knowledge, Prior, Score, Slot, Walker};

/// No pair is surer than this many nats, so that one misjudged pair cannot outvote many.
const SUREST: f64 = 8.0;

/// Genes are numbered by strength, so that the order of the columns cannot reach the search.
pub(crate) struct PairSum<'a> {
    signed: &'a Signed,
    prior: Prior,
    unlisted: Terms,
}

/// What a pair adds if the first is above the second, if it is below, and if it is both.
type Terms = [f64; 3];

fn terms(pair: &Pair) -> Terms {
    let [above, below, group] = [State::Above, State::Below, State::Group].map(|state| pair.chance(state));
    let odds = |chance: f64, right: f64| (chance.max(1e-300) / (1.0 - right).max(1e-12)).ln();
    let odds = [odds(above, above + group), odds(below, below + group), odds(group, group + above.max(below))];
    let excess = (odds.into_iter().fold(SUREST, f64::max) - SUREST).max(0.0);
    odds.map(|odds| if odds > 0.0 { odds * SUREST / (SUREST + excess) } else { odds.max(-SUREST) })
}

/// The term of a pair whose first is above the second, below it, or both. They are unrelated if it is neither.
fn term(terms: &Terms, is_above: bool, is_below: bool) -> f64 {
    match (is_above, is_below) {
        (true, false) => terms[0],
        (false, true) => terms[1],
        (true, true) => terms[2],
        (false, false) => 0.0,
    }
}

impl<'a> PairSum<'a> {
    /// `knowledge` numbers the genes by strength too.
    pub(crate) fn new(signed: &'a Signed, knowledge: Knowledge) -> Self {
        let prior = Prior::new(knowledge, 0.0, SUREST * signed.by_strength.len().pow(2) as f64, 0);
        Self { signed, prior, unlisted: terms(&signed.comparisons.unlisted()) }
    }

    /// The groups that were pooled, and no other relations.
    pub(crate) fn pooled(&self) -> QuasiOrder {
        let (units, genes) = (self.signed.units(), &self.signed.by_strength);
        QuasiOrder::of_closed(Graph::from_fn(genes.len(), |a, b| units[genes[a]] == units[genes[b]]))
    }

    /// The closure of each pair's own best state.
    pub(crate) fn pairwise(&self) -> QuasiOrder {
        let is_above = |a, b| matches!(self.terms(a, b), [above, _, group] if above.max(group) > 0.0);
        Graph::from_fn(self.genes(), |a, b| self.prior.allows(a, b) && is_above(a, b)).closure()
    }

    fn terms(&self, a: usize, b: usize) -> Terms {
        let genes = &self.signed.by_strength;
        self.signed.comparisons.listed(genes[a], genes[b]).map_or(self.unlisted, |pair| terms(&pair))
    }
}

impl Score for PairSum<'_> {
    type Memory = f64;

    fn genes(&self) -> usize {
        self.signed.by_strength.len()
    }

    fn prior(&self) -> &Prior {
        &self.prior
    }

    fn remember(&self, order: &QuasiOrder) -> f64 {
        let once = order.edges().filter(|&(a, b)| a < b || !order.contains(b, a));
        once.map(|(a, b)| term(&self.terms(a, b), true, order.contains(b, a))).fold(0.0, |sum, term| sum + term)
    }

    fn update(&self, sum: &mut f64, block: &[usize], Placement([above, below]): &Placement, enters: bool) {
        let outside = above.union(below).cartesian_product(block);
        let outside = outside.map(|(other, &gene)| term(&self.terms(gene, other), below[other], above[other]));
        let inside = block.iter().array_combinations().map(|[&a, &b]| self.terms(a, b)[2]);
        *sum += outside.chain(inside).sum::<f64>() * if enters { 1.0 } else { -1.0 };
    }

    fn recall(&self, sum: &f64) -> f64 {
        *sum
    }

    fn breadth(&self, gene: usize) -> f64 {
        gene as f64
    }

    fn affordable_moves(&self) -> f64 {
        (5 * self.genes() + 2000) as f64
    }

    fn enumeration_cost(&self) -> f64 {
        self.genes() as f64
    }

    fn slot(&self) -> impl Slot<f64> {
        Row { score: self, terms: Vec::new(), leaders: Vec::new() }
    }

    fn walker(&self) -> impl Walker {
        let genes = 0..self.genes();
        let terms = genes.clone().map(|a| (0..a).map(|b| self.terms(a, b)).collect()).collect();
        Sums { terms, sums: vec![0.0; genes.end] }
    }
}

/// The terms of a block of twins with each other gene.
struct Row<'a> {
    score: &'a PairSum<'a>,
    terms: Vec<Terms>,
    leaders: Vec<usize>,
}

impl Slot<f64> for Row<'_> {
    type Parts = ();

    fn prepare(&mut self, draft: &Draft, _: &f64, block: &[usize], current: Option<&Placement>) -> Vec<usize> {
        let prior = &self.score.prior;
        let sum = |other| {
            let each = block.iter().map(|&gene| self.score.terms(gene, other));
            each.fold([0.0; 3], |sums: Terms, terms| std::array::from_fn(|state| sums[state] + terms[state]))
        };
        self.terms = (0..self.score.genes()).map(sum).collect();
        let is_wanted =
            |other: usize| block.iter().any(|&gene| prior.gain(gene, other).max(prior.gain(other, gene)) > 0.0);
        let is_related = |other: usize| current.is_some_and(|placement| placement.has(other));
        let is_likely = |other: usize| self.terms[other].iter().any(|&term| term > 0.0);
        let genes = (0..self.terms.len()).filter(|&other| is_likely(other) || is_related(other) || is_wanted(other));
        self.leaders = draft.leaders(genes);
        self.leaders.clone()
    }

    fn evaluate(&self, Placement([above, below]): &Placement, _: Option<(&Placement, &())>) -> (f64, ()) {
        (above.union(below).map(|other| term(&self.terms[other], below[other], above[other])).sum(), ())
    }

    /// Exact for a gene that moves on one side only.
    fn estimate(&self, Placement([above, below]): &Placement, (): &(), gains: &mut [Vec<f64>; 2]) {
        for (other, terms) in self.terms.iter().enumerate() {
            let now = term(terms, below[other], above[other]);
            gains[ABOVE][other] += term(terms, below[other], !above[other]) - now;
            gains[BELOW][other] += term(terms, !below[other], above[other]) - now;
        }
    }

    /// Joining a group takes both sides at once.
    fn seeds(&self, draft: &Draft, _: &Placement, (): &()) -> Vec<Placement> {
        let twins =
            self.leaders.iter().map(|&leader| (draft.group(leader).map(|gene| self.terms[gene][2]).sum(), leader));
        let likeliest = twins.filter(|twin: &(f64, _)| twin.0 > 0.0).k_largest_by(3, |a, b| a.0.total_cmp(&b.0));
        likeliest.map(|(_, twin)| draft.beside(twin)).collect()
    }
}

#[derive(Clone)]
struct Sums {
    /// Of each gene with each earlier one.
    terms: Vec<Vec<Terms>>,
    /// For each gene, the sum over the pairs of earlier ones.
    sums: Vec<f64>,
}

impl Walker for Sums {
    fn extend(&mut self, sets: &[u8]) {
        self.sums[sets.len()] = self.finish(sets, f64::NEG_INFINITY);
    }

    fn finish(&self, sets: &[u8], _: f64) -> f64 {
        let (gene, is_above) = (sets.len() - 1, |upper: usize, lower: usize| sets[lower] >> upper & 1 == 1);
        let each = self.terms[gene].iter().enumerate();
        self.sums[gene]
            + each.map(|(other, terms)| term(terms, is_above(gene, other), is_above(other, gene))).sum::<f64>()
    }
}
