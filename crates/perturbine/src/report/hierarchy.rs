//! The tables of a hierarchy, of graphs' scores, and of discretised data.

use itertools::Itertools;

use super::graph::{groups, pairs};
use super::{Report, Table};
use crate::Runtime;
use crate::nem::{Discretised, GraphScore, Inference, Options};

/// The table of attachment probabilities leaves out the smaller ones.
const LEAST_PROBABILITY: f64 = 0.01;

impl Report {
    /// The tables `relations`, `groups`, `hierarchy`, `attachments`, `attachment_probabilities`, `calls`, `layout`
    /// and `routes`, and the graph as DOT and SVG. Where they apply, also `pairs` and `sensitivity`.
    pub fn of_inference(inference: &Inference, runtime: &Runtime) -> Self {
        let Inference { genes, graph, hierarchy, perturbations, .. } = inference;
        let (names, support) = (hierarchy.group_names(genes), inference.edge_support());
        let members = hierarchy.groups.iter().flatten().map(|&gene| &perturbations[gene]);
        let groups = groups(hierarchy, genes)
            .counts("effects", members.clone().map(|gene| gene.effects))
            .counts("placed", members.clone().map(|gene| gene.placed.into()))
            .optional("alpha", members.map(|gene| gene.alpha).collect::<Option<Vec<_>>>());
        let has_measures = measures(inference).iter().any(|(_, values)| values.is_some());
        let all_pairs = || (0..genes.len()).cartesian_product(0..genes.len()).filter(|(a, b)| a != b).collect_vec();
        let unplaced =
            genes.iter().zip(perturbations).filter(|(_, gene)| !gene.placed).map(|(name, _)| name).collect_vec();

        Self::new("nem", runtime.seed(), &inference.options)
            .with([measured("relations", inference, &graph.edges().collect_vec()), groups])
            .with([pairs("hierarchy", &names, hierarchy.edges.iter().copied()).optional("support", support.clone())])
            .with(attachments(inference, &names))
            .with([calls(inference)])
            .with(has_measures.then(|| measured("pairs", inference, &all_pairs())))
            .with((!inference.sensitivity.is_empty()).then(|| sensitivity(inference)))
            .drawn(hierarchy, genes, support.as_deref())
            .state("log_likelihood", inference.log_likelihood)
            .state("alpha", inference.alpha)
            .state("beta", inference.beta)
            .state("rates_estimated", inference.relation_cost > 0.0)
            .state("relation_cost", inference.relation_cost)
            .state("prior_relations", inference.options.prior.len())
            .state("hierarchy_found", inference.has_hierarchy())
            .state("relations", graph.edge_count())
            .state("unplaced", unplaced)
            .state("input", inference.account)
            .state("notes", &inference.notes)
    }

    /// The table `scores`, which compares each named graph with the first.
    pub fn of_scores(scores: &[(String, GraphScore)], options: &Options, runtime: &Runtime) -> Self {
        let each = scores.iter().map(|(_, score)| score);
        let table = Table::new("scores")
            .text("graph", scores.iter().map(|(name, _)| name))
            .numbers("log_likelihood", each.clone().map(|score| score.log_likelihood))
            .numbers("lead", each.clone().map(|score| score.log_likelihood - scores[0].1.log_likelihood))
            .counts("relations", each.clone().map(|score| score.graph.edge_count()))
            .counts("shared", each.clone().map(|score| score.graph.shared_edges(&scores[0].1.graph)))
            .optional("alpha", each.clone().map(|score| score.alpha).collect::<Option<Vec<_>>>())
            .optional("beta", each.map(|score| score.beta).collect::<Option<Vec<_>>>());
        let Options { alpha, beta, null, min_experiments, .. } = options;
        let options =
            serde_json::json!({"alpha": alpha, "beta": beta, "null": *null, "min_experiments": min_experiments});
        Self::new("score", runtime.seed(), options).with([table])
    }

