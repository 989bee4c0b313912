//! The data behind a hierarchy, as far as a picture can show it.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::Effects;

/// The most values that are kept.
const MAX_VALUES: usize = 1_500_000;

/// Each gene's response. Of large data, only the effects that are among some gene's strongest are kept.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Responses {
    /// The effects, as places in [`crate::Inference::attachments`].
    pub effects: Vec<usize>,
    /// By gene and then effect: the mean change, the share of replicates with a call, or the chance of an effect at even
    /// odds. NaN is missing.
    pub values: Vec<Vec<f32>>,
}

impl Responses {
    pub(super) fn new(data: &Effects, shown: &[FixedBitSet]) -> Self {
        let mut effects = (0..data.effects().len()).collect_vec();
        if effects.len() * shown.len() > MAX_VALUES {
            // An effect's best rank within any gene, and how many genes show it.
            let mut claims = vec![(usize::MAX, Reverse(0)); effects.len()];
            for (gene, shown) in shown.iter().enumerate() {
                let strongest =
                    shown.ones().sorted_by_cached_key(|&row| Reverse(data.response(row, gene).abs().to_bits()));
                strongest
                    .enumerate()
                    .for_each(|(rank, row)| claims[row] = (claims[row].0.min(rank), Reverse(claims[row].1.0 + 1)));
            }
            effects =
                effects.into_iter().sorted_by_key(|&row| claims[row]).take(MAX_VALUES / shown.len()).sorted().collect();
        }
        let values =
            (0..shown.len()).map(|gene| effects.iter().map(|&row| data.response(row, gene)).collect()).collect();
        Self { effects, values }
    }
}

/// Missing values are equal.
impl PartialEq for Responses {
    fn eq(&self, other: &Self) -> bool {
        let bits = |it: &Self| it.values.iter().flatten().map(|value| value.to_bits()).collect_vec();
        self.effects == other.effects && bits(self) == bits(other)
    }
}
