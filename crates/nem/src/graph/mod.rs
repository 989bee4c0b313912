//! Directed graphs and quasi-orders: closure, merged cycles, reduction and levels.

mod directed;
mod dot;
mod draft;
mod hierarchy;
mod placement;
mod quasi_order;

pub use directed::{Graph, MAX_NODES};
pub(crate) use draft::Draft;
pub use hierarchy::Hierarchy;
pub(crate) use placement::{ABOVE, BELOW, Placement};
pub use quasi_order::QuasiOrder;
