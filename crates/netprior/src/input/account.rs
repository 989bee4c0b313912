//! What became of every gene and edge of the inputs.

use std::fmt;

use serde::Serialize;

use super::Matching;
use super::matches::examples;

/// What was done with the inputs of a screen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Account {
    /// Genes of any network or of the phenotypes, less the excluded ones.
    pub genes: usize,
    /// Of those, the ones labelled 1.
    pub positives: usize,
    /// Of those, the ones labelled 0.
    pub negatives: usize,
    /// Of those, the controls that have a phenotype.
    pub controls: usize,
    /// Each network, then any phenotypes, labels and gene sets.
    pub sources: Vec<SourceAccount>,
    /// Labelled genes that were left out because no other input has them.
    pub labels_left_out: Vec<String>,
    /// Genes of the phenotypes that no network has. They are ranked by their phenotypes alone.
    pub in_no_network: Vec<String>,
    /// Names to exclude that no input has.
    pub exclude_unmatched: Vec<String>,
    /// Unmatched names that look like mistakes.
    pub hints: Vec<String>,
    /// How names were matched.
    pub matching: Matching,
}

impl Account {
    /// A line on each input, and on the genes that no network has.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let named =
            [("in no network", &self.in_no_network), ("labelled, but in no other input", &self.labels_left_out)];
        let named = named.into_iter().filter(|(_, genes)| !genes.is_empty());
        let sources = self.sources.iter().map(SourceAccount::to_string);
        sources.chain(named.map(|(what, genes)| format!("{what}: {}", examples(genes))))
    }
}

/// What became of one input. The genes that it lists are `used + merged + excluded + left_out`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SourceAccount {
    /// A network's name, `phenotypes`, `labels` or `gene sets`.
    pub source: String,
    /// Genes that are part of the screen.
    pub used: usize,
    /// Of those, the ones that another input has too.
    pub matched: usize,
    /// Repeated rows, and names that differ only in case when case is ignored.
    pub merged: usize,
    /// Genes that the caller excluded.
    pub excluded: usize,
    /// Labelled genes that no other input has.
    pub left_out: usize,
    /// For a network, its edges.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edges: Option<EdgeAccount>,
}

impl fmt::Display for SourceAccount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} genes, {} matched in other inputs", self.source, self.used, self.matched)?;
        if self.left_out > 0 {
            write!(f, "; {} more match nothing and are left out", self.left_out)?;
        }
        let Some(edges) = self.edges else { return Ok(()) };
        write!(f, "; {} edges", edges.used)?;
        let omitted = [(edges.below_min_score, "are below min_score"), (edges.other_taxon, "are of another taxon")];
        omitted.iter().filter(|(count, _)| *count > 0).try_for_each(|(count, why)| write!(f, "; {count} rows {why}"))
    }
}

/// What became of a network's edges. The counts add up to the edges listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EdgeAccount {
    /// Distinct edges of the network.
    pub used: usize,
    /// Further listings of those, in either direction.
    pub merged: usize,
    /// Edges from a gene to itself.
    pub self_loops: usize,
    /// Edges of weight zero.
    pub zero_weight: usize,
    /// Edges of an excluded gene.
    pub excluded: usize,
    /// Rows of a STRING file whose score is below the threshold.
    pub below_min_score: usize,
    /// Rows of a BioGRID file with a gene of another species.
    pub other_taxon: usize,
    /// Rows of a BioGRID file with a gene that has no name.
    pub unnamed: usize,
}
