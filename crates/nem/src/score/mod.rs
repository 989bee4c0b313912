//! A model is a score of quasi-orders. The searches, `score`, the bootstrap and the reported figure all go through it.

mod links;
pub(crate) mod nested;
mod prior;
pub(crate) mod signed;

pub(crate) use links::Links;
pub(crate) use prior::{Knowledge, Prior};

use crate::graph::{Draft, Placement, QuasiOrder};

/// How well each quasi-order on the genes fits the evidence, in nats and up to a constant.
pub(crate) trait Score: Sync {
    /// What is kept of an order, so that a move need not score it afresh.
    type Memory: Clone;

    fn genes(&self) -> usize;

    /// What a graph's score has besides its fit.
    fn prior(&self) -> &Prior;

    fn remember(&self, order: &QuasiOrder) -> Self::Memory;

    /// Follows a gene, or several twins, that enter or leave at `placement`.
    fn update(&self, memory: &mut Self::Memory, block: &[usize], placement: &Placement, enters: bool);

    /// The fit of the order that is remembered.
    fn recall(&self, memory: &Self::Memory) -> f64;

    /// The whole score.
    fn of(&self, order: &QuasiOrder) -> f64 {
        self.recall(&self.remember(order)) + self.prior().of(order.rows())
    }

    /// How many effects a gene has, on any scale. Upstream genes have more.
    fn breadth(&self, gene: usize) -> f64;

    /// How many moves a local search may make at the default effort.
    fn affordable_moves(&self) -> f64;

    /// The work of scoring one graph in an enumeration, in vector operations.
    fn enumeration_cost(&self) -> f64;

    fn slot(&self) -> impl Slot<Self::Memory>;

    fn walker(&self) -> impl Walker;
}

/// The fit as a function of where one gene, or one group of twins, is put while all other relations stay.
pub(crate) trait Slot<Memory> {
    /// What an evaluation leaves for the estimates, and for the evaluation of a placement nearby.
    type Parts;

    /// Turns to `block`, which is out of `draft`. Returns a gene of each group that is worth relating it to.
    fn prepare(&mut self, draft: &Draft, memory: &Memory, block: &[usize], current: Option<&Placement>) -> Vec<usize>;

    /// The fit up to a constant.
    fn evaluate(&self, placement: &Placement, near: Option<(&Placement, &Self::Parts)>) -> (f64, Self::Parts);

    /// Adds to `gains`, by side, an estimate of what moving each gene onto or off that side would add.
    fn estimate(&self, placement: &Placement, parts: &Self::Parts, gains: &mut [Vec<f64>; 2]);

    /// Promising places to which the estimates do not lead.
    fn seeds(&self, draft: &Draft, placement: &Placement, parts: &Self::Parts) -> Vec<Placement>;
}

/// The fit of graphs that are built gene by gene. `sets` has, for each gene so far, the bits of those at or above it.
pub(crate) trait Walker: Clone + Sync {
    /// Takes the last of `sets`. The others are the latest that were taken for their genes.
    fn extend(&mut self, sets: &[u8]);

    /// Takes the last gene's set, and gives the fit. Where that is below `floor`, any value below it will do.
    fn finish(&self, sets: &[u8], floor: f64) -> f64;
}
