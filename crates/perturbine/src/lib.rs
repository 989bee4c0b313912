//! Perturbine analyses genetic perturbation screens.
//!
//! - [`prioritise`] ranks hit genes from networks, known genes and phenotypes. Its types are in [`netprior`].
//! - [`nem()`] orders perturbed genes into a hierarchy from their nested effects. Its types are in [`mod@nem`].
//! - [`contrast()`] tests perturbed cells against their controls, and [`nem_of_counts`] goes on to their hierarchy. Its
//!   types are in [`mod@contrast`].
//! - [`Report`] turns any result into the tables that the command line writes, and that the other languages return.
//! - `io`, a default feature, reads input files and writes reports.
//!
//! ```
//! use perturbine::{Runtime, nem, netprior};
//!
//! let runtime = Runtime::default();
//!
//! let inputs = netprior::simulate(&Default::default(), &runtime)?.inputs;
//! let screen = netprior::Screen::join(inputs, &runtime)?;
//! let ranking = perturbine::prioritise(&screen, &Default::default(), &runtime)?;
//! assert_eq!(ranking.genes.len(), 900);
//!
//! let matrix = nem::simulate(&Default::default(), &runtime)?.effects;
//! let effects = nem::Effects::new(nem::Data::Binary, &matrix)?;
//! let inference = perturbine::nem(&effects, &nem::Options::default().with_bootstrap(10), &runtime)?;
//! println!("{}", inference.hierarchy.to_dot(&inference.genes, None));
//! # Ok::<(), perturbine::Error>(())
//! ```

mod counts;
mod error;
#[cfg(feature = "io")]
pub mod io;
mod picture;
pub mod report;
mod settings;

pub use counts::{CellDesign, effects_of, nem_of_counts, simulate_cells};
pub use error::Error;
pub use perturbine_contrast::contrast;
pub use perturbine_nem::{discretise, nem, score};
pub use perturbine_netprior::{evaluate, prioritise};
pub use perturbine_runtime::{BadOption, BadSize, Progress, Runtime};
pub use report::Report;
pub use settings::Settings;
pub use {faer, sprs};
#[doc(inline)]
pub use {perturbine_nem as nem, perturbine_netprior as netprior};

/// Counts, and their tests against the controls.
pub mod contrast {
    pub use perturbine_contrast::{
        Account, Calibration, Contrast, Counts, Error, Experiment, Factor, Gene, Guide, MAX_CELLS, MAX_FEATURES,
        MAX_SUMS, Options, Rate, Response, Verdict, contrast, simulate,
    };
}

/// Directed graphs and quasi-orders, their hierarchies, and pictures of those.
pub mod graph {
    pub use perturbine_nem::graph::*;

    pub use crate::picture::{Draw, FigureOptions, GroupBox, Layout, Scene};
}

/// Sparse graphs, their Laplacians, and preconditioned conjugate gradients.
pub mod linalg {
    pub use perturbine_linalg::{
        Adjacency, Convergence, Edge, Error, Laplacian, LaplacianSum, MAX_NODES, Sparse, Stopping,
    };
}

/// The version of the library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ranking.md")]
#[doc = include_str!("../../../docs/hierarchies.md")]
#[doc = include_str!("../../../docs/counts.md")]
#[doc = include_str!("../../../docs/reports.md")]
struct Manual;
