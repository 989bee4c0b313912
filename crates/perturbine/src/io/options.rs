//! What some formats need to be told.

use std::path::PathBuf;

use derive_setters::Setters;
use serde::{Deserialize, Serialize};

/// How a screen's files are read. Each option concerns one kind of file, and the others ignore it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// STRING: the smallest score that makes an edge, on its scale of 0 to 1000.
    pub min_score: u16,
    /// STRING: the `protein.info` file, whose preferred names then replace the identifiers.
    #[setters(into)]
    pub protein_info: Option<PathBuf>,
    /// BioGRID: the NCBI taxon to keep, such as 9606. A file with several needs it.
    pub taxon: Option<u32>,
    /// BioGRID: takes systematic names, such as yeast ORFs, in place of official symbols.
    pub systematic_names: bool,
    /// Labels: the set whose genes are the known hits. A file with several needs it.
    #[setters(into)]
    pub gene_set: Option<String>,
    /// Labels: the value that marks a hit, where that is none of the usual ones.
    #[setters(into)]
    pub positive: Option<String>,
    /// Phenotypes: the columns to take. If empty, the effect sizes of a table of tests, or else all measurements.
    pub columns: Vec<String>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            min_score: 400,
            protein_info: None,
            taxon: None,
            systematic_names: false,
            gene_set: None,
            positive: None,
            columns: Vec::new(),
        }
    }
}
