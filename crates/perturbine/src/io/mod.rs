//! Reads files as users have them, and writes reports.
//!
//! One table reader serves every input. It takes tabs, commas, semicolons or spaces, gzip, UTF-8 and UTF-16, and
//! passes over blank rows, comments and titles. Its errors name the file, the line and the cause.

mod effects;
mod labels;
mod networks;
mod options;
mod output;
mod phenotypes;
mod relations;
mod screen;
mod table;
mod tsv;

pub use effects::{read_effect_files, read_effects, read_measurements};
pub use labels::{read_genes, read_labels};
pub use networks::read_networks;
pub use options::ReadOptions;
pub use output::write_report;
pub use phenotypes::{read_phenotypes, read_profiles};
pub use relations::{read_prior, read_relations};
pub use screen::ScreenFiles;
pub use table::MAX_LINE_BYTES;
