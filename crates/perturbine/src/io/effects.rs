//! What perturbations caused: a matrix with a column for each experiment, or a long table of differential expression.

use foldhash::HashSet;
use itertools::Itertools;
use perturbine_runtime::{Job, Launch};

use super::columns::Role;
use super::table::Table;
use super::{Source, differential, matrix, samples};
use crate::nem::{self, DataOptions, Effects, EffectsBuilder, Measurements};
use crate::{Error, Runtime};

/// Reads a matrix, summing replicates as it goes, or a long table of differential expression.
///
/// # Errors
/// If the table cannot be read or is ambiguous, or a value cannot be of the declared kind.
pub fn read_effects<'a>(
    source: impl Into<Source<'a>>,
    options: &DataOptions,
    runtime: &Runtime,
) -> Result<Effects, Error> {
    let source = source.into();
    runtime.run(|job| {
        job.begin("reading", 0);
        let mut table = matrix::open(job, source)?;
        // Beside a sample sheet, the option names a column of that.
        if table.options().samples.is_none() {
            table.choose(|columns| columns.expect(&[Role::Perturbation]))?;
        }
        table.choose(|columns| columns.expect(&differential::ROLES))?;
        if differential::is_long(&table.columns) {
            return differential::read(job, [Ok(table)].into_iter(), options);
        }
        let start = |columns: &[String]| {
            options.method.map(|method| method.check(options.data, columns.iter().unique().count())).transpose()?;
            EffectsBuilder::new(options.data, columns)
        };
        read_matrix(job, &mut table, start, EffectsBuilder::push)?.finish().map_err(|error| table.error(error))
    })
}

/// Reads one table as [`read_effects`] does. Of several, each holds the differential expression after one perturbation,
/// and is named by it.
///
/// # Errors
/// If a table cannot be read or is ambiguous.
pub fn read_effect_files<'a, S: Into<Source<'a>>>(
    sources: impl IntoIterator<Item = S>,
    options: &DataOptions,
    runtime: &Runtime,
) -> Result<Effects, Error> {
    let open = |source| {
        let mut table = Table::open_with_header(source)?;
        table.choose(|columns| columns.expect(&differential::ROLES)).map(|()| table)
    };
    match <[Source; 1]>::try_from(sources.into_iter().map(Into::into).collect_vec()) {
        Ok([source]) => read_effects(source, options, runtime),
        Err(sources) => runtime.run(|job| differential::read(job, sources.into_iter().map(open), options)),
    }
}

/// Reads a matrix of any numbers, such as the expression that [`crate::discretise`] takes.
///
/// # Errors
/// If the table cannot be read or is ambiguous.
pub fn read_measurements<'a>(source: impl Into<Source<'a>>, runtime: &Runtime) -> Result<Measurements, Error> {
    let source = source.into();
    runtime.run(|job| {
        read_matrix(job, &mut matrix::open(job, source)?, |columns| Ok(Measurements::new(columns)), Measurements::push)
    })
}

fn read_matrix<T: Send>(
    job: Job,
    table: &mut Table,
    start: impl FnOnce(&[String]) -> Result<T, nem::Error>,
    push: impl Fn(&mut T, &str, &[f64]) -> Result<(), nem::Error> + Sync,
) -> Result<T, Error> {
    let names = matrix::row_names(table)?;
    let listed = table.columns.free(|it| it.is(&[Role::Perturbation]) && it.values.has_text());
    if !listed.is_empty() && table.columns.settled(Role::Perturbation).is_none() {
        let cause = table.columns.cannot_tell(Role::LogFoldChange);
        return Err(table.error(cause + ". If this is a matrix, set perturbation_column to none"));
    }
    let data = table.columns.free(|column| column.is_data());
    let perturbations = samples::perturbations(job, &table.source, &matrix::titles(table, &data)?)?;
    let (data, perturbations): (Vec<_>, Vec<_>) =
        data.into_iter().zip(perturbations).filter_map(|(column, name)| Some((column, name?))).unzip();
    let mut found = start(&perturbations).map_err(|error| table.error(error))?;

    let (mut rows, mut distinct) = (0, HashSet::<String>::default());
    matrix::for_each(job, table, (names, &data), |effect, values| {
        rows += 1;
        distinct.extend((rows < data.len()).then(|| effect.into()));
        Ok(push(&mut found, effect, values)?)
    })?;
    let is_turned = rows < data.len() && 4 * distinct.len() <= 3 * rows && perturbations.iter().all_unique();
    if is_turned && distinct.len() > 1 && table.options().gene_column.is_none() {
        return Err(table.error(
            "its few rows repeat their names as replicates do; if they are perturbations, set the option transpose, \
             and if they are effects, name their column with the option gene_column",
        ));
    }
    Ok(found)
}
