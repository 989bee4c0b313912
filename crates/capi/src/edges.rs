//! Edge lists and compressed sparse matrices.

use std::borrow::Cow;
use std::ffi::c_char;

use indexmap::IndexSet;
use itertools::Itertools;
use perturbine::graph::Graph;
use perturbine::linalg::{Adjacency, Edge};
use perturbine::netprior::{MAX_EDGES, Network};

use crate::error::{Fallible, ptb_error};
use crate::pointers::{array, at_most, names, required, text, variant};

/// How a ptb_edges lists its edges.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum ptb_format {
    /// Edge k goes from gene `from[k]` to gene `to[k]`.
    PtbIndexPairs = 0,
    /// Edge k goes from `genes[k]` to `genes[edge_count + k]`. `gene_count`, `from` and `to` are not read.
    PtbNamePairs = 1,
    /// Compressed rows: gene i has the edges `to[from[i]]` up to `to[from[i + 1] - 1]`, so `from` has `gene_count + 1`
    /// entries. For a network, compressed columns are the same thing, and one triangle will do.
    PtbCompressed = 2,
}

/// A network, whose edges have no direction, or a graph, whose edges go from upstream to downstream.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ptb_edges {
    /// A ptb_format.
    pub format: i32,
    /// Its name in results, or null.
    pub name: *const c_char,
    /// The number of genes, which need not all have edges.
    pub gene_count: usize,
    /// Their names, or null.
    pub genes: *const *const c_char,
    /// The number of edges.
    pub edge_count: usize,
    /// See ptb_format.
    pub from: *const i32,
    /// See ptb_format.
    pub to: *const i32,
    /// A weight for each edge, or null for all ones. A weight of zero is no edge.
    pub weights: *const f64,
}

/// A [`ptb_edges`] whose pointers and indices have been checked.
pub(crate) struct Edges<'a> {
    pub(crate) name: String,
    pub(crate) genes: Vec<Cow<'a, str>>,
    ends: Vec<(u32, u32)>,
    weights: &'a [f64],
}

impl<'a> Edges<'a> {
    /// Edges without a name get `index` for one.
    pub(crate) unsafe fn new(edges: Option<&'a ptb_edges>, index: usize) -> Fallible<Self> {
        use ptb_format::*;
        let &ptb_edges { format, ref name, gene_count, ref genes, edge_count, ref from, ref to, ref weights } =
            required(edges, "the edges")?;
        let format = variant(format, &[PtbIndexPairs, PtbNamePairs, PtbCompressed], |it| it as i32, "ptb_format")?;
        at_most(edge_count, MAX_EDGES, "edge_count")?;
        // SAFETY: the header's contract, with the lengths that `ptb_format` gives.
        unsafe {
            let (genes, ends) = if let PtbNamePairs = format {
                number(array(genes, 2 * edge_count, "genes")?)?
            } else {
                let (genes, to) = (names(genes, gene_count, "genes")?, array(to, edge_count, "to")?);
                let from: Cow<_> = match format {
                    PtbCompressed => expand(array(from, gene_count + 1, "from")?, edge_count)?.into(),
                    _ => array(from, edge_count, "from")?.into(),
                };
                (genes, pair(&from, to, gene_count)?)
            };
            Ok(Self {
                name: if name.is_null() { index.to_string() } else { text(name, "name")?.into() },
                weights: if weights.is_null() { &[] } else { array(weights, edge_count, "weights")? },
                genes,
                ends,
            })
        }
    }

    pub(crate) fn to_network(&self) -> Fallible<Network> {
        Ok(Network::from_indices(&self.name, &self.genes, self.iter())?)
    }

    pub(crate) fn to_adjacency(&self) -> Fallible<Adjacency> {
        Ok(Adjacency::from_edges(self.genes.len(), self.iter())?)
    }

    pub(crate) fn to_graph(&self) -> Fallible<Graph> {
        if let Some(weight) = self.weights.iter().find(|weight| !weight.is_finite()) {
            return Err(ptb_error::argument(format!("an edge of the graph has the weight {weight}")));
        }
        Ok(Graph::from_edges(self.genes.len(), self.iter().filter(|edge| edge.2 != 0.0).map(|(a, b, _)| (a, b)))?)
    }

    fn iter(&self) -> impl Iterator<Item = Edge> + Clone {
        let weight = |edge: usize| self.weights.get(edge).copied().unwrap_or(1.0);
        self.ends.iter().enumerate().map(move |(edge, &(a, b))| (a as usize, b as usize, weight(edge)))
    }
}

type Numbered<'a> = (Vec<Cow<'a, str>>, Vec<(u32, u32)>);

/// Numbers the genes of name pairs in the order in which the edges mention them.
unsafe fn number<'a>(names: &'a [*const c_char]) -> Fallible<Numbered<'a>> {
    let mut genes = IndexSet::<&str, foldhash::fast::RandomState>::default();
    // Callers mostly repeat a pointer for a repeated name, so a small cache spares reading it again.
    let mut recent = vec![None; 2 * names.len().min(1 << 16) + 1];
    let mut number = |name: &'a *const c_char| -> Fallible<u32> {
        let slot = name.addr() % recent.len();
        match recent[slot] {
            Some((seen, number)) if seen == *name => Ok(number),
            _ => {
                // SAFETY: the header's contract.
                let number = genes.insert_full(unsafe { text(name, "one of genes") }?).0 as u32;
                recent[slot] = Some((*name, number));
                Ok(number)
            }
        }
    };
    let pairs = names.iter().zip(&names[names.len() / 2..]);
    let ends = pairs.map(|(a, b)| Ok((number(a)?, number(b)?))).collect::<Fallible<_>>()?;
    Ok((genes.into_iter().map(Cow::Borrowed).collect(), ends))
}

/// The row of each entry of compressed rows.
fn expand(starts: &[i32], entries: usize) -> Fallible<Vec<i32>> {
    if !(starts.first() == Some(&0) && starts.is_sorted() && starts.last() == Some(&(entries as i32))) {
        return Err(ptb_error::argument(format!("from must rise from 0 to edge_count, which is {entries}")));
    }
    Ok((0..)
        .zip(starts.iter().tuple_windows())
        .flat_map(|(row, (&start, &end))| (start..end).map(move |_| row))
        .collect())
}

fn pair(from: &[i32], to: &[i32], genes: usize) -> Fallible<Vec<(u32, u32)>> {
    match from.iter().chain(to).find(|&&gene| !(0..genes as i32).contains(&gene)) {
        Some(gene) => {
            Err(ptb_error::argument(format!("an edge names gene {gene}, but there are {genes}, counted from 0")))
        }
        None => Ok(from.iter().zip(to).map(|(&a, &b)| (a as u32, b as u32)).collect()),
    }
}
