//! The entry points, and their result.

use std::borrow::Cow;

use itertools::Itertools;
use perturbine_runtime::Runtime;

use crate::graph::{Graph, Hierarchy};
use crate::infer::{exhaustive, submodels};
use crate::likelihood::{Prior, Rates, Ratios, WIDTH};
use crate::{Effects, Error, Method, Options};

/// An inferred hierarchy.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inference {
    /// The perturbed genes.
    pub genes: Vec<String>,
    /// The closed graph.
    pub graph: Graph,
    /// Its groups, reduction and levels.
    pub hierarchy: Hierarchy,
    /// ln P(data | graph).
    pub log_likelihood: f64,
    /// The false-positive rate.
    pub alpha: Option<f64>,
    /// The false-negative rate.
    pub beta: Option<f64>,
    /// For each ordered pair, row by row, the share of sub-models that chose it.
    pub frequencies: Option<Vec<f64>>,
    /// Where each effect belongs.
    pub attachments: Vec<Attachment>,
    /// The options used.
    pub options: Options,
}

/// Where an effect belongs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attachment {
    /// The effect's name.
    pub effect: String,
    /// The posterior probability of each group of the hierarchy, and last of no gene at all.
    pub probabilities: Vec<f64>,
}

impl Attachment {
    /// The most probable group, or `None` for no gene, with its probability.
    pub fn best(&self) -> (Option<usize>, f64) {
        let best = self.probabilities.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0);
        (Some(best).filter(|best| best + 1 < self.probabilities.len()), self.probabilities[best])
    }
}

/// Infers the hierarchy of the perturbed genes.
pub fn nem(effects: &Effects, options: &Options, runtime: &Runtime) -> Result<Inference, Error> {
    options.check(effects)?;
    let effects = &*common_effects(effects, options)?;
    let rates = options.given_rates(effects)?;
    runtime.run(|job| {
        let ratios = Ratios::new(effects, rates.as_ref(), options.null);
        let genes = ratios.genes();
        let (graph, frequencies) = match options.method {
            Method::Exhaustive => (exhaustive::infer(job, &ratios, &Prior::sparing(&ratios))?.0, None),
            Method::Pairwise | Method::Triples => {
                let size = if options.method == Method::Pairwise { 2 } else { 3 };
                let shares = submodels::frequencies(job, effects, &ratios, size)?;
                (Graph::from_fn(genes, |a, b| shares[a * genes + b] > options.threshold).closure(), Some(shares))
            }
        };
        let hierarchy = Hierarchy::of_closed(&graph);
        Ok(Inference {
            genes: effects.genes().to_vec(),
            log_likelihood: ratios.log_likelihood(&graph),
            alpha: rates.as_ref().map(Rates::mean_alpha),
            beta: rates.map(|rates| rates.beta),
            attachments: attachments(effects, &ratios, &graph, &hierarchy),
            options: options.clone(),
            frequencies,
            hierarchy,
            graph,
        })
    })
}

/// The marginal log-likelihood of the closure of `graph`, whose nodes are [`Effects::genes`].
pub fn score(effects: &Effects, graph: &Graph, options: &Options) -> Result<f64, Error> {
    Error::unless_count("nodes in the graph", graph.nodes(), effects.genes().len())?;
    let effects = &*common_effects(effects, options)?;
    Ok(Ratios::new(effects, options.given_rates(effects)?.as_ref(), options.null).log_likelihood(&graph.closure()))
}

fn common_effects<'a>(effects: &'a Effects, options: &Options) -> Result<Cow<'a, Effects>, Error> {
    if options.min_experiments == 0 {
        return Ok(Cow::Borrowed(effects));
    }
    let sightings = |effect| (0..effects.genes().len()).map(|gene| effects.sightings(effect, gene)).sum::<usize>();
    let kept =
        (0..effects.effects().len()).filter(|&effect| sightings(effect) >= options.min_experiments).collect_vec();
    if kept.is_empty() {
        Err(Error::Empty("effects left after filtering"))
    } else {
        Ok(Cow::Owned(effects.select(&kept)))
    }
}

fn attachments(effects: &Effects, ratios: &Ratios, graph: &Graph, hierarchy: &Hierarchy) -> Vec<Attachment> {
    let posteriors = ratios.posteriors(graph);
    let attach = |(row, effect): (usize, &String)| {
        let of = |group: &Vec<usize>| {
            group.len() as f64 * posteriors[group[0] * ratios.blocks() + row / WIDTH].0[row % WIDTH]
        };
        let mut probabilities = hierarchy.groups.iter().map(|group| of(group).min(1.0)).collect_vec();
        probabilities.push(if ratios.null { (1.0 - probabilities.iter().sum::<f64>()).max(0.0) } else { 0.0 });
        Attachment { effect: effect.clone(), probabilities }
    };
    effects.effects().iter().enumerate().map(attach).collect()
}
