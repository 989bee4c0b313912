//! The entry point, and the result that every model gives.

use faer::Mat;
use itertools::Itertools;
use perturbine_runtime::Runtime;

use crate::crossfit::{Crossfit, MIN_CLASS, sigmoid};
use crate::{Account, Error, Method, Options, Screen, em};

/// With fewer known hits than this, a note says that the priors weigh heavily.
const FEW_HITS: usize = 10;
/// A network with one of these names gets a suffix, so that no two parts share a name.
const OTHER_PARTS: [&str; 3] = ["combined", "phenotypes", "degree"];

/// Ranks the unlabelled genes of a screen.
///
/// ```
/// use perturbine_netprior::{Design, Options, Screen, prioritise, simulate};
/// use perturbine_runtime::Runtime;
///
/// let runtime = Runtime::default();
/// let screen = Screen::join(simulate(&Design::default(), &runtime)?.inputs, &runtime)?;
/// let ranking = prioritise(&screen, &Options::default(), &runtime)?;
/// println!("follow up {} first", ranking.genes[0].gene);
/// # Ok::<(), perturbine_netprior::Error>(())
/// ```
///
/// # Errors
/// If an option is out of range, or there are too few labels of a class for the method.
pub fn prioritise(screen: &Screen, options: &Options, runtime: &Runtime) -> Result<Ranking, Error> {
    options.check()?;
    let phenotypes = phenotypes(screen, options);
    runtime.run(|job| {
        let fit = match options.method {
            Method::Crossfit => Crossfit::new(&screen.networks).fit(job, &screen.labels, phenotypes.as_ref())?,
            Method::Em => em::fit(job, &screen.networks, &screen.labels, phenotypes.as_ref(), options)?,
        };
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
    /// Whether the scores are log odds between two labelled classes.
    pub(crate) calibrated: bool,
    /// By source and then gene.
    pub(crate) parts: Vec<Vec<f64>>,
    pub(crate) baseline: f64,
    pub(crate) neighbours: Vec<Vec<usize>>,
    pub(crate) weights: Vec<f64>,
    pub(crate) fixed_effects: Vec<f64>,
    pub(crate) trace: Vec<Round>,
    pub(crate) converged: bool,
}

/// The ranked genes of a screen, and what the ranking rests on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// Every unlabelled gene, best first. Ties are in order of name.
    pub genes: Vec<ScoredGene>,
    /// With `crossfit`, the labelled genes by their held-out scores, so that doubtful labels stand out.
    pub known: Vec<ScoredGene>,
    /// With `crossfit`, the names of a score's parts: each network, `combined`, `phenotypes` and `degree`.
    pub parts: Vec<String>,
    /// With `crossfit`, the mean score. A gene's parts add up to its score less this.
    pub baseline: f64,
    /// Each network's weight; with `crossfit`, also that of their sum, `combined`.
    pub weights: Vec<NetworkWeight>,
    /// Each phenotype's effect.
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

/// A gene, its score and the reasons for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScoredGene {
    /// The gene's name.
    pub gene: String,
    /// Its label, if it has one.
    pub label: Option<bool>,
    /// Higher is more like the known hits. With `crossfit`, it is in log odds.
    pub score: f64,
    /// With `crossfit` and both classes, the chance of a hit at the labelled genes' class balance.
    pub probability: Option<f64>,
    /// The part of the score due to each of [`Ranking::parts`].
    pub parts: Vec<f64>,
    /// With `crossfit`, up to three known hits, by the strength of their links to this gene.
    pub neighbours: Vec<String>,
}

/// How much a network counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetworkWeight {
    /// The network's name.
    pub network: String,
    /// With `crossfit`, the standard deviation of the network's part across genes. With `em`, Wₖ.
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
    /// With `crossfit`, the standard deviation of the column's part, with the sign of its slope. With `em`, β.
    pub effect: f64,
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

impl Ranking {
    fn new(screen: &Screen, options: &Options, fit: Fit) -> Self {
        let is_crossfit = options.method == Method::Crossfit;
        let scored = |gene: usize| ScoredGene {
            gene: screen.genes[gene].clone(),
            label: screen.labels[gene],
            score: fit.scores[gene],
            probability: fit.calibrated.then(|| sigmoid(fit.scores[gene])),
            parts: fit.parts.iter().map(|part| part[gene]).collect(),
            neighbours: fit.neighbours.get(gene).into_iter().flatten().map(|&hit| screen.genes[hit].clone()).collect(),
        };
        let order = (0..screen.genes.len()).sorted_by(|&a, &b| fit.scores[b].total_cmp(&fit.scores[a]));
        let (genes, known): (Vec<_>, _) = order.map(scored).partition(|gene| gene.label.is_none());

        let is_taken = |name: &String| is_crossfit && OTHER_PARTS.contains(&name.as_str());
        let networks =
            screen.network_names.iter().map(|name| name.clone() + if is_taken(name) { "_network" } else { "" });
        let sources = networks.chain(OTHER_PARTS.map(String::from));
        let total = fit.weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let weigh = |(network, &weight)| NetworkWeight { network, weight, share: weight / total };
        let effect = |(phenotype, &effect): (&String, _)| FixedEffect { phenotype: phenotype.clone(), effect };
        Self {
            genes,
            known: if is_crossfit { known } else { Vec::new() },
            parts: sources.clone().take(fit.parts.len()).collect(),
            baseline: fit.baseline,
            weights: sources.zip(&fit.weights).map(weigh).collect(),
            fixed_effects: screen.phenotype_names.iter().zip(&fit.fixed_effects).map(effect).collect(),
            notes: notes(screen, is_crossfit, fit.converged),
            trace: fit.trace,
            converged: fit.converged,
            options: options.clone(),
            account: screen.account().clone(),
        }
    }
}

fn notes(screen: &Screen, is_crossfit: bool, converged: bool) -> Vec<String> {
    let Account { positives, negatives, .. } = *screen.account();
    let mut notes = Vec::new();
    if !converged {
        notes.push("The fit did not converge; its last round is reported.".into());
    }
    if is_crossfit && positives < FEW_HITS {
        notes.push(format!("With only {positives} known hits, the weights owe much to their priors."));
    }
    if is_crossfit && (1..MIN_CLASS).contains(&negatives) {
        notes
            .push(format!("Too few genes are labelled 0 to learn from ({negatives}), so all other genes joined them."));
    }
    let empty = screen.network_names.iter().zip(&screen.networks).filter(|(_, network)| network.edge_count() == 0);
    notes.extend(empty.map(|(name, _)| format!("The network {name} has no edges.")));
    notes
}
