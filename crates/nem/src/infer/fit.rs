//! From data and options to a graph: which score is used, and which genes take part.

use std::borrow::Cow;

use itertools::Itertools;
use perturbine_runtime::Job;

use super::{Findings, Found};
use crate::evidence::Cells;
use crate::graph::{Graph, Hierarchy, QuasiOrder};
use crate::lanes::{Lanes, WIDTH};
use crate::score::nested::{Nested, Rates, Ratios, expectations};
use crate::score::{Knowledge, Score};
use crate::search::{Effort, exhaustive, search, submodels};
use crate::{Effects, Error, Method, Options};

/// The most times that the graph and the rates are estimated in turn.
const ROUNDS: usize = 6;
/// A graph that scores within this many nats of no graph claims too little to be worth a second look.
const CLEAR_CLAIM: f64 = 20.0;
/// Fewer effects than this that belong to no gene cannot hide a relation.
const MANY_SILENT: f64 = 100.0;

/// Everything but the data that decides which graph wins.
#[derive(Clone)]
pub(crate) struct Model<'a> {
    pub(crate) options: &'a Options,
    /// `None` takes log odds as they are.
    pub(crate) rates: Option<Rates>,
    /// What each relation costs. It is 0 unless the rates were estimated.
    pub(crate) cost: f64,
    /// The genes that have no effects of their own, and so get no relations.
    pub(crate) unplaced: Vec<bool>,
    knowledge: Knowledge,
}

/// Chooses the model, and finds its graph.
///
/// The trap in estimating rates is a fit that orders genes by how many effects they have, not by nesting. So each
/// perturbation gets its own α, β is capped, and each relation has a cost. Log odds can spring the same trap with no
/// rates at all. They are taken as they are unless [`Model::needs_rates`].
pub(crate) fn fit<'a>(job: Job, effects: &Effects, options: &'a Options) -> Result<(Model<'a>, Found), Error> {
    let mut model = Model::plain(effects, options)?;
    let effort = Effort::full(options.effort);
    let is_binary = matches!(effects.cells, Cells::Counts(_));
    if model.rates.is_some() || !is_binary {
        let found = model.find(job, effects, effort, None)?;
        if is_binary || !model.needs_rates(job, effects, &found.graph)? {
            return Ok((model, found));
        }
    }
    let start = model.estimate(job, effects)?;
    let mut found = model.find(job, effects, effort, Some(&start))?;
    if model.unplace_unsupported(effects, &found.graph) {
        found = model.find(job, effects, Effort::light(options.effort), Some(&model.without_unplaced(&found.graph)))?;
    }
    model.refit_rates(job, effects, &found.graph)?;
    if let Some(sceptic) = model.independence_over(effects, &found.graph) {
        found = sceptic.find(job, effects, Effort::light(options.effort), None)?;
        model = sceptic;
    }
    Ok((model, found))
}

impl<'a> Model<'a> {
    /// The rates as given, and no cost.
    fn plain(effects: &Effects, options: &'a Options) -> Result<Self, Error> {
        let genes = effects.genes().len();
        let (rates, knowledge) = (options.given_rates(effects)?, Knowledge::new(effects, &options.prior)?);
        let mut model = Self { options, rates, cost: 0.0, unplaced: vec![false; genes], knowledge };
        model.unplace(|gene| (0..effects.effects().len()).all(|effect| effects.sightings(effect, gene) == 0));
        Ok(model)
    }

    pub(crate) fn ratios(&self, effects: &Effects) -> Ratios {
        Ratios::new(effects, self.rates.as_ref(), self.options.null)
    }

