//! The score of z-scores and log fold changes.
//!
//! Each perturbation's column is a normal *core*, which is noise and changes too small to tell from it, plus sparse
//! *effects* (`response`). For each pair we ask what share of one's effects the other shows, at any one slope
//! (`share`), and whether a third perturbation reveals a part that is missed (`overlaps`). The two shares give a
//! posterior over five states (`posterior`). Twins are pooled into *units* and compared again, so that a weak
//! perturbation meets each group at the group's full strength. A graph's score is the sum of its pairs' log odds.
//!
//! Everything is measured in units of a column's own core, so no column's scale or sign can reach a direction.

mod columns;
mod comparisons;
mod general;
mod noise;
mod overlaps;
mod pair_sum;
mod pool;
mod posterior;
mod response;
mod share;
mod tuning;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use perturbine_runtime::Job;
use rayon::prelude::*;

pub(crate) use self::comparisons::Comparisons;
use self::comparisons::Member;
use self::overlaps::Overlaps;
pub(crate) use self::pair_sum::PairSum;
pub(crate) use self::posterior::{Pair, State};
use self::response::Response;
use self::share::Shares;
use self::tuning::TUNING;
use crate::{Data, Effects, Error};

/// A z-score of this size is an effect, even in a column that is wide all over.
const PLAIN_Z: f32 = 4.5;

/// All that the data says of the perturbations and their pairs.
pub(crate) struct Signed {
    pub(crate) comparisons: Comparisons,
    /// The genes, weakest first. Unlike the order of the columns, this depends on the values alone.
    pub(crate) by_strength: Vec<usize>,
    /// By gene, whether it has a detectable response.
    pub(crate) responds: Vec<bool>,
    /// By gene, its effects.
    pub(crate) shown: Vec<FixedBitSet>,
    /// The effects of the response that the most perturbations have in common.
    pub(crate) general: FixedBitSet,
    /// How alike each two genes' responses are, from 0 to 1, row by row in order of strength.
    pub(crate) likeness: Vec<f32>,
    units: Vec<Unit>,
}

/// One perturbation, or several twins that have been pooled.
struct Unit {
    /// No other unit of any round has it.
    id: u32,
    genes: Vec<usize>,
    response: Response,
}

/// By the ids of two units.
type Known = foldhash::HashMap<(u32, u32), Shares>;

impl Signed {
    pub(crate) fn fit(job: Job, effects: &Effects) -> Result<Self, Error> {
        job.begin("measuring the noise", 0);
        let (by_strength, responses) = noise::standardise(job, effects)?;
        let general = general::find(&responses);
        let mut responses: Vec<_> = responses.into_par_iter().map(|response| response.refit(&general)).collect();
        noise::measure_dense_signal(job, &mut responses)?;

        let likeness = general::likeness(job, &responses)?;
        let mut shown = vec![FixedBitSet::new(); responses.len()];
        for (&gene, response) in by_strength.iter().zip(&responses) {
            let is_plain = |&row: &usize| (response.values[row] * response.unit).abs() > PLAIN_Z;
            shown[gene] = response.shown();
            shown[gene]
                .extend((0..response.values.len()).filter(|row| effects.data() == Data::ZScores && is_plain(row)));
        }
        let unit = |(id, (&gene, response))| Unit { id, genes: vec![gene], response };
        let mut units = (0..).zip(by_strength.iter().zip(responses)).map(unit).collect_vec();
        let (mut comparisons, mut shares) =
            (Comparisons::new(units.iter().map(|unit| unit.genes[0])), Known::default());
        loop {
            let responses = units.iter().map(|unit| &unit.response).collect_vec();
            let overlaps = Overlaps::new(job, &responses, &general)?;
            let mut compare_those = |least_agreement: f64, chance: f64| {
                let pairs = compare(job, &units, (&overlaps, least_agreement), &general, &mut shares)?;
                Ok::<_, Error>((pool::twins(units.len(), &pairs.listed, chance), pairs))
            };
            // Pooling outdates a unit's pairs, so those that cannot be twins wait until the sure twins are pooled.
            let is_last = comparisons.rounds() == TUNING.rounds;
            let (twins, mut pairs) = match compare_those(TUNING.twin_agreement / 2.0, 0.95)? {
                (twins, _) if twins.is_empty() || is_last => compare_those(0.0, 0.5)?,
                found => found,
            };
            if twins.is_empty() || is_last {
                let responds = responding(&units, &pairs.listed, effects.data());
                pairs.follow_paths(job, units.len())?;
                let named = |(&(a, b), &pair): (&(usize, usize), &Pair)| ((units[a].id, units[b].id), pair);
                comparisons.finish(pairs.listed.iter().map(named), pairs.unlisted);
                return Ok(Self { comparisons, by_strength, responds, shown, general, likeness, units });
            }
            for [a, b] in twins.iter().flat_map(|twins| twins.iter().copied().array_combinations()) {
                comparisons.record((units[a].id, units[b].id), pairs.listed[&(a, b)]);
            }
            units = merge(units, &twins, &general, &mut comparisons);
        }
    }

