//! Phenotypes.

use std::path::Path;

use perturbine_runtime::Job;

use super::table::Table;
use crate::Error;
use crate::netprior::Phenotypes;

/// A column of genes, then columns of numbers.
pub(super) fn read(job: Job, path: &Path) -> Result<Phenotypes, Error> {
    let mut table = Table::open(path)?;
    let header = table.require_header()?;
    let mut phenotypes = Phenotypes::new(header.iter().skip(1)).map_err(|error| table.error(error))?;
    let mut values = Vec::new();
    table.for_each(job, |row| {
        row.numbers(1..header.len(), &mut values)?;
        Ok(phenotypes.insert(row.text(0), &values)?)
    })?;
    Ok(phenotypes)
}
