//! The inputs of a ranking, and how they are joined by gene name.

mod account;
mod labels;
mod matches;
mod names;
mod network;
mod phenotypes;
mod screen;
mod universe;

pub use account::{Account, EdgeAccount, SourceAccount};
pub use labels::{GeneSet, Labels};
pub use matches::Matching;
pub use network::{Network, Omission};
pub use phenotypes::Phenotypes;
pub use screen::{Inputs, Screen};

/// The most genes that a screen may have.
pub const MAX_GENES: usize = 1_000_000;
/// The most edges that may be listed, in one network and in all of them together.
pub const MAX_EDGES: usize = 200_000_000;
/// The most networks that a screen may have.
pub const MAX_NETWORKS: usize = 200;
/// The most phenotype columns that a screen may have.
pub const MAX_PHENOTYPES: usize = 500;
/// The most columns that a table of expression profiles may have.
pub const MAX_COLUMNS: usize = 50_000;
/// The most that the number of gene sets times the number of genes may be.
pub const MAX_SET_SCORES: usize = 200_000_000;
