//! Building a graph from the best models of pairs or triples of genes (Markowetz et al. 2007, sections 2.2 and 2.3).
//!
//! Each sub-model sees only the effects that one of its genes shows, and has no null attachment. Where its best
//! graphs tie, it votes only for the relations that they all share.

mod bits;
mod classes;
mod patterns;
mod votes;

use fixedbitset::FixedBitSet;
use perturbine_runtime::Job;
use rayon::prelude::*;

use self::patterns::Patterns;
use self::votes::{Votes, ballot};
use super::exhaustive;
use super::quasi_orders::QuasiOrders;
use crate::score::nested::{Nested, Ratios};
use crate::score::{Knowledge, Prior};
use crate::{Effects, Error};

/// For each ordered pair, row by row, the share of its sub-models of `size` genes that choose it.
pub(crate) fn frequencies(job: Job, effects: &Effects, ratios: &Ratios, size: usize) -> Result<Vec<f64>, Error> {
    let genes = ratios.genes();
    let size = size.min(genes);
    let models = SubModels::new(effects, ratios, size);
    let patterns = if size > 1 { Patterns::if_cheaper(&models) } else { None };
    job.begin("scoring sub-models", genes);

    let vote_from = |mut votes: Votes, x: usize| {
        match &patterns {
            Some(patterns) => patterns.vote(job, x, &mut votes)?,
            None => models.vote(job, x, &mut votes)?,
        }
        job.advance()?;
        Ok::<_, Error>(votes)
    };
    // Bridging hands out the long early rows first, and gives each thread one table. Whole numbers add in any order.
    let tables = (0..genes).par_bridge().try_fold(|| Votes::new(genes), vote_from).collect::<Result<Vec<_>, _>>()?;
    let voters = if size == 3 { genes - 2 } else { 1 } as f64;
    let count = |upper: usize, lower: usize| tables.iter().map(|votes| votes.count(upper, lower)).sum::<u32>();
    Ok((0..genes * genes).map(|pair| f64::from(count(pair / genes, pair % genes)) / voters).collect())
}

/// Scores sub-models effect by effect, which suits any data.
struct SubModels<'a> {
    ratios: &'a Ratios,
    /// For each gene, the effects that it shows.
    shown: Vec<FixedBitSet>,
    orders: QuasiOrders,
    prior: Prior,
    size: usize,
}

impl<'a> SubModels<'a> {
    fn new(effects: &Effects, ratios: &'a Ratios, size: usize) -> Self {
        let shown = |gene| (0..ratios.effects()).filter(|&effect| effects.sightings(effect, gene) > 0).collect();
        let prior = Prior::new(Knowledge::none(size), 0.0, ratios.mass(), ratios.effects());
        Self { ratios, shown: (0..ratios.genes()).map(shown).collect(), orders: QuasiOrders::new(size), prior, size }
    }

    /// Casts the votes of the sub-models whose first gene is `x`.
    fn vote(&self, job: Job, x: usize, votes: &mut Votes) -> Result<(), Error> {
        for y in x + 1..self.ratios.genes() {
            if self.size == 2 {
                votes.cast(&[x, y], self.choose(job, &[x, y])?);
                continue;
            }
            for z in y + 1..self.ratios.genes() {
                votes.cast(&[x, y, z], self.choose(job, &[x, y, z])?);
            }
        }
        Ok(())
    }

    fn choose(&self, job: Job, members: &[usize]) -> Result<u64, Error> {
        let mut shown = FixedBitSet::new();
        members.iter().for_each(|&gene| shown.union_with(&self.shown[gene]));
        let ratios = self.ratios.submatrix(&shown.ones().collect::<Vec<_>>(), members);
        Ok(ballot(
            &exhaustive::shared_by_winners(job, &self.orders, &Nested::with_prior(&ratios, self.prior.clone()))?
                [..self.size],
        ))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use perturbine_runtime::{Launch, Runtime};
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::search::quasi_orders::Sets;
    use crate::{Data, EffectsBuilder};

    /// The sub-model's vote, straight from the formula.
    fn plain_choice(models: &SubModels, members: &[usize]) -> Sets {
        let effects =
            (0..models.ratios.effects()).filter(|&e| members.iter().any(|&gene| models.shown[gene].contains(e)));
        let score = |sets: &Sets| -> f64 {
            let sum = |e, set: u8| {
                (0..members.len()).filter(|p| set >> p & 1 == 1).map(|p| models.ratios.get(e, members[p])).sum::<f64>()
            };
            effects.clone().map(|e| sets[..members.len()].iter().map(|&set| sum(e, set).exp()).sum::<f64>().ln()).sum()
        };
        let all = models.orders.prefixes(members.len());
        let best = all.iter().map(score).fold(f64::NEG_INFINITY, f64::max);
        let tied = all.into_iter().filter(|sets| score(sets) > best - 1e-10);
        let sparest = tied.min_set_by_key(|sets| sets.iter().map(|set| set.count_ones()).sum::<u32>());
        sparest.into_iter().reduce(|a, b| std::array::from_fn(|gene| a[gene] & b[gene])).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn both_fast_paths_vote_as_the_plain_formula_does(
            rows in vec(vec(prop::sample::select(&[0.0, 0.0, 1.0, 1.0, f64::NAN][..]), 13), 1..300),
            size in 2..=3usize,
        ) {
            let columns = "aabcccdefghij".chars().map(String::from).collect_vec();
            let mut builder = EffectsBuilder::new(Data::Binary, &columns).unwrap();
            rows.iter().for_each(|row| builder.push("effect", row).unwrap());
            let effects = builder.finish().unwrap();
            let ratios = Ratios::new(&effects, Some((0.1, 0.2)), false);
            let models = SubModels::new(&effects, &ratios, size);
            let patterns = Patterns::new(&models, usize::MAX).unwrap();

            let [mut plain, mut by_effect, mut by_pattern] = [(); 3].map(|()| Votes::new(10));
            for members in (0..10).combinations(size) {
                plain.cast(&members, ballot(&plain_choice(&models, &members)[..size]));
            }
            Runtime::default().run(|job| (0..10).try_for_each(|x| models.vote(job, x, &mut by_effect))).unwrap();
            Runtime::default().run(|job| (0..10).try_for_each(|x| patterns.vote(job, x, &mut by_pattern))).unwrap();
            prop_assert_eq!(&by_effect, &plain);
            prop_assert_eq!(&by_pattern, &plain);
        }
    }
}
