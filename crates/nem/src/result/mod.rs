//! What an inference reports.

mod assemble;
mod comparison;
mod pairs;
mod responses;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use serde::Serialize;

pub use self::comparison::{Comparison, Verdict};
pub use self::pairs::Pairs;
pub use self::responses::Responses;
use crate::graph::{Hierarchy, QuasiOrder};
use crate::score::signed::{Comparisons, State};
use crate::{Data, Module, Options};

/// An inferred hierarchy.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inference {
    /// The perturbed genes, which are the graph's nodes.
    pub genes: Vec<String>,
    /// The closed graph.
    pub graph: QuasiOrder,
    /// Its groups, reduction and levels.
    pub hierarchy: Hierarchy,
    /// ln P(data | graph), with no prior on the graph. For log odds and p-values, it is the paper's, relative to no effects at all.
    /// For signed data, it is the sum of the related pairs' log odds.
    pub log_likelihood: f64,
    /// The score that the search maximises, without the caller's own prior. With estimated rates it is their model's
    /// log-likelihood plus the graph's log prior, and otherwise it is `log_likelihood`.
    pub log_posterior: f64,
    /// For binary data, the false-positive rate; if it was estimated, the mean over the perturbations.
    pub alpha: Option<f64>,
    /// For binary data, the false-negative rate.
    pub beta: Option<f64>,
    /// What each edge of the hierarchy, and each gene that joined a group, had to gain, in nats. It is 0 unless error rates were estimated.
    pub relation_cost: f64,
    /// The sets of genes whose responses are alike, largest first.
    pub modules: Vec<Module>,
    /// What is known of each gene.
    pub perturbations: Vec<Perturbation>,
    /// Where each effect belongs, in order of name.
    pub attachments: Vec<Attachment>,
    /// The data, for pictures.
    pub responses: Responses,
    /// With `pairwise` and `triples`, the share of sub-models that chose each ordered pair.
    pub frequencies: Option<Pairs>,
    /// With `exhaustive`, each ordered pair's posterior probability.
    pub probabilities: Option<Pairs>,
    /// With a bootstrap, the share of resamples in which each ordered pair is related.
    pub support: Option<Pairs>,
    /// If asked for, the fits over a grid of error rates.
    pub sensitivity: Vec<Sensitivity>,
    /// What a user should know before trusting the hierarchy.
    pub notes: Vec<String>,
    /// The options used.
    pub options: Options,
    /// What was done with the input.
    pub account: Account,
    /// For each gene, the effects that it shows.
    shown: Vec<FixedBitSet>,
    comparisons: Option<Comparisons>,
}

/// One perturbed gene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Perturbation {
    /// The effects whose replicates, taken together, speak for an effect.
    pub effects: usize,
    /// False if the gene has no detectable response. It then gets no relations, and its level means nothing.
    pub placed: bool,
    /// For binary data, its false-positive rate.
    pub alpha: Option<f64>,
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

/// The fit at one point of the grid of error rates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The false-positive rate.
    pub alpha: f64,
    /// The false-negative rate.
    pub beta: f64,
    /// The score of the graph found there.
    pub log_likelihood: f64,
    /// That graph's relations.
    pub relations: usize,
    /// Those of them that the main graph has too.
    pub shared: usize,
}

/// The size of the data, and what was left out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Account {
    /// The kind of values.
    pub data: Data,
    /// Distinct perturbed genes.
    pub perturbations: usize,
    /// Columns, counting each replicate.
    pub experiments: usize,
    /// Effects used.
    pub effects: usize,
    /// Effects left out because they show in fewer than `min_experiments`.
    pub rare: usize,
    /// Missing values.
    pub missing: usize,
}

/// The score of a given graph.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphScore {
    /// The graph's closure, which is what was scored.
    pub graph: QuasiOrder,
    /// As [`Inference::log_likelihood`].
    pub log_likelihood: f64,
    /// As [`Inference::log_posterior`].
    pub log_posterior: f64,
    /// As [`Inference::alpha`].
    pub alpha: Option<f64>,
    /// As [`Inference::beta`].
    pub beta: Option<f64>,
}

impl Inference {
    /// The effects that a gene shows, as places in [`Self::attachments`].
    ///
    /// # Panics
    /// If there is no such gene.
    pub fn effects_of(&self, gene: usize) -> impl Iterator<Item = usize> {
        self.shown[gene].ones()
    }

    /// The number of effects that two genes both show.
    ///
    /// # Panics
    /// If there is no such gene.
    pub fn shared_effects(&self, a: usize, b: usize) -> usize {
        self.shown[a].intersection_count(&self.shown[b])
    }

    /// False if nothing is related, or all genes that could be placed fall into one group.
    pub fn has_hierarchy(&self) -> bool {
        !self.hierarchy.edges.is_empty()
    }

    /// With a bootstrap, the support of each edge of the hierarchy: the mean over its two groups' pairs.
    pub fn edge_support(&self) -> Option<Vec<f64>> {
        self.support.as_ref().map(|support| self.edge_means(|a, b| support[(a, b)]))
    }

    /// For signed data, the probability of each edge of the hierarchy: that its upper group lies above the lower one, and
    /// the two are not one. It is the mean over their pairs.
    pub fn edge_probabilities(&self) -> Option<Vec<f64>> {
        let above = |it: &Comparisons, a, b| it.listed(a, b).unwrap_or(it.unlisted()).chance(State::Above);
        self.comparisons.as_ref().map(|it| self.edge_means(|a, b| above(it, a, b)))
    }

    /// The probability that one gene is upstream of another, or in its group: by `exhaustive`, or for signed data.
    ///
    /// # Panics
    /// If there is no such gene.
    pub fn probability(&self, upper: usize, lower: usize) -> Option<f64> {
        let exact = self.probabilities.as_ref().map(|all| all[(upper, lower)]);
        exact.or_else(|| Some(self.comparison(upper, lower)?.probability))
    }

    fn edge_means(&self, value: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let groups = &self.hierarchy.groups;
        let mean = |&(upper, lower): &(usize, usize)| {
            let pairs = groups[upper].iter().cartesian_product(&groups[lower]);
            pairs.map(|(&a, &b)| value(a, b)).sum::<f64>() / (groups[upper].len() * groups[lower].len()) as f64
        };
        self.hierarchy.edges.iter().map(mean).collect()
    }
}

impl Attachment {
    /// The most probable group, or `None` for no gene, with its probability.
    pub fn best(&self) -> (Option<usize>, f64) {
        let best = self.probabilities.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0);
        (Some(best).filter(|best| best + 1 < self.probabilities.len()), self.probabilities[best])
    }
}
