//! The marginal likelihood of a quasi-order, and the arithmetic that makes it fast.

mod lanes;
mod prior;
mod rates;
mod ratios;

pub(crate) use lanes::{EXP_RANGE, Lanes, LogSum, WIDTH, for_each_column};
pub(crate) use prior::{Knowledge, Prior};
pub(crate) use rates::{Rates, expectations};
pub(crate) use ratios::Ratios;
