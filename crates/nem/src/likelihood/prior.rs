//! What each relation adds to a graph's score, before any data.

use super::Ratios;
use crate::graph::Graph;
use crate::{Belief, Effects, Error};

/// The log prior of a graph, as a sum over ordered pairs of genes. Breaking a rule costs more than data can repay.
#[derive(Clone, Debug)]
pub(crate) struct Prior {
    genes: usize,
    /// What each pair adds when it is related. Forbidden pairs hold −`penalty`.
    related: Vec<f64>,
    /// Closed. Each of these that a graph lacks costs `penalty`.
    required: Graph,
    penalty: f64,
    /// Scores closer than this are equal to within rounding.
    pub(crate) rounding: f64,
}

impl Prior {
    /// No knowledge and no cost, for graphs on any number of `genes` of the data.
    pub(crate) fn flat(ratios: &Ratios, genes: usize) -> Self {
        Self::new(ratios, &Knowledge::none(genes), 0.0)
    }

    /// Each relation costs `cost`, and a hair more, so that among equal scores the graph with fewer relations wins.
    pub(crate) fn new(ratios: &Ratios, knowledge: &Knowledge, cost: f64) -> Self {
        let (genes, mass) = (knowledge.required.nodes(), ratios.mass());
        // Rounding comes from the sums of ratios, and from each effect's exponentials.
        let rounding = 1e-11 + 2e-15 * mass + 1e-13 * ratios.effects() as f64;
        let stated: f64 = knowledge.log_odds.iter().filter(|odds| odds.is_finite()).map(|odds| odds.abs() + cost).sum();
        let penalty = 10.0 + 2.0 * (mass + stated);
        let term = |(pair, odds): (usize, &f64)| {
            if pair / genes == pair % genes { 0.0 } else { (odds - cost - 3.0 * rounding).max(-penalty) }
        };
        Self {
            genes,
            related: knowledge.log_odds.iter().enumerate().map(term).collect(),
            required: knowledge.required.clone(),
            penalty,
            rounding,
        }
    }

    pub(crate) fn required(&self) -> &Graph {
        &self.required
    }

    /// Whether every relation of a gene is forbidden.
    pub(crate) fn isolates(&self, gene: usize) -> bool {
        let is_forbidden = |a: usize, b: usize| self.related[a * self.genes + b] == -self.penalty;
        (0..self.genes).all(|other| other == gene || (is_forbidden(gene, other) && is_forbidden(other, gene)))
    }

    /// What a graph gains by having a relation rather than not.
    pub(crate) fn gain(&self, upper: usize, lower: usize) -> f64 {
        self.related[upper * self.genes + lower] + if self.required.contains(upper, lower) { self.penalty } else { 0.0 }
    }

    /// The log prior of the relations into `lower`, given which genes are `above` it.
    pub(crate) fn column(&self, lower: usize, above: impl Fn(usize) -> bool) -> f64 {
        let term = |upper| match above(upper) {
            true => self.related[upper * self.genes + lower],
            false if self.required.contains(upper, lower) => -self.penalty,
            false => 0.0,
        };
        (0..self.genes).map(term).sum()
    }

    pub(crate) fn of(&self, graph: &Graph) -> f64 {
        let lacking: usize =
            (0..self.genes).map(|gene| self.required.below(gene).difference_count(graph.below(gene))).sum();
        graph.edges().map(|(upper, lower)| self.related[upper * self.genes + lower]).sum::<f64>()
            - self.penalty * lacking as f64
    }
}

/// The caller's beliefs by index, checked against one another.
#[derive(Clone, Debug)]
pub(crate) struct Knowledge {
    /// Row by row, with −∞ for a forbidden pair and 0 for a required one.
    log_odds: Vec<f64>,
    required: Graph,
}

impl Knowledge {
    fn none(genes: usize) -> Self {
        Self { log_odds: vec![0.0; genes * genes], required: Graph::from_fn(genes, |_, _| false) }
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
                f64::INFINITY => _ = knowledge.required.insert_closed(upper, lower),
                odds => knowledge.log_odds[upper * names.len() + lower] = odds,
            }
        }
        let clash = knowledge
            .required
            .edges()
            .find(|(upper, lower)| knowledge.log_odds[upper * names.len() + lower].is_infinite());
        clash.map_or(Ok(knowledge), |(upper, lower)| {
            Err(refuse(upper, lower, "is forbidden, but follows from the required ones"))
        })
    }

    pub(crate) fn required(&self) -> &Graph {
        &self.required
    }

    /// Whether a required relation involves the gene.
    pub(crate) fn anchors(&self, gene: usize) -> bool {
        (0..self.required.nodes())
            .any(|other| other != gene && (self.required.contains(gene, other) || self.required.contains(other, gene)))
    }

    /// Forbids the relations for which `is_barred` holds, unless they are required.
    pub(crate) fn forbid(&mut self, is_barred: impl Fn(usize, usize) -> bool) {
        let genes = self.required.nodes();
        for (pair, odds) in self.log_odds.iter_mut().enumerate() {
            if is_barred(pair / genes, pair % genes) && !self.required.contains(pair / genes, pair % genes) {
                *odds = f64::NEG_INFINITY;
            }
        }
    }
}
