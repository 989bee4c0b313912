//! Known genes: a table of labels, a list of genes, or one of several sets.

use indexmap::IndexMap;
use itertools::Itertools;
use perturbine_runtime::{BadSize, Job, Launch};

use super::columns::{Columns, HITS, NON_HITS, Role, Values, listed};
use super::table::{Refusal, Row, Table};
use super::{ReadOptions, Source};
use crate::netprior::{GeneSet, Labels, MAX_GENES};
use crate::{Error, Runtime};

/// Reads genes with their labels; or a list of known hits; or the set that `options` names, from a GMT file or a table
/// of sets and genes.
///
/// # Errors
/// If the table cannot be read or is ambiguous, or a gene is in both classes.
pub fn read_labels<'a>(
    source: impl Into<Source<'a>>,
    options: &ReadOptions,
    runtime: &Runtime,
) -> Result<Labels, Error> {
    let source = source.into();
    runtime.run(|job| read(job, source, options))
}

/// Reads a list of genes.
///
/// # Errors
/// If the table cannot be read or is ambiguous.
pub fn read_genes<'a>(source: impl Into<Source<'a>>, runtime: &Runtime) -> Result<Vec<String>, Error> {
    let source = source.into();
    runtime.run(|job| read_names(job, source))
}

/// Reads the genes whose phenotypes are noise alone.
///
/// # Errors
/// If the table cannot be read, is ambiguous or is empty.
pub fn read_controls<'a>(source: impl Into<Source<'a>>, runtime: &Runtime) -> Result<Vec<String>, Error> {
    let source = source.into();
    runtime.run(|job| controls(job, source))
}

/// Reads every set of a GMT file, or of a table of sets and genes.
///
/// # Errors
/// If the table cannot be read or is ambiguous.
pub fn read_gene_sets<'a>(source: impl Into<Source<'a>>, runtime: &Runtime) -> Result<Vec<GeneSet>, Error> {
    let source = source.into();
    runtime.run(|job| read_sets(job, source))
}

pub(super) fn read_sets(job: Job, source: Source) -> Result<Vec<GeneSet>, Error> {
    let is_gmt = source.name_and_extensions().1.contains(&"gmt");
    let (mut table, mut sets) = (Table::open(source)?, IndexMap::<String, Vec<String>>::new());
    table.choose(|columns| columns.expect(&[Role::Gene, Role::Set]))?;
    if is_gmt || !table.columns.has(Role::Set) && table.header().is_none() && table.columns.all.len() > 2 {
        table.make_ragged("GMT", true);
        table.for_each(job, |row| {
            let genes: Vec<_> = row.members().map_ok(String::from).try_collect()?;
            match !genes.is_empty() && sets.insert(row.text(0).into(), genes).is_some() {
                true => Err(format!("several sets are named {}", row.text(0)).into()),
                false => Ok(()),
            }
        })?;
    } else {
        let set = table.choose(|columns| columns.find(Role::Set)?.ok_or_else(|| columns.cannot_tell(Role::Set)))?;
        let gene = table.choose(Columns::require_genes)?;
        table.for_each(job, |row| {
            sets.entry(row.name(set)?.into()).or_default().push(row.name(gene)?.into());
            Ok(())
        })?;
    }
    if sets.is_empty() {
        return Err(table.error("it has no gene sets"));
    }
    Ok(sets.into_iter().map(|(name, genes)| GeneSet { name, genes }).collect())
}

pub(super) fn read(job: Job, source: Source, options: &ReadOptions) -> Result<Labels, Error> {
    let (is_gmt, wanted) = (source.name_and_extensions().1.contains(&"gmt"), options.gene_set.as_deref());
    let (mut table, mut labels, mut sets) = (Table::open(source)?, Labels::default(), Sets::default());
    table.choose(|columns| columns.expect(&[Role::Gene, Role::Label, Role::Set]))?;
    if is_gmt || wanted.is_some() && !table.columns.has(Role::Set) && table.header().is_none() {
        // Each line has a set's name, its description and its genes.
        table.make_ragged("GMT", true);
        let mut is_found = false;
        table.for_each(job, |row| match row.len() > 2 && sets.is_wanted(row.text(0), wanted) {
            true if std::mem::replace(&mut is_found, true) => {
                Err(format!("several sets are named {}", row.text(0)).into())
            }
            true => row.members().try_for_each(|gene| Ok(labels.insert(gene?, true)?)),
            false => Ok(()),
        })?;
    } else {
        let (gene, label, set) = choose(&mut table, options)?;
        let mut classes = Classes { positive: options.positive.as_deref(), negative: None };
        table.for_each(job, |row| {
            if set.is_some_and(|set| !sets.is_wanted(row.text(set), wanted)) {
                return Ok(());
            }
            let class = label.map_or(Ok(Some(true)), |column| classes.of(row.text(column), row.parse(column)))?;
            class.map_or(Ok(()), |is_hit| Ok(labels.insert(row.name(gene)?, is_hit)?))
        })?;
        if set.is_none() {
            return Ok(labels);
        }
    }
    sets.check(wanted).map(|()| labels).map_err(|cause| table.error(cause))
}

pub(super) fn controls(job: Job, source: Source) -> Result<Vec<String>, Error> {
    let mut table = Table::open(source)?;
    let genes = names(job, &mut table)?;
    if genes.is_empty() { Err(table.error("it has no control genes")) } else { Ok(genes) }
}

