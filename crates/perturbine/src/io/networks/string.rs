//! STRING's `protein.links` files, plain or with a score for each channel of evidence.

use compact_str::CompactString;
use foldhash::HashMap;
use perturbine_runtime::{BadOption, Job};

use crate::Error;
use crate::io::columns::Values;
use crate::io::table::{Refusal, Table, whole};
use crate::io::{ReadOptions, Source};
use crate::netprior::{self, Network, Omission};

const TOP_SCORE: u16 = 1000;

pub(super) struct Columns {
    ends: [usize; 2],
    combined: usize,
    /// Empty in a plain file.
    channels: Vec<(String, usize)>,
}

impl Columns {
    /// A file that was rescaled to fractions, or whose columns the user chooses, is an ordinary edge list.
    pub(super) fn find(table: &Table) -> Option<Self> {
        let (columns, options) = (&table.columns, table.options());
        let (ends, combined) =
            ([columns.plain("protein1")?, columns.plain("protein2")?], columns.plain("combinedscore")?);
        let is_chosen =
            [&options.from_column, &options.to_column, &options.weight_column].iter().any(|it| it.is_some());
        // Homology is no evidence of its own: STRING uses it to correct the other scores.
        let channels = columns.free(|it| it.is_data() && it.name.plain != "homology").into_iter();
        let channels = channels.filter(|at| *at != combined && !ends.contains(at));
        let channels = channels.map(|at| (columns.all[at].title.to_lowercase(), at)).collect();
        (columns.all[combined].values != Values::Real && !is_chosen).then_some(Self { ends, combined, channels })
    }
}

/// The least weight of an edge in a table from STRING's site or API, whose scores are fractions.
pub(super) fn least_weight(table: &Table, options: &ReadOptions) -> Result<f64, Error> {
    let is_export =
        ["node1stringid", "node1externalid", "stringida"].iter().any(|it| table.columns.plain(it).is_some());
    Ok(if is_export { f64::from(least_score(options)?) / f64::from(TOP_SCORE) } else { 0.0 })
}

fn least_score(options: &ReadOptions) -> Result<u16, netprior::Error> {
    BadOption::unless(options.min_score <= TOP_SCORE, "min_score", options.min_score, "from 0 to 1000")?;
    Ok(options.min_score)
}

/// An edge's weight is its score over 1000. Every protein of the file belongs to each network, with edges or without.
pub(super) fn read(
    job: Job,
    table: &mut Table,
    columns: Columns,
    name: &str,
    options: &ReadOptions,
) -> Result<Vec<Network>, Error> {
    let least = least_score(options)?;
    let mut networks = match &columns.channels[..] {
        [] => vec![(Network::new(name), columns.combined)],
        channels => channels.iter().map(|(channel, at)| (Network::new(format!("{name}.{channel}")), *at)).collect(),
    };
    table.columns.take("from", [columns.ends[0]]);
    table.columns.take("to", [columns.ends[1]]);
    table.columns.take("weight", networks.iter().map(|(_, column)| *column));
    let info = options.protein_info.as_ref().map(|path| table.source.reader.with(Default::default()).file(path));
    let preferred = info.map(|source| read_info(job, source)).transpose()?.unwrap_or_default();
    // Each protein joins all the networks at once, so it has one place in all.
    let mut places = HashMap::<CompactString, usize>::default();
    // The file is sorted by its first protein.
    let mut first = (String::new(), None);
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
            let name = preferred.get(identifier).map_or(row.name(column)?, String::as_str);
            let added = networks.iter_mut().try_fold(0, |_, (network, _)| network.add_gene(name));
            Ok::<_, Refusal>(added.inspect(|&place| _ = places.insert(identifier.into(), place))?)
        };
        let a = match first.1 {
            Some(a) if first.0 == row.text(columns.ends[0]) => a,
            _ => place(columns.ends[0]).inspect(|&a| first = (row.text(columns.ends[0]).into(), Some(a)))?,
        };
        let b = place(columns.ends[1])?;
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

fn read_info(job: Job, source: Source) -> Result<HashMap<String, String>, Error> {
    let (mut table, mut names) = (Table::open(source)?, HashMap::default());
    let (identifier, column) =
        (table.columns.plain("stringproteinid").unwrap_or(0), table.columns.plain("preferredname"));
    let column = column.ok_or_else(|| table.error("expected STRING's protein.info, with its column preferred_name"))?;
    table.columns.take("identifier", [identifier]);
    table.columns.take("gene", [column]);
    table.for_each(job, |row| {
        names.insert(row.text(identifier).into(), whole(row.text(column))?.into());
        Ok(())
    })?;
    Ok(names)
}
