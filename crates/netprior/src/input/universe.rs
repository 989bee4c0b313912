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
    /// The names to exclude that no network or phenotype has.
    pub(super) idle_exclusions: Vec<String>,
    places: HashMap<CompactString, usize>,
    excluded: HashSet<CompactString>,
    ignore_case: bool,
}

impl Universe {
    pub(super) fn new(inputs: &Inputs) -> Result<Self, Error> {
        let ignore_case = inputs.matching.ignore_case;
        let excluded: HashSet<CompactString> = inputs.exclude.iter().flat_map(|gene| keys(gene, ignore_case)).collect();
        let in_networks = inputs.networks.iter().flat_map(|network| network.genes()).map(|gene| (0, gene));
        let in_phenotypes = inputs.phenotypes.iter().map(|(gene, _)| (1, gene));

        // Where spellings differ, a network's wins, and then the first in the alphabet.
        let mut spellings: HashMap<CompactString, (u8, &str)> = HashMap::default();
        for spelling in in_networks.chain(in_phenotypes) {
            if spelling.0 == 1 && symbol(spelling.1).is_some_and(|it| spellings.contains_key(&key(it, ignore_case))) {
                continue;
            }
            let best = spellings.entry(key(spelling.1, ignore_case)).or_insert(spelling);
            if ignore_case {
                *best = spelling.min(*best);
            }
        }
        let idle =
            inputs.exclude.iter().filter(|gene| !keys(gene, ignore_case).any(|key| spellings.contains_key(&key)));
        let idle_exclusions = idle.cloned().collect();
        spellings.retain(|key, _| !keys(key, ignore_case).any(|key| excluded.contains(&key)));
        BadSize::unless_within("genes", spellings.len(), MAX_GENES)?;

        let mut sorted: Vec<_> = spellings.into_values().map(|(_, gene)| sort_key(gene)).collect();
        sorted.par_sort_unstable();
        let genes: Vec<String> = sorted.into_iter().map(|(_, gene)| gene.into()).collect();
        let places = genes.iter().enumerate().map(|(place, gene)| (key(gene, ignore_case), place)).collect();
        Ok(Self { genes, idle_exclusions, places, excluded, ignore_case })
    }

    pub(super) fn place(&self, gene: &str) -> Option<usize> {
        keys(gene, self.ignore_case).find_map(|key| self.places.get(&key).copied())
    }

    pub(super) fn excludes(&self, gene: &str) -> bool {
        keys(gene, self.ignore_case).any(|key| self.excluded.contains(&key))
    }
}

/// DepMap writes a gene as `LCK (3932)`, which matches `LCK` where nothing has the whole name.
fn keys(gene: &str, ignore_case: bool) -> impl Iterator<Item = CompactString> {
    [gene].into_iter().chain(symbol(gene)).map(move |name| key(name, ignore_case))
}

fn symbol(gene: &str) -> Option<&str> {
    let (symbol, number) = gene.strip_suffix(')')?.rsplit_once(" (")?;
    number.parse::<u64>().is_ok().then_some(symbol)
}

fn key(gene: &str, ignore_case: bool) -> CompactString {
    if ignore_case { gene.to_uppercase().into() } else { gene.into() }
}

/// Whole numbers come first and in numeric order, so whatever is named by its index keeps its place.
pub(super) fn sort_key(name: &str) -> (usize, CompactString) {
    (if name.bytes().all(|byte| byte.is_ascii_digit()) { name.len() } else { usize::MAX }, name.into())
}
