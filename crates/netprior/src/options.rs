//! The options of a ranking, with their defaults.

use derive_setters::Setters;
use perturbine_runtime::BadOption;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// The model that ranks the genes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Learns every weight from labels that were held out when its feature was computed. Positives alone will do.
    #[default]
    Crossfit,
    /// The published algorithm. It needs genes of both classes.
    Em,
}

/// The tail of the phenotypes in which hits lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Direction {
    /// Low values, such as depleted guides.
    Low,
    /// High values.
    High,
    /// Either.
    Both,
}

/// How genes are ranked. Everything from `sigma` on concerns [`Method::Em`] alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The model.
    pub method: Method,
    /// The tail that `hit_probability` counts. Without it the known hits choose, and with none both count.
    pub direction: Option<Direction>,
    /// Takes the phenotypes' absolute values, for screens where both directions are hits.
    pub absolute: bool,
    /// σ, the variance of a label about its score.
    pub sigma: f64,
    /// τ, the prior variance of a fixed effect.
    pub tau: f64,
    /// a, the shape of the network weights' gamma prior.
    pub shape: f64,
    /// b, the rate of that prior.
    pub rate: f64,
    /// ε, which is added to the diagonal of the precision matrix.
    pub epsilon: f64,
    /// Random starts, of which the best is kept.
    pub restarts: usize,
    /// The relative change in the parameters at which iteration stops.
    pub tolerance: f64,
    /// Most rounds to run before reporting no convergence.
    pub max_iterations: usize,
    /// Fits to average, each with missing phenotypes drawn at random. With 0, they become their column's mean.
    pub imputations: usize,
    /// Those draws are uniform between 0 and this value.
    pub imputation_cutoff: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::default(),
            direction: None,
            absolute: false,
            sigma: 0.1,
            tau: 100.0,
            shape: 0.01,
            rate: 0.01,
            epsilon: 1e-10,
            restarts: 5,
            tolerance: 1e-6,
            max_iterations: 200,
            imputations: 0,
            imputation_cutoff: 0.2,
        }
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<(), BadOption> {
        let Self { sigma, tau, shape, rate, epsilon, tolerance, imputation_cutoff: cutoff, .. } = *self;
        let scales = [("sigma", sigma), ("tau", tau), ("shape", shape), ("rate", rate), ("epsilon", epsilon)];
        for (name, value) in scales.into_iter().chain([("tolerance", tolerance)]) {
            BadOption::unless(value.is_normal() && value > 0.0, name, value, "positive and finite")?;
        }
        let direction = self.direction.unwrap_or(Direction::Both);
        BadOption::unless(
            !self.absolute || direction == Direction::Both,
            "direction",
            direction,
            "both, with absolute",
        )?;
        BadOption::unless((1..=1000).contains(&self.restarts), "restarts", self.restarts, "from 1 to 1000")?;
        BadOption::unless(self.max_iterations > 0, "max_iterations", self.max_iterations, "at least 1")?;
        BadOption::unless(self.imputations <= 1000, "imputations", self.imputations, "at most 1000")?;
        BadOption::unless(cutoff.is_finite(), "imputation_cutoff", cutoff, "finite")
    }
}
