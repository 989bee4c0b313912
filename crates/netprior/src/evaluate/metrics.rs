//! Measures of a ranking. Genes with equal scores are tied, and their order never matters.

use itertools::Itertools;
use statrs::distribution::{DiscreteCDF, Hypergeometric};

/// The area under the ROC curve and the average precision of genes given as (score, is a hit).
///
/// Tied genes share a rank. Both are NaN unless there are hits, and the first unless there are other genes too.
pub fn auroc_and_average_precision(genes: impl IntoIterator<Item = (f64, bool)>) -> (f64, f64) {
    let (mut found, mut seen, mut area, mut precision) = (0.0, 0.0, 0.0, 0.0);
    for (size, hits) in ties(genes).into_iter().map(|(size, hits)| (size as f64, hits as f64)) {
        area += (size - hits) * (found + hits / 2.0);
        (found, seen) = (found + hits, seen + size);
        precision += hits * found / seen;
    }
    (area / (found * (seen - found)), precision / found)
}

/// The size of each group of tied genes, and its hits, best first.
fn ties(genes: impl IntoIterator<Item = (f64, bool)>) -> Vec<(usize, usize)> {
    let sorted = genes.into_iter().sorted_unstable_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
    sorted.chunk_by(|a, b| a.0 == b.0).map(|tied| (tied.len(), tied.iter().filter(|gene| gene.1).count())).collect()
}

/// For ranks 1 to `depth`, the hits so far and the hypergeometric p-value of so many. Within a tie, the hits are those
/// expected in a random order, and the p-value is that of the tie's end.
pub(super) fn running_overlap(genes: impl IntoIterator<Item = (f64, bool)>, depth: usize) -> Vec<(f64, f64)> {
    let ties = ties(genes);
    let (total, all_hits) = ties.iter().fold((0, 0), |sum, tie| (sum.0 + tie.0, sum.1 + tie.1));
    let (mut curve, mut found) = (Vec::new(), 0);
    for (size, hits) in ties {
        if curve.len() >= depth {
            break;
        }
        let draws = Hypergeometric::new(total as u64, all_hits as u64, (curve.len() + size) as u64).ok();
        let p_value =
            draws.zip((found + hits).checked_sub(1)).map_or(1.0, |(draws, fewer)| draws.sf(fewer as u64).min(1.0));
        curve.extend((1..=size).map(|taken| (found as f64 + (hits * taken) as f64 / size as f64, p_value)));
        found += hits;
    }
    curve.truncate(depth);
    curve
}

/// Benjamini and Hochberg's q-values.
pub(super) fn q_values(p_values: &[f64]) -> Vec<f64> {
    let order = (0..p_values.len()).sorted_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut q_values, mut smallest) = (vec![0.0; p_values.len()], 1.0f64);
    for (place, test) in order.enumerate().rev() {
        smallest = smallest.min(p_values[test] * p_values.len() as f64 / (place + 1) as f64);
        q_values[test] = smallest;
    }
    q_values
}

/// For each score, the first and the last rank of its tie. The highest score has rank 1.
pub(super) fn rank_ranges(scores: &[f64]) -> Vec<(usize, usize)> {
    let order = (0..scores.len()).sorted_unstable_by(|&a, &b| scores[b].total_cmp(&scores[a])).collect_vec();
    let (mut ranges, mut above) = (vec![(0, 0); scores.len()], 0);
    for tied in order.chunk_by(|&a, &b| scores[a] == scores[b]) {
        tied.iter().for_each(|&gene| ranges[gene] = (above + 1, above + tied.len()));
        above += tied.len();
    }
    ranges
}

/// Spearman's correlation of two rankings' mid-ranks, or 0 if one of them is a single tie.
pub(super) fn spearman(a: &[(usize, usize)], b: &[(usize, usize)]) -> f64 {
    let centred = |&(first, last): &(usize, usize)| (first + last) as f64 - (a.len() + 1) as f64;
    let dot = |x: &[_], y: &[_]| x.iter().zip(y).map(|(x, y)| centred(x) * centred(y)).sum::<f64>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f64::MIN_POSITIVE)
}

/// The rank-biased overlap, extrapolated from `depth` (Webber, Moffat and Zobel 2010). A tie enters whole at its
/// first rank, and the agreement at each depth is the overlap over the two lists' mean length.
pub(super) fn rank_biased_overlap(a: &[(usize, usize)], b: &[(usize, usize)], depth: usize, persistence: f64) -> f64 {
    let depth = depth.min(a.len());
    let (mut entering, mut shared) = (vec![0.0; a.len() + 1], vec![0.0; a.len() + 1]);
    for (a, b) in a.iter().zip(b) {
        entering[a.0] += 0.5;
        entering[b.0] += 0.5;
        shared[a.0.max(b.0)] += 1.0;
    }
    let (mut length, mut overlap, mut weight, mut sum) = (0.0, 0.0, 1.0, 0.0);
    for rank in 1..=depth {
        (length, overlap) = (length + entering[rank], overlap + shared[rank]);
        sum += (1.0 - persistence) * weight * overlap / length;
        weight *= persistence;
    }
    sum + weight * overlap / length.max(1.0)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    const GENES: [(f64, bool); 5] = [(3.0, true), (2.0, false), (2.0, true), (1.0, false), (0.0, false)];

    #[test]
    fn a_tie_counts_half_and_is_taken_whole() {
        assert_eq!(auroc_and_average_precision(GENES), (5.5 / 6.0, (1.0 + 2.0 / 3.0) / 2.0));
        assert_eq!(auroc_and_average_precision(GENES.map(|(_, hit)| (0.0, hit))), (0.5, 0.4));
    }

    #[test]
    fn the_running_overlap_by_hand() {
        let (overlaps, p_values): (Vec<_>, Vec<_>) = running_overlap(GENES, 4).into_iter().unzip();
        assert_eq!(overlaps, [1.0, 1.5, 2.0, 2.0]);
        assert_relative_eq!(p_values[..], [0.4, 0.3, 0.3, 0.6], epsilon = 1e-12);
    }

    #[test]
    fn q_values_by_hand() {
        assert_relative_eq!(
            q_values(&[0.04, 0.01, 0.03, 0.5])[..],
            [0.16 / 3.0, 0.04, 0.16 / 3.0, 0.5],
            epsilon = 1e-15
        );
    }

    #[test]
    fn agreement_between_rankings_by_hand() {
        let [a, swapped, tied] = [[3.0, 2.0, 1.0], [2.0, 3.0, 1.0], [1.0, 1.0, 0.0]].map(|scores| rank_ranges(&scores));
        assert_relative_eq!(spearman(&a, &swapped), 0.5);
        assert_relative_eq!(spearman(&a, &tied), 0.75f64.sqrt());
        assert_relative_eq!(rank_biased_overlap(&a, &a, 2, 0.9), 1.0);
        assert_relative_eq!(rank_biased_overlap(&a, &swapped, 3, 0.9), 0.9);
        assert_relative_eq!(rank_biased_overlap(&a, &tied, 3, 0.9), 0.1 / 1.5 + 0.9);
    }
}
