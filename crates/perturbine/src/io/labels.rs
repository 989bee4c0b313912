//! Known genes: a table of labels, a list of genes, or one set of a GMT file.

use std::path::Path;

use itertools::Itertools;
use perturbine_runtime::{BadSize, Job};

use super::ReadOptions;
use super::table::{Table, name_and_extensions, names_genes};
use crate::netprior::{Labels, MAX_GENES};
use crate::{Error, Runtime};

/// Reads genes with a label of 1, 0 or NA; or a list of known hits; or the set of a GMT file that `options` names.
///
/// # Errors
/// If the file cannot be read or is ambiguous, or a gene is in both classes.
pub fn read_labels(path: impl AsRef<Path>, options: &ReadOptions, runtime: &Runtime) -> Result<Labels, Error> {
    let path = path.as_ref();
    runtime.run(|job| read(job, path, options))
}

/// Reads a list of genes.
///
/// # Errors
/// If the file cannot be read.
pub fn read_genes(path: impl AsRef<Path>, runtime: &Runtime) -> Result<Vec<String>, Error> {
    let path = path.as_ref();
    runtime.run(|job| read_names(job, path))
}

pub(super) fn read(job: Job, path: &Path, options: &ReadOptions) -> Result<Labels, Error> {
    let mut table = Table::open(path)?;
    if options.gene_set.is_some() || name_and_extensions(path).1.contains(&"gmt") {
        return read_set(job, &mut table.ragged(), options.gene_set.as_deref());
    }
    let (gene, mut labels) = (table.gene_column(), Labels::default());
    let column = label_column(&table, gene)?;
    table.for_each(job, |row| match column.map_or(Ok(1.0), |column| row.number(column)) {
        Ok(label @ (0.0 | 1.0)) => Ok(labels.insert(row.text(gene), label == 1.0)?),
        Ok(label) if label.is_nan() => Ok(()),
        _ => Err(format!("a label must be 1, 0 or NA, not \"{}\"", row.text(column.unwrap_or(gene))).into()),
    })?;
    Ok(labels)
}

pub(super) fn read_names(job: Job, path: &Path) -> Result<Vec<String>, Error> {
    let (mut table, mut names) = (Table::open(path)?, Vec::new());
    let gene = table.gene_column();
    table.for_each(job, |row| {
        names.push(row.text(gene).into());
        Ok(BadSize::unless_within("genes", names.len(), MAX_GENES)?)
    })?;
    Ok(names)
}

/// `None` for a list of hits, whose further columns can only be other names of its genes. Passing over any other
/// column might turn known non-hits into hits.
fn label_column(table: &Table, gene: usize) -> Result<Option<usize>, Error> {
    let is_binary = |column: usize| table.sample(column).all(|value| matches!(value, "0" | "1"));
    let is_name =
        |column: usize| table.header().is_some_and(|header| names_genes(&header[column])) && !is_binary(column);
    let others = (0..table.width()).filter(|&column| column != gene && !is_name(column)).collect_vec();
    match (table.column(&["label"]), &others[..]) {
        (Some(column), _) | (None, &[column]) => Ok(Some(column)),
        (None, []) => Ok(None),
        _ => Err(table.error(
            "cannot tell which column has the labels; head it label, or keep only the genes. \
             A GMT file needs the option gene_set",
        )),
    }
}

/// Each line of a GMT file has a set's name, its description and its genes.
fn read_set(job: Job, table: &mut Table, wanted: Option<&str>) -> Result<Labels, Error> {
    let (mut sets, mut examples, mut found) = (0, Vec::new(), Vec::new());
    table.for_each(job, |row| {
        if row.len() > 2 {
            sets += 1;
            examples.extend((sets <= 5).then(|| row.text(0).to_owned()));
            if wanted.is_none_or(|name| name == row.text(0)) && found.len() < 2 {
                found.push(Labels::positives(row.members())?);
            }
        }
        Ok(())
    })?;
    let offer = format!("it has {sets} sets, such as {}", examples.join(", "));
    found.into_iter().exactly_one().map_err(|found| match wanted {
        None => table.error(format!("{offer}; choose one with the option gene_set")),
        Some(name) if found.count() == 0 => table.error(format!("it has no set named {name}; {offer}")),
        Some(name) => table.error(format!("several sets are named {name}")),
    })
}
