//! STRING's `protein.links` files, plain or with a score for each channel of evidence.

use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;
use perturbine_runtime::{BadOption, Job};

use crate::Error;
use crate::io::ReadOptions;
use crate::io::table::{Refusal, Table};
use crate::netprior::{self, MAX_GENES, Network, Omission};

const TOP_SCORE: u16 = 1000;

pub(super) struct Columns {
    ends: [usize; 2],
    combined: usize,
    /// Empty in a plain file.
    channels: Vec<(String, usize)>,
}

impl Columns {
    pub(super) fn find(table: &Table) -> Option<Self> {
        let (ends, combined) =
            ([table.column(&["protein1"])?, table.column(&["protein2"])?], table.column(&["combinedscore"])?);
        // A file that was rescaled to fractions is an ordinary edge list.
        let is_whole = table.sample(combined).all(|score| !score.contains(['.', ',']));
        let columns = table.header()?.iter().map(|name| name.to_lowercase()).zip(0..);
        let channels = columns.filter(|&(_, at)| at != combined && !ends.contains(&at) && table.has_numbers(at));
        is_whole.then(|| Self { ends, combined, channels: channels.collect() })
    }
}

/// An edge's weight is its score over 1000. Every protein of the file belongs to each network, with edges or without.
pub(super) fn read(
    job: Job,
    table: &mut Table,
    columns: Columns,
    name: &str,
    options: &ReadOptions,
) -> Result<Vec<Network>, Error> {
    let least = options.min_score;
    BadOption::unless(least <= TOP_SCORE, "min_score", least, "from 0 to 1000").map_err(netprior::Error::from)?;
    let mut networks = match &columns.channels[..] {
        [] => vec![(Network::new(name), columns.combined)],
        channels => channels.iter().map(|(channel, at)| (Network::new(format!("{name}.{channel}")), *at)).collect(),
    };
    let mut proteins = Proteins::default();
    if let Some(path) = &options.protein_info {
        proteins.preferred = read_info(job, path)?;
    }
    table.for_each(job, |row| {
        // STRING lists no score below 150, so a shorter one has lost its last digits.
        if row.is_unterminated() && row.text(columns.combined).len() < 3 {
            return Err("the file is cut short in the middle of this line".into());
        }
        let ends = [proteins.number(row.text(columns.ends[0]))?, proteins.number(row.text(columns.ends[1]))?];
        for (network, column) in &mut networks {
            match row.number(*column)? {
                score if !(0.0..=TOP_SCORE.into()).contains(&score) => {
                    return Err(format!("a STRING score lies from 0 to 1000, but this one is {score}").into());
                }
                score if score < least.into() => network.omit_edge(Omission::BelowMinScore),
                score => {
                    network.add_edge(&proteins.seen[ends[0]], &proteins.seen[ends[1]], score / f64::from(TOP_SCORE))?
                }
            }
        }
        Ok(())
    })?;
    if let Some(path) = options.protein_info.as_ref().filter(|_| proteins.are_all_unknown()) {
        let examples = proteins.seen.keys().take(3).join(", ");
        return Err(Error::file(path, None, format!("it names none of the proteins of {name}, such as {examples}")));
    }
    for (network, _) in &mut networks {
        proteins.seen.values().try_for_each(|gene| network.add_gene(gene))?;
    }
    Ok(networks.into_iter().map(|(network, _)| network).collect())
}

#[derive(Default)]
struct Proteins {
    preferred: HashMap<String, String>,
    /// Each identifier met, with its name: the preferred one, or else itself.
    seen: IndexMap<Box<str>, String, foldhash::fast::RandomState>,
}

impl Proteins {
    fn number(&mut self, identifier: &str) -> Result<usize, Refusal> {
        match self.seen.get_index_of(identifier) {
            Some(number) => Ok(number),
            None if self.seen.len() == MAX_GENES => {
                Err(netprior::Error::TooMany { what: "genes", limit: MAX_GENES }.into())
            }
            None => {
                let name = self.preferred.get(identifier).map_or(identifier, String::as_str);
                Ok(self.seen.insert_full(identifier.into(), name.into()).0)
            }
        }
    }

    fn are_all_unknown(&self) -> bool {
        !self.seen.is_empty() && !self.seen.keys().any(|identifier| self.preferred.contains_key(&**identifier))
    }
}

fn read_info(job: Job, path: &Path) -> Result<HashMap<String, String>, Error> {
    let (mut table, mut names) = (Table::open(path)?, HashMap::default());
    let (identifier, column) = (table.column(&["stringproteinid"]).unwrap_or(0), table.column(&["preferredname"]));
    let column = column.ok_or_else(|| table.error("expected STRING's protein.info, with its column preferred_name"))?;
    table.for_each(job, |row| {
        names.insert(row.text(identifier).into(), row.text(column).into());
        Ok(())
    })?;
    Ok(names)
}
