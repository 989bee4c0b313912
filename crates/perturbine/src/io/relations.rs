//! Graphs of one's own, and prior knowledge.

use super::Source;
use super::columns::Role;
use super::edges::{self, Edge};
use super::table::Table;
use crate::nem::Belief;
use crate::{Error, Runtime};
use perturbine_runtime::Launch;

/// Reads a graph's (upstream, downstream) pairs: two columns, SIF, or a matrix whose rows are upstream of its columns.
/// A gene that may have no edges is paired with itself. [`Effects::graph`](crate::nem::Effects::graph) and
/// [`Graph::from_names`](crate::graph::Graph::from_names) take them.
///
/// # Errors
/// If the table cannot be read or is ambiguous.
pub fn read_relations<'a>(source: impl Into<Source<'a>>, runtime: &Runtime) -> Result<Vec<(String, String)>, Error> {
    let (mut table, mut relations) = (Table::open(source.into())?, Vec::new());
    runtime.run(|job| {
        edges::for_each(job, &mut table, true, |edge| {
            let mut relate = |a: &str, b: &str| relations.push((a.into(), b.into()));
            match edge {
                Edge::Between(.., weight) if !weight.is_finite() => Err(format!("an edge has the weight {weight}"))?,
                Edge::Between(a, b, 0.0) => [a, b].into_iter().for_each(|gene| relate(gene, gene)),
                Edge::Between(a, b, _) => relate(a, b),
                Edge::Lone(gene) => relate(gene, gene),
            }
            Ok(())
        })
    })?;
    Ok(relations)
}

/// Reads the columns `upstream`, `downstream` and `prior`, which holds log odds, `required` or `forbidden`.
///
/// # Errors
/// If the table cannot be read or is ambiguous.
pub fn read_prior<'a>(source: impl Into<Source<'a>>, runtime: &Runtime) -> Result<Vec<Belief>, Error> {
    let (mut table, mut beliefs) = (Table::open(source.into())?, Vec::new());
    let is_rule = |&column: &usize| table.texts(column).into_iter().any(|text| Belief::log_odds_of(text).is_some());
    let rules: Vec<_> = (0..table.columns.all.len()).filter(is_rule).collect();
    let ([upper, lower], value) = table.choose(|columns| {
        columns.expect(&[Role::From, Role::To, Role::Prior])?;
        columns.find(Role::Prior)?;
        columns.at_most_one(Role::Prior, &rules)?;
        let ends = edges::ends(columns)?;
        Ok((ends, columns.exactly_one(Role::Prior, &columns.free(|it| it.is_data() && !it.name.is_known()))?))
    })?;
    runtime.run(|job| {
        table.for_each(job, |row| {
            let number = || row.parse(value).filter(|odds| !odds.is_nan());
            let log_odds = Belief::log_odds_of(row.text(value)).or_else(number);
            let log_odds = log_odds.ok_or("a prior must be log odds, or the word required or forbidden")?;
            beliefs.push(Belief { upstream: row.name(upper)?.into(), downstream: row.name(lower)?.into(), log_odds });
            Ok(())
        })
    })?;
    Ok(beliefs)
}