    /// Each gene's place among the units.
    pub(crate) fn units(&self) -> Vec<usize> {
        let mut places = vec![0; self.by_strength.len()];
        for (place, unit) in self.units.iter().enumerate() {
            unit.genes.iter().for_each(|&gene| places[gene] = place);
        }
        places
    }

    /// A unit's response in units of its core. A gene's own is this times [`Comparisons::orientation`].
    pub(crate) fn values(&self, unit: usize) -> &[f32] {
        &self.units[unit].response.values
    }

    /// A unit's evidence for an effect in each row, as log odds, shared out evenly among its genes.
    pub(crate) fn log_odds(&self, unit: usize, row: usize) -> f64 {
        self.units[unit].response.log_odds(row) / self.units[unit].genes.len() as f64
    }
}

/// The posterior of each pair of units that overlap, and agree at least so well. `known` keeps earlier shares.
fn compare(
    job: Job,
    units: &[Unit],
    (overlaps, least_agreement): (&Overlaps, f64),
    general: &FixedBitSet,
    known: &mut Known,
) -> Result<posterior::Pairs, Error> {
    let responses = units.iter().map(|unit| &unit.response).collect_vec();
    let candidates = overlaps
        .candidates
        .iter()
        .filter(|&&(a, b)| overlaps.agreement(a, b) >= least_agreement)
        .copied()
        .collect_vec();
    let key = |a: usize, b: usize| (units[a].id, units[b].id);
    let new = candidates.iter().copied().filter(|&(a, b)| !known.contains_key(&key(a, b))).collect_vec();
    job.begin("comparing responses", new.len());
    let measure = |&(a, b): &(usize, usize)| {
        job.advance()?;
        Ok((
            key(a, b),
            Shares::of([responses[a], responses[b]], general, [overlaps.redundancy(b, a), overlaps.redundancy(a, b)]),
        ))
    };
    known.extend(new.par_iter().map(measure).collect::<Result<Vec<_>, Error>>()?);

    let weigh = |&(a, b): &(usize, usize)| {
        job.check()?;
        let Shares { each: [first, second], agreement } = known[&key(a, b)];
        let each = [first.doubted(|| overlaps.missed_part(b, a)), second.doubted(|| overlaps.missed_part(a, b))];
        Ok(((a, b), posterior::Evidence::new(Shares { each, agreement })))
    };
    let evidence: Vec<_> = candidates.par_iter().map(weigh).collect::<Result<_, Error>>()?;
    Ok(posterior::Pairs::new(units.len(), evidence))
}

/// Replaces each set of twins by its pool.
fn merge(units: Vec<Unit>, twins: &[Vec<usize>], general: &FixedBitSet, comparisons: &mut Comparisons) -> Vec<Unit> {
    let pool = |twins: &Vec<usize>| pool::pool(&twins.iter().map(|&at| &units[at].response).collect_vec(), general);
    let pools: Vec<_> = twins.par_iter().map(pool).collect();
    let (mut units, mut moved) = (units.into_iter().map(Some).collect_vec(), Vec::new());
    let first_id = units.iter().flatten().map(|unit| unit.id + 1).max().unwrap_or(0);
    for ((id, twins), (response, slopes)) in (first_id..).zip(twins).zip(pools) {
        let mut genes = Vec::new();
        for (unit, slope) in twins.iter().filter_map(|&at| units[at].take()).zip(slopes) {
            moved.extend(unit.genes.iter().map(|&gene| (gene, Member { unit: id, is_opposed: slope < 0.0 })));
            genes.extend(unit.genes);
        }
        units[twins[twins.len() - 1]] = Some(Unit { id, genes, response });
    }
    comparisons.start_round(moved);
    units.into_iter().flatten().collect()
}

/// By gene, whether its unit has clear effects, or else more likely than not shows some of another's.
fn responding(units: &[Unit], pairs: &posterior::Listed, data: Data) -> Vec<bool> {
    let is_wide = |unit: &Unit| data == Data::ZScores && unit.response.is_wide();
    let mut responds =
        units.iter().map(|unit| unit.genes.len() > 1 || unit.response.is_clear() || is_wide(unit)).collect_vec();
    for (&(a, b), _) in pairs.iter().filter(|(_, pair)| pair.chance(State::Unrelated) < TUNING.faint_response) {
        (responds[a], responds[b]) = (true, true);
    }
    let by_gene =
        units.iter().zip(responds).flat_map(|(unit, responds)| unit.genes.iter().map(move |&gene| (gene, responds)));
    by_gene.sorted().map(|(_, responds)| responds).collect()
}
