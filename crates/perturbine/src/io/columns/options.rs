//! What a user may say of a table where it does not speak for itself.

use std::path::PathBuf;

use derive_setters::Setters;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::Role;

/// What to do with names such as `rel`, `rel.1` and `rel_rep2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Replicates {
    /// They are replicates of one perturbation.
    Merge,
    /// Each is a perturbation of its own.
    Apart,
}

/// How tables are read. Nothing need be set until a message asks for it.
///
/// A column is chosen by its name, by its number from 1, or as `none`. Where a run reads several tables, give
/// alternatives with commas between: each table takes the first that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TableOptions {
    /// What parts the fields: one character, `tab` or `space`.
    #[setters(into)]
    pub separator: Option<String>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The sheet of a workbook, or the file in a zip archive, where there are several.
    #[setters(into)]
    pub sheet: Option<String>,
    /// A matrix has a column for each gene or effect, rather than a row.
    pub transpose: bool,
    /// A sample sheet: its first column names the experiments, and another their perturbations. Experiments that it
    /// omits are left out.
    #[setters(into)]
    pub samples: Option<PathBuf>,
    /// Whether names that differ only by a replicate's mark are one perturbation.
    pub replicates: Option<Replicates>,
    /// The genes, or the effects.
    #[setters(into)]
    pub gene_column: Option<String>,
    /// What was perturbed, in a long table or a sample sheet.
    #[setters(into)]
    pub perturbation_column: Option<String>,
    /// An edge's first, or upstream, gene.
    #[setters(into)]
    pub from_column: Option<String>,
    /// An edge's second, or downstream, gene.
    #[setters(into)]
    pub to_column: Option<String>,
    /// An edge's weight, where larger means stronger.
    #[setters(into)]
    pub weight_column: Option<String>,
    /// Whether a gene is a hit.
    #[setters(into)]
    pub label_column: Option<String>,
    /// The set that a gene belongs to.
    #[setters(into)]
    pub set_column: Option<String>,
    /// A relation's prior.
    #[setters(into)]
    pub prior_column: Option<String>,
    /// The log fold change.
    #[setters(into)]
    pub log_fold_change_column: Option<String>,
    /// The fold change as a ratio, which is turned into its log to base 2.
    #[setters(into)]
    pub fold_change_column: Option<String>,
    /// The z-score.
    #[setters(into)]
    pub z_score_column: Option<String>,
    /// The log fold change's standard error.
    #[setters(into)]
    pub standard_error_column: Option<String>,
    /// The raw p-value.
    #[setters(into)]
    pub p_value_column: Option<String>,
    /// The adjusted p-value.
    #[setters(into)]
    pub adjusted_p_value_column: Option<String>,
}

impl TableOptions {
    pub(super) fn column(&self, role: Role) -> Option<&str> {
        match role {
            Role::Gene => &self.gene_column,
            Role::Perturbation => &self.perturbation_column,
            Role::From => &self.from_column,
            Role::To => &self.to_column,
            Role::Weight => &self.weight_column,
            Role::Label => &self.label_column,
            Role::Set => &self.set_column,
            Role::Prior => &self.prior_column,
            Role::LogFoldChange => &self.log_fold_change_column,
            Role::FoldChange => &self.fold_change_column,
            Role::ZScore => &self.z_score_column,
            Role::StandardError => &self.standard_error_column,
            Role::PValue => &self.p_value_column,
            Role::AdjustedPValue => &self.adjusted_p_value_column,
            _ => &None,
        }
        .as_deref()
    }
}
