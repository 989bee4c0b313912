//! The options of an inference, with their defaults.

use perturbine_runtime::BadOption;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::infer::exhaustive;
use crate::likelihood::Rates;
use crate::{Data, Effects, Error, MAX_PERTURBATIONS};

/// How the graph is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Scores every quasi-order.
    Exhaustive,
    /// Joins the best model of each pair of genes.
    Pairwise,
    /// Keeps the edges that most triples of genes choose.
    #[default]
    Triples,
}

impl Method {
    /// The most perturbations that the method takes.
    pub fn limit(self) -> usize {
        match self {
            Self::Exhaustive => exhaustive::MAX_GENES,
            Self::Pairwise => MAX_PERTURBATIONS,
            Self::Triples => 2000,
        }
    }
}

/// How a hierarchy is inferred.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// How the graph is found.
    pub method: Method,
    /// α, the false-positive rate of binary data.
    pub alpha: Option<f64>,
    /// β, the false-negative rate of binary data.
    pub beta: Option<f64>,
    /// Whether an effect may belong to no gene. The paper has no such null attachment.
    pub null: bool,
    /// `triples` keeps an edge that more than this share of its triples choose.
    pub threshold: f64,
    /// Effects seen in fewer experiments are left out.
    pub min_experiments: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { method: Method::default(), alpha: None, beta: None, null: true, threshold: 0.5, min_experiments: 0 }
    }
}

impl Options {
    pub(crate) fn check(&self, effects: &Effects) -> Result<(), Error> {
        let (method, genes, limit) = (self.method, effects.genes().len(), self.method.limit());
        if genes > limit {
            return Err(Error::TooManyForMethod { method, genes, limit });
        }
        Ok(BadOption::unless(
            (0.0..1.0).contains(&self.threshold),
            "threshold",
            self.threshold,
            "at least 0 and below 1",
        )?)
    }

    /// The error rates that the caller gave.
    pub(crate) fn given_rates(&self, effects: &Effects) -> Result<Option<Rates>, Error> {
        match (effects.data(), self.alpha, self.beta) {
            (Data::Binary, Some(alpha), Some(beta)) => {
                check_rates(alpha, beta)?;
                Ok(Some(Rates::shared(effects.genes().len(), alpha, beta)))
            }
            (Data::Binary, ..) => Err(Error::Usage("give both alpha and beta")),
            (_, None, None) => Ok(None),
            _ => Err(Error::Usage("alpha and beta apply to binary data only")),
        }
    }
}

fn check_rates(alpha: f64, beta: f64) -> Result<(), BadOption> {
    BadOption::unless(alpha > 0.0 && alpha < 1.0, "alpha", alpha, "above 0 and below 1")?;
    BadOption::unless(beta > 0.0 && beta < 1.0, "beta", beta, "above 0 and below 1")?;
    BadOption::unless(alpha + beta < 1.0, "alpha + beta", alpha + beta, "below 1, or a 1 would speak against an effect")
}
