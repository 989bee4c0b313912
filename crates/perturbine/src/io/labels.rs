//! Known genes.

use std::path::Path;

use perturbine_runtime::Job;

use super::table::Table;
use crate::Error;
use crate::netprior::Labels;

/// Genes with a label of 1 or 0, or just a list of positives.
pub(super) fn read(job: Job, path: &Path) -> Result<Labels, Error> {
    let mut table = Table::open(path)?;
    let column = table.column(&["label"]).or((table.width() > 1).then_some(1));
    let mut labels = Labels::default();
    table.for_each(job, |row| match column.map_or(Ok(1.0), |column| row.number(column))? {
        label @ (0.0 | 1.0) => Ok(labels.insert(row.text(0), label == 1.0)?),
        label => Err(format!("a label must be 1 or 0, not {label}").into()),
    })?;
    Ok(labels)
}

/// The names in a file's first column.
pub(super) fn read_names(job: Job, path: &Path) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    Table::open(path)?.for_each(job, |row| {
        names.push(row.text(0).into());
        Ok(())
    })?;
    Ok(names)
}
