//! The ways to find a quasi-order.

pub(crate) mod confidence;
pub(crate) mod exhaustive;
pub(crate) mod fit;
mod quasi_orders;
mod search;
mod submodels;
