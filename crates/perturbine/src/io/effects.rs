//! What perturbations caused: a matrix with a column for each experiment, or a long table of differential expression.

use std::path::Path;

use itertools::Itertools;
use perturbine_runtime::Job;

use super::table::{Table, name_and_extensions};
use crate::nem::{self, DataOptions, DifferentialBuilder, Effects, EffectsBuilder, Measurements};
use crate::{Error, Runtime};

/// Reads a matrix, summing replicates as it goes, or a long table if the header names a fold change and a p-value.
///
/// # Errors
/// If the file cannot be read, or a value cannot be of the declared kind.
pub fn read_effects(path: impl AsRef<Path>, options: &DataOptions, runtime: &Runtime) -> Result<Effects, Error> {
    let path = path.as_ref();
    runtime.run(|job| {
        job.begin("reading", 0);
        let mut table = Table::open(path)?;
        let header = table.require_header()?;
        let effects =
            match DifferentialBuilder::find_columns(&header, options.data).map_err(|error| table.error(error))? {
                Some([perturbation, gene, change, p_value]) => {
                    let mut builder = DifferentialBuilder::new(options)?;
                    table.for_each(job, |row| {
                        Ok(builder.push(
                            row.text(perturbation),
                            row.text(gene),
                            row.number(change)?,
                            row.number(p_value)?,
                        )?)
                    })?;
                    builder.finish()
                }
                None => {
                    let start = |columns: &[String]| {
                        options
                            .method
                            .map(|method| method.check(options.data, columns.iter().unique().count()))
                            .transpose()?;
                        EffectsBuilder::new(options.data, columns)
                    };
                    read_matrix(job, &mut table, start, EffectsBuilder::push)?.finish()
                }
            };
        effects.map_err(|error| table.error(error))
    })
}

/// Reads one file as [`read_effects`] does. Of several, each holds the differential expression after one perturbation,
/// and is named by it.
///
/// # Errors
/// If a file cannot be read, or has no fold change and p-value.
pub fn read_effect_files(
    paths: &[impl AsRef<Path> + Sync],
    options: &DataOptions,
    runtime: &Runtime,
) -> Result<Effects, Error> {
    if let [path] = paths {
        return read_effects(path, options, runtime);
    }
    runtime.run(|job| {
        let mut builder = DifferentialBuilder::new(options)?;
        for path in paths {
            let (mut table, name) = (Table::open(path.as_ref())?, name_and_extensions(path.as_ref()).0);
            let [gene, change, p_value] =
                DifferentialBuilder::find_columns_of_one(&table.require_header()?, options.data)
                    .ok_or_else(|| table.error("one perturbation's results need a log fold change and a p-value"))?;
            table.for_each(job, |row| {
                Ok(builder.push(&name, row.text(gene), row.number(change)?, row.number(p_value)?)?)
            })?;
        }
        Ok(builder.finish()?)
    })
}

/// Reads a matrix of any numbers, such as the expression that [`crate::discretise`] takes.
///
/// # Errors
/// If the file cannot be read.
pub fn read_measurements(path: impl AsRef<Path>, runtime: &Runtime) -> Result<Measurements, Error> {
    let path = path.as_ref();
    runtime.run(|job| {
        read_matrix(job, &mut Table::open(path)?, |columns| Ok(Measurements::new(columns)), Measurements::push)
    })
}

fn read_matrix<T: Send>(
    job: Job,
    table: &mut Table,
    start: impl FnOnce(&[String]) -> Result<T, nem::Error>,
    push: impl Fn(&mut T, &str, &[f64]) -> Result<(), nem::Error> + Sync,
) -> Result<T, Error> {
    let header = table.require_header()?;
    let mut matrix = start(header.get(1..).unwrap_or_default()).map_err(|error| table.error(error))?;
    let mut values = Vec::new();
    table.for_each(job, |row| {
        row.numbers(1..header.len(), &mut values)?;
        Ok(push(&mut matrix, row.text(0), &values)?)
    })?;
    Ok(matrix)
}