    pub(crate) fn findings(&self, effects: &Effects, found: Found) -> Findings {
        // Continuous data is always reported by its plain score, whichever model chose the graph.
        let rates = self.rates.clone().filter(|_| effects.data() == crate::Data::Binary);
        let ratios = Ratios::new(effects, rates.as_ref(), self.options.null);
        let is_shown = |effect, gene| ratios.get(effect, gene) > 0.0 || effects.is_unanimous(effect, gene);
        let shown = |gene: usize| (0..ratios.effects()).filter(|&effect| is_shown(effect, gene)).collect();
        let is_plain =
            self.options.alpha.is_some() && matches!(self.options.method, Method::Search | Method::Exhaustive);
        let (silent, mut notes) = (if is_plain { effects.silent() } else { 0 }, Vec::new());
        if 2 * silent > effects.effects().len() {
            notes.push(format!(
                "{silent} effects are never seen, and with given rates each speaks against every relation. Let the \
                 rates be estimated, or set min_experiments to 1."
            ));
        }
        Findings {
            log_likelihood: ratios.log_likelihood(&found.graph),
            relation_cost: self.cost,
            placed: self.unplaced.iter().map(|unplaced| !unplaced).collect(),
            shown: (0..ratios.genes()).map(shown).collect(),
            modules: Vec::new(),
            comparisons: None,
            found,
            rates,
            ratios,
            notes,
        }
    }

    /// Runs the chosen method.
    pub(crate) fn find(
        &self,
        job: Job,
        effects: &Effects,
        effort: Effort,
        start: Option<&QuasiOrder>,
    ) -> Result<Found, Error> {
        let ratios = self.ratios(effects);
        let score = Nested::new(&ratios, &self.knowledge, self.cost);
        let plain = |graph| Found { graph, frequencies: None, probabilities: None };
        let mut found = match self.options.method {
            Method::Search => plain(search(job, &score, effort, start)?),
            Method::Exhaustive => {
                exhaustive::best(job, &score).map(|(graph, p)| Found { probabilities: Some(p), ..plain(graph) })?
            }
            Method::Pairwise => self.assemble(job, effects, &ratios, 2, effort, start)?,
            Method::Triples => self.assemble(job, effects, &ratios, 3, effort, start)?,
        };
        if self.cost > 0.0 {
            found.graph = merge_twins(job, &score, self.cost, found.graph)?;
        }
        Ok(found)
    }

    /// Joins sub-models of `size` genes. They drop the effects that they do not show, so no choice of rates keeps them
    /// out of the trap. With estimated rates they therefore only propose relations, and the full score decides.
    fn assemble(
        &self,
        job: Job,
        effects: &Effects,
        ratios: &Ratios,
        size: usize,
        effort: Effort,
        start: Option<&QuasiOrder>,
    ) -> Result<Found, Error> {
        let (genes, is_estimated) = (ratios.genes(), self.cost > 0.0);
        let frequencies = match &self.rates {
            Some(rates) if is_estimated => {
                let voters = responsive(effects, ratios, start.unwrap_or(self.knowledge.required()));
                let shared = Rates::shared(genes, rates.mean_alpha(), rates.beta);
                submodels::frequencies(job, &voters, &Ratios::new(&voters, Some(&shared), false), size)?
            }
            _ => submodels::frequencies(job, effects, ratios, size)?,
        };
        let chosen = Graph::from_fn(genes, |a, b| frequencies[a * genes + b] > self.options.threshold);
        let mut graph = self.without_unplaced(&chosen);
        if is_estimated {
            let mut knowledge = self.knowledge.clone();
            knowledge.forbid(|a, b| !graph.contains(a, b));
            graph = search(job, &Nested::new(ratios, &knowledge, self.cost), effort, None)?;
        }
        Ok(Found { graph, frequencies: Some(frequencies), probabilities: None })
    }

    /// Estimates the rates, in turn with the graph, which it returns.
    fn estimate(&mut self, job: Job, effects: &Effects) -> Result<QuasiOrder, Error> {
        let genes = effects.genes().len();
        (self.rates, self.cost) = (Some(Rates::hopeful(effects)), relation_cost(genes, genes * (genes / 5).min(8)));
        job.begin("estimating the error rates", 0);
        let mut graph: Option<QuasiOrder> = None;
        for round in 0..ROUNDS {
            let ratios = self.ratios(effects);
            let score = Nested::new(&ratios, &self.knowledge, self.cost);
            let next = search(job.task(round), &score, Effort::light(self.options.effort), graph.as_ref())?;
            let change = self.refit_rates(job, effects, &next)?;
            self.unplace_unsupported(effects, &next);
            graph = Some(self.without_unplaced(&next));
            let old_cost = std::mem::replace(&mut self.cost, relation_cost(genes, next.edge_count()));
            job.advance()?;
            if change < 0.05 && (self.cost - old_cost).abs() < 0.1 {
                break;
            }
        }
        // Hopeful rates can lead to a local optimum that is worse than no graph at all.
        let (graph, bare) = (graph.expect("there is at least one round"), self.knowledge.required().clone());
        let mut sceptic = self.clone();
        sceptic.refit_rates(job, effects, &bare)?;
        if sceptic.score(effects, &bare) > self.score(effects, &graph) {
            *self = sceptic;
            return Ok(bare);
        }
        Ok(graph)
    }

