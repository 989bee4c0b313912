//! From evidence and options to a graph, and to how sure it is.

pub(crate) mod confidence;
pub(crate) mod fit;
pub(crate) mod signed;

use fixedbitset::FixedBitSet;

use crate::Module;
use crate::graph::QuasiOrder;
use crate::score::nested::{Rates, Ratios};
use crate::score::signed::Comparisons;

/// A graph, with what its method says of each ordered pair, row by row.
pub(crate) struct Found {
    pub(crate) graph: QuasiOrder,
    pub(crate) frequencies: Option<Vec<f64>>,
    pub(crate) probabilities: Option<Vec<f64>>,
}

/// What a model of any kind has to report.
pub(crate) struct Findings {
    pub(crate) found: Found,
    pub(crate) log_likelihood: f64,
    pub(crate) rates: Option<Rates>,
    pub(crate) relation_cost: f64,
    /// By gene, whether it has a response, and its effects.
    pub(crate) placed: Vec<bool>,
    pub(crate) shown: Vec<FixedBitSet>,
    /// What attaches the effects.
    pub(crate) ratios: Ratios,
    pub(crate) modules: Vec<Module>,
    pub(crate) comparisons: Option<Comparisons>,
    pub(crate) notes: Vec<String>,
}
