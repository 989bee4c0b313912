//! What each relation adds to a graph's score, before any data.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::Links;
use crate::graph::{Graph, QuasiOrder};
use crate::{Belief, Effects, Error};

/// The log prior of a graph, as a sum over ordered pairs of genes, less a cost for each of its [`Links`]. Breaking a rule costs more than data can repay.
#[derive(Clone, Debug)]
pub(crate) struct Prior {
    knowledge: Knowledge,
    /// What each relation costs: just enough that among equal scores the graph with fewer relations wins.
    cost: f64,
    pub(crate) link_cost: f64,
    /// For each required relation that a graph lacks, and each forbidden one that it has.
    penalty: f64,
    /// Scores closer than this are equal to within rounding.
    pub(crate) rounding: f64,
}

impl Prior {
    /// No two fits differ by more than `range`, and each is a sum of `terms` logarithms.
    pub(crate) fn new(knowledge: Knowledge, link_cost: f64, range: f64, terms: usize) -> Self {
        let rounding = 1e-11 + 2e-15 * range + 1e-13 * terms as f64;
        let stated: f64 = knowledge.log_odds.values().map(|odds| odds.abs()).sum();
        let penalty = 10.0 + 2.0 * (range + stated + link_cost * knowledge.required.nodes().pow(2) as f64);
        Self { knowledge, cost: 3.0 * rounding, link_cost, penalty, rounding }
    }

    pub(crate) fn required(&self) -> &QuasiOrder {
        &self.knowledge.required
    }

    pub(crate) fn allows(&self, upper: usize, lower: usize) -> bool {
        self.knowledge.allows(upper, lower)
    }

    /// Whether every relation of a gene is forbidden.
    pub(crate) fn isolates(&self, gene: usize) -> bool {
        let forbidden = &self.knowledge.forbidden;
        (0..forbidden.nodes()).all(|other| forbidden.contains(gene, other) && forbidden.contains(other, gene))
    }

    /// What a graph gains by having a relation rather than not.
    #[inline]
    pub(crate) fn gain(&self, upper: usize, lower: usize) -> f64 {
        let Knowledge { log_odds, required, forbidden } = &self.knowledge;
        let rule = f64::from(required.contains(upper, lower)) - f64::from(forbidden.contains(upper, lower));
        self.penalty * rule + log_odds.get(&(upper, lower)).unwrap_or(&0.0) - self.cost
    }

    /// The log prior of the relations into `lower`, given which genes are `above` it.
    pub(crate) fn column(&self, lower: usize, above: impl Fn(usize) -> bool) -> f64 {
        let term = |upper| match (above(upper), self.required().contains(upper, lower)) {
            (true, true) => self.knowledge.log_odds.get(&(upper, lower)).unwrap_or(&0.0) - self.cost,
            (true, false) => self.gain(upper, lower),
            (false, true) => -self.penalty,
            (false, false) => 0.0,
        };
        (0..self.required().nodes()).filter(|&upper| upper != lower).map(term).sum()
    }

    /// `rows` has what lies at or below each gene.
    pub(crate) fn of(&self, rows: &[FixedBitSet]) -> f64 {
        let Knowledge { required, forbidden, .. } = &self.knowledge;
        let (mut relations, mut broken) = (0, 0);
        for (gene, row) in rows.iter().enumerate() {
            relations += row.count_ones(..) - 1;
            broken += required.below(gene).difference_count(row) + forbidden.below(gene).intersection_count(row) - 1;
        }
        let links = if self.link_cost > 0.0 { self.link_cost * Links::count(rows) as f64 } else { 0.0 };
        self.knowledge.log_odds_of(rows) - self.cost * relations as f64 - links - self.penalty * broken as f64
    }
}

/// The caller's beliefs by index, checked against one another.
#[derive(Clone, Debug)]
pub(crate) struct Knowledge {
    /// The finite ones.
    log_odds: IndexMap<(usize, usize), f64, foldhash::fast::RandomState>,
    required: QuasiOrder,
    forbidden: Graph,
}

impl Knowledge {
    pub(crate) fn none(genes: usize) -> Self {
        Self {
            log_odds: IndexMap::default(),
            required: QuasiOrder::unrelated(genes),
            forbidden: Graph::unrelated(genes),
        }
    }

    pub(crate) fn new(effects: &Effects, beliefs: &[Belief]) -> Result<Self, Error> {
        let (names, find) = (effects.genes(), effects.finder());
        let refuse = |upper: usize, lower: usize, cause| Error::Belief {
            upstream: names[upper].clone(),
            downstream: names[lower].clone(),
            cause,
        };
        let (mut knowledge, mut stated) = (Self::none(names.len()), foldhash::HashMap::default());
        for Belief { upstream, downstream, log_odds } in beliefs {
            let (upper, lower) = (find(upstream)?, find(downstream)?);
            if upper == lower || !(log_odds.is_infinite() || log_odds.abs() <= 1e6) {
                return Err(refuse(upper, lower, "must join two genes, with log odds from -1e6 to 1e6"));
            }
            if stated.insert((upper, lower), log_odds).is_some_and(|earlier| earlier != log_odds) {
                return Err(refuse(upper, lower, "is given twice, with different values"));
            }
            match *log_odds {
                f64::INFINITY => _ = knowledge.required.relate(upper, lower),
                f64::NEG_INFINITY => knowledge.forbidden.insert(upper, lower),
                odds => _ = knowledge.log_odds.insert((upper, lower), odds),
            }
        }
        let clash = knowledge.required.edges().find(|&(upper, lower)| knowledge.forbidden.contains(upper, lower));
        clash.map_or(Ok(knowledge), |(upper, lower)| {
            Err(refuse(upper, lower, "is forbidden, but follows from the required ones"))
        })
    }

    pub(crate) fn required(&self) -> &QuasiOrder {
        &self.required
    }

    pub(crate) fn allows(&self, upper: usize, lower: usize) -> bool {
        !self.forbidden.contains(upper, lower)
    }

    /// Whether a required relation involves the gene.
    pub(crate) fn anchors(&self, gene: usize) -> bool {
        self.required.is_related(gene)
    }

    /// Forbids the relations for which `is_barred` holds, unless they are required.
    pub(crate) fn forbid(&mut self, is_barred: impl Fn(usize, usize) -> bool) {
        let is_forbidden = |a, b| self.forbidden.contains(a, b) || (is_barred(a, b) && !self.required.contains(a, b));
        self.forbidden = Graph::from_fn(self.required.nodes(), is_forbidden);
    }

    /// The sum of the log odds of the relations in `rows`.
    pub(crate) fn log_odds_of(&self, rows: &[FixedBitSet]) -> f64 {
        self.log_odds.iter().filter(|((a, b), _)| rows[*a].contains(*b)).map(|(_, odds)| odds).sum()
    }

    /// The beliefs about these `genes` alone, numbered in that order.
    pub(crate) fn among(&self, genes: &[usize]) -> Self {
        let places: foldhash::HashMap<usize, usize> = genes.iter().copied().zip(0..).collect();
        let kept = |((a, b), &odds)| Some(((*places.get(a)?, *places.get(b)?), odds));
        let log_odds = self.log_odds.iter().map(|((a, b), odds)| ((a, b), odds)).filter_map(kept).collect();
        Self { log_odds, required: self.required.among(genes), forbidden: self.forbidden.among(genes) }
    }
}
