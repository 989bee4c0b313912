//! The tables of a ranking, of its evaluation, and of a network that was built for it.

use super::inputs::edges;
use super::{Report, Table};
use crate::Runtime;
use crate::netprior::{Evaluation, Network, NetworkOptions, Ranking, ScoredGene};

impl Report {
    /// The tables `ranking`, `weights`, `fixed_effects`, `trace` and, with `crossfit`, `known`.
    pub fn of_ranking(ranking: &Ranking, runtime: &Runtime) -> Self {
        let Ranking { genes, known, weights, fixed_effects, trace, .. } = ranking;
        let ranked =
            Table::new("ranking").counts("rank", 1..=genes.len()).text("gene", genes.iter().map(|gene| &gene.gene));
        let labelled = Table::new("known")
            .text("gene", known.iter().map(|gene| &gene.gene))
            .counts("label", known.iter().map(|gene| usize::from(gene.label == Some(true))));
        let tables = [
            Table::new("weights")
                .text("network", weights.iter().map(|weight| &weight.network))
                .numbers("weight", weights.iter().map(|weight| weight.weight))
                .numbers("share", weights.iter().map(|weight| weight.share)),
            Table::new("fixed_effects")
                .text("phenotype", fixed_effects.iter().map(|effect| &effect.phenotype))
                .numbers("effect", fixed_effects.iter().map(|effect| effect.effect)),
            Table::new("trace")
                .counts("round", 1..=trace.len())
                .numbers("objective", trace.iter().map(|round| round.objective))
                .numbers("change", trace.iter().map(|round| round.change))
                .counts("steps", trace.iter().map(|round| round.steps)),
        ];
        Self::new("prioritise", runtime.seed(), &ranking.options)
            .with([explained(ranked, genes, ranking)])
            .with((!known.is_empty()).then(|| explained(labelled, known, ranking)))
            .with(tables)
            .state("converged", ranking.converged)
            .state("iterations", trace.len())
            .state("baseline", (!ranking.parts.is_empty()).then_some(ranking.baseline))
            .state("input", &ranking.account)
            .state("notes", [&ranking.account.hints[..], &ranking.notes].concat())
    }

    /// The tables `performance`, `overlap` and `stability`.
    pub fn of_evaluation(evaluation: &Evaluation, runtime: &Runtime) -> Self {
        let Evaluation { performance, overlap, stability, .. } = evaluation;
        let tables = [
            Table::new("performance")
                .text("method", performance.iter().map(|row| row.method.to_string()))
                .numbers("auroc", performance.iter().map(|row| row.auroc))
                .numbers("average_precision", performance.iter().map(|row| row.average_precision))
                .numbers("chance", performance.iter().map(|row| row.chance)),
            Table::new("overlap")
                .text("method", overlap.iter().map(|row| row.method.to_string()))
                .counts("fold", overlap.iter().map(|row| row.fold))
                .counts("rank", overlap.iter().map(|row| row.rank))
                .numbers("overlap", overlap.iter().map(|row| row.overlap))
                .numbers("share", overlap.iter().map(|row| row.share))
                .numbers("p_value", overlap.iter().map(|row| row.p_value))
                .numbers("q_value", overlap.iter().map(|row| row.q_value)),
            Table::new("stability")
                .text("method", stability.iter().map(|row| row.method.to_string()))
                .numbers("spearman", stability.iter().map(|row| row.spearman))
                .numbers("rank_biased_overlap", stability.iter().map(|row| row.rank_biased_overlap)),
        ];
        let note = "Some fits did not converge; their last rounds were used.".to_owned();
        Self::new("evaluate", runtime.seed(), &evaluation.options)
            .with(tables)
            .state("model", &evaluation.model)
            .state("converged", evaluation.converged)
            .state("input", &evaluation.account)
            .state(
                "notes",
                Vec::from_iter(evaluation.account.hints.iter().chain((!evaluation.converged).then_some(&note))),
            )
    }

    /// One network as the table `edges`, or several as a table each, by their names.
    pub fn of_networks(networks: &[Network], options: &NetworkOptions, runtime: &Runtime) -> Self {
        let table = |network: &Network| edges(if networks.len() == 1 { "edges" } else { network.name() }, network);
        Self::new("network", runtime.seed(), options)
            .with(networks.iter().map(table))
            .state("edges", networks.iter().map(|network| network.edges().len()).sum::<usize>())
    }
}

/// Adds the score, and whatever the model says of its reasons.
fn explained(table: Table, genes: &[ScoredGene], ranking: &Ranking) -> Table {
    let mut table = table.numbers("score", genes.iter().map(|gene| gene.score));
    if ranking.known.iter().any(|gene| gene.probability.is_some()) {
        table = table.numbers("probability", genes.iter().filter_map(|gene| gene.probability));
    }
    for (part, name) in ranking.parts.iter().enumerate() {
        table = table.numbers(&format!("part_{name}"), genes.iter().map(|gene| gene.parts[part]));
    }
    if ranking.parts.is_empty() {
        table
    } else {
        table.text("neighbours", genes.iter().map(|gene| gene.neighbours.join(",")))
    }
}
