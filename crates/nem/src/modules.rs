//! Modules: sets of perturbations whose responses are alike, whether or not they are ordered.
//!
//! How alike two members of a complex look depends on the data and on the complex, so no one cut-off serves. Each
//! likeness is therefore set against the best that its two genes have with any other. Average linkage then joins
//! genes for as long as they are half as alike as that. A group goes where most of its genes do.

use std::cmp::Reverse;
use std::iter::successors;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;

use crate::graph::Hierarchy;

/// A best partner that is less alike than this is no standard.
const LEAST_STANDARD: f32 = 0.3;
/// The most leading effects in each direction.
const LEADING: usize = 10;

/// Two or more perturbations with much of their responses in common.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    /// Its genes. A group is never split.
    pub genes: Vec<usize>,
    /// The effects that rise the most, strongest first, as places in [`crate::Inference::attachments`]. For data
    /// without signs, those that the most genes show.
    pub up: Vec<usize>,
    /// The effects that fall the most. If some genes' responses oppose the others', the majority sets the direction.
    pub down: Vec<usize>,
}

/// Unrelated responses of this many `rows` are seldom more alike than this.
pub(crate) fn by_chance(rows: f32) -> f32 {
    3.0 / rows.sqrt()
}

/// The modules, largest first. `alike` gives two genes' likeness from 0 to 1, and `profile` a gene's response.
pub(crate) fn find(
    hierarchy: &Hierarchy,
    shown: &[FixedBitSet],
    alike: impl Fn(usize, usize) -> f32 + Sync,
    profile: impl Fn(usize) -> Vec<f32> + Sync,
) -> Vec<Module> {
    let genes = shown.len();
    let best = |gene: usize| {
        (0..genes).filter(|&other| other != gene).map(|other| alike(gene, other)).fold(LEAST_STANDARD, f32::max)
    };
    let (standards, alike): (&Vec<f32>, _) = (&(0..genes).into_par_iter().map(best).collect(), &alike);
    let distances = |a: usize| (a + 1..genes).map(move |b| 1.0 - alike(a, b) / (standards[a] * standards[b]).sqrt());
    let mut distances: Vec<f32> = (0..genes).into_par_iter().flat_map_iter(distances).collect();

    // Each step makes a new cluster, so a gene's last cluster is found by following them.
    let tree = kodama::linkage(&mut distances, genes, kodama::Method::Average);
    let mut next = vec![None; 2 * genes];
    for (cluster, step) in (genes..).zip(tree.steps()).take_while(|(_, step)| step.dissimilarity < 0.5) {
        (next[step.cluster1], next[step.cluster2]) = (Some(cluster), Some(cluster));
    }
    let cluster = |&gene: &usize| successors(Some(gene), |&cluster| next[cluster]).last();
    let commonest = |group: &&Vec<usize>| {
        group.iter().map(cluster).counts().into_iter().map(|(it, count)| (count, it)).max().map(|it| it.1)
    };
    let joined = hierarchy.groups.iter().into_group_map_by(commonest).into_values();
    let sets = joined
        .map(|groups| groups.into_iter().flatten().copied().sorted().collect_vec())
        .filter(|genes| genes.len() > 1);
    let sets = sets.sorted_by_key(|genes| (Reverse(genes.len()), genes[0])).collect_vec();
    sets.into_par_iter().map(|genes| describe(genes, shown, &profile)).collect()
}

fn describe(genes: Vec<usize>, shown: &[FixedBitSet], profile: impl Fn(usize) -> Vec<f32>) -> Module {
    let (mut sums, mut majority) = (profile(genes[0]), 1.0);
    for values in genes[1..].iter().map(|&gene| profile(gene)) {
        let sign = if sums.iter().zip(&values).map(|(sum, value)| sum * value).sum::<f32>() < 0.0 { -1.0 } else { 1.0 };
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += sign * value);
        majority += sign;
    }
    let is_common = |&row: &usize| 3 * genes.iter().filter(|&&gene| shown[gene][row]).count() >= genes.len();
    let common = (0..sums.len()).filter(is_common).collect_vec();
    let [up, down] = [1.0, -1.0].map(|direction: f32| {
        let size = |row: usize| sums[row] * if majority < 0.0 { -direction } else { direction };
        let rows = common.iter().copied().filter(|&row| size(row) > 0.0);
        rows.sorted_by(|&a, &b| size(b).total_cmp(&size(a))).take(LEADING).collect()
    });
    Module { genes, up, down }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;

    #[test]
    fn a_tight_set_and_a_loose_one_are_both_found_and_the_majority_sets_the_direction() {
        let alike = |a: usize, b: usize| match (a / 3, b / 3) {
            (0, 0) => 0.9,
            (1, 1) => 0.3,
            (0, 1) | (1, 0) => 0.2,
            _ => 0.05,
        };
        let profile = |gene: usize| [5.0, -3.0, 0.1, 7.0].map(|value| if gene == 0 { -value } else { value }).to_vec();
        let hierarchy = Graph::from_edges(7, []).unwrap().hierarchy();
        let modules = find(&hierarchy, &vec![FixedBitSet::from_iter([0, 1, 3]); 7], alike, profile);
        assert_eq!(modules.iter().map(|module| &module.genes[..]).collect_vec(), [[0, 1, 2], [3, 4, 5]]);
        assert_eq!((&modules[0].up[..], &modules[0].down[..]), (&[3, 0][..], &[1][..]));
    }
}
