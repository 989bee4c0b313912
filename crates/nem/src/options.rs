//! The options of an inference, with their defaults.

use derive_setters::Setters;
use perturbine_runtime::BadOption;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::search::exhaustive;
use crate::{Data, Effects, Error, MAX_PERTURBATIONS};

/// How the graph is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Maximises the full score. It is exact where `exhaustive` is quick.
    #[default]
    Search,
    /// Scores every quasi-order, which also gives each relation's posterior probability.
    Exhaustive,
    /// Joins the best model of each pair of genes.
    Pairwise,
    /// Keeps the edges that most triples of genes choose.
    Triples,
}

impl Method {
    /// The most perturbations that the method takes of data without signs.
    pub fn limit(self) -> usize {
        match self {
            Self::Exhaustive => exhaustive::MAX_GENES,
            Self::Pairwise => MAX_PERTURBATIONS,
            Self::Search | Self::Triples => 2000,
        }
    }

    /// Fails if there are more perturbed `genes` than the method takes of such `data`.
    pub fn check(self, data: Data, genes: usize) -> Result<(), Error> {
        let limit = if data.is_signed() && self == Self::Search { MAX_PERTURBATIONS } else { self.limit() };
        if genes <= limit { Ok(()) } else { Err(Error::TooManyForMethod { method: self, genes, limit }) }
    }
}

/// How a hierarchy is inferred.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// How the graph is found.
    pub method: Method,
    /// α, the false-positive rate of binary data. Unless both rates are given, they are estimated with the graph.
    pub alpha: Option<f64>,
    /// β, the false-negative rate of binary data.
    pub beta: Option<f64>,
    /// What controls say of α. Unlike `alpha`, it is only a prior for the estimate.
    pub prior_alpha: Option<f64>,
    /// The same for β.
    pub prior_beta: Option<f64>,
    /// Whether log odds and p-values are taken as they are, in the paper's score, with no rates of their own.
    pub plain: bool,
    /// Whether an effect may belong to no gene. The paper has no such null attachment.
    pub null: bool,
    /// How long `search` tries, as a multiple of its default.
    pub effort: f64,
    /// Resamples of the effects, which give each pair's support.
    pub bootstrap: usize,
    /// Whether to fit binary data again over a grid of α and β.
    pub sensitivity: bool,
    /// What is known beforehand. Only `search` and `exhaustive` can use it.
    #[serde(skip)]
    pub prior: Vec<Belief>,
    /// `triples` keeps an edge that more than this share of its triples choose.
    pub threshold: f64,
    /// Effects seen in fewer experiments are left out.
    pub min_experiments: usize,
}

/// Prior knowledge of one relation.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    /// The gene above.
    pub upstream: String,
    /// The gene below.
    pub downstream: String,
    /// What having the relation adds to a graph's score. Infinity requires it, and minus infinity forbids it.
    pub log_odds: f64,
}

impl Belief {
    /// The log odds that the word `required` or `forbidden` stands for.
    pub fn log_odds_of(word: &str) -> Option<f64> {
        let rules = [("required", f64::INFINITY), ("forbidden", f64::NEG_INFINITY)];
        rules.into_iter().find(|rule| rule.0.eq_ignore_ascii_case(word)).map(|rule| rule.1)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::default(),
            alpha: None,
            beta: None,
            prior_alpha: None,
            prior_beta: None,
            plain: false,
            null: true,
            effort: 1.0,
            bootstrap: 0,
            sensitivity: false,
            prior: Vec::new(),
            threshold: 0.5,
            min_experiments: 0,
        }
    }
}

impl Options {
    pub(crate) fn check(&self, effects: &Effects) -> Result<(), Error> {
        self.method.check(effects.data(), effects.genes().len())?;
        BadOption::unless((0.0..1.0).contains(&self.threshold), "threshold", self.threshold, "at least 0 and below 1")?;
        BadOption::unless(self.effort > 0.0 && self.effort <= 1e6, "effort", self.effort, "above 0 and at most 1e6")?;
        BadOption::unless(self.bootstrap <= 1_000_000, "bootstrap", self.bootstrap, "at most 1e6")?;
        if self.sensitivity && effects.data() != Data::Binary {
            return Err(Error::NotBinary { option: "sensitivity", data: effects.data() });
        }
        if self.method == Method::Triples && effects.data().is_signed() {
            return Err(Error::NotBinary { option: "the method triples", data: effects.data() });
        }
        self.given_rates(effects)?;
        if !self.prior.is_empty() && matches!(self.method, Method::Pairwise | Method::Triples) {
            return Err(Error::Usage("a prior needs the method search or exhaustive"));
        }
        Ok(())
    }

    /// The error rates that the caller gave.
    pub(crate) fn given_rates(&self, effects: &Effects) -> Result<Option<(f64, f64)>, Error> {
        for (name, rate) in [("prior_alpha", self.prior_alpha), ("prior_beta", self.prior_beta)] {
            rate.map(|rate| BadOption::unless(rate > 0.0 && rate < 1.0, name, rate, "above 0 and below 1"))
                .transpose()?;
        }
        if self.plain && !matches!(effects.data(), Data::LogOdds | Data::PValues) {
            return Err(Error::Usage("plain applies to log odds and p-values; for binary data, give alpha and beta"));
        }
        match (effects.data(), self.alpha, self.beta) {
            (Data::Binary, Some(alpha), Some(beta)) => {
                check_rates(alpha, beta)?;
                Ok(Some((alpha, beta)))
            }
            (_, None, None) => Ok(None),
            (Data::Binary, ..) => Err(Error::Usage("give both alpha and beta, or neither to have them estimated")),
            (data, ..) => Err(Error::NotBinary { option: "giving alpha or beta", data }),
        }
    }
}

fn check_rates(alpha: f64, beta: f64) -> Result<(), BadOption> {
    BadOption::unless(alpha > 0.0 && alpha < 1.0, "alpha", alpha, "above 0 and below 1")?;
    BadOption::unless(beta > 0.0 && beta < 1.0, "beta", beta, "above 0 and below 1")?;
    BadOption::unless(alpha + beta < 1.0, "alpha + beta", alpha + beta, "below 1, or a 1 would speak against an effect")
}
