//! Sums of many graphs whose weights change while their pattern stays.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use crate::laplacian::degree;
use crate::{Adjacency, Laplacian, Sparse};

/// Each part needs scratch space for a whole row, and must be worth handing to a thread.
const MAX_PARTS: usize = 64;
const MIN_ROWS: usize = 2048;

/// The edges of several graphs among a chosen set of nodes, merged into one pattern.
#[derive(Debug)]
pub struct Union {
    pattern: Arc<Adjacency>,
    parts: Vec<Part>,
}

/// A run of rows, which one thread builds and sums.
#[derive(Debug)]
struct Part {
    entries: usize,
    /// By graph.
    terms: Vec<Term>,
}

/// One graph's weights, and where each lies among its part's entries.
#[derive(Debug)]
struct Term {
    entries: Vec<u32>,
    weights: Vec<f64>,
}

impl Union {
    /// Merges `graphs` on `nodes`, which must increase. Node i of the result is `nodes[i]`.
    ///
    /// # Panics
    /// If the graphs differ in size, or `nodes` does not increase or is out of range.
    pub fn new(graphs: &[&Adjacency], nodes: &[usize]) -> Self {
        assert!(nodes.is_sorted_by(|a, b| a < b));
        let mut place = vec![None; graphs.first().map_or(0, |graph| graph.nodes())];
        if !graphs.is_empty() {
            nodes.iter().zip(0u32..).for_each(|(&node, index)| place[node] = Some(index));
        }
        let merge = |rows: &[usize]| Part::new(graphs, rows, &place, nodes.len());
        let merged = map_all(nodes.chunks(nodes.len().div_ceil(MAX_PARTS).max(MIN_ROWS)).collect(), merge);

        let entries = merged.iter().map(|(part, ..)| part.entries).sum();
        let (mut starts, mut columns, mut parts) = (vec![0], Vec::with_capacity(entries), Vec::new());
        for (part, ends, own) in merged {
            starts.extend(ends.iter().map(|end| columns.len() + end));
            columns.extend(own);
            parts.push(part);
        }
        let pattern = Sparse::new((nodes.len(), nodes.len()), starts, columns, vec![1.0; entries]);
        Self { pattern: Arc::new(Adjacency::from_valid(pattern)), parts }
    }

    /// Every edge that any of the graphs has, with weight 1.
    pub fn pattern(&self) -> &Adjacency {
        &self.pattern
    }

    /// Writes Σₖ weightsₖ · Aₖ to `out`, one value for each entry of the pattern. Takes O(edges) time.
    pub fn sum_into(&self, weights: &[f64], out: &mut [f64]) {
        let mut rest = out;
        let shares: Vec<_> =
            self.parts.iter().map(|part| rest.split_off_mut(..part.entries).expect("out is long enough")).collect();
        map_all(self.parts.iter().zip(shares).collect(), |(part, out): (&Part, &mut [f64])| {
            assert_eq!(weights.len(), part.terms.len());
            out.fill(0.0);
            for (term, &scale) in part.terms.iter().zip(weights) {
                for (&entry, &weight) in term.entries.iter().zip(&term.weights) {
                    out[entry as usize] += scale * weight;
                }
            }
        });
    }
}

/// Uses the threads of the current job. Outside one it uses none, lest rayon start its global pool.
fn map_all<T: Send, U: Send>(items: Vec<T>, map: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    match rayon::current_thread_index() {
        Some(_) => items.into_par_iter().map(map).collect(),
        None => items.into_iter().map(map).collect(),
    }
}

impl Part {
    /// Merges the `rows`, where `place` gives each node's column. Also returns where each row ends, and the columns.
    fn new(graphs: &[&Adjacency], rows: &[usize], place: &[Option<u32>], width: usize) -> (Self, Vec<usize>, Vec<u32>) {
        let row = |graph, node| Adjacency::neighbours(graph, node).filter_map(|(b, w)| Some((place[b]? as usize, w)));
        let room = |graph: &&Adjacency| {
            let most = rows.iter().map(|&node| graph.neighbours(node).len()).sum();
            Term { entries: Vec::with_capacity(most), weights: Vec::with_capacity(most) }
        };
        let (mut ends, mut columns, mut terms) = (Vec::new(), Vec::new(), Vec::from_iter(graphs.iter().map(room)));
        let (mut present, mut entry_of) = (FixedBitSet::with_capacity(width), vec![0; width]);
        for &node in rows {
            let start = columns.len();
            for (column, _) in graphs.iter().flat_map(|graph| row(graph, node)) {
                if !present.put(column) {
                    columns.push(column as u32);
                }
            }
            columns[start..].sort_unstable();
            for (entry, &column) in columns.iter().enumerate().skip(start) {
                entry_of[column as usize] = u32::try_from(entry).expect("fewer than 2³² entries");
                present.remove(column as usize);
            }
            for (graph, term) in graphs.iter().zip(&mut terms) {
                for (column, weight) in row(graph, node) {
                    term.entries.push(entry_of[column]);
                    term.weights.push(weight);
                }
            }
            ends.push(columns.len());
        }
        (Self { entries: columns.len(), terms }, ends, columns)
    }
}

/// The diagonal block, on a chosen set of nodes, of Σₖ Wₖ Gₖ, where Gₖ is the Laplacian of graph k.
#[derive(Debug)]
pub struct LaplacianSum {
    union: Union,
    /// By graph. Edges that leave the block still count.
    degrees: Vec<Vec<f64>>,
}

impl LaplacianSum {
    /// Prepares the block on `nodes`, under the conditions of [`Union::new`].
    pub fn new(graphs: &[&Adjacency], nodes: &[usize]) -> Self {
        let degrees = graphs.iter().map(|graph| nodes.iter().map(|&node| degree(graph, node)).collect()).collect();
        Self { union: Union::new(graphs, nodes), degrees }
    }

    /// The sum at `weights`, one for each graph.
    pub fn weighted(&self, weights: &[f64]) -> Laplacian {
        let pattern = Arc::clone(&self.union.pattern);
        let mut sum =
            Laplacian { weights: vec![0.0; pattern.matrix().nnz()], degrees: vec![0.0; pattern.nodes()], pattern };
        self.reweight(weights, &mut sum);
        sum
    }

    /// Gives new weights to a sum that [`Self::weighted`] made, in O(edges) time and without rebuilding it.
    ///
    /// # Panics
    /// If `sum` came from elsewhere, or there is not one weight for each graph.
    pub fn reweight(&self, weights: &[f64], sum: &mut Laplacian) {
        assert!(Arc::ptr_eq(&sum.pattern, &self.union.pattern));
        self.union.sum_into(weights, &mut sum.weights);
        sum.degrees.fill(0.0);
        for (degrees, &scale) in self.degrees.iter().zip(weights) {
            sum.degrees.iter_mut().zip(degrees).for_each(|(total, degree)| *total += scale * degree);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_keeps_the_degree_of_edges_that_leave_it() {
        let first = Adjacency::from_edges(3, [(0, 1, 1.0), (0, 2, 2.0)]).unwrap();
        let second = Adjacency::from_edges(3, [(0, 2, 1.0), (1, 2, 3.0)]).unwrap();
        let sum = LaplacianSum::new(&[&first, &second], &[0, 2]);
        let mut block = sum.weighted(&[1.0, 10.0]);
        assert_eq!(block.to_matrix().data(), [13.0, -12.0, -12.0, 42.0]);
        sum.reweight(&[2.0, 0.0], &mut block);
        assert_eq!(block.to_matrix().data(), [6.0, -4.0, -4.0, 4.0]);
        // The global pool can be built only once.
        assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok());
    }
}
