//! The hierarchy of z-scores and log fold changes.

use itertools::Itertools;
use perturbine_runtime::Job;

use super::{Findings, Found, Model};
use crate::graph::QuasiOrder;
use crate::score::nested::Ratios;
use crate::score::signed::{PairSum, Signed};
use crate::score::{Knowledge, Score};
use crate::search::{Effort, exhaustive, search};
use crate::{Effects, Error, GraphScore, Method, Module, Options, modules};

pub(crate) struct Fitted<'a> {
    effects: &'a Effects,
    options: &'a Options,
    signed: Signed,
    placed: Vec<bool>,
    /// On the genes in order of strength, as the score numbers them.
    knowledge: Knowledge,
}

impl<'a> Fitted<'a> {
    pub(crate) fn new(job: Job, effects: &'a Effects, options: &'a Options) -> Result<Self, Error> {
        let mut knowledge = Knowledge::new(effects, &options.prior)?;
        let signed = Signed::fit(job, effects)?;
        let placed =
            (0..).zip(&signed.responds).map(|(gene, &responds)| responds || knowledge.anchors(gene)).collect_vec();
        knowledge.forbid(|a, b| !placed[a] || !placed[b]);
        Ok(Self { effects, options, knowledge: knowledge.among(&signed.by_strength), signed, placed })
    }

    /// The log odds of `order` against no relations at all.
    fn log_odds(&self, order: &QuasiOrder) -> f64 {
        PairSum::new(&self.signed, self.knowledge.clone()).remember(&order.among(&self.signed.by_strength))
    }

    fn find(&self, job: Job, effort: Effort) -> Result<Found, Error> {
        let score = PairSum::new(&self.signed, self.knowledge.clone());
        let found: Found = match self.options.method {
            Method::Exhaustive => exhaustive::best(job, &score)?.into(),
            Method::Pairwise => score.pairwise().into(),
            _ => search(job, &score, effort.single(), Some(&score.pooled()))?.into(),
        };
        Ok(found.spread(&self.signed.by_strength, self.placed.len()))
    }

    fn modules(&self, graph: &QuasiOrder) -> Vec<Module> {
        let (Self { signed, placed, .. }, unit_of) = (self, self.signed.units());
        let ranks = (0..placed.len()).sorted_by_key(|&rank| signed.by_strength[rank]).collect_vec();
        let chance = modules::by_chance(self.effects.effects().len() as f32);
        let alike = |a: usize, b: usize| match signed.likeness[ranks[a] * ranks.len() + ranks[b]] {
            likeness if placed[a] && placed[b] && likeness > chance => likeness,
            _ => 0.0,
        };
        let profile = |gene: usize| {
            signed.values(unit_of[gene]).iter().map(|value| signed.comparisons.orientation(gene) * value).collect()
        };
        modules::find(&graph.hierarchy(), &signed.shown, alike, profile)
    }

    /// Effects attach as calls do, by each gene's evidence for them.
    fn ratios(&self) -> Ratios {
        let (rows, unit_of) = (self.effects.effects().len(), self.signed.units());
        let responsive = (0..rows).filter(|&row| self.signed.shown.iter().any(|shown| shown[row])).count();
        let ratios = Ratios::from_fn(rows, unit_of.len(), true, |row, gene| self.signed.log_odds(unit_of[gene], row));
        ratios.with_null(unit_of.len() as f64 * (rows - responsive + 1) as f64 / (responsive + 1) as f64)
    }
}

impl Model for Fitted<'_> {
    fn fit(&mut self, job: Job) -> Result<Findings, Error> {
        let found = self.find(job, Effort::full(self.options.effort))?;
        let (log_odds, general) = (self.log_odds(&found.graph), self.signed.general.count_ones(..));
        let note = format!(
            "{general} effects form a response that many perturbations have in common. If a group lies below most \
             others, see whether its leading effects are just that, such as stress."
        );
        Ok(Findings {
            log_likelihood: log_odds,
            log_posterior: log_odds,
            rates: None,
            relation_cost: 0.0,
            placed: self.placed.clone(),
            shown: self.signed.shown.clone(),
            modules: self.modules(&found.graph),
            ratios: self.ratios(),
            comparisons: Some(self.signed.comparisons.clone()),
            notes: Vec::from_iter((general > 0).then_some(note)),
            found,
        })
    }

    fn refit(&self, job: Job, rows: &[usize]) -> Result<QuasiOrder, Error> {
        let drawn = self.effects.select(rows);
        Ok(Fitted::new(job, &drawn, self.options)?.find(job, Effort::light(self.options.effort))?.graph)
    }

    fn score(&self, _: Job, graph: QuasiOrder) -> Result<GraphScore, Error> {
        let log_odds = self.log_odds(&graph);
        Ok(GraphScore { graph, log_likelihood: log_odds, log_posterior: log_odds, alpha: None, beta: None })
    }
}
