//! The tables of a hierarchy, of graphs' scores, and of discretised data.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::graph::{groups, pairs};
use super::{Report, Table, findings};
use crate::Runtime;
use crate::nem::{Discretised, GraphScore, Inference, Module, Options, Pairs, Verdict};
use crate::picture::Scene;

/// The table of attachment probabilities leaves out the smaller ones.
const LEAST_PROBABILITY: f64 = 0.01;
/// With more perturbations than this, signed data's table of pairs has only those with something in common.
const ALL_PAIRS: usize = 300;

/// Whether an inferred hierarchy is drawn.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Drawing {
    /// Gives the tables alone, with no figures and no page.
    pub no_pictures: bool,
}

impl Drawing {
    /// [`Report::of_inference`], or [`Report::tables_of_inference`].
    pub fn report(self, inference: &Inference, runtime: &Runtime) -> Report {
        if self.no_pictures {
            Report::tables_of_inference(inference, runtime)
        } else {
            Report::of_inference(inference, runtime)
        }
    }
}

impl Report {
    /// [`Self::tables_of_inference`], with the hierarchy as DOT and SVG, a heat map, the tables `layout` and `routes`,
    /// and `figure.json`, from which [`Self::of_figure`] draws again.
    pub fn of_inference(inference: &Inference, runtime: &Runtime) -> Self {
        let scene = Scene::of_inference(inference);
        let mut report =
            Self::tables_of_inference(inference, runtime).drawn(&inference.hierarchy, &inference.genes, &scene);
        report.documents.extend([("heatmap.svg", scene.whole().heat_map()), (Scene::FILE, scene.to_json())]);
        Self { scene: Some(scene), ..report }
    }

    /// The tables `relations`, `groups`, `hierarchy`, `modules`, `attachments`, `attachment_probabilities` and
    /// `calls`. Where they apply, also `pairs` and `sensitivity`. Nothing is drawn.
    pub fn tables_of_inference(inference: &Inference, runtime: &Runtime) -> Self {
        let Inference { genes, graph, hierarchy, perturbations, .. } = inference;
        let (names, is_signed) = (hierarchy.group_names(genes), inference.account.data.is_signed());
        let edges = pairs("hierarchy", &names, hierarchy.edges.iter().copied())
            .optional("support", inference.edge_support())
            .optional("probability", inference.edge_probabilities().map(|all| all.into_iter().map(rounded)))
            .signs(is_signed.then(|| hierarchy.repressing.iter().copied()));
        let unplaced =
            genes.iter().zip(perturbations).filter(|(_, gene)| !gene.placed).map(|(name, _)| name).collect_vec();

        Self::new("nem", runtime.seed(), &inference.options)
            .with([measured("relations", inference, &graph.edges().collect_vec()), members(inference), edges])
            .with([modules(inference)])
            .with(attachments(inference, &names))
            .with([calls(inference)])
            .with(all_pairs(inference))
            .with((!inference.sensitivity.is_empty()).then(|| sensitivity(inference)))
            .state("findings", findings::of_inference(inference))
            .state("log_likelihood", inference.log_likelihood)
            .state("log_posterior", inference.log_posterior)
            .state("alpha", inference.alpha)
            .state("beta", inference.beta)
            .state("rates_estimated", inference.relation_cost > 0.0)
            .state("relation_cost", inference.relation_cost)
            .state("prior_relations", inference.options.prior.len())
            .state("hierarchy_found", inference.has_hierarchy())
            .state("relations", graph.edge_count())
            .state("modules", inference.modules.len())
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
            .numbers("lead", each.clone().map(|score| score.log_posterior - scores[0].1.log_posterior))
            .counts("relations", each.clone().map(|score| score.graph.edge_count()))
            .counts("shared", each.clone().map(|score| score.graph.shared_edges(&scores[0].1.graph)))
            .optional("alpha", each.clone().map(|score| score.alpha).collect::<Option<Vec<_>>>())
            .optional("beta", each.map(|score| score.beta).collect::<Option<Vec<_>>>())
            .numbers("log_posterior", scores.iter().map(|(_, score)| score.log_posterior));
        let Options { alpha, beta, prior_alpha, prior_beta, plain, null, min_experiments, .. } = options;
        let options = serde_json::json!({"alpha": alpha, "beta": beta, "prior_alpha": prior_alpha, "prior_beta": prior_beta, "plain": plain, "null": *null, "min_experiments": min_experiments});
        Self::new("score", runtime.seed(), options).with([table])
    }

