//! The marginal likelihood against hand arithmetic and its laws.

use approx::assert_relative_eq;
use perturbine_nem::graph::Graph;
use perturbine_nem::{Data, Effects, Measurements, Method, Options, nem};
use perturbine_runtime::Runtime;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn effects(data: Data, columns: &[&str], values: &[f64]) -> Effects {
    let mut matrix = Measurements::new(columns.iter().copied());
    values.chunks(columns.len()).for_each(|row| matrix.push("effect", row).unwrap());
    Effects::new(data, &matrix).unwrap()
}

fn score(effects: &Effects, graph: &Graph, options: &Options) -> f64 {
    perturbine_nem::score(effects, graph, options, &Runtime::default()).unwrap().log_likelihood
}

#[test]
fn one_effect_by_hand() {
    let effects = effects(Data::Binary, &["a", "a", "b", "b"], &[1.0, 1.0, 0.0, f64::NAN]);
    let mut options = Options::default();
    (options.alpha, options.beta) = (Some(0.1), Some(0.2));
    let graph = Graph::from_edges(2, [(0, 1)]).unwrap();
    let (at_a, at_b, nowhere) = (0.8 * 0.8 * 0.9, 0.8 * 0.8 * 0.2, 0.1 * 0.1 * 0.9f64);
    assert_relative_eq!(score(&effects, &graph, &options), ((at_a + at_b + nowhere) / 3.0).ln(), epsilon = 1e-12);

    let attachment = &nem(&effects, &options, &Runtime::default()).unwrap().attachments[0];
    // With no relation worth having, the effect belongs to a, to b or to neither.
    let places = [at_a, 0.1 * 0.1 * 0.2, nowhere];
    assert_relative_eq!(attachment.probabilities[0], at_a / places.iter().sum::<f64>(), epsilon = 1e-12);
    options.null = false;
    assert_relative_eq!(score(&effects, &graph, &options), ((at_a + at_b) / 2.0).ln(), epsilon = 1e-12);
}

#[test]
fn ratios_in_the_thousands_do_not_overflow() {
    let effects = effects(Data::LogOdds, &["a", "b"], &[5000.0, 4000.0, -3000.0, -9000.0]);
    let mut options = Options::default();
    (options.null, options.plain) = (false, true);
    let found = score(&effects, &Graph::from_edges(2, [(0, 1)]).unwrap(), &options);
    assert_relative_eq!(found, 9000.0 - 3000.0 - 2.0 * 2f64.ln(), epsilon = 1e-9);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(48) })]

    // Continuous values make the optimum unique.
    #[test]
    fn relabelling_genes_leaves_scores_and_optima_as_they_were(
        values in prop::collection::vec(-4.0..4.0, 5 * 20),
        order in Just(vec![0, 1, 2, 3, 4]).prop_shuffle(),
        edges in prop::collection::vec((0..5usize, 0..5usize), 0..6),
    ) {
        let names = ["a", "b", "c", "d", "e"];
        let moved: Vec<f64> = values.chunks(5).flat_map(|row| order.iter().map(|&gene| row[gene])).collect();
        let (before, after) = (effects(Data::LogOdds, &names, &values), effects(Data::LogOdds, &names, &moved));
        let restore = |graph: &Graph| Graph::from_edges(5, graph.edges().map(|(a, b)| (order[a], order[b]))).unwrap();

        let (graph, mut options) = (Graph::from_edges(5, edges).unwrap(), Options::default());
        options.plain = true;
        let scores = [score(&after, &graph, &options), score(&before, &restore(&graph), &options)];
        prop_assert!((scores[0] - scores[1]).abs() < 1e-10);
        for method in [Method::Search, Method::Exhaustive, Method::Pairwise, Method::Triples] {
            options.method = method;
            let [before, after] = [&before, &after].map(|effects| nem(effects, &options, &Runtime::default()).unwrap().graph);
            prop_assert_eq!(before, restore(&after));
        }
    }
}
