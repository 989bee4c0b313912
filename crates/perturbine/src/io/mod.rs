//! Reads files as users have them, and writes reports.
//!
//! One table reader serves every input. It takes tabs, commas, semicolons or spaces, gzip, UTF-8 and UTF-16, and
//! passes over blank rows, comments and titles. Its errors name the file, the line and the cause.

mod effects;
mod labels;
mod network;
mod output;
mod phenotypes;
mod relations;
mod screen;
mod table;

pub use effects::{read_effects, read_measurements};
pub use output::write_report;
pub use relations::{read_graph, read_prior};
pub use screen::{ScreenFiles, read_network, read_profiles};
pub use table::MAX_LINE_BYTES;
