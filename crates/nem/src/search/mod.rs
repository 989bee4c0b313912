//! The ways to find the quasi-order with the best score.

mod chain;
pub(crate) mod exhaustive;
mod mover;
mod quasi_orders;
pub(crate) mod submodels;

pub(crate) use chain::{Effort, search};
