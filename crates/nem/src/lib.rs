//! Orders perturbed genes into a hierarchy from their nested effects (Markowetz et al. 2007).
//!
//! A gene is upstream of another when perturbing it causes all of the other's effects. [`Effects`] holds the data,
//! [`nem`] finds the order and [`score`] judges an order of your own.

mod error;
mod evidence;
pub mod graph;
mod infer;
mod inference;
mod lanes;
mod modules;
mod options;
mod result;
mod score;
mod search;
mod simulate;

pub use error::Error;
pub use evidence::{
    Change, Data, DataOptions, DifferentialBuilder, DiscretiseOptions, Discretised, Effects, EffectsBuilder, MAX_CELLS,
    MAX_PERTURBATIONS, Measurements, discretise,
};
pub use inference::{nem, score};
pub use modules::Module;
pub use options::{Belief, Method, Options};
pub use result::{
    Account, Attachment, Comparison, GraphScore, Inference, Pairs, Perturbation, Responses, Sensitivity, Verdict,
};
pub use simulate::{Design, Simulation, simulate};
