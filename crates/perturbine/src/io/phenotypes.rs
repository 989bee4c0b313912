//! Phenotypes: a plain table, or what MAGeCK and BAGEL write.

use std::path::Path;

use itertools::Itertools;
use perturbine_runtime::{BadSize, Job};

use super::ReadOptions;
use super::table::{Table, plain};
use crate::netprior::{MAX_PHENOTYPES, Phenotypes};
use crate::{Error, Runtime};

/// Reads a column of genes and columns of numbers. Of the gene summaries of MAGeCK test and mle, and of BAGEL's
/// output, only the effect sizes are taken, unless `options` chooses the columns.
///
/// # Errors
/// If the file cannot be read, a chosen column is not there, or a gene has two rows that differ.
pub fn read_phenotypes(path: impl AsRef<Path>, options: &ReadOptions, runtime: &Runtime) -> Result<Phenotypes, Error> {
    let path = path.as_ref();
    runtime.run(|job| read(job, path, options))
}

/// Reads expression profiles: a column of genes, then a column for each sample.
///
/// # Errors
/// If the file cannot be read, or a gene has two rows that differ.
pub fn read_profiles(path: impl AsRef<Path>, runtime: &Runtime) -> Result<Phenotypes, Error> {
    let mut table = Table::open(path.as_ref())?;
    let header = table.require_header()?;
    runtime.run(|job| read_columns(job, &mut table, &header, 0, &(1..header.len()).collect_vec()))
}

pub(super) fn read(job: Job, path: &Path, options: &ReadOptions) -> Result<Phenotypes, Error> {
    let mut table = Table::open(path)?;
    let (header, gene) = (table.require_header()?, table.gene_column());
    let find = |name: &String| {
        let place = header.iter().position(|column| column == name).or_else(|| table.column(&[&plain(name)]));
        place.ok_or_else(|| table.error(format!("it has no column {name}, only {}", header.iter().take(30).join(", "))))
    };
    let columns: Vec<_> = match &options.columns[..] {
        [] => effect_sizes(&table, &header)?.unwrap_or((0..header.len()).filter(|&column| column != gene).collect()),
        chosen => chosen.iter().unique().map(find).try_collect()?,
    };
    BadSize::unless_within("phenotype columns", columns.len(), MAX_PHENOTYPES).map_err(|error| table.error(error))?;
    let is_text = |&&column: &&usize| table.is_text(column);
    if let Some(&column) = columns.iter().find(is_text) {
        let cause =
            format!("the column {} holds no numbers; choose the phenotypes with the option columns", header[column]);
        return Err(table.header_error(cause));
    }
    read_columns(job, &mut table, &header, gene, &columns)
}

/// The effect sizes, if a tool that we know wrote the table. Its guide counts and ranks are no phenotypes.
fn effect_sizes(table: &Table, header: &[String]) -> Result<Option<Vec<usize>>, Error> {
    let has = |names: &[&str]| table.column(names).is_some();
    let betas = header.iter().positions(|name| plain(name).ends_with("beta")).collect_vec();
    if has(&["negrank", "negscore", "posrank", "posscore"]) {
        // MAGeCK test gives the same fold change on both sides.
        let missing = || table.error("this MAGeCK summary has no neg|lfc; choose others with the option columns");
        Ok(Some(vec![table.column(&["neglfc", "poslfc"]).ok_or_else(missing)?]))
    } else if has(&["sgrna"]) && !betas.is_empty() {
        Ok(Some(betas))
    } else if has(&["sgrna"]) && has(&["controlcount"]) {
        Err(table.error("this is MAGeCK's summary of guides; give its gene summary"))
    } else {
        Ok(table.column(&["bf"]).filter(|_| has(&["numobs", "std", "recall"])).map(|column| vec![column]))
    }
}

fn read_columns(
    job: Job,
    table: &mut Table,
    header: &[String],
    gene: usize,
    columns: &[usize],
) -> Result<Phenotypes, Error> {
    let mut phenotypes = Phenotypes::new(columns.iter().map(|&at| &header[at])).map_err(|error| table.error(error))?;
    let mut values = Vec::new();
    table.for_each(job, |row| {
        row.numbers(columns.iter().copied(), &mut values)?;
        Ok(phenotypes.insert(row.text(gene), &values)?)
    })?;
    if phenotypes.iter().len() == 0 { Err(table.error("the file has no rows")) } else { Ok(phenotypes) }
}
