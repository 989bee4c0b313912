//! What an evaluation reports.

use strum::Display;

use super::EvaluateOptions;
use crate::{Account, Options, Screen};

/// How well each way of ranking finds held-out hits, and how steady it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// One entry for each ranker.
    pub performance: Vec<Performance>,
    /// The running overlap of each ranker in each fold.
    pub overlap: Vec<Overlap>,
    /// One entry for each ranker that uses the phenotypes, if there are any.
    pub stability: Vec<Stability>,
    /// Whether every fit met its tolerance.
    pub converged: bool,
    /// The models' options.
    pub model: Options,
    /// The evaluation's options.
    pub options: EvaluateOptions,
    /// What was done with the inputs.
    pub account: Account,
}

impl Evaluation {
    pub(super) fn new(screen: &Screen, model: &Options, options: &EvaluateOptions) -> Self {
        let (model, options, account) = (model.clone(), options.clone(), screen.account().clone());
        Self {
            performance: Vec::new(),
            overlap: Vec::new(),
            stability: Vec::new(),
            converged: true,
            model,
            options,
            account,
        }
    }
}

/// A model, or a baseline to set it against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Ranker {
    /// The default model.
    Crossfit,
    /// The published algorithm.
    Em,
    /// The regression on the phenotypes, without the networks.
    Phenotype,
    /// A gene's number of edges in all networks.
    Degree,
}

/// A ranker's cross-validated accuracy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Performance {
    /// The ranker.
    pub method: Ranker,
    /// The area under the ROC curve; 0.5 is chance.
    pub auroc: f64,
    /// The mean precision at the held-out hits.
    pub average_precision: f64,
    /// The share of hits among the tested genes, which is about the average precision of a random ranking.
    pub chance: f64,
}

/// The held-out hits among the top genes of one fold's ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// The ranker.
    pub method: Ranker,
    /// The fold, counted from 1.
    pub fold: usize,
    /// How many top genes are taken.
    pub rank: usize,
    /// The held-out hits among them. A rank within a tie has its expected share of the tie's hits.
    pub overlap: f64,
    /// That as a share of the fold's held-out hits.
    pub share: f64,
    /// The hypergeometric chance of as many or more.
    pub p_value: f64,
    /// That chance, adjusted over this fold's ranks by Benjamini and Hochberg's method.
    pub q_value: f64,
}

/// The mean agreement between rankings made from subsamples of the phenotypes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stability {
    /// The ranker.
    pub method: Ranker,
    /// Agreement over all genes.
    pub spearman: f64,
    /// Agreement at the top, with persistence 0.99.
    pub rank_biased_overlap: f64,
}
