//! Networks from expression profiles, and thinning to nearest neighbours (Schmich et al. 2019, sections 3 and 4.2).

use std::sync::atomic::{AtomicUsize, Ordering};

use derive_setters::Setters;
use faer::Mat;
use itertools::Itertools;
use perturbine_linalg::{Adjacency, Edge, dense};
use perturbine_runtime::{BadOption, Job, Launch, Runtime, vectorised};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, MAX_EDGES, Network, Phenotypes};

/// Correlations are computed this many genes by this many at a time, so that a tile stays in cache.
const TILE: usize = 256;
/// Past this many edges, they are all counted before any more are held.
const FEW_EDGES: usize = 5_000_000;

/// Which pairs of genes become edges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NetworkOptions {
    /// From profiles: the smallest Pearson correlation that makes an edge. The correlation is its weight.
    pub min_correlation: f64,
    /// From profiles: takes the correlations' absolute values.
    pub absolute: bool,
    /// Keeps only the edges that are among this many strongest of either of their genes. Ties go by name.
    pub neighbours: Option<usize>,
}

impl Default for NetworkOptions {
    fn default() -> Self {
        Self { min_correlation: 0.7, absolute: false, neighbours: None }
    }
}

/// Links genes whose profiles correlate, in O(genes² · columns) time and without ever holding genes² values.
///
/// A missing value counts as its gene's mean. A gene with a constant profile gets no edges.
///
/// # Errors
/// If an option is out of range, there are fewer than three columns, or the edges would pass [`MAX_EDGES`].
pub fn correlate(
    name: &str,
    profiles: &Phenotypes,
    options: &NetworkOptions,
    runtime: &Runtime,
) -> Result<Network, Error> {
    let NetworkOptions { min_correlation: least, absolute, neighbours } = *options;
    let columns = profiles.columns().len();
    BadOption::unless(least > 0.0 && least <= 1.0, "min_correlation", least, "above 0 and at most 1")?;
    BadOption::unless(columns >= 3, "the number of profile columns", columns, "at least 3")?;
    neighbours.map(check_neighbours).transpose()?;
    let (genes, rows): (Vec<_>, Vec<_>) =
        profiles.iter().sorted_by_key(|row| row.0).map(|(gene, row)| (gene, unit(row))).unzip();
    let units = Mat::from_fn(columns, genes.len(), |column, gene| rows[gene][column]);
    let tile = |first: usize| units.subcols(first, TILE.min(genes.len() - first));

    let firsts = (0..genes.len()).step_by(TILE).collect_vec();
    let scan = |job: Job, limit: usize, holds: bool| {
        job.begin("correlating", firsts.len());
        let edge_count = AtomicUsize::new(0);
        let edges_from = |&first: &usize| {
            let mut links = vec![Vec::new(); tile(first).ncols()];
            // Once a gene has enough neighbours, the weakest of them sets its bar.
            let mut bars = vec![least; links.len()];
            // Without thinning, each pair needs only one visit.
            for &other in firsts.iter().filter(|&&other| neighbours.is_some() || other >= first) {
                let correlations = dense::product(tile(other).transpose(), tile(first));
                for (column, (links, bar)) in links.iter_mut().zip(&mut bars).enumerate() {
                    let is_wanted =
                        |b: usize| if neighbours.is_some() { b != first + column } else { b > first + column };
                    for_each_above(correlations.col_as_slice(column), *bar, absolute, |row, weight| {
                        links.extend(is_wanted(other + row).then_some((other + row, weight)));
                    });
                    *bar = neighbours.and_then(|count| keep_strongest(links, count)).unwrap_or(*bar);
                }
                job.check()?;
            }
            let count = links.iter().map(Vec::len).sum();
            if edge_count.fetch_add(count, Ordering::Relaxed) + count > limit {
                return Err(Error::TooManyEdges(limit));
            }
            job.advance()?;
            let edges =
                (first..).zip(links).flat_map(|(a, links)| links.into_iter().map(move |(b, r)| (a, b, r.min(1.0))));
            Ok(edges.take_while(|_| holds).collect())
        };
        firsts.par_iter().with_max_len(1).map(edges_from).collect::<Result<Vec<Vec<Edge>>, Error>>()
    };
    let edges = runtime.run(|job| match scan(job, FEW_EDGES, true) {
        Err(Error::TooManyEdges(_)) => scan(job, MAX_EDGES, false).and_then(|_| scan(job, MAX_EDGES, true)),
        edges => edges,
    })?;
    match neighbours {
        Some(_) => each_edge_once(name, &genes, edges.iter().flatten().copied()),
        None => Network::from_indices(name, &genes, edges.into_iter().flatten()),
    }
}

