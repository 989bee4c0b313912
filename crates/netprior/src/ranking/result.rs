//! What a ranking reports.

use crate::{Account, Direction, Options, Round};

/// The ranked genes of a screen, and what the ranking rests on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// Every unlabelled gene, best first, by its likeness to the known hits; with none, by its `hit_probability`.
    /// Ties are in order of name.
    pub genes: Vec<ScoredGene>,
    /// With `crossfit`, the labelled genes by their held-out scores, so that doubtful labels stand out.
    pub known: Vec<ScoredGene>,
    /// If a phenotype varies, the genes by whether theirs is real.
    pub hits: Option<HitList>,
    /// A ranking for each of the inputs' gene sets.
    pub sets: Vec<SetRanking>,
    /// With `crossfit` and known hits, whether held-out labels were told apart better than by chance.
    pub learnt: Option<bool>,
    /// The names of a score's parts: each network, `combined`, `phenotypes` and `degree`.
    pub parts: Vec<String>,
    /// With `crossfit`, the mean score. A gene's parts add up to its score less this.
    pub baseline: f64,
    /// Each network's weight.
    pub weights: Vec<NetworkWeight>,
    /// With known hits, each phenotype's effect.
    pub fixed_effects: Vec<FixedEffect>,
    /// Every gene of the screen, by index.
    pub names: Vec<String>,
    /// The phenotypes as they were given.
    pub phenotypes: Vec<Phenotype>,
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
    /// Its place in [`Screen::genes`](crate::Screen::genes), which is its row in matrices that were given by index.
    pub index: usize,
    /// Its label, if it has one.
    pub label: Option<bool>,
    /// What its list is ordered by. Except with `em`, it is in log odds. NaN if that needs a phenotype that it lacks.
    pub score: f64,
    /// With `crossfit` and both classes, the chance of the label 1 at the labelled genes' class balance.
    pub probability: Option<f64>,
    /// If it has a phenotype, the chance that this is real, given its neighbours and any known hits.
    pub hit_probability: Option<f64>,
    /// How many genes of its list, down to this one, are expected to have a real phenotype.
    pub expected_hits: f64,
    /// If it has a phenotype, the expected share of false hits among the measured genes down to it.
    pub false_discovery_rate: Option<f64>,
    /// The part of the score due to each of [`Ranking::parts`]. There are none with `em`.
    pub parts: Vec<f64>,
    /// Up to three neighbours, by the strength of their links: known hits or, in a list by phenotype, likely hits.
    pub neighbours: Vec<String>,
    /// For each of those, the place in [`Ranking::weights`] of the network that does most to link it.
    pub neighbour_networks: Vec<usize>,
}

/// The genes by whether their own phenotypes are real.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitList {
    /// Every gene that has a phenotype, labelled or not, by its `hit_probability`.
    pub genes: Vec<ScoredGene>,
    /// The tail that counted.
    pub direction: Direction,
    /// Whether the screen as a whole can be told from noise.
    pub has_signal: bool,
}

impl HitList {
    /// The longest top of the list whose false discovery rate is at most `rate`.
    pub fn discoveries(&self, rate: f64) -> &[ScoredGene] {
        &self.genes[..self.genes.partition_point(|gene| gene.false_discovery_rate <= Some(rate))]
    }
}

/// What `crossfit` makes of one gene set. Genes are places in [`Ranking::names`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SetRanking {
    /// The set's name.
    pub set: String,
    /// Its genes that the screen has.
    pub members: Vec<usize>,
    /// Whether held-out members were told apart better than by chance.
    pub learnt: bool,
    /// Every gene's score; a member's is held out. Empty if there are too few members to learn from.
    pub scores: Vec<f64>,
    /// The other genes, best first.
    pub order: Vec<usize>,
}

/// One column of phenotypes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Phenotype {
    /// The column's name.
    pub name: String,
    /// The value of each of [`Ranking::names`].
    pub values: Vec<Option<f64>>,
}

/// How much a network counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetworkWeight {
    /// The network's name.
    pub network: String,
    /// What the network alone adds to the log-likelihood of held-out labels or, with none, phenotypes. With `em`, Wₖ.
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
    /// With `crossfit`, the standard deviation of the column's part, negative if the known hits are low. With `em`, β.
    pub effect: f64,
}
