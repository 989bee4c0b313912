//! The default hierarchy of calls, log odds and p-values: the graph and the rates that have the highest posterior.
//!
//! "No hierarchy" is the empty graph of the same model, in which effects differ only in how often they are called.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use perturbine_runtime::Job;

use super::{ErrorRates, Findings, Found, Model, calls};
use crate::evidence::Calls;
use crate::graph::{Graph, QuasiOrder};
use crate::score::nested::{Expected, Nested, Rates, Ratios};
use crate::score::{Knowledge, Links};
use crate::search::{Effort, exhaustive, search, submodels};
use crate::{Data, Effects, Error, Method, Options};

/// The most fresh starts, the most times that each improves the graph and the rates in turn, and the steps that the
/// rates take each time.
const STARTS: usize = 4;
const ROUNDS: usize = 4;
const STEPS_A_ROUND: usize = 8;
const STEPS_TO_CONVERGE: usize = 40;
/// A gene cannot be above another unless it shows this share of the other's effects. Where false calls are rare, the
/// likelihood would otherwise take any overlap, however slight, for a weak experiment on a gene upstream.
const LEAST_OVERLAP: f64 = 0.35;

/// The data as the model sees it. Genes are numbered by name, and those that show nothing are left out.
pub(crate) struct Estimated<'a> {
    effects: &'a Effects,
    options: &'a Options,
    /// Each gene's number in `effects`.
    genes: Vec<usize>,
    calls: Calls,
    /// By gene of `effects`.
    shown: Vec<FixedBitSet>,
    knowledge: Knowledge,
    start: Rates,
    /// As the fit has left them so far.
    rates: Rates,
    link_cost: f64,
}

/// A graph with the rates that suit it best.
struct Posterior {
    order: QuasiOrder,
    rates: Rates,
    log_likelihood: f64,
    log_posterior: f64,
}

impl<'a> Estimated<'a> {
    /// `None` if no gene shows any effect.
    pub(crate) fn new(effects: &'a Effects, options: &'a Options) -> Result<Option<Self>, Error> {
        let knowledge = Knowledge::new(effects, &options.prior)?;
        let has_effects = |&gene: &usize| knowledge.anchors(gene) || effects.shows_any(gene);
        let genes =
            (0..effects.genes().len()).filter(has_effects).sorted_by_key(|&gene| &effects.genes()[gene]).collect_vec();
        let calls = effects.calls.of_genes(&genes);
        if calls.gene_of.is_empty() {
            return Ok(None);
        }
        let expected = Expected {
            alpha: options.prior_alpha,
            beta: options.prior_beta,
            has_background: options.null,
            are_odds: effects.data() != Data::Binary,
        };
        let start = Rates::start(&calls, genes.len(), expected);
        let shown = calls::shown(effects, &start.ratios(&calls).spread(&genes, effects.genes().len()));

        let mut knowledge = knowledge.among(&genes);
        knowledge.forbid(shows_too_little(effects, &genes, &shown));
        let link_cost = Links::cost(genes.len(), genes.len() / 2);
        Ok(Some(Self { effects, options, genes, calls, shown, knowledge, rates: start.clone(), start, link_cost }))
    }

    /// The score of a graph. It depends on nothing but the graph and the data, so it is the same for a fit and for
    /// `score`. A gene that failed in every experiment shows none of the effects at its place. That place is then a
    /// program that no perturbed gene owns, and the gene has no relations.
    fn posterior(&self, job: Job, order: &QuasiOrder) -> Result<Posterior, Error> {
        let start =
            if order.edge_count() == 0 { self.start.clone().sceptical(&self.calls) } else { self.start.clone() };
        let rates = start.fitted(job, &self.calls, order, STEPS_TO_CONVERGE)?;
        let owned = self.without_failed(order, &rates);
        if owned != *order {
            return self.posterior(job, &owned);
        }
        let log_likelihood = rates.ratios(&self.calls).log_likelihood(order) - rates.complexity;
        let log_posterior = log_likelihood + Links::log_prior(order.nodes(), Links::count(order.rows()));
        Ok(Posterior { order: owned, rates, log_likelihood, log_posterior })
    }

    fn without_failed(&self, order: &QuasiOrder, rates: &Rates) -> QuasiOrder {
        let failed =
            rates.by_gene(&self.calls).into_iter().enumerate().map(|(gene, it)| it.1 && !self.knowledge.anchors(gene));
        let failed = failed.collect_vec();
        order.keeping(|gene| !failed[gene])
    }

