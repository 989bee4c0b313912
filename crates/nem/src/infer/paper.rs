//! The paper's score and methods, for given error rates or for log odds that are taken as they are.

use itertools::Itertools;
use perturbine_runtime::Job;
use rayon::prelude::*;

use super::{ErrorRates, Findings, Found, Model, calls};
use crate::graph::{Graph, QuasiOrder};
use crate::score::Knowledge;
use crate::score::nested::{Nested, Ratios};
use crate::search::{Effort, exhaustive, search, submodels};
use crate::{Effects, Error, GraphScore, Method, Options, Sensitivity};

/// The sensitivity grid has rates in steps of 1/20, as in the paper.
const GRID: usize = 20;

#[derive(Clone)]
pub(crate) struct Paper<'a> {
    effects: &'a Effects,
    options: &'a Options,
    /// α and β, which binary data needs.
    rates: Option<(f64, f64)>,
    /// False for a gene that shows no effect, and so gets no relations.
    placed: Vec<bool>,
    knowledge: Knowledge,
}

impl<'a> Paper<'a> {
    pub(crate) fn new(effects: &'a Effects, options: &'a Options, rates: Option<(f64, f64)>) -> Result<Self, Error> {
        let mut knowledge = Knowledge::new(effects, &options.prior)?;
        let is_placed = |gene| knowledge.anchors(gene) || effects.shows_any(gene);
        let placed = (0..effects.genes().len()).map(is_placed).collect_vec();
        knowledge.forbid(|a, b| !placed[a] || !placed[b]);
        Ok(Self { effects, options, rates, placed, knowledge })
    }

    fn ratios(&self, effects: &Effects) -> Ratios {
        Ratios::new(effects, self.rates, self.options.null)
    }

    fn find(&self, job: Job, effects: &Effects, effort: Effort, start: Option<&QuasiOrder>) -> Result<Found, Error> {
        let ratios = self.ratios(effects);
        let size = match self.options.method {
            Method::Search => {
                return Ok(search(job, &Nested::new(&ratios, &self.knowledge, 0.0), effort, start)?.into());
            }
            Method::Exhaustive => {
                return exhaustive::best(job, &Nested::new(&ratios, &self.knowledge, 0.0)).map(Found::from);
            }
            Method::Pairwise => 2,
            Method::Triples => 3,
        };
        let (frequencies, genes) = (submodels::frequencies(job, effects, &ratios, size)?, ratios.genes());
        let is_chosen = |a, b| self.placed[a] && self.placed[b] && frequencies[a * genes + b] > self.options.threshold;
        let graph = Graph::from_fn(genes, is_chosen).closure();
        Ok(Found { frequencies: Some(frequencies), ..graph.into() })
    }

    /// Fits again at each α and β of the grid, and compares each graph with `main`.
    pub(crate) fn sensitivity(&self, job: Job, main: &QuasiOrder) -> Result<Vec<Sensitivity>, Error> {
        let steps = (1..GRID).cartesian_product(1..GRID).filter(|(a, b)| a + b < GRID).collect_vec();
        job.begin("varying the error rates", steps.len());
        let refit = |(index, &(a, b)): (usize, &(usize, usize))| {
            let (alpha, beta) = (a as f64 / GRID as f64, b as f64 / GRID as f64);
            let model = Self { rates: Some((alpha, beta)), ..self.clone() };
            let graph =
                model.find(job.task(index), self.effects, Effort::light(self.options.effort), Some(main))?.graph;
            job.advance()?;
            let log_likelihood = model.ratios(self.effects).log_likelihood(&graph);
            Ok(Sensitivity {
                alpha,
                beta,
                log_likelihood,
                relations: graph.edge_count(),
                shared: graph.shared_edges(main),
            })
        };
        steps.par_iter().enumerate().map(refit).collect()
    }

    fn notes(&self) -> Vec<String> {
        let is_hurt =
            self.options.alpha.is_some() && matches!(self.options.method, Method::Search | Method::Exhaustive);
        let silent = if is_hurt { self.effects.silent() } else { 0 };
        let note = format!(
            "{silent} effects are never seen, and with given rates each speaks against every relation. Let the rates \
             be estimated, or set min_experiments to 1."
        );
        Vec::from_iter((2 * silent > self.effects.effects().len()).then_some(note))
    }
}

impl Model for Paper<'_> {
    fn fit(&mut self, job: Job) -> Result<Findings, Error> {
        let found = self.find(job, self.effects, Effort::full(self.options.effort), None)?;
        let ratios = self.ratios(self.effects);
        let (log_likelihood, shown) = (ratios.log_likelihood(&found.graph), calls::shown(self.effects, &ratios));
        Ok(Findings {
            log_posterior: log_likelihood,
            rates: self.rates.map(|(alpha, beta)| ErrorRates { alpha, beta, alphas: vec![alpha; shown.len()] }),
            relation_cost: 0.0,
            placed: self.placed.clone(),
            modules: calls::modules(&found.graph, &shown),
            comparisons: None,
            notes: self.notes(),
            found,
            log_likelihood,
            shown,
            ratios,
        })
    }

    fn refit(&self, job: Job, rows: &[usize]) -> Result<QuasiOrder, Error> {
        Ok(self.find(job, &self.effects.select(rows), Effort::resample(self.options.effort), None)?.graph)
    }

    fn score(&self, _: Job, graph: QuasiOrder) -> Result<GraphScore, Error> {
        let (log_likelihood, (alpha, beta)) = (self.ratios(self.effects).log_likelihood(&graph), self.rates.unzip());
        Ok(GraphScore { graph, log_likelihood, log_posterior: log_likelihood, alpha, beta })
    }
}
