//! STRING's `protein.links` files, plain or with a score for each channel of evidence.

use std::path::Path;

use compact_str::CompactString;
use foldhash::HashMap;
use perturbine_runtime::{BadOption, Job};

use crate::Error;
use crate::io::ReadOptions;
use crate::io::table::Table;
use crate::netprior::{self, Network, Omission};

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
    let preferred = options.protein_info.as_ref().map(|path| read_info(job, path)).transpose()?.unwrap_or_default();
    // Each protein joins all the networks at once, so it has one place in all.
    let mut places = HashMap::<CompactString, usize>::default();
    table.for_each(job, |row| {
        // STRING lists no score below 150, so a shorter one has lost its last digits.
        if row.is_unterminated() && row.text(columns.combined).len() < 3 {
            return Err("the file is cut short in the middle of this line".into());
        }
        let mut place = |column: usize| {
            let identifier = row.text(column);
            if let Some(&place) = places.get(identifier) {
                return Ok(place);
            }
            let name = preferred.get(identifier).map_or(identifier, String::as_str);
            let added = networks.iter_mut().try_fold(0, |_, (network, _)| network.add_gene(name));
            added.inspect(|&place| _ = places.insert(identifier.into(), place))
        };
        let (a, b) = (place(columns.ends[0])?, place(columns.ends[1])?);
        for (network, column) in &mut networks {
            match row.number(*column)? {
                score if !(0.0..=TOP_SCORE.into()).contains(&score) => {
                    return Err(format!("a STRING score lies from 0 to 1000, but this one is {score}").into());
                }
                score if score < least.into() => network.omit_edge(Omission::BelowMinScore),
                score => network.link(a, b, score / f64::from(TOP_SCORE))?,
            }
        }
        Ok(())
    })?;
    let are_all_unknown = !places.keys().any(|identifier| preferred.contains_key(identifier.as_str()));
    match options.protein_info.as_ref().zip(places.keys().min()) {
        Some((path, example)) if are_all_unknown => {
            Err(Error::file(path, None, format!("it names none of the proteins of {name}, such as {example}")))
        }
        _ => Ok(networks.into_iter().map(|(network, _)| network).collect()),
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
