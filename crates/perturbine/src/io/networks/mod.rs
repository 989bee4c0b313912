//! Networks, with a module for each format.

mod biogrid;
mod edge_list;
mod sif;
mod string;

use std::path::Path;

use perturbine_runtime::Job;

use super::ReadOptions;
use super::table::{Table, name_and_extensions};
use crate::netprior::Network;
use crate::{Error, Runtime};

/// Reads an edge list, a SIF file, STRING's links or BioGRID's tab3.
///
/// A network is named by its file, without extensions. STRING's channels, and BioGRID's physical and genetic edges,
/// each become a network of their own, named `FILE.CHANNEL`.
///
/// # Errors
/// If the file cannot be read or is ambiguous, or a weight is negative or not finite.
pub fn read_networks(path: impl AsRef<Path>, options: &ReadOptions, runtime: &Runtime) -> Result<Vec<Network>, Error> {
    let path = path.as_ref();
    runtime.run(|job| read(job, path, options))
}

pub(super) fn read(job: Job, path: &Path, options: &ReadOptions) -> Result<Vec<Network>, Error> {
    let (mut table, (name, extensions)) = (Table::open(path)?, name_and_extensions(path));
    if let Some(columns) = string::Columns::find(&table) {
        string::read(job, &mut table, columns, &name, options)
    } else if let Some(columns) = biogrid::Columns::find(&table) {
        biogrid::read(job, &mut table, columns, &name, options)
    } else if extensions.contains(&"sif") || sif::is_sif(&table) {
        Ok(vec![sif::read(job, &mut table.ragged(), name)?])
    } else {
        Ok(vec![edge_list::read(job, &mut table, name)?])
    }
}
