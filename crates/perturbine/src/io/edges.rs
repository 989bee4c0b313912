//! The edges of a network or a graph: a list, a matrix, or Cytoscape's SIF.

use itertools::Itertools;
use perturbine_runtime::Job;

use super::columns::{Column, Columns, Role, Values};
use super::table::{Refusal, Table, whole};
use crate::Error;

/// Kinds of interaction by which SIF is known under another extension.
const SIF_KINDS: [&str; 11] = [
    "pp",
    "pd",
    "gl",
    "pr",
    "interacts",
    "interacts-with",
    "interacts_with",
    "interacts with",
    "binds",
    "activates",
    "inhibits",
];

pub(super) enum Edge<'a> {
    Between(&'a str, &'a str, f64),
    /// A gene that may have no edges.
    Lone(&'a str),
}

/// A graph's edges are `directed`, and have weights only to say which are absent.
pub(super) fn for_each(
    job: Job,
    table: &mut Table,
    directed: bool,
    mut visit: impl FnMut(Edge) -> Result<(), Refusal> + Send,
) -> Result<(), Error> {
    if is_sif(table) {
        return sif(job, table, visit);
    }
    table.choose(|columns| columns.expect(&[Role::From, Role::To, Role::Weight]))?;
    if let Some((names, columns)) = matrix_columns(table) {
        return matrix(job, table, names, &columns, visit);
    }
    // Cytoscape's table of edges has both genes in one name.
    let is_joined = |&column: &usize| table.texts(column).iter().all(|name| split_name(name).is_some());
    let joined = table.columns.plain("sharedname").or(table.columns.plain("name")).filter(is_joined);
    let [a, b] = match joined.filter(|_| table.columns.settled(Role::From).is_none()) {
        Some(column) => {
            table.columns.take("edge", [column]);
            [column; 2]
        }
        None => table.choose(ends)?,
    };
    let is_unnamed = table.header().is_none();
    let weight = table.choose(|columns| weight(columns, !directed || is_unnamed))?;
    if weight.is_some_and(|weight| is_damaged_edge(table, weight)) {
        return Err(table
            .error("the first row is neither a header nor an edge whose weight is a number; set the option header"));
    }
    table.for_each(job, |row| {
        let (a, b) = match a == b {
            true => split_name(row.name(a)?).ok_or("an edge's name must read A (interaction) B")?,
            false => (row.name(a)?, row.name(b)?),
        };
        visit(Edge::Between(a, b, weight.map_or(Ok(1.0), |column| row.number(column))?))
    })
}

/// The two columns of genes, the upstream one first.
pub(super) fn ends(columns: &mut Columns) -> Result<[usize; 2], String> {
    let free = columns.free(|column| column.values != Values::Real);
    let rank = |(&a, &b): (&usize, &usize)| {
        let (first, second) = (&columns.all[a], &columns.all[b]);
        Some(((!first.values.has_text(), first.name.pairs_with(&second.name)?), [a, b]))
    };
    let named = free.iter().take(MOST_NAMED).cartesian_product(free.iter().take(MOST_NAMED)).filter_map(rank).min();
    if let (Some((_, [a, b])), None, None) = (named, columns.settled(Role::From), columns.settled(Role::To)) {
        columns.settle(Role::From, Some(a));
        columns.settle(Role::To, Some(b));
    }
    let found = [columns.find(Role::From)?, columns.find(Role::To)?];
    // Text can only be genes. Numbers can be if no text is there, and then come before a weight.
    let could_be_genes = |it: &Column| {
        !it.name.is_known() || it.is(&[Role::Gene, Role::Identifier, Role::Perturbation]) || it.title.len() == 1
    };
    let mut candidates = columns.free(|it| it.values.has_text() && (could_be_genes(it) || it.is(&[Role::Key])));
    let wanted = found.iter().filter(|end| end.is_none()).count();
    if candidates.len() < wanted {
        // Beside text, 0 and 1 are weights.
        let excluded = if candidates.is_empty() { Values::Real } else { Values::Flags };
        candidates = columns.free(|it| ![Values::Real, excluded].contains(&it.values) && could_be_genes(it));
        candidates.truncate(wanted);
    }
    if wanted > 0 && candidates.len() != wanted {
        return Err(columns.cannot_tell(Role::From));
    }
    let from = columns.exactly_one(Role::From, &candidates[..candidates.len().min(1)])?;
    Ok([from, columns.exactly_one(Role::To, &candidates[candidates.len().saturating_sub(1)..])?])
}

/// The ends of an edge are looked for among this many columns.
const MOST_NAMED: usize = 100;

