//! The hierarchy of z-scores and log fold changes.

use itertools::Itertools;
use perturbine_runtime::Job;

use super::{Findings, Found};
use crate::graph::QuasiOrder;
use crate::score::nested::Ratios;
use crate::score::signed::{PairSum, Signed};
use crate::score::{Knowledge, Score};
use crate::search::{Effort, exhaustive, search};
use crate::{Effects, Error, Method, Options};

/// The model, and what makes a score of it.
pub(crate) struct Fitted {
    signed: Signed,
    placed: Vec<bool>,
    /// Each gene's number in the score.
    ranks: Vec<usize>,
    knowledge: Knowledge,
}

impl Fitted {
    pub(crate) fn new(job: Job, effects: &Effects, options: &Options) -> Result<Self, Error> {
        let mut knowledge = Knowledge::new(effects, &options.prior)?;
        let signed = Signed::fit(job, effects)?;
        let placed =
            (0..).zip(&signed.responds).map(|(gene, &responds)| responds || knowledge.anchors(gene)).collect_vec();
        knowledge.forbid(|a, b| !placed[a] || !placed[b]);
        let ranks = (0..placed.len()).sorted_by_key(|&rank| signed.by_strength[rank]).collect_vec();
        Ok(Self { signed, placed, knowledge: knowledge.renumbered(&ranks), ranks })
    }

    fn score(&self) -> PairSum<'_> {
        PairSum::new(&self.signed, self.knowledge.clone())
    }

    /// The log odds of `order` against no relations at all.
    pub(crate) fn log_odds(&self, order: &QuasiOrder) -> f64 {
        self.score().remember(&order.renumbered(&self.ranks))
    }

    pub(crate) fn find(&self, job: Job, method: Method, effort: Effort) -> Result<Found, Error> {
        let (score, ranks) = (self.score(), &self.ranks);
        let (order, by_rank) = match method {
            Method::Exhaustive => exhaustive::best(job, &score).map(|(order, chances)| (order, Some(chances)))?,
            Method::Pairwise => (score.pairwise(), None),
            _ => (search(job, &score, effort.single(), Some(&score.pooled()))?, None),
        };
        let by_gene = |chances: Vec<f64>| {
            ranks.iter().cartesian_product(ranks).map(|(a, b)| chances[a * ranks.len() + b]).collect()
        };
        Ok(Found {
            graph: order.renumbered(&self.signed.by_strength),
            frequencies: None,
            probabilities: by_rank.map(by_gene),
        })
    }

    pub(crate) fn findings(self, found: Found) -> Findings {
        let (log_likelihood, Self { signed, placed, ranks, .. }) = (self.log_odds(&found.graph), self);
        let unit_of = signed.units();
        // Unrelated columns are about this alike by chance.
        let chance = 3.0 / (signed.values(0).len() as f32).sqrt();
        let alike = |a: usize, b: usize| match signed.likeness[ranks[a] * ranks.len() + ranks[b]] {
            likeness if placed[a] && placed[b] && likeness > chance => likeness,
            _ => 0.0,
        };
        let profile = |gene: usize| {
            signed.values(unit_of[gene]).iter().map(|value| signed.comparisons.orientation(gene) * value).collect()
        };
        let modules = crate::modules::find(&found.graph.hierarchy(), &signed.shown, alike, profile);

        let (rows, genes) = (signed.values(0).len(), placed.len());
        let responsive = (0..rows).filter(|&row| signed.shown.iter().any(|shown| shown[row])).count();
        let mut ratios = Ratios::from_fn(rows, genes, true, |row, gene| signed.log_odds(unit_of[gene], row));
        ratios.null = genes as f64 * (rows - responsive + 1) as f64 / (responsive + 1) as f64;
        let general = signed.general.count_ones(..);
        let note = format!(
            "{general} effects form a response that many perturbations have in common. They make a relation only \
             where they are nearly all of a perturbation's response."
        );
        let (Signed { comparisons, shown, .. }, notes) = (signed, Vec::from_iter((general > 0).then_some(note)));
        Findings {
            found,
            log_likelihood,
            rates: None,
            relation_cost: 0.0,
            placed,
            shown,
            ratios,
            modules,
            comparisons: Some(comparisons),
            notes,
        }
    }
}
