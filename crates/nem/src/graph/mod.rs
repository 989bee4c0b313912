//! Directed graphs, and how a quasi-order is shown: closure, merged cycles, reduction and levels.

mod directed;
mod dot;
mod hierarchy;
mod layout;
mod svg;

pub use directed::{Graph, MAX_NODES};
pub use hierarchy::Hierarchy;
pub use layout::{GroupBox, Layout};