    /// Returns the relative change in the rates.
    fn refit_rates(&mut self, job: Job, effects: &Effects, graph: &QuasiOrder) -> Result<f64, Error> {
        let old = self.rates.take().unwrap_or_else(|| Rates::hopeful(effects));
        let new = old.clone().fitted(job, effects, graph, self.options.null)?;
        Ok(old.distance(self.rates.insert(new)))
    }

    fn score(&self, effects: &Effects, graph: &QuasiOrder) -> f64 {
        let ratios = self.ratios(effects);
        ratios.log_likelihood(graph) + Nested::new(&ratios, &self.knowledge, self.cost).prior().of(graph.rows())
    }

    /// The model of independent columns, if it beats this one's `graph`. Dense columns overlap widely by chance alone.
    fn independence_over(&self, effects: &Effects, graph: &QuasiOrder) -> Option<Self> {
        let bare = Some(self.knowledge.required()).filter(|&bare| self.options.null && bare != graph)?;
        let sceptic = Self { rates: Some(self.rates.as_ref()?.independent(effects)), ..self.clone() };
        let lead = sceptic.score(effects, bare) - self.score(effects, graph);
        // The sceptic fits each column's share of ones, so the graph may fit each gene's share of the effects.
        (lead > 0.0 && lead > self.ratios(effects).gain_from_uneven_shares(graph)).then_some(sceptic)
    }

    /// Whether log odds that gave `graph` need rates of their own: because most effects belong to no gene, or because
    /// the graph makes a clear claim, yet loses to no graph once each has such rates.
    fn needs_rates(&self, job: Job, effects: &Effects, graph: &QuasiOrder) -> Result<bool, Error> {
        let calibrated = |graph: &QuasiOrder| {
            let mut model = Self { cost: 1.0, ..self.clone() };
            model.refit_rates(job, effects, graph).map(|_| model)
        };
        let (model, bare, ratios) = (calibrated(graph)?, self.knowledge.required(), self.ratios(effects));
        let silent = model.rates.as_ref().map_or(0.0, Rates::null_share);
        let is_mostly_silent = self.options.null && silent > 0.5 && silent * ratios.effects() as f64 > MANY_SILENT;
        let is_clear = (ratios.fit(graph) - ratios.fit(bare)).abs() > CLEAR_CLAIM;
        let loses = || {
            Ok(model.independence_over(effects, graph).is_some()
                || calibrated(bare)?.score(effects, bare) > model.score(effects, graph))
        };
        if is_clear && !is_mostly_silent { loses() } else { Ok(is_mostly_silent) }
    }

    /// A gene can win relations just by offering one more place for other genes' effects. Such genes are found by
    /// [`is_supported`], and lose their place. Returns whether there were any.
    fn unplace_unsupported(&mut self, effects: &Effects, graph: &QuasiOrder) -> bool {
        // The test divides a ratio out of a posterior again, which rounding forbids once that is all but certain.
        let ratios = self.ratios(effects).clamped(10.0);
        let expected = expectations(&ratios.posteriors(graph), graph);
        let related = graph.edges().flat_map(|(a, b)| [a, b]).counts();
        self.unplace(|gene| {
            related.contains_key(&gene) && !is_supported(ratios.column(gene), &expected[gene * ratios.blocks()..])
        })
    }

