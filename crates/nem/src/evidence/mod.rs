//! From measurements to the evidence that each perturbation causes each effect.

mod calls;
mod differential;
mod discretise;
mod effects;
mod measurements;
mod p_values;

pub(crate) use calls::{Call, Calls};
pub use differential::{Change, DataOptions, DifferentialBuilder};
pub use discretise::{DiscretiseOptions, Discretised, discretise};
pub(crate) use effects::{Cells, Tally};
pub use effects::{Data, Effects, EffectsBuilder};
pub use measurements::Measurements;

/// The most distinct perturbations that any data may have.
pub const MAX_PERTURBATIONS: usize = 5_000;
/// The most values that are held at once: effects times perturbations, once replicates are summed.
pub const MAX_CELLS: usize = 100_000_000;
