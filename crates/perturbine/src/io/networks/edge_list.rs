//! Two columns of genes and an optional weight. GeneMANIA's files are of this kind.

use itertools::Itertools;
use perturbine_runtime::Job;

use crate::Error;
use crate::io::table::{Table, names_genes};
use crate::netprior::Network;

const ENDS: [[&str; 2]; 6] = [
    ["genea", "geneb"],
    ["gene1", "gene2"],
    ["protein1", "protein2"],
    ["node1", "node2"],
    ["source", "target"],
    ["from", "to"],
];
const WEIGHTS: [&str; 6] = ["weight", "combinedscore", "score", "confidence", "confidencescore", "correlation"];
/// With these, smaller means stronger.
const NOT_WEIGHTS: [&str; 7] = ["p", "pval", "pvalue", "padj", "fdr", "qvalue", "distance"];

pub(super) fn read(job: Job, table: &mut Table, name: String) -> Result<Network, Error> {
    if table.width() == 1 {
        return Err(table.error("a network needs two columns of genes, but this file has one"));
    }
    let named = |[a, b]: &[&str; 2]| Some([table.column(&[a])?, table.column(&[b])?]);
    let [a, b] = ENDS.iter().find_map(named).unwrap_or([0, 1]);
    let (weight, mut network) = (weight_column(table, [a, b])?, Network::new(name));
    if table.header().zip(weight).is_some_and(|(header, weight)| is_damaged_edge(header, weight)) {
        return Err(table.header_error("this is neither a header nor an edge whose weight is a number"));
    }
    table.for_each(job, |row| {
        let weight = weight.map_or(Ok(1.0), |column| row.number(column))?;
        Ok(network.add_edge(row.text(a), row.text(b), weight)?)
    })?;
    Ok(network)
}

/// The column with a weight's name, or else the only other column, unless a header shows that to be a remark.
fn weight_column(table: &Table, ends: [usize; 2]) -> Result<Option<usize>, Error> {
    let others = (0..table.width()).filter(|column| !ends.contains(column));
    let candidates =
        others.clone().filter(|&column| table.header().is_none() || table.has_numbers(column)).collect_vec();
    match (table.column(&WEIGHTS), &candidates[..]) {
        (Some(column), _) => Ok(Some(column)),
        (None, []) => Ok(None),
        (None, &[column]) if others.count() == 1 && table.column(&NOT_WEIGHTS).is_none() => Ok(Some(column)),
        _ => Err(table.header_error(
            "cannot tell which column is the weight, where larger means stronger; \
             head it weight, or keep only the two columns of genes",
        )),
    }
}

/// A first edge without a readable weight looks like a header, and must not be passed over as one.
fn is_damaged_edge(header: &[String], weight: usize) -> bool {
    let is_word = |name: &str| name.starts_with(char::is_alphabetic) && !name.contains(char::is_numeric);
    !header.iter().any(|name| names_genes(name)) && (header[0].is_empty() || !is_word(&header[weight]))
}