/// The column with a weight's name or, if it `may_be_unnamed`, the only other measurement.
fn weight(columns: &mut Columns, may_be_unnamed: bool) -> Result<Option<usize>, String> {
    use Role::*;
    columns.find(Weight)?;
    let is_number =
        |it: &Column| it.is_data() && it.values != Values::Missing && !it.name.is(&[Key, Count, Category, Remark]);
    let candidates = columns.free(|it| may_be_unnamed && is_number(it));
    // With these, smaller means stronger.
    let is_inverse = |&column: &usize| columns.all[column].is(&[PValue, AdjustedPValue, Statistic, StandardError]);
    if columns.settled(Weight).is_none() && candidates.iter().any(is_inverse) {
        return Err(columns.cannot_tell(Weight));
    }
    columns.at_most_one(Weight, &candidates)
}

/// A first edge without a readable weight looks like a header, and must not be passed over as one.
fn is_damaged_edge(table: &Table, weight: usize) -> bool {
    let (columns, title) = (&table.columns.all, &table.columns.all[weight].title);
    let is_word = title.starts_with(char::is_alphabetic) && !title.contains(char::is_numeric);
    let is_named =
        table.source.frame.is_some() || table.options().header.is_some() || table.options().weight_column.is_some();
    let has_pair = columns.iter().take(3).permutations(2).any(|pair| pair[0].name.pairs_with(&pair[1].name).is_some());
    table.header().is_some()
        && !(is_named || has_pair || columns.iter().any(|it| it.name.is_heading()))
        && (!is_word || columns.len() == 3 && columns[0].title.is_empty())
}

fn split_name(name: &str) -> Option<(&str, &str)> {
    let (a, rest) = name.split_once(" (")?;
    Some((a, rest.split_once(") ")?.1))
}

/// If the columns are named as the rows are: the column of the rows' names, if any, and the others.
fn matrix_columns(table: &Table) -> Option<(Option<usize>, Vec<usize>)> {
    let (header, all) = (table.header()?, &table.columns.all);
    let is_named =
        table.texts(0).iter().any(|&gene| !gene.is_empty() && header.iter().skip(1).any(|name| name == gene));
    let is_bare = all.len() > 2 && all.iter().all(|it| it.values == Values::Flags && !it.name.is_heading());
    let are_numbers = all.len() > 1 && all[1..].iter().all(|it| !it.values.has_text());
    (are_numbers && (is_named || is_bare) && table.columns.settled(Role::From).is_none())
        .then(|| (is_named.then_some(0), (usize::from(is_named)..all.len()).collect()))
}

/// Rows are upstream of columns. Rows without names come in the columns' order.
fn matrix(
    job: Job,
    table: &mut Table,
    names: Option<usize>,
    columns: &[usize],
    mut visit: impl FnMut(Edge) -> Result<(), Refusal> + Send,
) -> Result<(), Error> {
    table.columns.take("from", names);
    table.columns.take("to", columns.iter().copied());
    let (genes, mut rows) = (table.columns.titles(columns), Vec::new());
    table.for_each(job, |row| {
        let unnamed = || whole(genes.get(rows.len()).ok_or(NOT_SQUARE)?);
        let from = names.map_or_else(unnamed, |column| row.name(column))?;
        rows.push(from.to_owned());
        columns.iter().zip(&genes).try_for_each(|(&column, to)| match row.number(column)? {
            0.0 => Ok(()),
            weight => visit(Edge::Between(from, whole(to)?, weight)),
        })
    })?;
    if names.is_none() && rows.len() != genes.len() {
        return Err(table.error(NOT_SQUARE));
    }
    rows.iter().chain(&genes).try_for_each(|gene| visit(Edge::Lone(whole(gene)?))).map_err(|cause| table.error(cause))
}

const NOT_SQUARE: &str = "a matrix without row names needs one row for each column";

/// Pathway Commons' extended SIF has a header, and is a table.
fn is_sif(table: &Table) -> bool {
    let has_header = table.header().is_some() && table.columns.all.get(1).is_some_and(|it| it.is(&[Role::Category]));
    let has_kinds = table.header().is_none()
        && table.columns.all.len() > 2
        && table.texts(1).iter().all(|kind| kind.is_empty() || SIF_KINDS.contains(kind));
    let is_named = table.source.name_and_extensions().1.contains(&"sif");
    (has_kinds || is_named && !has_header) && table.options().from_column.is_none()
}

/// Each line has a gene, a kind of interaction and any number of partners. All kinds count alike.
fn sif(job: Job, table: &mut Table, mut visit: impl FnMut(Edge) -> Result<(), Refusal> + Send) -> Result<(), Error> {
    table.make_ragged("SIF", table.texts(1).iter().any(|kind| SIF_KINDS.contains(kind)));
    table.for_each(job, |row| match row.len() {
        1 if !row.text(0).contains('\t') => visit(Edge::Lone(row.name(0)?)),
        1 | 2 => Err("a line of SIF has a gene alone, or a gene, a kind of interaction and its partners".into()),
        _ => row.members().try_for_each(|partner| visit(Edge::Between(row.name(0)?, partner?, 1.0))),
    })
}
