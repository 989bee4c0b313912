//! The genes of a screen in one fixed order, and how other names are matched to them.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use perturbine_runtime::BadSize;
use rayon::prelude::*;

use super::{Inputs, MAX_GENES};
use crate::Error;

/// Every gene of any network or of the phenotypes, sorted so that no input's order can reach a result.
pub(super) struct Universe {
    pub(super) genes: Vec<String>,
    places: HashMap<CompactString, usize>,
    excluded: HashSet<CompactString>,
    ignore_case: bool,
}

impl Universe {
    pub(super) fn new(inputs: &Inputs) -> Result<Self, Error> {
        let ignore_case = inputs.matching.ignore_case;
        let excluded: HashSet<CompactString> = inputs.exclude.iter().map(|gene| key(gene, ignore_case)).collect();
        let in_networks = inputs.networks.iter().flat_map(|network| network.genes()).map(|gene| (0, gene));
        let in_phenotypes = inputs.phenotypes.iter().map(|(gene, _)| (1, gene));

        // Where spellings differ, a network's wins, and then the first in the alphabet.
        let mut spellings: HashMap<CompactString, (u8, &str)> = HashMap::default();
        for spelling in in_networks.chain(in_phenotypes) {
            let best = spellings.entry(key(spelling.1, ignore_case)).or_insert(spelling);
            if ignore_case {
                *best = spelling.min(*best);
            }
        }
        spellings.retain(|key, _| !excluded.contains(key));
        BadSize::unless_within("genes", spellings.len(), MAX_GENES)?;

        let mut sorted: Vec<_> = spellings.into_values().map(|(_, gene)| sort_key(gene)).collect();
        sorted.par_sort_unstable();
        let genes: Vec<String> = sorted.into_iter().map(|(_, gene)| gene.into()).collect();
        let places = genes.iter().enumerate().map(|(place, gene)| (key(gene, ignore_case), place)).collect();
        Ok(Self { genes, places, excluded, ignore_case })
    }

    pub(super) fn place(&self, gene: &str) -> Option<usize> {
        self.places.get(&key(gene, self.ignore_case)).copied()
    }

    pub(super) fn excludes(&self, gene: &str) -> bool {
        self.excluded.contains(&key(gene, self.ignore_case))
    }
}

fn key(gene: &str, ignore_case: bool) -> CompactString {
    if ignore_case { gene.to_uppercase().into() } else { gene.into() }
}

/// Whole numbers come first and in numeric order, so genes that are named by their index keep their order.
fn sort_key(name: &str) -> (usize, CompactString) {
    (if name.bytes().all(|byte| byte.is_ascii_digit()) { name.len() } else { usize::MAX }, name.into())
}