    /// The table `effects`, which [`crate::nem()`] takes, with the error rates in the summary.
    pub fn of_discretised(discretised: &Discretised, runtime: &Runtime) -> Self {
        let Discretised { effects, rows, repressed, unchanged, rare, .. } = discretised;
        let input = serde_json::json!({
            "rows": rows, "used": effects.rows().len(), "repressed": repressed, "unchanged": unchanged, "rare": rare,
        });
        let note =
            format!("{repressed} rows that the stimulus represses were left out; only induced rows are effects.");
        Self::new("discretise", runtime.seed(), &discretised.options)
            .with([Table::new("effects").matrix("effect", effects.columns(), effects.rows())])
            .state("alpha", discretised.alpha)
            .state("beta", discretised.beta)
            .state("input", input)
            .state("notes", Vec::from_iter((*repressed > 0).then_some(note)))
    }
}

fn measures(inference: &Inference) -> [(&str, &Option<Vec<f64>>); 3] {
    [("support", &inference.support), ("probability", &inference.probabilities), ("frequency", &inference.frequencies)]
}

/// Pairs of genes, with all that is known of each.
fn measured(name: &str, inference: &Inference, chosen: &[(usize, usize)]) -> Table {
    let shared = chosen.iter().map(|&(a, b)| inference.shared_effects(a, b));
    let table = pairs(name, &inference.genes, chosen.iter().copied()).counts("shared_effects", shared);
    measures(inference).into_iter().fold(table, |table, (name, values)| {
        table.optional(
            name,
            values.as_ref().map(|values| chosen.iter().map(|(a, b)| values[a * inference.genes.len() + b])),
        )
    })
}

/// Each effect's best place, and all its likely ones. An empty group stands for no gene.
fn attachments(inference: &Inference, groups: &[String]) -> [Table; 2] {
    let table = |name: &str, rows: Vec<(usize, usize, f64)>| {
        Table::new(name)
            .names("effect", effect_names(inference), rows.iter().map(|row| row.0))
            .names("group", [groups, &[String::new()]].concat(), rows.iter().map(|row| row.1))
            .numbers("probability", rows.iter().map(|row| row.2))
    };
    let each = inference.attachments.iter().enumerate();
    let best = each
        .clone()
        .map(|(effect, it)| (effect, it.best()))
        .map(|(effect, (group, p))| (effect, group.unwrap_or(groups.len()), p));
    let all =
        each.flat_map(|(effect, it)| it.probabilities.iter().enumerate().map(move |(group, &p)| (effect, group, p)));
    [
        table("attachments", best.collect()),
        table("attachment_probabilities", all.filter(|row| row.2 >= LEAST_PROBABILITY).collect()),
    ]
}

/// The effects that each gene shows. Effects may share a name, so `row` gives the place in `attachments`.
fn calls(inference: &Inference) -> Table {
    let calls = (0..inference.genes.len())
        .flat_map(|gene| inference.effects_of(gene).map(move |effect| (gene, effect)))
        .collect_vec();
    Table::new("calls")
        .names("gene", &inference.genes[..], calls.iter().map(|&(gene, _)| gene))
        .names("effect", effect_names(inference), calls.iter().map(|&(_, effect)| effect))
        .counts("row", calls.iter().map(|&(_, effect)| effect + 1))
}

fn effect_names(inference: &Inference) -> Vec<String> {
    inference.attachments.iter().map(|attachment| attachment.effect.clone()).collect()
}

fn sensitivity(inference: &Inference) -> Table {
    let grid = inference.sensitivity.iter();
    // With nothing claimed nothing is wrong, and with nothing to find nothing is missed.
    let share = |part: usize, whole: usize| if whole == 0 { 1.0 } else { part as f64 / whole as f64 };
    Table::new("sensitivity")
        .numbers("alpha", grid.clone().map(|point| point.alpha))
        .numbers("beta", grid.clone().map(|point| point.beta))
        .numbers("log_likelihood", grid.clone().map(|point| point.log_likelihood))
        .counts("relations", grid.clone().map(|point| point.relations))
        .numbers("precision", grid.clone().map(|point| share(point.shared, point.relations)))
        .numbers("recall", grid.map(|point| share(point.shared, inference.graph.edge_count())))
}
