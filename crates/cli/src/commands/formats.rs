//! The arguments of the network formats.

use std::path::PathBuf;

use clap::Args;
use perturbine::io::ReadOptions;

#[derive(Args)]
pub(super) struct Formats {
    /// STRING: the smallest score that makes an edge, from 0 to 1000
    #[arg(long, value_name = "SCORE", default_value_t = ReadOptions::default().min_score, help_heading = "Input")]
    min_score: u16,
    /// STRING: its protein.info file, for gene names in place of identifiers
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    protein_info: Option<PathBuf>,
    /// BioGRID: the NCBI taxon to keep, such as 9606
    #[arg(long, value_name = "ID", help_heading = "Input")]
    taxon: Option<u32>,
    /// BioGRID: take systematic names, such as yeast ORFs, in place of symbols
    #[arg(long, help_heading = "Input")]
    systematic_names: bool,
}

impl Formats {
    pub(super) fn options(&self) -> ReadOptions {
        options!(ReadOptions, self; min_score, protein_info, taxon, systematic_names)
    }
}
