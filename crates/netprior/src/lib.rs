//! Ranks the genes of a perturbation screen from networks, known genes and phenotypes, after netprioR
//! (Schmich et al. 2019).
//!
//! [`Screen::join`] matches the inputs by gene name, and [`prioritise`] ranks the result.

mod crossfit;
mod em;
mod error;
mod evaluate;
mod fit;
mod hits;
mod input;
mod lanes;
mod networks;
mod options;
mod ranking;
mod regression;
mod scale;
mod similarity;
mod simulate;

pub use error::Error;
pub use evaluate::{
    EvaluateOptions, Evaluation, Overlap, Performance, Ranker, Stability, auroc_and_average_precision, evaluate,
};
pub use fit::Round;
pub use input::{
    Account, EdgeAccount, GeneSet, Inputs, Labels, MAX_COLUMNS, MAX_EDGES, MAX_GENES, MAX_NETWORKS, MAX_PHENOTYPES,
    MAX_SET_SCORES, Matching, Network, Omission, Phenotypes, Screen, SourceAccount,
};
pub use options::{Direction, Method, Options};
pub use ranking::{FixedEffect, HitList, NetworkWeight, Phenotype, Ranking, ScoredGene, SetRanking, prioritise};
pub use similarity::{NetworkOptions, correlate, thin};
pub use simulate::{Design, Simulation, simulate};
