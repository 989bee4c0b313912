//! Networks: STRING's links, BioGRID's tables, and any other edges.

mod biogrid;
mod string;

use perturbine_runtime::{Job, Launch};

use super::edges::{self, Edge};
use super::table::Table;
use super::{ReadOptions, Source};
use crate::netprior::{Network, Omission};
use crate::{Error, Runtime};

/// Reads an edge list, a matrix, a SIF file, STRING's links or BioGRID's tab3.
///
/// A network is named by its file, without extensions. STRING's channels, and BioGRID's physical and genetic edges,
/// each become a network of their own, named `FILE.CHANNEL`.
///
/// # Errors
/// If the file cannot be read or is ambiguous, or a weight is negative or not finite.
pub fn read_networks<'a>(
    source: impl Into<Source<'a>>,
    options: &ReadOptions,
    runtime: &Runtime,
) -> Result<Vec<Network>, Error> {
    let source = source.into();
    runtime.run(|job| read(job, source, options))
}

pub(super) fn read(job: Job, source: Source, options: &ReadOptions) -> Result<Vec<Network>, Error> {
    let (name, mut table) = (source.name_and_extensions().0, Table::open(source)?);
    if let Some(columns) = string::Columns::find(&table) {
        return string::read(job, &mut table, columns, &name, options);
    }
    if let Some(columns) = biogrid::Columns::find(&table) {
        return biogrid::read(job, &mut table, columns, &name, options);
    }
    let (mut network, least) = (Network::new(name), string::least_weight(&table, options)?);
    edges::for_each(job, &mut table, false, |edge| {
        match edge {
            Edge::Lone(gene) => _ = network.add_gene(gene)?,
            Edge::Between(a, b, weight) if (0.0..least).contains(&weight) => {
                [a, b].into_iter().try_for_each(|gene| network.add_gene(gene).map(drop))?;
                network.omit_edge(Omission::BelowMinScore);
            }
            Edge::Between(a, b, weight) => network.add_edge(a, b, weight)?,
        }
        Ok(())
    })?;
    Ok(vec![network])
}
