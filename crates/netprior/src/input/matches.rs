//! How well the inputs' names agree: the account's counts, and the guard against inputs that do not belong together.

use derive_setters::Setters;
use foldhash::{HashMap, HashSet};
use itertools::{Itertools, chain};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use unicase::UniCase;

use super::universe::Universe;
use super::{Inputs, SourceAccount};
use crate::Error;

const EXAMPLES: usize = 5;

/// How the inputs' gene names are matched.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Matching {
    /// Whether names match regardless of case. In flies they must not: `Dl` and `dl` are different genes.
    pub ignore_case: bool,
    /// The smallest share of the labels, and of the phenotypes, that must match the other inputs.
    pub min_match: f64,
}

impl Default for Matching {
    fn default() -> Self {
        Self { ignore_case: false, min_match: 0.5 }
    }
}

/// Where each input's genes lie in the universe.
pub(super) struct Matches<'a> {
    pub(super) networks: Vec<Source<'a>>,
    phenotypes: Source<'a>,
    pub(super) labels: Source<'a>,
    gene_sets: Source<'a>,
    universe: &'a Universe,
    /// For each gene of the universe, how many inputs have it.
    inputs_with: Vec<usize>,
    in_network: Vec<bool>,
}

pub(super) struct Source<'a> {
    name: &'a str,
    genes: Vec<&'a str>,
    pub(super) places: Vec<Option<usize>>,
    /// The places, each once.
    used: Vec<usize>,
    repeats: usize,
}

impl<'a> Matches<'a> {
    pub(super) fn new(inputs: &'a Inputs, universe: &'a Universe) -> Self {
        let source = |name, genes: Vec<&'a str>, repeats| {
            let places = genes.iter().map(|gene| universe.place(gene)).collect_vec();
            let used = places.iter().flatten().copied().sorted_unstable().dedup().collect();
            Source { name, genes, places, used, repeats }
        };
        let networks = inputs.networks.par_iter().map(|n| source(n.name(), n.genes().collect(), 0)).collect::<Vec<_>>();
        let phenotypes =
            source("phenotypes", inputs.phenotypes.iter().map(|row| row.0).collect(), inputs.phenotypes.repeats);
        let labels = source("labels", inputs.labels.iter().map(|label| label.0).collect(), inputs.labels.repeats);
        let members = inputs.gene_sets.iter().flat_map(|set| &set.genes);
        let gene_sets = source("gene sets", members.map(String::as_str).unique().collect(), 0);

