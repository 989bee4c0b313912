//! Networks.

use std::path::Path;

use perturbine_runtime::Job;

use super::table::Table;
use crate::Error;
use crate::netprior::Network;

const EXTENSIONS: [&str; 9] = ["gz", "tsv", "csv", "txt", "tab", "tab3", "sif", "edges", "dat"];

/// Two columns of genes and an optional weight.
pub(super) fn read(job: Job, path: &Path) -> Result<Network, Error> {
    let mut table = Table::open(path)?;
    let mut network = Network::new(name_of(path));
    let weight = (table.width() > 2).then_some(2);
    table.for_each(job, |row| {
        let weight = weight.map_or(Ok(1.0), |column| row.number(column))?;
        Ok(network.add_edge(row.text(0), row.text(1), weight)?)
    })?;
    Ok(network)
}

/// The file's name without its extensions.
fn name_of(path: &Path) -> String {
    let mut name = path;
    while name.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known))) {
        name = Path::new(name.file_stem().unwrap_or_default());
    }
    name.file_name().unwrap_or_default().to_string_lossy().into()
}
