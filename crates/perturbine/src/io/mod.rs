//! Reads tables as users have them, and writes reports.
//!
//! Every `read_` function takes a path, or a [`Source`] that a [`Reader`] has made of a file or a [`Frame`]. One
//! reader serves them all, and one rule gives columns their roles: by an option, by name, or where no other reading is
//! possible. Its errors name the table, the line and the cause.

mod columns;
mod counts;
mod differential;
mod edges;
mod effects;
mod labels;
mod matrix;
mod networks;
mod options;
mod output;
mod phenotypes;
mod relations;
mod samples;
mod scene;
mod screen;
mod source;
mod table;
mod tsv;

pub use columns::{ColumnAccount, Replicates, TableOptions};
pub use counts::{AnnData, CountInputs, CountOptions, CountSource};
pub use effects::{read_effect_files, read_effects, read_measurements};
pub use labels::{read_controls, read_gene_sets, read_genes, read_labels};
pub use networks::read_networks;
pub use options::ReadOptions;
pub use output::{Folder, write_report};
pub use phenotypes::{read_phenotypes, read_profiles};
pub use relations::{read_prior, read_relations};
pub use scene::read_scene;
pub use screen::ScreenFiles;
pub use source::{Reader, Source};
pub(crate) use table::Refusal;
pub use table::{Cells, Frame, MAX_LINE_BYTES};
