//! The tables of a hierarchy.

use itertools::Itertools;

use super::{Report, Table};
use crate::Runtime;
use crate::graph::Hierarchy;
use crate::nem::{Attachment, Discretised, Inference};

impl Report {
    /// The tables `relations`, `groups`, `hierarchy` and `attachments`, and the graph as DOT.
    pub fn of_inference(inference: &Inference, runtime: &Runtime) -> Self {
        let Inference { genes, graph, hierarchy, .. } = inference;
        let names = hierarchy.group_names(genes);
        let all = (0..genes.len()).cartesian_product(0..genes.len()).filter(|(a, b)| a != b).collect_vec();
        let frequencies = inference.frequencies.as_ref().map(|shares| {
            pairs("pairs", genes, &all).numbers("frequency", all.iter().map(|(a, b)| shares[a * genes.len() + b]))
        });
        let mut report = Self::new("nem", runtime.seed(), &inference.options)
            .with([pairs("relations", genes, &graph.edges().collect_vec()), groups(hierarchy, genes)])
            .with([pairs("hierarchy", &names, &hierarchy.edges), attachments(&inference.attachments, &names)])
            .with(frequencies)
            .state("log_likelihood", inference.log_likelihood)
            .state("alpha", inference.alpha)
            .state("beta", inference.beta);
        report.documents.push(("hierarchy.dot", hierarchy.to_dot(genes, None)));
        report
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

pub(super) fn pairs(name: &str, nodes: &[String], pairs: &[(usize, usize)]) -> Table {
    Table::new(name)
        .text("upstream", pairs.iter().map(|&(upper, _)| &nodes[upper]))
        .text("downstream", pairs.iter().map(|&(_, lower)| &nodes[lower]))
}

fn groups(hierarchy: &Hierarchy, genes: &[String]) -> Table {
    let (members, names) = (hierarchy.groups.concat(), hierarchy.group_names(genes));
    Table::new("groups")
        .text("gene", members.iter().map(|&gene| &genes[gene]))
        .text("group", members.iter().map(|&gene| &names[hierarchy.group_of[gene]]))
        .counts("level", members.iter().map(|&gene| hierarchy.levels[hierarchy.group_of[gene]]))
}

fn attachments(attachments: &[Attachment], groups: &[String]) -> Table {
    let best = attachments.iter().map(Attachment::best).collect_vec();
    Table::new("attachments")
        .text("effect", attachments.iter().map(|attachment| &attachment.effect))
        .text("group", best.iter().map(|(group, _)| group.map_or("", |group| &groups[group])))
        .numbers("probability", best.iter().map(|&(_, probability)| probability))
}