    /// Builds a graph afresh at the present α and powers, and then improves the graph and the rates in turn. Does that
    /// again from the new rates for as long as it pays, and leaves the best rates in `self`.
    fn ascend(&mut self, job: Job) -> Result<QuasiOrder, Error> {
        job.begin("estimating the error rates", 0);
        let effort = Effort::light(self.options.effort).within_budget();
        let mut best: Option<(f64, QuasiOrder, Rates)> = None;
        for start in 0..STARTS {
            let (job, (rates, ratios)) = (job.task(start), self.rates.hopeful(&self.calls));
            self.rates = rates;
            let score = Nested::new(&ratios, &self.knowledge, self.link_cost);
            let (mut order, is_stretched) = (search(job, &score, effort, None)?, effort.is_stretched(&score));
            let mut ratios = self.adopt(job, &order)?;
            for round in 0..if is_stretched { 0 } else { ROUNDS } {
                let score = Nested::new(&ratios, &self.knowledge, self.link_cost);
                let next = search(job.task(round), &score, effort, Some(&order))?;
                if std::mem::replace(&mut order, next) == order {
                    break;
                }
                ratios = self.adopt(job, &order)?;
            }
            let merit = self.merit(ratios.log_likelihood(&order) - self.rates.complexity, &order);
            if best.as_ref().is_some_and(|best| merit < best.0 + 1.0) {
                break;
            }
            best = Some((merit, order, self.rates.clone()));
            if is_stretched {
                break;
            }
        }
        let (_, order, rates) = best.expect("there is at least one start");
        self.rates = rates;
        self.adopt(job, &order).map(|_| order)
    }

    /// The log posterior with the caller's own prior.
    fn merit(&self, log_likelihood: f64, order: &QuasiOrder) -> f64 {
        log_likelihood
            + Links::log_prior(order.nodes(), Links::count(order.rows()))
            + self.knowledge.log_odds_of(order.rows())
    }

    fn adopt(&mut self, job: Job, order: &QuasiOrder) -> Result<Ratios, Error> {
        self.rates = self.rates.clone().fitted(job, &self.calls, order, STEPS_A_ROUND)?;
        self.link_cost = Links::cost(order.nodes(), Links::count(order.rows()));
        Ok(self.rates.ratios(&self.calls))
    }

    /// The graph that the method finds in these `rows`, at the present rates.
    fn find(&self, job: Job, rows: &[usize], effort: Effort, start: Option<&QuasiOrder>) -> Result<Found, Error> {
        let calls = self.calls.select(rows);
        let size = match self.options.method {
            method @ (Method::Search | Method::Exhaustive) => {
                let ratios = self.rates.ratios(&calls);
                let score = Nested::new(&ratios, &self.knowledge, self.link_cost);
                return Ok(if method == Method::Search {
                    search(job, &score, effort, start)?.into()
                } else {
                    exhaustive::best(job, &score)?.into()
                });
            }
            Method::Pairwise => 2,
            Method::Triples => 3,
        };
        // Sub-models have no background, so the noise of silent effects would outvote the rest. They only propose.
        let voters = self.start.responsive(&calls).into_iter().map(|at| rows[at]).collect_vec();
        let voters = if voters.is_empty() { rows } else { &voters };
        let sums = self.effects.select(voters).of_genes(&self.genes);
        // With one α and one β, binary data has few kinds of cell, and is scored by counting them.
        let votes = match sums.data() {
            Data::Binary => Ratios::new(&sums, Some(self.start.common()), false),
            _ => self.start.ratios(&self.calls.select(voters)),
        };
        let frequencies = submodels::frequencies(job, &sums, &votes, size)?;
        let genes = self.genes.len();
        let proposed = Graph::from_fn(genes, |a, b| frequencies[a * genes + b] > self.options.threshold).closure();
        let mut knowledge = self.knowledge.clone();
        knowledge.forbid(|a, b| !proposed.contains(a, b));
        let start = proposed.pruned(|a, b| knowledge.allows(a, b));
        let ratios = self.rates.clone().fitted(job, &calls, &start, STEPS_A_ROUND / 2)?.ratios(&calls);
        let graph = search(job, &Nested::new(&ratios, &knowledge, self.link_cost), effort.brief(), Some(&start))?;
        Ok(Found { frequencies: Some(frequencies), ..graph.into() })
    }

    fn all_rows(&self) -> Vec<usize> {
        (0..self.calls.rows()).collect()
    }

    /// The log-likelihood is the paper's own for log odds, which have one without any rates.
    fn reported(&self, posterior: &Posterior, graph: &QuasiOrder) -> (f64, Option<ErrorRates>) {
        if self.effects.data() != Data::Binary {
            return (Ratios::new(self.effects, None, self.options.null).log_likelihood(graph), None);
        }
        let ((alpha, beta), mut alphas) = (posterior.rates.common(), vec![f64::NAN; self.shown.len()]);
        self.genes.iter().zip(posterior.rates.by_gene(&self.calls)).for_each(|(&gene, it)| alphas[gene] = it.0);
        (posterior.log_likelihood + self.missing(), Some(ErrorRates { alpha, beta, alphas }))
    }

