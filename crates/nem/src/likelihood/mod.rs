//! The marginal likelihood of a quasi-order, and the arithmetic that makes it fast.

mod lanes;
mod prior;
mod ratios;

pub(crate) use lanes::{EXP_RANGE, Lanes, LogSum, WIDTH};
pub(crate) use prior::Prior;
pub(crate) use ratios::{Rates, Ratios};