/// Keeps only the edges that are among the `neighbours` strongest of either of their genes. Ties go by name.
///
/// # Errors
/// If `neighbours` is 0.
pub fn thin(network: Network, neighbours: usize) -> Result<Network, Error> {
    check_neighbours(neighbours)?;
    let (name, genes) = (network.name().to_owned(), network.genes().map(String::from).sorted().collect_vec());
    let places =
        network.genes().map(|gene| genes.binary_search_by(|other| other.as_str().cmp(gene)).ok()).collect_vec();
    let (graph, _) = network.into_graph(genes.len(), &places)?;
    let strongest = |a: usize| {
        let mut links = graph.neighbours(a).collect_vec();
        keep_strongest(&mut links, neighbours);
        links.into_iter().map(move |(b, weight)| (a, b, weight))
    };
    each_edge_once(&name, &genes, (0..genes.len()).flat_map(strongest).collect_vec().into_iter())
}

fn check_neighbours(count: usize) -> Result<(), BadOption> {
    BadOption::unless(count > 0, "neighbours", count, "at least 1")
}

/// Visits the correlations of at least `bar`. Few are, so whole runs are tested at once.
fn for_each_above(correlations: &[f64], bar: f64, absolute: bool, mut visit: impl FnMut(usize, f64)) {
    const RUN: usize = 32;
    let weight = |r: f64| if absolute { r.abs() } else { r };
    vectorised(
        #[inline(always)]
        || {
            for (first, run) in (0..).step_by(RUN).zip(correlations.chunks(RUN)) {
                if run.iter().fold(false, |any, &r| any | (weight(r) >= bar)) {
                    (first..).zip(run).filter(|(_, r)| weight(**r) >= bar).for_each(|(row, &r)| visit(row, weight(r)));
                }
            }
        },
    );
}

/// Returns the weight of the weakest link that stays, if any had to go.
fn keep_strongest(links: &mut Vec<(usize, f64)>, count: usize) -> Option<f64> {
    (links.len() > count).then(|| {
        links.select_nth_unstable_by(count - 1, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        links.truncate(count);
        links[count - 1].1
    })
}

fn each_edge_once<S: AsRef<str>>(
    name: &str,
    genes: &[S],
    edges: impl Iterator<Item = Edge> + Clone,
) -> Result<Network, Error> {
    Network::from_indices(name, genes, Adjacency::from_edges(genes.len(), edges)?.edges())
}

/// The profile centred and scaled to length 1, so that a dot product is a correlation.
fn unit(profile: &[f64]) -> Vec<f64> {
    let measured = profile.iter().filter(|value| !value.is_nan());
    // Dividing by the largest value keeps the squares finite, and makes a constant profile exactly constant.
    let largest = measured.clone().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let mean = measured.clone().map(|value| value / largest).sum::<f64>() / measured.count() as f64;
    let centred = profile.iter().map(|value| if value.is_nan() { 0.0 } else { value / largest - mean }).collect_vec();
    let length = centred.iter().map(|value| value * value).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    centred.iter().map(|value| value / length).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(network: &Network) -> Vec<String> {
        network.edges().map(|(a, b, weight)| format!("{a}{b} {weight:.3}")).collect()
    }

    #[test]
    fn correlations_by_hand() {
        let mut profiles = Phenotypes::new(["x", "y", "z"]).unwrap();
        for (gene, row) in
            [("d", [0.1; 3]), ("a", [1.0, 2.0, 3.0]), ("b", [1.0, 3.0, 2.0]), ("c", [6.0, f64::NAN, 2.0])]
        {
            profiles.insert(gene, &row).unwrap();
        }
        let build = |absolute| {
            let options = NetworkOptions { min_correlation: 0.4, absolute, neighbours: None };
            pairs(&correlate("n", &profiles, &options, &Runtime::default()).unwrap())
        };
        assert_eq!(build(false), ["ab 0.500"]);
        assert_eq!(build(true), ["ab 0.500", "ac 1.000", "bc 0.500"]);
    }

    #[test]
    fn thinning_while_correlating_equals_thinning_afterwards() {
        let mut profiles = Phenotypes::new(["v", "w", "x", "y", "z"]).unwrap();
        for gene in 0..TILE * 2 + 9 {
            profiles
                .insert(&format!("g{gene}"), &[1, 2, 3, 4, 5].map(|k| ((gene * gene * k + k * k) as f64).sin()))
                .unwrap();
        }
        let build = |neighbours| {
            correlate("n", &profiles, &NetworkOptions { neighbours, ..Default::default() }, &Runtime::default())
        };
        let thinned = pairs(&build(Some(3)).unwrap());
        assert!(thinned.len() > TILE * 2);
        assert_eq!(thinned, pairs(&thin(build(None).unwrap(), 3).unwrap()));
    }

    #[test]
    fn an_edge_stays_if_either_gene_keeps_it() {
        let network = Network::from_edges("n", [("a", "b", 3.0), ("a", "c", 2.0), ("b", "c", 1.0)]).unwrap();
        assert_eq!(pairs(&thin(network, 1).unwrap()), ["ab 3.000", "ac 2.000"]);
    }
}
