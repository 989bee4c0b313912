//! What every model gives.

/// A model's result, by the screen's indices.
#[derive(Default)]
pub(crate) struct Fit {
    pub(crate) scores: Vec<f64>,
    /// Where both classes are labelled, each gene's chance of being a hit.
    pub(crate) probabilities: Option<Vec<f64>>,
    /// Whether held-out labels are told apart better than by their base rate, where the model can say.
    pub(crate) learnt: Option<bool>,
    /// By source and then gene.
    pub(crate) parts: Vec<Vec<f64>>,
    pub(crate) baseline: f64,
    pub(crate) neighbours: Vec<Vec<Link>>,
    pub(crate) weights: Vec<f64>,
    pub(crate) fixed_effects: Vec<f64>,
    pub(crate) trace: Vec<Round>,
    pub(crate) converged: bool,
}

/// What a feature's part of the score is credited to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Intercept,
    Network(usize),
    /// The networks together.
    Combined,
    Phenotype(usize),
    /// The phenotypes as a whole.
    Phenotypes,
    Degree,
    /// The gene's own label.
    Label,
}

/// A gene's neighbour, and the network that does most to link them.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) gene: usize,
    pub(crate) network: usize,
}

/// One round of a fit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Round {
    /// With `crossfit`, the regression's log posterior. With `em`, the expected hidden log-likelihood. Neither need rise.
    pub objective: f64,
    /// The largest change in a parameter; with `em`, relative to its size.
    pub change: f64,
    /// Steps of the inner solver.
    pub steps: usize,
}