pub(super) fn read_names(job: Job, source: Source) -> Result<Vec<String>, Error> {
    names(job, &mut Table::open(source)?)
}

fn names(job: Job, table: &mut Table) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    if table.sample().is_empty() {
        return Ok(names);
    }
    let gene = table.choose(|columns| columns.expect(&[Role::Gene]).and_then(|()| columns.require_genes()))?;
    table.for_each(job, |row| {
        names.push(row.name(gene)?.into());
        Ok(BadSize::unless_within("genes", names.len(), MAX_GENES)?)
    })?;
    Ok(names)
}

/// The columns of the genes, their labels and their sets. A list has no labels, and its further columns can only be
/// names and remarks: passing over any other might turn known non-hits into hits.
fn choose(table: &mut Table, options: &ReadOptions) -> Result<(usize, Option<usize>, Option<usize>), Error> {
    let rows = table.sample();
    let has_labels = |&column: &usize| {
        let is_label = |row: &&Row| {
            options.positive.as_deref() == Some(row.text(column))
                || class(row.text(column), row.parse(column)).is_some()
        };
        let filled = rows.iter().filter(|row| !row.parse(column).is_some_and(f64::is_nan)).collect_vec();
        table.columns.all.len() > 1 && 2 * filled.iter().filter(|row| is_label(row)).count() > filled.len()
    };
    let labelled = table.columns.free(|it| !it.is(&[Role::Gene, Role::Count]) && !it.title.is_empty());
    let labelled = labelled.into_iter().filter(has_labels).collect_vec();
    table.choose(|columns| {
        let is_named = |column: &usize| columns.all[*column].is(&[Role::Label]);
        if !labelled.iter().any(is_named) {
            columns.at_most_one(Role::Label, &labelled)?;
        }
        if !labelled.is_empty() || columns.has(Role::Gene) {
            columns.find(Role::Label)?;
        }
        let set = if options.gene_set.is_some() || columns.all.len() > 1 { columns.find(Role::Set)? } else { None };
        let gene = columns.require_genes()?;
        let is_passed = [Role::Gene, Role::Identifier, Role::Key, Role::Count, Role::Remark];
        let others = columns.free(|it| !it.name.is(&is_passed) && it.values != Values::Missing);
        let label = match options.positive {
            Some(_) => Some(columns.exactly_one(Role::Label, &others)?),
            None if others.is_empty() || columns.settled(Role::Label).is_some() => {
                columns.settled(Role::Label).flatten()
            }
            None => return Err(columns.cannot_tell(Role::Label) + ". A GMT file needs the option gene_set"),
        };
        if options.gene_set.is_some() && set.is_none() {
            Err(columns.cannot_tell(Role::Set))
        } else {
            Ok((gene, label, set))
        }
    })
}

/// What one of the usual labels means.
fn class(text: &str, number: Option<f64>) -> Option<bool> {
    let word = if text.len() > 1 { text.to_lowercase().replace(['-', '_', ' '], "") } else { text.to_lowercase() };
    match number {
        Some(number) => [1.0, 0.0, -1.0].contains(&number).then_some(number == 1.0),
        None => HITS.contains(&&*word).then_some(true).or(NON_HITS.contains(&&*word).then_some(false)),
    }
}

/// Reads labels, of which only one value may mark the non-hits: beside 0, −1 could also mean unknown.
struct Classes<'a> {
    positive: Option<&'a str>,
    negative: Option<String>,
}

impl Classes<'_> {
    fn of(&mut self, text: &str, number: Option<f64>) -> Result<Option<bool>, Refusal> {
        if number.is_some_and(f64::is_nan) && self.positive != Some(text) {
            return Ok(None);
        }
        let is_hit = self.positive.map(|positive| positive == text).or(class(text, number)).ok_or_else(|| {
            format!("a label must be 1, 0 or NA, not \"{text}\"; or name the hits' label with the option positive")
        })?;
        let value = number.map(|number| number.to_string()).or(self.positive.map(|_| text.into())).filter(|_| !is_hit);
        match (self.negative.as_ref(), value) {
            (Some(earlier), Some(value)) if *earlier != value => {
                Err(format!("both {earlier} and {value} would mark non-hits; keep one, and write NA for unknown"))?
            }
            (_, value) => self.negative = value.or(self.negative.take()),
        }
        Ok(Some(is_hit))
    }
}

/// The names of the sets, as they come.
#[derive(Default)]
struct Sets(indexmap::IndexSet<String>);

impl Sets {
    fn is_wanted(&mut self, name: &str, wanted: Option<&str>) -> bool {
        let place = self.0.get_index_of(name).unwrap_or_else(|| self.0.insert_full(name.into()).0);
        wanted.map_or(place == 0, |wanted| wanted == name)
    }

    fn check(&self, wanted: Option<&str>) -> Result<(), String> {
        let offer = format!("it has {} sets, such as {}", self.0.len(), listed(self.0.iter().take(5), 5));
        match wanted {
            None if self.0.len() != 1 => Err(format!(
                "{offer}; choose one with the option gene_set, or give the file as gene_sets to rank for all"
            )),
            Some(name) if !self.0.contains(name) => Err(format!("it has no set named {name}; {offer}")),
            _ => Ok(()),
        }
    }
}
