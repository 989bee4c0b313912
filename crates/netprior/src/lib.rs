//! Ranks the genes of a perturbation screen from networks, known genes and phenotypes, after netprioR
//! (Schmich et al. 2019).
//!
//! [`Screen::join`] matches the inputs by gene name, and [`prioritise`] ranks the result.

mod crossfit;
mod em;
mod error;
mod evaluate;
mod input;
mod options;
mod ranking;
mod similarity;
mod simulate;

pub use error::Error;
pub use evaluate::{
    EvaluateOptions, Evaluation, Overlap, Performance, Ranker, Stability, auroc_and_average_precision, evaluate,
};
pub use input::{
    Account, EdgeAccount, Inputs, Labels, MAX_COLUMNS, MAX_EDGES, MAX_GENES, MAX_NETWORKS, MAX_PHENOTYPES, Matching,
    Network, Omission, Phenotypes, Screen, SourceAccount,
};
pub use options::{Method, Options};
pub use ranking::{FixedEffect, NetworkWeight, Ranking, Round, ScoredGene, prioritise};
pub use similarity::{NetworkOptions, correlate, thin};
pub use simulate::{Design, Simulation, simulate};
