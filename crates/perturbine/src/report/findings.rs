//! What a result says, in plain sentences.

use itertools::Itertools;

use crate::contrast::Contrast;
use crate::nem::Inference;
use crate::netprior::{Direction, Evaluation, Method, Ranker, Ranking, ScoredGene};

/// About as many genes as a lab follows up.
const SHORTLIST: usize = 30;
const FALSE_DISCOVERY_RATE: f64 = 0.1;
const CONFIDENT: f64 = 0.8;

pub(super) fn of_ranking(ranking: &Ranking) -> Vec<String> {
    let (mut findings, known) = (Vec::new(), ranking.account.positives);
    let outlook = |genes: &[ScoredGene]| {
        let top = &genes[..genes.len().min(SHORTLIST)];
        let expected = top.last().map_or(0.0, |gene| gene.expected_hits);
        format!("Of its top {}, about {expected:.0} are expected to have a real phenotype.", top.len())
    };
    if let Some(hits) = &ranking.hits {
        let tail = match hits.direction {
            Direction::Low => "low values",
            Direction::High => "high values",
            Direction::Both => "both low and high values",
        };
        findings.push(format!(
            "The hit list says whose own phenotype is real, counting {tail}: use it to choose genes to repeat. \
             It has {} at a false discovery rate of {:.0}%. {}",
            counted(hits.discoveries(FALSE_DISCOVERY_RATE).len(), "hit"),
            100.0 * FALSE_DISCOVERY_RATE,
            outlook(&hits.genes)
        ));
    }
    if known > 0 && ranking.learnt != Some(false) {
        findings.push(
            format!(
                "The ranking says which genes resemble the {}: use it to find more of their kind. {}",
                counted(known, "known hit"),
                ranking.hits.as_ref().map(|_| outlook(&ranking.genes)).unwrap_or_default()
            )
            .trim_end()
            .into(),
        );
    }
    // Odds of 20 to 1.
    let useful = ranking.weights.iter().filter(|it| it.weight > 3.0 && ranking.options.method == Method::Crossfit);
    if let Some(best) =
        useful.clone().max_set_by(|a, b| a.weight.total_cmp(&b.weight)).first().filter(|_| ranking.weights.len() > 1)
    {
        findings.push(format!(
            "Of {} networks, {} would help alone, and {} most.",
            ranking.weights.len(),
            useful.count(),
            best.network
        ));
    }
    if !ranking.sets.is_empty() {
        let learnt = ranking.sets.iter().filter(|set| set.learnt).count();
        findings.push(format!(
            "Held-out members were found better than by chance for {learnt} of {}.",
            counted(ranking.sets.len(), "gene set")
        ));
    }
    findings
}

pub(super) fn of_evaluation(evaluation: &Evaluation) -> Vec<String> {
    let of = |ranker| evaluation.performance.iter().find(|row| row.method == ranker);
    let baselines = [Ranker::Phenotype, Ranker::Degree].into_iter().filter_map(of);
    let best = baselines.max_by(|a, b| a.average_precision.total_cmp(&b.average_precision));
    let Some((ours, baseline)) = of(Ranker::Crossfit).zip(best) else { return Vec::new() };
    // A sign test, so that no one fold decides.
    let area = |ranker, fold| {
        evaluation
            .overlap
            .iter()
            .filter(|row| (row.method, row.fold) == (ranker, fold))
            .map(|row| row.overlap)
            .sum::<f64>()
    };
    let folds = evaluation.options.folds;
    let wins = (1..=folds).filter(|&fold| area(Ranker::Crossfit, fold) > area(baseline.method, fold)).count();
    let verdict = match ours.average_precision > baseline.average_precision.max(ours.chance) {
        true if 5 * wins >= 4 * folds && ours.average_precision > 1.1 * baseline.average_precision || wins == folds => {
            "The networks helped."
        }
        true => "It is unclear whether the networks helped.",
        false => "The networks did not help.",
    };
    vec![format!(
        "{verdict} On held-out known hits, the ranking has an average precision of {:.3}, against {:.3} by {} alone and {:.3} by chance. It finds them sooner in {wins} of {folds} folds.",
        ours.average_precision, baseline.average_precision, baseline.method, ours.chance
    )]
}

pub(super) fn of_inference(inference: &Inference) -> Vec<String> {
    let Inference { genes, hierarchy, modules, perturbations, account, .. } = inference;
    let placed = perturbations.iter().filter(|gene| gene.placed).count();
    let mut findings = vec![format!(
        "A response was detected for {placed} of {}, among {}.",
        counted(genes.len(), "perturbation"),
        counted(account.effects, "measured effect")
    )];
    if let Some(largest) = modules.first() {
        let more = (largest.genes.len() > 8).then(|| format!(" and {} more", largest.genes.len() - 8));
        findings.push(format!(
            "Alike responses put {} of them into {}. {} has {}{}.",
            modules.iter().map(|module| module.genes.len()).sum::<usize>(),
            counted(modules.len(), "module"),
            if modules.len() == 1 { "It" } else { "The largest" },
            largest.genes.iter().take(8).map(|&gene| &genes[gene]).join(", "),
            more.unwrap_or_default()
        ));
    }
    if inference.has_hierarchy() {
        let (support, probabilities) = (inference.edge_support(), inference.edge_probabilities());
        let measure = if support.is_some() { "bootstrap support" } else { "probability" };
        let confidence = match support.or(probabilities) {
            Some(all) => format!(
                "The {measure} is {CONFIDENT} or more for {} of them.",
                all.iter().filter(|&&it| it >= CONFIDENT).count()
            ),
            None => "How sure each is was not measured; the option bootstrap does that.".into(),
        };
        findings.push(format!("The hierarchy has {}. {confidence}", counted(hierarchy.edges.len(), "arrow")));
    }
    findings
}

pub(super) fn of_contrast(contrast: &Contrast) -> Option<String> {
    let calibration = contrast.calibration.as_ref()?;
    let rate = calibration.rates.iter().find(|rate| rate.p_value == 0.05)?;
    let verdict = if rate.shams > 1.5 * rate.p_value {
        "overstate the evidence, so doubt weak effects"
    } else {
        "can be trusted"
    };
    Some(format!(
        "Control cells were dealt into {} of {} cells. Of their p-values, {:.1}% are below 0.05, so the tests {verdict}.",
        counted(calibration.shams, "sham perturbation"),
        calibration.cells,
        100.0 * rate.shams
    ))
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
