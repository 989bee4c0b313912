//! From a model and its graph to all that is reported.

use itertools::Itertools;

use super::{Account, Attachment, Inference, Pairs, Perturbation, Responses};
use crate::graph::{Hierarchy, QuasiOrder};
use crate::infer::{Findings, Found};
use crate::lanes::WIDTH;
use crate::score::nested::Ratios;
use crate::{Effects, Options};

impl Inference {
    pub(crate) fn new(effects: &Effects, rows_given: usize, options: &Options, findings: Findings) -> Self {
        let Findings {
            found,
            log_likelihood,
            log_posterior,
            rates,
            relation_cost,
            placed,
            shown,
            ratios,
            modules,
            comparisons,
            notes,
        } = findings;
        let Found { graph, frequencies, probabilities } = found;
        let perturbation = |gene: usize| Perturbation {
            effects: shown[gene].count_ones(..),
            placed: placed[gene],
            alpha: rates.as_ref().map(|rates| rates.alphas[gene]),
        };
        let hierarchy = graph.hierarchy();
        let mut inference = Self {
            genes: effects.genes().to_vec(),
            alpha: rates.as_ref().map(|rates| rates.alpha),
            beta: rates.as_ref().map(|rates| rates.beta),
            perturbations: (0..placed.len()).map(perturbation).collect(),
            attachments: attachments(effects, &ratios, &graph, &hierarchy),
            responses: Responses::new(effects, &shown),
            support: None,
            sensitivity: Vec::new(),
            notes: [common_notes(effects, &placed, &graph, &hierarchy), notes].concat(),
            options: options.clone(),
            account: Account {
                data: effects.data(),
                perturbations: placed.len(),
                experiments: effects.experiments(),
                effects: ratios.effects(),
                rare: rows_given - ratios.effects(),
                missing: effects.missing(),
            },
            log_likelihood,
            log_posterior,
            relation_cost,
            frequencies: frequencies.map(Pairs::of_rows),
            probabilities: probabilities.map(Pairs::of_rows),
            modules,
            hierarchy,
            graph,
            shown,
            comparisons,
        };
        inference.sign_hierarchy();
        inference
    }
}

fn attachments(effects: &Effects, ratios: &Ratios, graph: &QuasiOrder, hierarchy: &Hierarchy) -> Vec<Attachment> {
    let posteriors = ratios.posteriors(graph).0;
    let attach = |(row, effect): (usize, &String)| {
        let of = |group: &Vec<usize>| {
            group.iter().map(|gene| posteriors[gene * ratios.blocks() + row / WIDTH].0[row % WIDTH]).sum::<f64>()
        };
        let mut probabilities = hierarchy.groups.iter().map(|group| of(group).min(1.0)).collect_vec();
        probabilities.push(if ratios.has_null() { (1.0 - probabilities.iter().sum::<f64>()).max(0.0) } else { 0.0 });
        Attachment { effect: effect.clone(), probabilities }
    };
    effects.effects().iter().enumerate().map(attach).collect()
}

fn common_notes(effects: &Effects, placed: &[bool], graph: &QuasiOrder, hierarchy: &Hierarchy) -> Vec<String> {
    let unplaced = placed.iter().positions(|placed| !placed).map(|gene| &effects.genes()[gene]).collect_vec();
    let mut notes = Vec::new();
    if hierarchy.edges.is_empty() {
        let reason = match hierarchy.groups.len() - unplaced.len() {
            _ if graph.edge_count() == 0 => "nothing is related",
            1 => "all perturbations with effects fall into one group",
            _ => "some perturbations form groups, but no group is above another",
        };
        let advice = match effects.data().is_signed() {
            true => "An order needs more cells or replicates, or genes beyond those that respond",
            false => "If you have fold changes or z-scores, give those, since they show more than calls do",
        };
        notes.push(format!("No hierarchy was found: {reason}. The modules show which are alike. {advice}."));
    }
    if !hierarchy.edges.is_empty() && !effects.data().is_signed() && effects.experiments() == placed.len() {
        notes.push("With no replicates and no sizes, fewer effects may only mean a weaker experiment. So an arrow within a module \
             shows likeness more surely than order.".into());
    }
    if !unplaced.is_empty() {
        let more = if unplaced.len() > 10 { format!(" and {} more", unplaced.len() - 10) } else { String::new() };
        notes.push(format!(
            "These have no detectable response, and so cannot be placed: {}{more}. Check that their perturbations worked.",
            unplaced.iter().take(10).join(", ")
        ));
    }
    notes
}
