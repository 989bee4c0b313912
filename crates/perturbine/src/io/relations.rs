//! Graphs of one's own, and prior knowledge.

use std::path::Path;

use super::table::Table;
use crate::nem::Belief;
use crate::{Error, Runtime};

/// Reads a graph's (upstream, downstream) pairs: two columns, or a 0/1 matrix whose rows are upstream of its columns.
/// [`Effects::graph`](crate::nem::Effects::graph) and [`Graph::from_names`](crate::graph::Graph::from_names) take them.
///
/// # Errors
/// If the file cannot be read.
pub fn read_relations(path: impl AsRef<Path>, runtime: &Runtime) -> Result<Vec<(String, String)>, Error> {
    let mut table = Table::open(path.as_ref())?;
    let is_matrix =
        |header: &&[String]| table.sample(0).next().is_some_and(|gene| header.iter().skip(1).any(|name| name == gene));
    if table.width() == 1 {
        return Err(table.error("a graph needs two columns of genes, but this file has one"));
    }
    let (matrix, [upper, lower]) = (table.header().filter(is_matrix).map(<[_]>::to_vec), ends(&table));
    let mut relations = Vec::<(String, String)>::new();
    runtime.run(|job| {
        table.for_each(job, |row| {
            let Some(header) = &matrix else {
                if row.text(upper).is_empty() || row.text(lower).is_empty() {
                    return Err("a gene has an empty name".into());
                }
                relations.push((row.text(upper).into(), row.text(lower).into()));
                return Ok(());
            };
            for (column, gene) in header.iter().enumerate().skip(1) {
                match row.number(column)? {
                    0.0 => {}
                    1.0 => relations.push((row.text(0).into(), gene.clone())),
                    value => return Err(format!("a graph's matrix holds only 0 and 1, not {value}").into()),
                }
            }
            Ok(())
        })
    })?;
    Ok(relations)
}

/// Reads the columns `upstream`, `downstream` and `prior`, which holds log odds, `required` or `forbidden`.
///
/// # Errors
/// If the file cannot be read.
pub fn read_prior(path: impl AsRef<Path>, runtime: &Runtime) -> Result<Vec<Belief>, Error> {
    let mut table = Table::open(path.as_ref())?;
    let ([upper, lower], value) = (ends(&table), table.column(&["prior", "logodds"]).unwrap_or(2));
    let mut beliefs = Vec::new();
    runtime.run(|job| {
        table.for_each(job, |row| {
            let number = || row.number(value).ok().filter(|odds| !odds.is_nan());
            let log_odds = Belief::log_odds_of(row.text(value)).or_else(number);
            let log_odds = log_odds.ok_or("a prior must be log odds, or the word required or forbidden")?;
            beliefs.push(Belief { upstream: row.text(upper).into(), downstream: row.text(lower).into(), log_odds });
            Ok(())
        })
    })?;
    Ok(beliefs)
}

fn ends(table: &Table) -> [usize; 2] {
    [table.column(&["upstream"]).unwrap_or(0), table.column(&["downstream"]).unwrap_or(1)]
}
