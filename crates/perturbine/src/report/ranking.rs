//! The tables of a ranking.

use super::{Report, Table};
use crate::Runtime;
use crate::netprior::Ranking;

impl Report {
    /// The tables `ranking`, `weights`, `fixed_effects` and `trace`.
    pub fn of_ranking(ranking: &Ranking, runtime: &Runtime) -> Self {
        let Ranking { genes, weights, fixed_effects, trace, .. } = ranking;
        let tables = [
            Table::new("ranking")
                .counts("rank", 1..=genes.len())
                .text("gene", genes.iter().map(|gene| &gene.gene))
                .numbers("score", genes.iter().map(|gene| gene.score)),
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
            .with(tables)
            .state("converged", ranking.converged)
            .state("iterations", trace.len())
            .state("input", &ranking.account)
            .state("notes", [&ranking.account.hints[..], &ranking.notes].concat())
    }
}