    fn unplace(&mut self, has_no_effects: impl Fn(usize) -> bool) -> bool {
        let is_new = |&gene: &usize| !self.unplaced[gene] && has_no_effects(gene) && !self.knowledge.anchors(gene);
        let genes = (0..self.unplaced.len()).filter(is_new).collect_vec();
        genes.iter().for_each(|&gene| self.unplaced[gene] = true);
        self.knowledge.forbid(|a, b| self.unplaced[a] || self.unplaced[b]);
        !genes.is_empty()
    }

    fn without_unplaced(&self, graph: &Graph) -> QuasiOrder {
        Graph::from_fn(graph.nodes(), |a, b| graph.contains(a, b) && !self.unplaced[a] && !self.unplaced[b]).closure()
    }
}

/// The effects that more likely than not belong to some gene, if there are any. Sub-models have no null attachment, so
/// the noise of all the others would outvote them.
fn responsive<'a>(effects: &'a Effects, ratios: &Ratios, graph: &QuasiOrder) -> Cow<'a, Effects> {
    let posteriors = ratios.posteriors(graph);
    let chance = |effect: usize| {
        posteriors[effect / WIDTH..].iter().step_by(ratios.blocks()).map(|it| it.0[effect % WIDTH]).sum::<f64>()
    };
    let rows = (0..ratios.effects()).filter(|&effect| chance(effect) > 0.5).collect_vec();
    if rows.is_empty() { Cow::Borrowed(effects) } else { Cow::Owned(effects.select(&rows)) }
}

/// Whether a gene shows the effects that the other genes alone lead one to expect of it: a good share of them, or at
/// least clearly more of them than of the rest.
fn is_supported(ratios: &[Lanes], expected: &[Lanes]) -> bool {
    let cells =
        ratios.iter().zip(expected).flat_map(|(r, x)| r.0.into_iter().zip(x.0)).filter(|&(ratio, _)| ratio != 0.0);
    // Dividing the odds by the gene's own likelihood ratio takes its column out of the posterior.
    let blind = |(ratio, x): (f64, f64)| (x / (x + (1.0 - x).max(0.0) * ratio.exp()), f64::from(ratio > 0.0));
    let cells = cells.map(blind).collect_vec();
    let mean =
        |term: fn(f64, f64) -> f64| cells.iter().map(|&(x, shown)| term(x, shown)).sum::<f64>() / cells.len() as f64;
    let (x, shown, both) = (mean(|x, _| x), mean(|_, shown| shown), mean(|x, shown| x * shown));
    let variance = (mean(|x, _| x * x) - x * x) * shown * (1.0 - shown) / cells.len() as f64;
    both > 0.25 * x || both - x * shown > 2.0 * variance.sqrt()
}

/// A cost for each relation would break a group into an arbitrary hierarchy, since twins need twice the relations.
/// So two neighbouring groups merge whenever that pays with the reversed relations free of the cost.
fn merge_twins(job: Job, score: &Nested, cost: f64, mut graph: QuasiOrder) -> Result<QuasiOrder, Error> {
    loop {
        let (Hierarchy { groups, edges, .. }, relations) = (graph.hierarchy(), graph.edge_count());
        let mut current = score.of(&graph);
        for (upper, lower) in edges {
            job.check()?;
            let mut merged = graph.clone();
            if merged.relate(groups[lower][0], groups[upper][0]) == 0 {
                continue;
            }
            let reversed = merged.edges().filter(|&(a, b)| !graph.contains(a, b) && graph.contains(b, a)).count();
            let after = score.of(&merged);
            if after + cost * reversed as f64 > current {
                (current, graph) = (after, merged);
            }
        }
        if graph.edge_count() == relations {
            return Ok(graph);
        }
    }
}

/// What a relation costs, in nats, in a graph that has `relations` of them.
///
/// It follows the log odds against a pair being related. So a few chance overlaps among many pairs pay dearly, and the
/// many relations of a real hierarchy, which mostly imply one another, pay little.
fn relation_cost(genes: usize, relations: usize) -> f64 {
    let odds = (genes * (genes - 1) - relations + 1) as f64 / (relations + 1) as f64;
    (1.25 * (odds.ln() - 1.0)).max(0.5)
}
