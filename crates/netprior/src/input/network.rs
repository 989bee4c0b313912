//! One network, as its edges were listed.

use perturbine_linalg::Adjacency;
use perturbine_runtime::BadSize;

use super::names::Names;
use super::{EdgeAccount, MAX_EDGES, MAX_GENES};
use crate::Error;

/// Undirected weighted edges between named genes.
///
/// An edge listed twice, or in both directions, counts once, at its largest weight. Self-loops are dropped, and a
/// weight of zero is no edge.
#[derive(Clone, Debug)]
pub struct Network {
    name: String,
    genes: Names,
    edges: Vec<(u32, u32, f64)>,
    left_out: EdgeAccount,
}

/// Why a reader passed over an edge that its file lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Omission {
    /// Its score is below the threshold.
    BelowMinScore,
    /// A gene is of another species.
    OtherTaxon,
    /// A gene has no name.
    Unnamed,
}

impl Network {
    /// A network with no genes yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), genes: Names::default(), edges: Vec::new(), left_out: EdgeAccount::default() }
    }

    /// A network of the given edges, under the rules of [`Self::add_edge`].
    pub fn from_edges<S: AsRef<str>>(
        name: impl Into<String>,
        edges: impl IntoIterator<Item = (S, S, f64)>,
    ) -> Result<Self, Error> {
        let mut network = Self::new(name);
        edges.into_iter().try_for_each(|(a, b, weight)| network.add_edge(a.as_ref(), b.as_ref(), weight))?;
        Ok(network)
    }

    /// A network whose edges give places in `genes`, counted from 0. Genes without edges belong to it too.
    ///
    /// # Errors
    /// If a place is out of range, or as [`Self::add_edge`].
    pub fn from_indices<S: AsRef<str>>(
        name: impl Into<String>,
        genes: &[S],
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, Error> {
        BadSize::unless_within("genes", genes.len(), MAX_GENES)?;
        let mut network = Self::new(name);
        let numbers = genes.iter().map(|gene| network.genes.number(gene.as_ref())).collect::<Result<Vec<_>, _>>()?;
        for (edge, (a, b, weight)) in edges.into_iter().enumerate() {
            let (Some(&a), Some(&b)) = (numbers.get(a), numbers.get(b)) else {
                return Err(perturbine_linalg::Error::EdgeNode { edge, node: a.max(b), nodes: genes.len() }.into());
            };
            network.link(a, b, weight)?;
        }
        Ok(network)
    }

    /// Adds a gene that may have no edges, unless it is there already. Returns its place in [`Self::genes`].
    ///
    /// # Errors
    /// If the name is empty, or the network is past a limit.
    pub fn add_gene(&mut self, gene: &str) -> Result<usize, Error> {
        self.genes.number(gene)
    }

    /// Adds an edge and its genes.
    ///
    /// # Errors
    /// If the weight is negative or not finite, a name is empty, or the network is past a limit.
    pub fn add_edge(&mut self, a: &str, b: &str, weight: f64) -> Result<(), Error> {
        // Edge lists are mostly sorted by their first gene.
        let a = match self.edges.last() {
            Some(&(last, ..)) if self.genes.name(last as usize) == a => last as usize,
            _ => self.genes.number(a)?,
        };
        let b = self.genes.number(b)?;
        self.link(a, b, weight)
    }

    /// Adds an edge between two places in [`Self::genes`].
    ///
    /// # Errors
    /// If a place is out of range, or as [`Self::add_edge`].
    pub fn link(&mut self, a: usize, b: usize, weight: f64) -> Result<(), Error> {
        if a.max(b) >= self.genes.len() {
            let (edge, nodes) = (self.edges.len(), self.genes.len());
            return Err(perturbine_linalg::Error::EdgeNode { edge, node: a.max(b), nodes }.into());
        }
        if !(weight.is_finite() && weight >= 0.0) {
            return Err(Error::EdgeWeight { a: self.genes.name(a).into(), b: self.genes.name(b).into(), weight });
        }
        BadSize::unless_within("edges", self.edges.len() + 1, MAX_EDGES)?;
        match (a == b, weight == 0.0) {
            (true, _) => self.left_out.self_loops += 1,
            (_, true) => self.left_out.zero_weight += 1,
            _ => {
                self.edges.try_reserve(1).map_err(|_| Error::Memory(self.edges.len()))?;
                self.edges.push((a as u32, b as u32, weight));
            }
        }
        Ok(())
    }

    /// Counts an edge that is not added, so that the account still covers it.
    pub fn omit_edge(&mut self, reason: Omission) {
        match reason {
            Omission::BelowMinScore => self.left_out.below_min_score += 1,
            Omission::OtherTaxon => self.left_out.other_taxon += 1,
            Omission::Unnamed => self.left_out.unnamed += 1,
        }
    }

    /// The network's name in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The genes, in the order in which they were first seen.
    pub fn genes(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.genes.iter()
    }

    /// The edges as they were listed, repeats included.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (&str, &str, f64)> + Clone {
        self.links().map(|(a, b, weight)| (self.genes.name(a), self.genes.name(b), weight))
    }

    /// The same, by places in [`Self::genes`].
    pub fn links(&self) -> impl ExactSizeIterator<Item = (usize, usize, f64)> + Clone {
        self.edges.iter().map(|&(a, b, weight)| (a as usize, b as usize, weight))
    }

    /// The graph on `nodes` genes, where `place` says which of them each of this network's genes is, if any.
    pub(crate) fn into_graph(self, nodes: usize, place: &[Option<usize>]) -> Result<(Adjacency, EdgeAccount), Error> {
        let kept =
            self.edges.iter().filter_map(|&(a, b, weight)| Some((place[a as usize]?, place[b as usize]?, weight)));
        let mut account = self.left_out;
        let present = kept.clone().count();
        let graph = Adjacency::from_edges(nodes, kept)?;
        account.used = graph.edge_count();
        account.merged = present - account.used;
        account.excluded = self.edges.len() - present;
        Ok((graph, account))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_edges_are_refused_by_name() {
        let message = Network::from_edges("n", [("A", "B", -1.0)]).unwrap_err().to_string();
        assert!(message.contains("between A and B") && message.contains("absolute values"), "{message}");
        assert!(matches!(Network::from_edges("n", [("A", "B", f64::NAN)]), Err(Error::EdgeWeight { .. })));
        assert!(matches!(Network::from_edges("n", [("A", "", 1.0)]), Err(Error::EmptyName)));
        assert!(matches!(Network::from_indices("n", &["A"], [(0, 1, 1.0)]), Err(Error::Linalg(_))));
    }
}
