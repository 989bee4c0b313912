//! Matrices with a row for each effect and a column for each experiment.

use std::path::Path;

use perturbine_runtime::Job;

use super::table::Table;
use crate::nem::{self, Data, Effects, EffectsBuilder, Measurements};
use crate::{Error, Runtime};

/// Reads a matrix of the given kind, summing replicates as it goes.
///
/// # Errors
/// If the file cannot be read, or a value cannot be of that kind.
pub fn read_effects(path: impl AsRef<Path>, data: Data, runtime: &Runtime) -> Result<Effects, Error> {
    let path = path.as_ref();
    runtime.run(|job| {
        let builder = read_matrix(job, path, |columns| EffectsBuilder::new(data, columns), EffectsBuilder::push)?;
        builder.finish().map_err(|error| Error::file(path, None, error))
    })
}

/// Reads a matrix of any numbers, such as the expression that [`crate::discretise`] takes.
///
/// # Errors
/// If the file cannot be read.
pub fn read_measurements(path: impl AsRef<Path>, runtime: &Runtime) -> Result<Measurements, Error> {
    let path = path.as_ref();
    runtime.run(|job| read_matrix(job, path, |columns| Ok(Measurements::new(columns)), Measurements::push))
}

fn read_matrix<T>(
    job: Job,
    path: &Path,
    start: impl FnOnce(&[String]) -> Result<T, nem::Error>,
    push: impl Fn(&mut T, &str, &[f64]) -> Result<(), nem::Error>,
) -> Result<T, Error> {
    job.begin("reading", 0);
    let mut table = Table::open(path)?;
    let header = table.require_header()?;
    let mut matrix = start(header.get(1..).unwrap_or_default()).map_err(|error| table.error(error))?;
    let mut values = Vec::new();
    table.for_each(job, |row| {
        row.numbers(1..header.len(), &mut values)?;
        Ok(push(&mut matrix, row.text(0), &values)?)
    })?;
    Ok(matrix)
}
