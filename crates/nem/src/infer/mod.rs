//! The ways to find a quasi-order.

pub(crate) mod exhaustive;
mod patterns;
mod quasi_orders;
pub(crate) mod submodels;
