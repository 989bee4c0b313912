//! A screen's networks, made ready for any number of fits.

mod channel;

use itertools::Itertools;
use perturbine_linalg::{Adjacency, Union};
use perturbine_runtime::Job;
use rayon::prelude::*;

pub(crate) use self::channel::{Channel, Local};
use crate::Error;
use crate::fit::{Link, Source};

const NEIGHBOURS_SHOWN: usize = 3;

pub(crate) struct Networks {
    /// Those that have edges, with their places in the screen.
    channels: Vec<(usize, Channel)>,
    /// Their sum, unless there are no edges.
    combined: Option<Channel>,
    /// ln(1 + degree) in all networks together, standardised.
    pub(crate) log_degrees: Vec<f32>,
    pub(crate) count: usize,
}

impl Networks {
    pub(crate) fn new(networks: &[Adjacency], genes: usize) -> Self {
        let live = networks.iter().enumerate().filter(|(_, network)| network.edge_count() > 0).collect_vec();
        let each = || live.par_iter().map(|&(place, network)| (place, Channel::of(network))).collect();
        let graphs = live.iter().map(|&(_, network)| network).collect_vec();
        let combine = || Channel::combined(&graphs, Union::new(&graphs, &(0..genes).collect_vec()));
        let (combined, channels): (_, Vec<_>) = rayon::join(|| (!graphs.is_empty()).then(combine), each);
        let degree = |gene| channels.iter().map(|(_, channel)| f64::from(channel.degree(gene))).sum::<f64>();
        let logs = (0..genes).map(|gene| degree(gene).ln_1p()).collect_vec();
        let centre = logs.iter().sum::<f64>() / genes as f64;
        let spread = (logs.iter().map(|log| (log - centre).powi(2)).sum::<f64>() / genes as f64).sqrt().max(1e-3);
        let log_degrees = logs.iter().map(|log| ((log - centre) / spread) as f32).collect();
        Self { channels, log_degrees, count: networks.len(), combined }
    }

    /// Each network that has edges, and then their sum.
    pub(crate) fn all(&self) -> impl Iterator<Item = (Source, &Channel)> {
        self.single().chain(self.combined.iter().map(|channel| (Source::Combined, channel)))
    }

    /// The same without the sum.
    pub(crate) fn single(&self) -> impl Iterator<Item = (Source, &Channel)> {
        self.channels.iter().map(|(place, channel)| (Source::Network(*place), channel))
    }

    /// For each gene, the `seeds` with the strongest links to it, where each network counts by its weight.
    pub(crate) fn neighbours(&self, seeds: impl IntoIterator<Item = usize>, weights: &[f64]) -> Vec<Vec<Link>> {
        let mut links = vec![Vec::new(); self.log_degrees.len()];
        for seed in seeds {
            for &(network, ref channel) in &self.channels {
                // A network of no weight still names neighbours where no other does.
                let weight = weights[network].max(1e-6) as f32;
                channel.links(seed).for_each(|(gene, s)| links[gene].push((Link { gene: seed, network }, weight * s)));
            }
        }
        let of_seed = |links: &[(Link, f32)]| {
            let best = links.iter().fold(links[0], |best, &link| if link.1 > best.1 { link } else { best });
            (best.0, links.iter().map(|link| link.1).sum::<f32>())
        };
        let strongest = |links: Vec<(Link, f32)>| {
            let by_seed = links.chunk_by(|a, b| a.0.gene == b.0.gene).map(of_seed);
            by_seed.sorted_by(|a, b| b.1.total_cmp(&a.1)).take(NEIGHBOURS_SHOWN).map(|(link, _)| link).collect()
        };
        links.into_par_iter().map(strongest).collect()
    }
}

/// Computes something of each of `channels`, several at a time.
pub(crate) fn each<'a, T: Send>(
    job: Job,
    channels: impl Iterator<Item = (Source, &'a Channel)>,
    compute: impl Fn(Source, &Channel) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let checked = |(source, channel)| Ok(job.check().map(|()| compute(source, channel))?);
    channels.collect_vec().into_par_iter().with_max_len(1).map(checked).collect()
}
