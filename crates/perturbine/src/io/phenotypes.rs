//! Phenotypes and expression profiles.

use itertools::Itertools;
use perturbine_runtime::{BadSize, Job, Launch};

use super::columns::{Columns, Role};
use super::table::Table;
use super::{ReadOptions, Source, matrix};
use crate::netprior::{MAX_PHENOTYPES, Phenotypes};
use crate::{Error, Runtime};

/// Reads a column of genes and columns of numbers. Of a table of tests, as MAGeCK, BAGEL, DrugZ or edgeR write it, only
/// the effect sizes are taken, unless `options` chooses the columns.
///
/// # Errors
/// If the table cannot be read or is ambiguous, a chosen column is not there, or a gene has two rows that differ.
pub fn read_phenotypes<'a>(
    source: impl Into<Source<'a>>,
    options: &ReadOptions,
    runtime: &Runtime,
) -> Result<Phenotypes, Error> {
    let source = source.into();
    runtime.run(|job| read(job, source, options))
}

/// Reads expression profiles: a column of genes, and a column for each sample.
///
/// # Errors
/// If the table cannot be read or is ambiguous, or a gene has two rows that differ.
pub fn read_profiles<'a>(source: impl Into<Source<'a>>, runtime: &Runtime) -> Result<Phenotypes, Error> {
    let source = source.into();
    runtime.run(|job| {
        let (mut table, gene) = open(job, source)?;
        let columns = table.columns.free(|column| column.is_data());
        read_columns(job, &mut table, gene, &columns)
    })
}

pub(super) fn read(job: Job, source: Source, options: &ReadOptions) -> Result<Phenotypes, Error> {
    let (mut table, gene) = open(job, source)?;
    let columns: Vec<_> = table.choose(|columns| match &options.columns[..] {
        [] => measurements(columns),
        chosen => chosen.iter().unique().map(|name| columns.titled(name).ok_or_else(|| columns.lacks(name))).collect(),
    })?;
    BadSize::unless_within("phenotype columns", columns.len(), MAX_PHENOTYPES).map_err(|error| table.error(error))?;
    read_columns(job, &mut table, gene, &columns)
}

fn open<'a>(job: Job, source: Source<'a>) -> Result<(Table<'a>, usize), Error> {
    let mut table = matrix::open(job, source)?;
    if table.sample().is_empty() {
        return Err(table.error("the table has no rows"));
    }
    matrix::row_names(&mut table)?;
    let gene = table.choose(Columns::require_genes)?;
    Ok((table, gene))
}

/// Every measurement; but beside a test, only its best kind of effect size.
fn measurements(columns: &mut Columns) -> Result<Vec<usize>, String> {
    use Role::*;
    const TESTS: [Role; 3] = [PValue, AdjustedPValue, StandardError];
    if columns.plain("sgrna").and(columns.plain("controlcount")).is_some() {
        return Err("this is MAGeCK's summary of guides; give its gene summary".into());
    }
    let all = columns.free(|it| it.is_data());
    let kinds =
        [LogFoldChange, Size, ZScore, FoldChange, Score].map(|kind| columns.free(|it| it.is_data() && it.is(&[kind])));
    let others = columns.free(|it| it.is_data() && !it.is(&TESTS) && !it.is(&[Statistic, Count]));
    let is_plain = all.len() == 1 || !all.iter().any(|&column| columns.all[column].is(&TESTS));
    let found = if is_plain { Some(all) } else { kinds.into_iter().chain([others]).find(|it| !it.is_empty()) };
    found.filter(|it| !it.is_empty()).ok_or_else(|| {
        format!("cannot tell which columns are phenotypes, among {}; choose with the option columns", columns.list())
    })
}

fn read_columns(job: Job, table: &mut Table, gene: usize, columns: &[usize]) -> Result<Phenotypes, Error> {
    let mut phenotypes = Phenotypes::new(matrix::titles(table, columns)?).map_err(|error| table.error(error))?;
    matrix::for_each(job, table, (Some(gene), columns), |gene, values| Ok(phenotypes.insert(gene, values)?))?;
    Ok(phenotypes)
}