        let mut inputs_with = vec![0; universe.genes.len()];
        networks.iter().flat_map(|source| &source.used).for_each(|&place| inputs_with[place] += 1);
        let in_network = inputs_with.iter().map(|&count| count > 0).collect();
        chain!(&phenotypes.used, &labels.used, &gene_sets.used).for_each(|&place| inputs_with[place] += 1);
        Self { networks, phenotypes, labels, gene_sets, universe, inputs_with, in_network }
    }

    /// Fails if the phenotypes or the labels mostly match nothing, or a network matches nothing at all.
    /// Otherwise returns hints on unmatched names.
    pub(super) fn check(&self, min_match: f64) -> Result<Vec<String>, Error> {
        let offered =
            self.universe.genes.iter().zip(&self.in_network).filter(|gene| *gene.1).map(|gene| gene.0.as_str());
        let refuse = |input, matched: usize, unmatched: Vec<&'a str>| Error::Mismatch {
            input,
            matched,
            genes: matched + unmatched.len(),
            hints: chain(hints(input, &unmatched, offered.clone()), string_hint(offered.clone()))
                .map(|hint| format!(" {hint}"))
                .collect(),
            unmatched: examples(unmatched),
            offered: examples(offered.clone()),
        };

        // A genome-wide screen may rightly meet a small network, so the smaller side sets the bar.
        let (inside, outside): (Vec<usize>, _) =
            self.phenotypes.used.iter().partition(|&&place| self.in_network[place]);
        if (inside.len() as f64) < min_match * self.phenotypes.used.len().min(offered.clone().count()) as f64 {
            let unmatched = outside.iter().map(|&place| self.universe.genes[place].as_str()).collect();
            return Err(refuse("phenotypes", inside.len(), unmatched));
        }
        for (input, source) in [("labels", &self.labels), ("gene sets", &self.gene_sets)] {
            let (found, lost) = (source.used.len(), self.unmatched(source));
            if (found as f64) < min_match * (found + lost.len()) as f64 {
                return Err(refuse(input, found, lost));
            }
        }
        let asked = [&self.labels, &self.phenotypes, &self.gene_sets].into_iter().find(|it| !it.used.is_empty());
        let is_stranded = |it: &&Source| !it.used.is_empty() && it.used.iter().all(|&at| self.inputs_with[at] == 1);
        if let Some((network, asked)) = self.networks.iter().find(is_stranded).zip(asked).filter(|_| min_match > 0.0) {
            let others = asked.used.iter().map(|&place| self.universe.genes[place].as_str());
            let hints =
                chain(hints(network.name, &network.genes, others.clone()), string_hint(network.genes.iter().copied()));
            return Err(Error::StrandedNetwork {
                network: network.name.into(),
                genes: examples(&network.genes),
                input: asked.name.into(),
                others: examples(others),
                hints: hints.map(|hint| format!(" {hint}")).collect(),
            });
        }
        let everyone = self.universe.genes.iter().map(String::as_str);
        let mistakes = self.sources().flat_map(|source| hints(source.name, &self.unmatched(source), everyone.clone()));
        let idle = self.idle_exclusions();
        let idle = (!idle.is_empty()).then(|| format!("To be excluded, but in no input: {}.", examples(idle)));
        Ok(mistakes.chain(idle).collect())
    }

    /// The genes of the screen that only the phenotypes have.
    pub(super) fn in_no_network(&self) -> Vec<String> {
        self.in_network.iter().positions(|&inside| !inside).map(|place| self.universe.genes[place].clone()).collect()
    }

    /// The names to exclude that no input has.
    pub(super) fn idle_exclusions(&self) -> Vec<String> {
        let labelled: HashSet<&str> = self.labels.genes.iter().copied().collect();
        self.universe.idle_exclusions.iter().filter(|gene| !labelled.contains(gene.as_str())).cloned().collect()
    }

    /// The genes of `source` that no other input has.
    pub(super) fn unmatched(&self, source: &Source<'a>) -> Vec<&'a str> {
        let is_alone = |gene, place: Option<usize>| match place {
            Some(place) => self.inputs_with[place] == 1,
            None => !self.universe.excludes(gene),
        };
        source
            .genes
            .iter()
            .zip(&source.places)
            .filter(|(gene, place)| is_alone(gene, **place))
            .map(|pair| *pair.0)
            .collect()
    }

    pub(super) fn accounts(&self) -> Vec<SourceAccount> {
        let account = |source: &Source| {
            let placed = source.places.iter().flatten().count();
            let absent = source.genes.iter().zip(&source.places).filter(|(_, place)| place.is_none());
            let excluded = absent.filter(|(gene, _)| self.universe.excludes(gene)).count();
            SourceAccount {
                source: source.name.into(),
                used: source.used.len(),
                matched: source.used.iter().filter(|&&place| self.inputs_with[place] > 1).count(),
                merged: source.repeats + placed - source.used.len(),
                excluded,
                left_out: source.genes.len() - placed - excluded,
                edges: None,
            }
        };
        self.sources().map(account).collect()
    }

    fn sources(&self) -> impl Iterator<Item = &Source<'a>> {
        let others = [&self.phenotypes, &self.labels, &self.gene_sets];
        self.networks.iter().chain(others.into_iter().filter(|source| !source.genes.is_empty()))
    }
}

/// A few of `names`, for a message.
pub(super) fn examples<S: AsRef<str> + Ord>(names: impl IntoIterator<Item = S>) -> String {
    let sorted = names.into_iter().sorted().collect_vec();
    let shown = sorted.iter().step_by((sorted.len() / EXAMPLES).max(1)).take(EXAMPLES).map(AsRef::as_ref).join(", ");
    if sorted.len() > EXAMPLES { format!("{shown} and {} more", sorted.len() - EXAMPLES) } else { shown }
}

/// Points out the `unmatched` names of a source that differ only in case from one `offered`, or look like dates.
fn hints<'a>(source: &str, unmatched: &[&'a str], offered: impl Iterator<Item = &'a str>) -> Vec<String> {
    if unmatched.is_empty() {
        return Vec::new();
    }
    let folded: HashMap<UniCase<&str>, &str> =
        unmatched.iter().sorted().map(|&gene| (UniCase::new(gene), gene)).collect();
    let near =
        |other| Some(format!("{} (as {other})", folded.get(&UniCase::new(other)).filter(|&&gene| gene != other)?));
    let (cased, dates) = (offered.filter_map(near).collect_vec(), unmatched.iter().filter(|gene| is_date(gene)));

    let mut hints = Vec::new();
    if !cased.is_empty() {
        let names = examples(cased);
        hints.push(format!(
            "Unmatched in {source}, but found in another case: {names}. The option ignore_case matches them."
        ));
    }
    if dates.clone().next().is_some() {
        hints.push(format!("Unmatched in {source}, and perhaps turned into dates by Excel: {}.", examples(dates)));
    }
    hints
}

/// Whether a name reads like `2-Sep`, `Sep-02` or `2-Sep-21`.
fn is_date(name: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_month = |part: &str| MONTHS.iter().any(|month| month.eq_ignore_ascii_case(part));
    let parts = name.split('-');
    name.contains('-') && parts.clone().any(is_month) && parts.filter(|part| part.parse::<u16>().is_err()).count() == 1
}

/// What to do if the names read like `9606.ENSP00000000233`.
fn string_hint<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let is_protein =
        |(taxon, protein): (&str, &str)| taxon.parse::<u32>().is_ok() && protein.starts_with(char::is_alphabetic);
    names
        .filter_map(|name| name.split_once('.'))
        .any(is_protein)
        .then(|| "The option protein_info gives STRING's proteins their names.".into())
}
