//! Tests perturbed cells, or bulk samples, against their controls.
//!
//! An [`Experiment`] is [`Counts`] that can be streamed, with a name for each gene and a perturbation for each cell.
//! [`contrast`] makes a signed [`Response`] of each perturbation.

mod assign;
mod bulk;
mod calibration;
mod cells;
mod counts;
mod design;
mod error;
mod experiment;
mod fit;
mod result;
mod simulate;

pub use assign::assign_guides;
pub use calibration::{Calibration, Rate};
pub use counts::{Counts, Entries, Visit, pipeline};
pub use error::Error;
pub use experiment::{Experiment, Factor, Gene, Options};
pub use fit::{Fit, contrast};
pub use result::{Account, Contrast, Guide, Response, Verdict};
pub use simulate::simulate;

/// The most cells or samples.
pub const MAX_CELLS: usize = 20_000_000;
/// The most genes, guides and other rows.
pub const MAX_FEATURES: usize = 500_000;
/// The most rows times perturbations, or times guides or batches.
pub const MAX_SUMS: usize = 200_000_000;
