//! The arguments of every command that reads tables.

use std::path::PathBuf;

use clap::Args;
use clap::builder::BoolishValueParser;
use perturbine::io::{Reader, Replicates, TableOptions};

use super::choice;

const TABLES: &str = "Tables (needed only if a message asks)";
const COLUMNS: &str = "Columns (a name, a number from 1, or none; for several files, alternatives with commas between)";

#[derive(Args)]
pub(super) struct Tables {
    /// What parts the fields: one character, tab or space
    #[arg(long, value_name = "CHAR", help_heading = TABLES)]
    separator: Option<String>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), help_heading = TABLES)]
    header: Option<bool>,
    /// The sheet of a workbook, or the file in a zip archive
    #[arg(long, value_name = "NAME", help_heading = TABLES)]
    sheet: Option<String>,
    /// A matrix has a column for each gene or effect, rather than a row
    #[arg(long, help_heading = TABLES)]
    transpose: bool,
    /// A sheet that gives each experiment's perturbation; those that it omits are left out
    #[arg(long, value_name = "FILE", help_heading = TABLES)]
    samples: Option<PathBuf>,
    /// Whether names such as rel, rel.1 and rel_rep2 are one perturbation
    #[arg(long, value_parser = choice::<Replicates>(), help_heading = TABLES)]
    replicates: Option<Replicates>,
    /// The genes, or the effects
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    gene_column: Option<String>,
    /// What was perturbed, in a long table or a sample sheet
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    perturbation_column: Option<String>,
    /// An edge's first, or upstream, gene
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    from_column: Option<String>,
    /// An edge's second, or downstream, gene
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    to_column: Option<String>,
    /// An edge's weight, where larger means stronger
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    weight_column: Option<String>,
    /// Whether a gene is a hit
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    label_column: Option<String>,
    /// The set that a gene belongs to
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    set_column: Option<String>,
    /// A relation's prior
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    prior_column: Option<String>,
    /// The log fold change
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    log_fold_change_column: Option<String>,
    /// The fold change as a ratio
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    fold_change_column: Option<String>,
    /// The z-score
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    z_score_column: Option<String>,
    /// The log fold change's standard error
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    standard_error_column: Option<String>,
    /// The raw p-value
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    p_value_column: Option<String>,
    /// The adjusted p-value
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    adjusted_p_value_column: Option<String>,
}

impl Tables {
    pub(super) fn reader(&self) -> Reader {
        Reader::new(options!(TableOptions, self; separator, header, sheet, transpose, samples, replicates, gene_column,
            perturbation_column, from_column, to_column, weight_column, label_column, set_column, prior_column,
            log_fold_change_column, fold_change_column, z_score_column, standard_error_column, p_value_column,
            adjusted_p_value_column))
    }
}
