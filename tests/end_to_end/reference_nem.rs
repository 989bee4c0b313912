//! Scores, triples and discretisation against the R package, and the pathway of Boutros et al. (2002).

use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use perturbine::graph::Graph;
use perturbine::nem::{Data, DataOptions, Effects, Method, Options};
use perturbine::{Runtime, io};
use serde_json::Value;

use crate::harness::{Folder, json, shared};

pub(crate) const PATHWAY: [&str; 5] = ["key>rel", "rel>key", "tak>key", "tak>mkk4hep", "tak>rel"];

/// A reference file, and the data that it was made from.
pub(crate) fn reference(name: &str) -> (Value, Effects) {
    let reference = json(&shared(&format!("reference/nem/{name}.json")));
    let data = if name.contains("density") || name.contains("niederberger") { Data::LogOdds } else { Data::Binary };
    let effects = read(shared(reference["input"].as_str().unwrap()), data);
    assert_eq!(reference["genes"], Value::from(effects.genes()));
    (reference, effects)
}

fn read(path: PathBuf, data: Data) -> Effects {
    let mut options = DataOptions::default();
    options.data = data;
    io::read_effects(path, &options, &Runtime::default()).unwrap()
}

fn score(effects: &Effects, graph: &Graph, options: &Options) -> f64 {
    perturbine::score(effects, graph, options, &Runtime::default()).unwrap().log_likelihood
}

pub(crate) fn options(parameters: &Value) -> Options {
    let mut options = Options::default();
    (options.alpha, options.beta) = (parameters["alpha"].as_f64(), parameters["beta"].as_f64());
    options.null = parameters["null_attachment"] == true;
    options
}

pub(crate) fn graph(rows: &Value) -> Graph {
    let nodes = rows.as_array().unwrap().len();
    Graph::from_edges(nodes, (0..nodes * nodes).map(|i| (i / nodes, i % nodes)).filter(|&(a, b)| rows[a][b] == 1))
        .unwrap()
}

#[test]
#[ignore = "needs the shared data"]
fn scores_match() {
    let mut compared = 0;
    for name in
        ["boutros", "boutros_density", "niederberger", "niederberger_4genes", "sim_n5_r1", "sim_n8_r2", "sim_n12_r3"]
    {
        let (reference, effects) = reference(&format!("scores_{name}"));
        for case in reference["cases"].as_array().unwrap() {
            if matches!(case["parameters"]["score"].as_str(), Some("mLL" | "CONTmLLBayes")) {
                let score = score(&effects, &graph(&case["graph"]), &options(&case["parameters"]));
                assert_abs_diff_eq!(score, case["log_score"].as_f64().unwrap(), epsilon = 1e-8);
                compared += 1;
            }
        }
    }
    assert!(compared > 50, "{compared}");
}

#[test]
#[ignore = "needs the shared data"]
fn unequal_replicates_are_counted_right() {
    let path = shared("reference/nem/inputs/boutros_unequal_replicates.tsv");
    let effects = read(path, Data::Binary);
    let known = effects.graph(PATHWAY.map(|pair| pair.split_once('>').unwrap()));
    let options = options(&serde_json::json!({"alpha": 0.13, "beta": 0.05}));
    assert_abs_diff_eq!(score(&effects, &known.unwrap(), &options), -193.74531586602004, epsilon = 1e-10);
}

#[test]
#[ignore = "needs the shared data"]
fn triple_frequencies_match() {
    for name in ["boutros", "sim_n5_r1", "sim_n8_r2", "sim_n12_r3"] {
        let (reference, effects) = reference(&format!("inference_v1.6_{name}"));
        let run = reference["runs"].as_array().unwrap().iter().find(|run| run["method"] == "triples").unwrap();
        let mut options = options(&run["parameters"]);
        options.method = Method::Triples;
        let found = perturbine::nem(&effects, &options, &Runtime::default()).unwrap().frequencies.unwrap();
        for ((a, b), frequency) in found.iter() {
            assert_abs_diff_eq!(frequency, run["edge_frequency"][a][b].as_f64().unwrap(), epsilon = 1e-12);
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn raw_expression_leads_to_the_known_pathway() {
    let folder = Folder::new();
    folder.run(
        "discretise --expression shared/data/nem/boutros2002/expression.tsv.gz --positive-control LPS \
         --negative-control control --log-base e --cutoff 0.7 --out d",
    );
    let expected = std::fs::read_to_string(shared("data/nem/boutros2002/discrete.tsv")).unwrap();
    // The expression file tells the two probes of CecC apart; the reference matrix does not.
    assert_eq!(folder.read("d/effects.tsv").replace("CecC.1", "CecC"), expected);
    let summary = folder.json("d/summary.json");
    let [alpha, beta] = ["alpha", "beta"].map(|rate| summary[rate].as_f64().unwrap());
    assert_eq!((alpha, beta), (55.0 / 292.0, 20.0 / 292.0));
    for method in ["exhaustive", "pairwise", "triples"] {
        folder.run(&format!("nem --effects d/effects.tsv --alpha {alpha} --beta {beta} --method {method} --out o"));
        assert_eq!(folder.relations("o/relations.tsv"), PATHWAY, "{method}");
    }
}
