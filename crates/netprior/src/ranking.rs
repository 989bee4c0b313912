//! The entry point, and the result that every model gives.

use faer::Mat;
use itertools::Itertools;
use perturbine_runtime::Runtime;

use crate::{Account, Error, Method, Options, Screen, em};

/// Ranks the unlabelled genes of a screen.
///
/// # Errors
/// If an option is out of range, or the labels do not suit the method.
pub fn prioritise(screen: &Screen, options: &Options, runtime: &Runtime) -> Result<Ranking, Error> {
    options.check()?;
    let phenotypes = phenotypes(screen, options);
    runtime.run(|job| {
        let fit = match options.method {
            Method::Em => em::fit(job, &screen.networks, &screen.labels, phenotypes.as_ref(), options)?,
        };
        if !fit.scores.iter().all(|score| score.is_finite()) {
            return Err(Error::Overflow);
        }
        Ok(Ranking::new(screen, options, fit))
    })
}

/// The phenotypes as the options ask the models to see them.
pub(crate) fn phenotypes(screen: &Screen, options: &Options) -> Mat<f64> {
    let values = &screen.phenotypes;
    Mat::from_fn(
        values.nrows(),
        values.ncols(),
        |i, j| if options.absolute { values[(i, j)].abs() } else { values[(i, j)] },
    )
}

/// A model's result, by the screen's indices.
#[derive(Default)]
pub(crate) struct Fit {
    pub(crate) scores: Vec<f64>,
    pub(crate) weights: Vec<f64>,
    pub(crate) fixed_effects: Vec<f64>,
    pub(crate) trace: Vec<Round>,
    pub(crate) converged: bool,
    pub(crate) notes: Vec<String>,
}

/// The ranked genes of a screen, and what the ranking rests on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// Every unlabelled gene, best first. Ties are in order of name.
    pub genes: Vec<ScoredGene>,
    /// Each network's weight.
    pub weights: Vec<NetworkWeight>,
    /// Each phenotype's coefficient.
    pub fixed_effects: Vec<FixedEffect>,
    /// The rounds of the fit that was kept.
    pub trace: Vec<Round>,
    /// Whether the fit met its tolerance.
    pub converged: bool,
    /// What a user should know before trusting the ranking.
    pub notes: Vec<String>,
    /// The options used.
    pub options: Options,
    /// What was done with the inputs.
    pub account: Account,
}

/// A gene and its score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScoredGene {
    /// The gene's name.
    pub gene: String,
    /// Higher is more like the known hits.
    pub score: f64,
}

/// How much a network counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetworkWeight {
    /// The network's name.
    pub network: String,
    /// With `em`, Wₖ.
    pub weight: f64,
    /// The weight as a share of all weights.
    pub share: f64,
}

/// How much a phenotype counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FixedEffect {
    /// The column's name.
    pub phenotype: String,
    /// With `em`, β.
    pub effect: f64,
}

/// One round of a fit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Round {
    /// With `em`, the expected hidden log-likelihood, which need not rise.
    pub objective: f64,
    /// The largest relative change in a parameter.
    pub change: f64,
    /// Steps of the inner solver.
    pub steps: usize,
}

impl Ranking {
    fn new(screen: &Screen, options: &Options, mut fit: Fit) -> Self {
        let order = (0..screen.genes.len()).sorted_by(|&a, &b| fit.scores[b].total_cmp(&fit.scores[a]));
        let scored = |gene: usize| ScoredGene { gene: screen.genes[gene].clone(), score: fit.scores[gene] };
        let total = fit.weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let weigh = |(network, &weight): (&String, _)| NetworkWeight {
            network: network.clone(),
            weight,
            share: weight / total,
        };
        let effect = |(phenotype, &effect): (&String, _)| FixedEffect { phenotype: phenotype.clone(), effect };
        if !fit.converged {
            fit.notes.push("The fit did not converge; its last round is reported.".into());
        }
        Self {
            genes: order.filter(|&gene| screen.labels[gene].is_none()).map(scored).collect(),
            weights: screen.network_names.iter().zip(&fit.weights).map(weigh).collect(),
            fixed_effects: screen.phenotype_names.iter().zip(&fit.fixed_effects).map(effect).collect(),
            trace: fit.trace,
            converged: fit.converged,
            notes: fit.notes,
            options: options.clone(),
            account: screen.account().clone(),
        }
    }
}
