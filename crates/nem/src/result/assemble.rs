//! From a model and its graph to all that is reported.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::{Account, Attachment, Inference, Perturbation};
use crate::graph::{Hierarchy, QuasiOrder};
use crate::infer::fit::{Found, Model};
use crate::lanes::WIDTH;
use crate::score::nested::{Rates, Ratios};
use crate::{Data, Effects, Method};

impl Inference {
    pub(crate) fn new(effects: &Effects, rows_given: usize, model: &Model, found: Found) -> Self {
        let Found { graph, frequencies, probabilities } = found;
        // Continuous data is always reported by its plain score, whichever model chose the graph.
        let rates = model.rates.as_ref().filter(|_| effects.data() == Data::Binary);
        let ratios = Ratios::new(effects, rates, model.options.null);
        let (genes, rows) = (ratios.genes(), ratios.effects());
        let shown: Vec<FixedBitSet> = (0..genes)
            .map(|gene| {
                (0..rows)
                    .filter(|&effect| ratios.get(effect, gene) > 0.0 || effects.is_unanimous(effect, gene))
                    .collect()
            })
            .collect();
        let perturbation = |gene: usize| Perturbation {
            effects: shown[gene].count_ones(..),
            placed: !model.unplaced[gene],
            alpha: rates.map(|rates| rates.alphas[gene]),
        };
        let hierarchy = graph.hierarchy();
        Self {
            genes: effects.genes().to_vec(),
            log_likelihood: ratios.log_likelihood(&graph),
            alpha: rates.map(Rates::mean_alpha),
            beta: rates.map(|rates| rates.beta),
            relation_cost: model.cost,
            perturbations: (0..genes).map(perturbation).collect(),
            attachments: attachments(effects, &ratios, &graph, &hierarchy),
            support: None,
            sensitivity: Vec::new(),
            notes: notes(effects, model, &graph, &hierarchy),
            options: model.options.clone(),
            account: Account {
                data: effects.data(),
                perturbations: genes,
                experiments: effects.experiments(),
                effects: rows,
                rare: rows_given - rows,
                missing: effects.missing(),
            },
            frequencies,
            probabilities,
            hierarchy,
            graph,
            shown,
        }
    }
}

fn attachments(effects: &Effects, ratios: &Ratios, graph: &QuasiOrder, hierarchy: &Hierarchy) -> Vec<Attachment> {
    let posteriors = ratios.posteriors(graph);
    let attach = |(row, effect): (usize, &String)| {
        let of = |group: &Vec<usize>| {
            group.len() as f64 * posteriors[group[0] * ratios.blocks() + row / WIDTH].0[row % WIDTH]
        };
        let mut probabilities = hierarchy.groups.iter().map(|group| of(group).min(1.0)).collect_vec();
        probabilities.push(if ratios.null > 0.0 { (1.0 - probabilities.iter().sum::<f64>()).max(0.0) } else { 0.0 });
        Attachment { effect: effect.clone(), probabilities }
    };
    effects.effects().iter().enumerate().map(attach).collect()
}

fn notes(effects: &Effects, model: &Model, graph: &QuasiOrder, hierarchy: &Hierarchy) -> Vec<String> {
    let unplaced =
        model.unplaced.iter().positions(|&unplaced| unplaced).map(|gene| &effects.genes()[gene]).collect_vec();
    let mut notes = Vec::new();
    if hierarchy.edges.is_empty() {
        let reason = match hierarchy.groups.len() - unplaced.len() {
            _ if graph.edge_count() == 0 => "nothing is related",
            1 => "all perturbations with effects fall into one group",
            _ => "some perturbations form groups, but no group is above another",
        };
        notes.push(format!("No hierarchy was found: {reason}."));
    }
    if !unplaced.is_empty() {
        let more = if unplaced.len() > 10 { format!(" and {} more", unplaced.len() - 10) } else { String::new() };
        notes.push(format!(
            "With no effects of their own, these cannot be placed: {}{more}.",
            unplaced.iter().take(10).join(", ")
        ));
    }
    let is_plain = model.options.alpha.is_some() && matches!(model.options.method, Method::Search | Method::Exhaustive);
    let silent = if is_plain { effects.silent() } else { 0 };
    if 2 * silent > effects.effects().len() {
        notes.push(format!(
            "{silent} effects are never seen, and with given rates each speaks against every relation. Let the rates \
             be estimated, or set min_experiments to 1."
        ));
    }
    if model.cost > 0.0 && effects.data() != Data::Binary {
        notes.push(
            "Taken as they are, these values would be ruled by counts of effects, not by nesting; so \
             background rates were estimated too."
                .into(),
        );
    }
    notes
}
