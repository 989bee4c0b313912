//! From the models' fits to named lists.

use itertools::Itertools;

use super::result::{FixedEffect, HitList, NetworkWeight, Phenotype, Ranking, ScoredGene};
use crate::crossfit::MIN_CLASS;
use crate::fit::Fit;
use crate::hits::Hits;
use crate::{Account, Method, Options, Screen};

/// With fewer known hits than this, a note says that the priors weigh heavily.
const FEW_HITS: usize = 10;
/// A network with one of these names gets a suffix, so that no two parts share a name.
const OTHER_PARTS: [&str; 3] = ["combined", "phenotypes", "degree"];

/// Without a fit of the `resemblance` to known hits, that of the `hits` is the ranking.
pub(super) fn ranking(screen: &Screen, options: &Options, resemblance: Option<Fit>, hits: Option<Hits>) -> Ranking {
    let (of_hits, neither) = (hits.as_ref().map(|hits| &hits.fit), Fit { converged: true, ..Fit::default() });
    let fit = resemblance.as_ref().or(of_hits).unwrap_or(&neither);
    let lists = Lists { screen, hit_probabilities: of_hits.and_then(|fit| fit.probabilities.as_deref()) };
    let probabilities = resemblance.as_ref().and_then(|fit| fit.probabilities.as_deref());
    let has_known = resemblance.is_some() && options.method == Method::Crossfit;

    let suffix = |name: &str| if OTHER_PARTS.contains(&name) { "_network" } else { "" };
    let parts =
        screen.network_names.iter().map(|name| name.clone() + suffix(name)).chain(OTHER_PARTS.map(String::from));
    let total = fit.weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let weigh =
        |(network, &weight): (&String, _)| NetworkWeight { network: network.clone(), weight, share: weight / total };
    let effect = |(phenotype, &effect): (&String, _)| FixedEffect { phenotype: phenotype.clone(), effect };
    let phenotype = |(column, name): (usize, &String)| Phenotype {
        name: name.clone(),
        values: screen.phenotypes.col(column).iter().map(|&value| present(value)).collect(),
    };
    let hit_list = |&Hits { ref fit, direction, has_signal }| HitList {
        genes: lists.of(fit, None, |gene| !fit.scores[gene].is_nan()),
        direction,
        has_signal,
    };
    Ranking {
        genes: lists.of(fit, probabilities, |gene| screen.labels[gene].is_none()),
        known: lists.of(fit, probabilities, |gene| has_known && screen.labels[gene].is_some()),
        hits: hits.as_ref().map(hit_list),
        sets: Vec::new(),
        learnt: fit.learnt,
        parts: parts.take(fit.parts.len()).collect(),
        baseline: fit.baseline,
        weights: screen.network_names.iter().zip(&fit.weights).map(weigh).collect(),
        fixed_effects: screen.phenotype_names.iter().zip(&fit.fixed_effects).map(effect).collect(),
        names: screen.genes.clone(),
        phenotypes: screen.phenotype_names.iter().enumerate().map(phenotype).collect(),
        trace: fit.trace.clone(),
        converged: fit.converged,
        notes: notes(screen, fit, hits.as_ref()),
        options: options.clone(),
        account: screen.account().clone(),
    }
}

/// The places of `scores` from the highest down, with NaN last.
pub(super) fn best_first(scores: &[f64]) -> impl Iterator<Item = usize> {
    let keyed = scores.iter().map(|score| score.max(f64::NEG_INFINITY)).enumerate();
    keyed.sorted_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))).map(|(gene, _)| gene)
}

fn present(value: f64) -> Option<f64> {
    Some(value).filter(|value| !value.is_nan())
}

struct Lists<'a> {
    screen: &'a Screen,
    hit_probabilities: Option<&'a [f64]>,
}

impl Lists<'_> {
    fn of(&self, fit: &Fit, probabilities: Option<&[f64]>, is_listed: impl Fn(usize) -> bool) -> Vec<ScoredGene> {
        let (mut measured, mut expected_hits) = (0.0, 0.0);
        let scored = |index: usize| {
            let hit_probability = self.hit_probabilities.and_then(|all| present(all[index]));
            measured += f64::from(hit_probability.is_some());
            expected_hits += hit_probability.unwrap_or(0.0);
            let links = fit.neighbours.get(index).into_iter().flatten();
            ScoredGene {
                gene: self.screen.genes[index].clone(),
                index,
                label: self.screen.labels[index],
                score: fit.scores[index],
                probability: probabilities.map(|all| all[index]),
                hit_probability,
                expected_hits,
                false_discovery_rate: hit_probability.map(|_| 1.0 - expected_hits / measured),
                parts: fit.parts.iter().map(|part| part[index]).collect(),
                neighbours: links.clone().map(|link| self.screen.genes[link.gene].clone()).collect(),
                neighbour_networks: links.map(|link| link.network).collect(),
            }
        };
        best_first(&fit.scores).filter(|&gene| is_listed(gene)).map(scored).collect()
    }
}

fn notes(screen: &Screen, fit: &Fit, hits: Option<&Hits>) -> Vec<String> {
    let Account { positives, negatives, .. } = *screen.account();
    let mut notes = Vec::new();
    if !fit.converged {
        notes.push("The fit did not converge; its last round is reported.".into());
    }
    if fit.learnt.is_some() && positives < FEW_HITS {
        notes.push(format!("With only {positives} known hits, the weights owe much to their priors."));
    }
    if fit.learnt == Some(false) {
        notes.push(format!(
            "Nothing was learnt from the known genes: held out, they are told apart no better than by chance. Do not rely on the order by score{}.",
            if fit.probabilities.is_some() { "; every probability is the base rate" } else { "" }
        ));
    }
    if fit.learnt.is_some() && (1..MIN_CLASS).contains(&negatives) {
        notes
            .push(format!("Too few genes are labelled 0 to learn from ({negatives}), so all other genes joined them."));
    }
    if hits.is_some_and(|hits| !hits.has_signal) {
        notes.push("The phenotypes cannot be told from noise, so no gene's own is likely to be real.".into());
    }
    let small = screen.gene_sets.iter().filter(|(_, members)| members.len() < MIN_CLASS).count();
    if small > 0 {
        notes.push(format!("Gene sets with fewer than {MIN_CLASS} genes in the screen were not ranked: {small}."));
    }
    let empty = screen.network_names.iter().zip(&screen.networks).filter(|(_, network)| network.edge_count() == 0);
    notes.extend(empty.map(|(name, _)| format!("The network {name} has no edges.")));
    notes
}
