//! BioGRID's tab3, and the tab2 before it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use perturbine_runtime::Job;

use crate::Error;
use crate::io::ReadOptions;
use crate::io::table::{Table, whole};
use crate::netprior::{Network, Omission};

const KINDS: [&str; 2] = ["physical", "genetic"];

pub(super) struct Columns {
    symbols: [usize; 2],
    systematic: [usize; 2],
    taxa: [usize; 2],
    kind: usize,
}

impl Columns {
    pub(super) fn find(table: &Table) -> Option<Self> {
        let pair = |stem: &str| {
            let [a, b] = ["a", "b"].map(|end| table.columns.plain(&format!("{stem}interactor{end}")));
            Some([a?, b?])
        };
        let symbols = pair("officialsymbol")?;
        Some(Self {
            symbols,
            systematic: pair("systematicname").unwrap_or(symbols),
            taxa: pair("organismid").or(pair("organism"))?,
            kind: table.columns.plain("experimentalsystemtype")?,
        })
    }
}

/// The physical and the genetic network, if the file has rows of that kind. Every edge has weight 1.
pub(super) fn read(
    job: Job,
    table: &mut Table,
    columns: Columns,
    name: &str,
    options: &ReadOptions,
) -> Result<Vec<Network>, Error> {
    let Columns { symbols, systematic, .. } = columns;
    let choices = if options.systematic_names { [systematic, symbols] } else { [symbols, systematic] };
    table.columns.take("gene", choices.concat());
    table.columns.take("taxon", columns.taxa);
    table.columns.take("kind", [columns.kind]);
    let (mut networks, mut taxa) = ([None, None], BTreeMap::<u32, usize>::new());
    table.for_each(job, |row| {
        let kind = KINDS.iter().position(|kind| kind.eq_ignore_ascii_case(row.text(columns.kind)));
        let kind = kind.ok_or("the experimental system's type must be physical or genetic")?;
        let network = networks[kind].get_or_insert_with(|| Network::new(format!("{name}.{}", KINDS[kind])));
        let mut is_wanted = true;
        for column in columns.taxa {
            let taxon = row.text(column).parse().map_err(|_| "an organism must be given by its NCBI taxon number")?;
            *taxa.entry(taxon).or_default() += 1;
            is_wanted &= options.taxon.is_none_or(|wanted| wanted == taxon);
        }
        let gene = |end: usize| choices.iter().map(|pair| row.text(pair[end])).find(|name| !matches!(*name, "" | "-"));
        match (gene(0), gene(1)) {
            _ if !is_wanted => network.omit_edge(Omission::OtherTaxon),
            (Some(a), Some(b)) => network.add_edge(whole(a)?, whole(b)?, 1.0)?,
            _ => network.omit_edge(Omission::Unnamed),
        }
        Ok(())
    })?;
    let commonest = taxa.iter().sorted_by_key(|&(_, count)| Reverse(count)).take(8).map(|(taxon, _)| taxon).join(", ");
    match options.taxon {
        _ if taxa.is_empty() => Ok(vec![Network::new(name)]),
        None if taxa.len() > 1 => Err(table.error(format!(
            "it has {} taxa; choose one with the option taxon. The commonest: {commonest}",
            taxa.len()
        ))),
        Some(taxon) if !taxa.contains_key(&taxon) => {
            Err(table.error(format!("it has no gene of the taxon {taxon}. The commonest: {commonest}")))
        }
        _ => Ok(networks.into_iter().flatten().collect()),
    }
}
