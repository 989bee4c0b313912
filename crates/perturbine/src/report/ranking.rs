//! The tables of a ranking, of its evaluation, and of a network that was built for it.

use itertools::Itertools;

use super::inputs::edges;
use super::{Report, Table, findings};
use crate::Runtime;
use crate::netprior::{Evaluation, Network, NetworkOptions, Ranking, ScoredGene};

/// The genes listed for each set. `set_scores` has them all.
const TOP_OF_SET: usize = 100;

impl Report {
    /// The tables `ranking`, `weights`, `fixed_effects` and `trace`; with `crossfit` and labels, `known`; with
    /// phenotypes, `hits`; and with gene sets, `sets`, `set_rankings` and `set_scores`.
    pub fn of_ranking(ranking: &Ranking, runtime: &Runtime) -> Self {
        let Ranking { genes, known, hits, weights, fixed_effects, trace, .. } = ranking;
        let list = |genes| List { genes, ranking };
        let (ranked, labelled) = (list(genes), list(known));
        let lists = [
            (!genes.is_empty() || ranking.sets.is_empty())
                .then(|| ranked.reasons(ranked.outlook(ranked.scores(ranked.ranks("ranking"))))),
            (!known.is_empty()).then(|| {
                let named = Table::new("known").names("gene", &ranking.names[..], known.iter().map(|gene| gene.index));
                labelled.reasons(labelled.hit_probabilities(labelled.scores(labelled.labels(named))))
            }),
            hits.as_ref().map(|hits| {
                let hits = list(&hits.genes);
                hits.reasons(hits.labels(hits.outlook(hits.ranks("hits"))))
            }),
        ];
        let tables = [
            Table::new("weights")
                .text("network", weights.iter().map(|weight| &weight.network))
                .rounded("weight", weights.iter().map(|weight| weight.weight))
                .rounded("share", weights.iter().map(|weight| weight.share)),
            Table::new("fixed_effects")
                .text("phenotype", fixed_effects.iter().map(|effect| &effect.phenotype))
                .rounded("effect", fixed_effects.iter().map(|effect| effect.effect)),
            Table::new("trace")
                .counts("round", 1..=trace.len())
                .numbers("objective", trace.iter().map(|round| round.objective))
                .numbers("change", trace.iter().map(|round| round.change))
                .counts("steps", trace.iter().map(|round| round.steps)),
        ];
        Self::new("prioritise", runtime.seed(), &ranking.options)
            .with(lists.into_iter().flatten())
            .with(tables)
            .with((!ranking.sets.is_empty()).then(|| sets(ranking)).into_iter().flatten())
            .state("findings", findings::of_ranking(ranking))
            .state("learnt", ranking.learnt)
            .state("direction", hits.as_ref().map(|hits| hits.direction))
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
            .state("findings", findings::of_evaluation(evaluation))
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

/// One list of a ranking. Each method adds those of its columns that the fit has.
struct List<'a> {
    genes: &'a [ScoredGene],
    ranking: &'a Ranking,
}

impl List<'_> {
    fn ranks(&self, name: &str) -> Table {
        Table::new(name).counts("rank", 1..=self.genes.len()).names(
            "gene",
            &self.ranking.names[..],
            self.genes.iter().map(|gene| gene.index),
        )
    }

    fn labels(&self, table: Table) -> Table {
        match self.ranking.account.positives {
            0 => table,
            _ => table.integers("label", self.genes.iter().map(|gene| gene.label.map(i32::from))),
        }
    }

    fn scores(&self, table: Table) -> Table {
        let table = table.rounded("score", self.genes.iter().map(|gene| gene.score));
        match self.ranking.known.iter().any(|gene| gene.probability.is_some()) {
            true => table.rounded("probability", self.genes.iter().map(|gene| gene.probability)),
            false => table,
        }
    }

    fn hit_probabilities(&self, table: Table) -> Table {
        match self.ranking.phenotypes.is_empty() {
            true => table,
            false => table.rounded("hit_probability", self.genes.iter().map(|gene| gene.hit_probability)),
        }
    }

    /// What to expect down the list.
    fn outlook(&self, table: Table) -> Table {
        match self.ranking.hits {
            None => self.hit_probabilities(table),
            Some(_) => self
                .hit_probabilities(table)
                .rounded("false_discovery_rate", self.genes.iter().map(|gene| gene.false_discovery_rate))
                .rounded("expected_hits", self.genes.iter().map(|gene| gene.expected_hits)),
        }
    }

    fn reasons(&self, mut table: Table) -> Table {
        let (genes, Ranking { phenotypes, parts, weights, .. }) = (self.genes.iter(), self.ranking);
        for phenotype in phenotypes {
            let values = genes.clone().map(|gene| phenotype.values[gene.index]);
            table = table.rounded(&format!("phenotype_{}", phenotype.name), values);
        }
        for (part, name) in parts.iter().enumerate() {
            table = table.rounded(&format!("part_{name}"), genes.clone().map(|gene| gene.parts[part]));
        }
        if parts.is_empty() {
            return table;
        }
        let networks = |gene: &ScoredGene| gene.neighbour_networks.iter().map(|&at| &weights[at].network).join(",");
        table
            .text("neighbours", genes.clone().map(|gene| gene.neighbours.join(",")))
            .text("neighbour_networks", genes.map(networks))
    }
}

fn sets(ranking: &Ranking) -> [Table; 3] {
    let Ranking { sets, names, .. } = ranking;
    let set_names = sets.iter().map(|set| set.set.clone()).collect_vec();
    let top = |set: usize| sets[set].order.iter().take(TOP_OF_SET).zip(1..).map(move |(&gene, rank)| (set, rank, gene));
    let rows = (0..sets.len()).flat_map(top).collect_vec();
    let scores = Table::new("set_scores").text("gene", names);
    [
        Table::new("sets")
            .text("set", &set_names)
            .counts("genes", sets.iter().map(|set| set.members.len()))
            .booleans("learnt", sets.iter().map(|set| set.learnt)),
        Table::new("set_rankings")
            .names("set", set_names, rows.iter().map(|row| row.0))
            .counts("rank", rows.iter().map(|row| row.1))
            .names("gene", &names[..], rows.iter().map(|row| row.2))
            .rounded("score", rows.iter().map(|&(set, _, gene)| sets[set].scores[gene])),
        sets.iter()
            .filter(|set| !set.scores.is_empty())
            .fold(scores, |table, set| table.rounded(&set.set, set.scores.iter().copied())),
    ]
}