    /// The table `effects`, which [`crate::nem()`] takes, with the error rates in the summary.
    pub fn of_discretised(discretised: &Discretised, runtime: &Runtime) -> Self {
        let Discretised { effects, rows, repressed, unchanged, rare, .. } = discretised;
        let input = serde_json::json!({
            "rows": rows, "used": effects.rows().len(), "repressed": repressed, "unchanged": unchanged, "rare": rare,
        });
        let prior = discretised.with_prior(Options::default());
        let note =
            format!("{repressed} rows that the stimulus represses were left out; only induced rows are effects.");
        Self::new("discretise", runtime.seed(), &discretised.options)
            .with([Table::new("effects").matrix("effect", effects.columns(), effects.rows())])
            .state("alpha", discretised.alpha)
            .state("beta", discretised.beta)
            .state("prior_alpha", prior.prior_alpha)
            .state("prior_beta", prior.prior_beta)
            .state("input", input)
            .state("notes", Vec::from_iter((*repressed > 0).then_some(note)))
    }
}

/// Three decimals are more than a share or its probability can be known to.
fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

/// Each gene with its group, level and module.
fn members(inference: &Inference) -> Table {
    let Inference { genes, hierarchy, perturbations, modules, .. } = inference;
    let mut module_of = vec![None; genes.len()];
    modules
        .iter()
        .enumerate()
        .for_each(|(place, it)| it.genes.iter().for_each(|&gene| module_of[gene] = Some(place as i32 + 1)));
    let order = hierarchy.groups.iter().flatten();
    groups(hierarchy, genes)
        .counts("effects", order.clone().map(|&gene| perturbations[gene].effects))
        .booleans("placed", order.clone().map(|&gene| perturbations[gene].placed))
        .optional("alpha", order.clone().map(|&gene| perturbations[gene].alpha).collect::<Option<Vec<_>>>())
        .integers("module", order.clone().map(|&gene| module_of[gene]))
        .signs(inference.account.data.is_signed().then(|| order.map(|&gene| hierarchy.opposed[gene])))
}

fn modules(inference: &Inference) -> Table {
    let each = inference.modules.iter();
    let effects = |rows: fn(&Module) -> &Vec<usize>| {
        each.clone().map(move |module| rows(module).iter().map(|&row| &inference.attachments[row].effect).join(", "))
    };
    let table = Table::new("modules")
        .counts("module", 1..=each.len())
        .counts("size", each.clone().map(|module| module.genes.len()))
        .text("genes", each.clone().map(|module| module.genes.iter().map(|&gene| &inference.genes[gene]).join(", ")));
    match inference.account.data.is_signed() {
        true => table.text("up", effects(|module| &module.up)).text("down", effects(|module| &module.down)),
        false => table.text("effects", effects(|module| &module.up)),
    }
}

/// Every ordered pair, if anything is known of those that are not related.
fn all_pairs(inference: &Inference) -> Option<Table> {
    let genes = inference.genes.len();
    let has_measures =
        [&inference.support, &inference.probabilities, &inference.frequencies].iter().any(|it| it.is_some());
    let has_common = |a, b| inference.comparison(a, b).is_some_and(|it| it.sign.is_some());
    let is_listed = |&(a, b): &(usize, usize)| a != b && (has_measures || genes <= ALL_PAIRS || has_common(a, b));
    (has_measures || inference.account.data.is_signed())
        .then(|| measured("pairs", inference, &(0..genes).cartesian_product(0..genes).filter(is_listed).collect_vec()))
}

/// Pairs of genes, with all that is known of each.
fn measured(name: &str, inference: &Inference, chosen: &[(usize, usize)]) -> Table {
    let of =
        |values: &Option<Pairs>| values.as_ref().map(|values| chosen.iter().map(|&pair| values[pair]).collect_vec());
    let table = pairs(name, &inference.genes, chosen.iter().copied())
        .counts("shared_effects", chosen.iter().map(|&(a, b)| inference.shared_effects(a, b)))
        .optional("support", of(&inference.support));
    if !inference.account.data.is_signed() {
        let table = table.optional("probability", of(&inference.probabilities));
        return table.optional("frequency", of(&inference.frequencies)).integers("sign", chosen.iter().map(|_| None));
    }
    let compared = chosen.iter().filter_map(|&(a, b)| inference.comparison(a, b)).collect_vec();
    let share = |side: usize| compared.iter().map(move |it| it.shares.map_or(f64::NAN, |shares| rounded(shares[side])));
    let verdicts = compared.iter().map(|it| it.verdict).unique().collect_vec();
    let place = |verdict: Verdict| verdicts.iter().position(|&it| it == verdict).unwrap_or_default();
    table
        .numbers("probability", chosen.iter().filter_map(|&(a, b)| inference.probability(a, b)).map(rounded))
        .integers("sign", compared.iter().map(|it| it.sign.map(i32::from)))
        .numbers("upstream_share", share(0))
        .numbers("downstream_share", share(1))
        .names(
            "verdict",
            verdicts.iter().map(Verdict::to_string).collect_vec(),
            compared.iter().map(|it| place(it.verdict)),
        )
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