    /// A missing call is a 1 or a 0 with equal chance, which halves the likelihood. This takes that out again.
    fn missing(&self) -> f64 {
        let calls = (0..self.calls.rows()).flat_map(|row| self.calls.row(row));
        calls.filter(|call| call.chance == crate::evidence::Call::MISSING).count() as f64 * 2f64.ln()
    }
}

/// Whether the first of two `genes` shows too few of the second's effects to be above it. Any replicate will do. No more
/// of a gene's calls are taken to be false than the quietest gene has, and never more than two thirds.
fn shows_too_little(effects: &Effects, genes: &[usize], shown: &[FixedBitSet]) -> impl Fn(usize, usize) -> bool {
    let seen = |&gene: &usize| (0..effects.effects().len()).filter(|&row| effects.sightings(row, gene) > 0).collect();
    let (seen, shown): (Vec<FixedBitSet>, Vec<_>) = genes.iter().map(|gene| (seen(gene), shown[*gene].clone())).unzip();
    let counts = shown.iter().map(|it| it.count_ones(..) as f64).collect_vec();
    let fewest = counts.iter().copied().fold(f64::INFINITY, f64::min);
    move |upper, lower| {
        let real = (counts[lower] - fewest).max(counts[lower] / 3.0);
        shown[upper].is_disjoint(&shown[lower])
            || (seen[upper].intersection_count(&shown[lower]) as f64) < LEAST_OVERLAP * real
    }
}

impl Model for Estimated<'_> {
    fn fit(&mut self, job: Job) -> Result<Findings, Error> {
        // Ties between nearly equal graphs must not fall differently with each seed.
        let (job, is_quick) = (job.with_seed(0), matches!(self.options.method, Method::Pairwise | Method::Triples));
        let start = if is_quick { None } else { Some(self.ascend(job)?) };
        let found = self.find(job, &self.all_rows(), Effort::last(self.options.effort), start.as_ref())?;
        self.adopt(job, &found.graph)?;

        // The ascent starts from a hopeful guess, and may end below the other obvious start.
        let graphs = [&self.without_failed(&found.graph, &self.rates), self.knowledge.required()];
        let (hopeful, bare) = rayon::join(|| self.posterior(job, graphs[0]), || self.posterior(job, graphs[1]));
        let merit = |it: &Posterior| self.merit(it.log_likelihood, &it.order);
        let best = [hopeful?, bare?].into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b))).expect("there are two");

        let (count, failed) = (self.shown.len(), self.rates.by_gene(&self.calls));
        let found = Found { graph: best.order.clone(), ..found }.spread(&self.genes, count);
        let mut placed = vec![false; count];
        for (at, &gene) in self.genes.iter().enumerate() {
            placed[gene] = best.order.is_related(at) || !failed[at].1 && !self.shown[gene].is_clear();
        }
        let (log_likelihood, rates) = self.reported(&best, &found.graph);
        Ok(Findings {
            log_posterior: best.log_posterior + self.missing(),
            relation_cost: self.link_cost,
            ratios: best.rates.ratios(&self.calls).spread(&self.genes, count),
            modules: calls::modules(&found.graph, &self.shown),
            shown: self.shown.clone(),
            comparisons: None,
            notes: Vec::new(),
            found,
            log_likelihood,
            rates,
            placed,
        })
    }

    fn refit(&self, job: Job, rows: &[usize]) -> Result<QuasiOrder, Error> {
        let (effort, hopeful) = (Effort::resample(self.options.effort), self.rates.hopeful(&self.calls.select(rows)).1);
        let build = || search(job, &Nested::new(&hopeful, &self.knowledge, self.link_cost), effort, None);
        let start = (self.options.method == Method::Search).then(build).transpose()?;
        let found = self.find(job, rows, effort, start.as_ref())?;
        Ok(self.without_failed(&found.graph, &self.rates).spread(&self.genes, self.shown.len()))
    }

    fn score(&self, job: Job, graph: QuasiOrder) -> Result<crate::GraphScore, Error> {
        let posterior = self.posterior(job, &graph.among(&self.genes))?;
        let (log_likelihood, rates) = self.reported(&posterior, &graph);
        let (alpha, beta) = rates.map(|rates| (rates.alpha, rates.beta)).unzip();
        Ok(crate::GraphScore {
            graph,
            log_likelihood,
            log_posterior: posterior.log_posterior + self.missing(),
            alpha,
            beta,
        })
    }
}
