//! What a result says, in plain sentences.

use itertools::Itertools;

use crate::netprior::{Direction, Method, Ranking, ScoredGene};

/// About as many genes as a lab follows up.
const SHORTLIST: usize = 30;
const FALSE_DISCOVERY_RATE: f64 = 0.1;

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

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
