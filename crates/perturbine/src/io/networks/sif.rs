//! Cytoscape's simple interaction format: a gene, a kind of interaction, and any number of partners.

use perturbine_runtime::Job;

use crate::Error;
use crate::io::table::Table;
use crate::netprior::Network;

const KINDS: [&str; 7] = ["pp", "pd", "gl", "pr", "interacts", "interacts-with", "interacts_with"];

/// Whether a file with another extension is SIF all the same.
pub(super) fn is_sif(table: &Table) -> bool {
    table.header().is_none()
        && table.width() > 2
        && table.sample(1).all(|kind| kind.is_empty() || KINDS.contains(&kind))
}

/// All kinds of interaction make one network.
pub(super) fn read(job: Job, table: &mut Table, name: String) -> Result<Network, Error> {
    let mut network = Network::new(name);
    table.for_each(job, |row| match row.len() {
        1 => Ok(network.add_gene(row.text(0)).map(drop)?),
        2 => Err("a line of SIF has a gene alone, or a gene, a kind of interaction and its partners".into()),
        _ => Ok(row.members().try_for_each(|partner| network.add_edge(row.text(0), partner, 1.0))?),
    })?;
    Ok(network)
}
