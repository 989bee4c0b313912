//! What `nem` finds, and refuses to find, on simulated data.

use itertools::iproduct;
use perturbine_nem::graph::Graph;
use perturbine_nem::*;
use perturbine_runtime::{Launch, Runtime};
use rand::RngExt;

const METHODS: [Method; 4] = [Method::Search, Method::Exhaustive, Method::Pairwise, Method::Triples];

fn simulation(genes: usize, effects: usize, seed: u64) -> Simulation {
    let mut design = Design::default();
    (design.genes, design.effects, design.density, design.beta) = (genes, Some(effects), 0.25, 0.2);
    simulate(&design, &Runtime::default().with_seed(seed)).unwrap()
}

fn options(change: impl Fn(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

fn with_rates(options: &mut Options) {
    (options.alpha, options.beta) = (Some(0.05), Some(0.2));
}

fn infer(data: Data, matrix: &Measurements, change: impl Fn(&mut Options)) -> Result<Inference, Error> {
    nem(&Effects::new(data, matrix)?, &options(change), &Runtime::default())
}

fn converted(matrix: &Measurements, mut convert: impl FnMut(f64) -> f64) -> Measurements {
    let mut converted = Measurements::new(matrix.columns());
    matrix.rows().for_each(|(effect, row)| {
        converted.push(effect, &row.iter().map(|&x| convert(x)).collect::<Vec<_>>()).unwrap()
    });
    converted
}

fn log_odds(call: f64) -> f64 {
    if call == 1.0 { (0.8f64 / 0.05).ln() } else { (0.2f64 / 0.95).ln() }
}

fn random() -> perturbine_runtime::Random {
    Runtime::default().run(|job| Ok::<_, Error>(job.random())).unwrap()
}

/// Columns that differ widely in their counts of effects, and are otherwise independent.
fn independent(genes: i32, densest: f64, step: f64) -> Measurements {
    let (mut matrix, mut random) = (Measurements::new((0..genes).map(|gene| format!("g{gene}"))), random());
    for _ in 0..1000 {
        matrix
            .push(
                "e",
                &(0..genes).map(|gene| f64::from(random.random_bool(densest * step.powi(gene)))).collect::<Vec<_>>(),
            )
            .unwrap();
    }
    matrix
}

#[test]
fn search_reaches_the_true_graphs_score() {
    for seed in 0..3 {
        let Simulation { effects, truth, .. } = simulation(24, 120, seed);
        let target =
            score(&Effects::new(Data::Binary, &effects).unwrap(), &truth, &options(with_rates), &Runtime::default());
        assert!(
            infer(Data::Binary, &effects, with_rates).unwrap().log_likelihood > target.unwrap().log_likelihood - 1e-6
        );
    }
}

#[test]
fn every_method_estimates_the_rates_and_takes_every_kind_of_data() {
    let (Simulation { effects, truth, .. }, mut random) = (simulation(6, 400, 3), random());
    let p_values = converted(&effects, |call| random.random::<f64>().powf(if call == 1.0 { 12.0 } else { 1.0 }));
    for method in METHODS {
        let found = infer(Data::Binary, &effects, |options| options.method = method).unwrap();
        // Each rate rests on over two thousand cells, so these are about three standard errors.
        assert!((found.alpha.unwrap() - 0.05).abs() < 0.015 && (found.beta.unwrap() - 0.2).abs() < 0.03, "{method}");
        assert_eq!(found.graph, truth, "{method}");
        for (data, matrix) in [(Data::LogOdds, &converted(&effects, log_odds)), (Data::PValues, &p_values)] {
            let graph = infer(data, matrix, |options| options.method = method).unwrap().graph;
            assert_eq!(graph.shared_edges(&truth), truth.edge_count(), "{method} on {data}");
            assert!(graph == truth || matches!(method, Method::Pairwise | Method::Triples), "{method} on {data}");
        }
    }
}

#[test]
fn no_method_orders_independent_columns_by_their_counts() {
    for (matrix, against) in [(independent(6, 0.45, 0.6), -0.5), (independent(6, 0.8, 0.8), -2.5)] {
        let weak = converted(&matrix, |call| if call == 1.0 { 2.5 } else { against });
        for (method, (data, matrix)) in iproduct!(METHODS, [(Data::Binary, &matrix), (Data::LogOdds, &weak)]) {
            let found = infer(data, matrix, |options| options.method = method).unwrap();
            // One pair in thirty may overlap by chance.
            let relations = found.graph.edge_count();
            assert!(relations <= 1 && found.relation_cost > 0.0, "{method} on {data}: {relations}");
        }
    }
}

#[test]
fn experiments_that_multiply_each_effects_rate_are_not_ordered_by_their_strengths() {
    let (strengths, mut random) = ([0.4, 0.6, 1.0, 1.5, 2.0, 3.5, 4.0, 7.0], random());
    for run in 0..4 {
        let mut matrix = Measurements::new((0..24).map(|column| format!("g{}", column / 3)));
        for _ in 0..2000 {
            let rate = 0.06 * random.random::<f64>().ln().powi(2) / 2.0;
            let calls = (0..24).map(|column| f64::from(random.random::<f64>() < rate * strengths[column / 3]));
            matrix.push("e", &Vec::from_iter(calls)).unwrap();
        }
        assert_eq!(infer(Data::Binary, &matrix, |_| {}).unwrap().graph.edge_count(), 0, "run {run}");
    }
}

#[test]
fn thousands_of_effects_that_respond_to_nothing_hide_nothing() {
    let (Simulation { mut effects, truth, .. }, mut random) = (simulation(8, 300, 5), random());
    for _ in 0..3000 {
        effects.push("silent", &[(); 24].map(|()| f64::from(random.random_bool(0.05)))).unwrap();
    }
    for method in [Method::Search, Method::Pairwise, Method::Triples] {
        let graph = infer(Data::Binary, &effects, |options| options.method = method).unwrap().graph;
        assert_eq!(Vec::from_iter(graph.edges()), Vec::from_iter(truth.edges()), "{method}");
    }
    let graph = infer(Data::LogOdds, &converted(&effects, log_odds), |_| {}).unwrap().graph;
    assert_eq!(Vec::from_iter(graph.edges()), Vec::from_iter(truth.edges()));
}

#[test]
fn single_cells_that_mostly_miss_an_effect_still_show_the_hierarchy() {
    for (alpha, beta) in [(0.05, 0.85), (0.3, 0.5), (0.01, 0.1)] {
        let mut design = Design::default();
        (design.effects, design.replicates, design.density, design.alpha, design.beta) =
            (Some(160), 300, 0.25, alpha, beta);
        let Simulation { effects, truth, .. } = simulate(&design, &Runtime::default()).unwrap();
        let found = infer(Data::Binary, &effects, |_| {}).unwrap();
        assert!(found.graph == truth && (found.beta.unwrap() - beta).abs() < 0.01, "{alpha}, {beta}");
    }
}

#[test]
fn a_gene_that_shows_every_effect_is_on_top() {
    let mut matrix = Measurements::new(["top", "left", "right"]);
    (0..40).for_each(|row| matrix.push("e", &[1.0, f64::from(row % 2), f64::from(1 - row % 2)]).unwrap());
    for (data, matrix) in [(Data::Binary, &matrix), (Data::LogOdds, &converted(&matrix, log_odds))] {
        assert_eq!(Vec::from_iter(infer(data, matrix, |_| {}).unwrap().graph.edges()), [(0, 1), (0, 2)], "{data}");
    }
}

#[test]
fn a_perturbation_without_effects_is_not_placed() {
    let (Simulation { effects, truth, .. }, mut random) = (simulation(5, 300, 1), random());
    let mut matrix = Measurements::new(effects.columns().iter().map(String::as_str).chain(["silent", "noise"]));
    for (effect, row) in effects.rows() {
        matrix.push(effect, &[row, &[0.0, f64::from(random.random_bool(0.05))]].concat()).unwrap();
    }
    for method in METHODS {
        let given = infer(Data::Binary, &matrix, |options| (with_rates(options), options.method = method).0).unwrap();
        assert!(
            !given.perturbations[5].placed && given.perturbations[5].effects == 0 && given.notes[0].contains("silent")
        );
        assert!(given.graph.edges().all(|(a, b)| a != 5 && b != 5), "{method}");
    }
    assert_eq!(
        Vec::from_iter(infer(Data::Binary, &matrix, |_| {}).unwrap().graph.edges()),
        Vec::from_iter(truth.edges())
    );
}

#[test]
fn rules_hold_and_log_odds_tip_the_balance() {
    for genes in [5, 12] {
        let Simulation { effects, truth, genes: names, .. } = simulation(genes, 150, 2);
        let present = truth.edges().next().unwrap();
        let absent = Graph::from_edges(genes, (0..genes).flat_map(|a| (0..genes).map(move |b| (a, b)))).unwrap();
        let absent = absent.edges().filter(|&(a, b)| !truth.contains(a, b)).last().unwrap();
        let belief = |(a, b): (usize, usize), log_odds| Belief {
            upstream: names[a].clone(),
            downstream: names[b].clone(),
            log_odds,
        };
        for (strength, holds) in [(f64::INFINITY, true), (5000.0, true), (0.01, false)] {
            let graph = infer(Data::Binary, &effects, |options| {
                options.prior = vec![belief(present, -strength), belief(absent, strength)]
            });
            let graph = graph.unwrap().graph;
            assert_eq!((graph.contains(absent.0, absent.1), graph.contains(present.0, present.1)), (holds, !holds));
            assert_eq!(graph.closure(), graph);
        }
        let clash =
            vec![belief((0, 1), f64::INFINITY), belief((1, 2), f64::INFINITY), belief((0, 2), f64::NEG_INFINITY)];
        assert!(matches!(
            infer(Data::Binary, &effects, |options| options.prior = clash.clone()),
            Err(Error::Belief { .. })
        ));
    }
}

#[test]
fn the_bootstrap_supports_true_relations_and_leaves_the_main_graph() {
    let Simulation { effects, truth, .. } = simulation(9, 300, 4);
    let found = infer(Data::Binary, &effects, |options| options.bootstrap = 30).unwrap();
    assert_eq!(found.graph, infer(Data::Binary, &effects, |_| {}).unwrap().graph);
    for ((a, b), support) in found.support.unwrap().iter() {
        assert!((support - f64::from(truth.contains(a, b))).abs() < 0.3, "{a}, {b}: {support}");
    }
}

#[test]
fn the_sensitivity_grid_agrees_near_the_true_rates() {
    let found = infer(Data::Binary, &simulation(4, 100, 1).effects, |options| options.sensitivity = true).unwrap();
    let near = found.sensitivity.iter().find(|point| (point.alpha, point.beta) == (0.05, 0.2)).unwrap();
    assert_eq!(
        (found.sensitivity.len(), near.relations, near.shared),
        (171, found.graph.edge_count(), found.graph.edge_count())
    );
}

#[test]
fn degenerate_matrices_get_a_sensible_result() {
    for (columns, value, reason) in [
        (1, 1.0, "nothing"),
        (3, 0.0, "nothing"),
        (3, f64::NAN, "nothing"),
        (3, 1.0, "one group"),
        (9, 1.0, "one group"),
    ] {
        let mut matrix = Measurements::new((0..columns).map(|gene| format!("g{gene}")));
        (0..30).for_each(|_| matrix.push("e", &vec![value; columns]).unwrap());
        for method in METHODS.into_iter().filter(|method| columns <= method.limit()) {
            let found =
                infer(Data::Binary, &matrix, |options| (options.method, options.bootstrap) = (method, 2)).unwrap();
            assert!(!found.has_hierarchy() && found.notes[0].contains(reason), "{method}: {:?}", found.notes);
            assert!(found.log_likelihood.is_finite() && found.attachments[0].best().1 > 0.0);
        }
    }
}

/// Calls whose chance is given by row and column, for `genes` with three replicates each.
fn drawn(genes: usize, rows: usize, mut chance: impl FnMut(usize, usize) -> f64) -> Measurements {
    let (mut matrix, mut random) =
        (Measurements::new((0..3 * genes).map(|column| format!("S{}", column / 3 + 1))), random());
    for row in 0..rows {
        let calls: Vec<_> =
            (0..3 * genes).map(|column| f64::from(random.random_bool(chance(row, column).min(1.0)))).collect();
        matrix.push(&format!("e{row:04}"), &calls).unwrap();
    }
    matrix
}

#[test]
fn effects_and_experiments_that_differ_only_in_how_often_they_are_called_make_no_hierarchy() {
    let matrix = drawn(6, 3000, |row, column| 0.5 * (row as f64 / 3000.0).powi(8) * (0.4 + 0.3 * (column / 3) as f64));
    for method in METHODS {
        let found = infer(Data::Binary, &matrix, |options| options.method = method).unwrap();
        assert!(found.graph.edge_count() == 0 && found.notes[0].contains("fold changes"), "{method}");
    }
}

#[test]
fn weak_and_failed_experiments_and_noisy_effects_leave_the_hierarchy() {
    let truth = simulation(9, 1, 6).truth;
    let matrix = drawn(9, 540, |row, column| match truth.contains(column / 3, row % 9) && column % 4 > 0 {
        true => 0.5 + 0.05 * (column / 3) as f64,
        false => 0.02 + if row % 20 == 0 { 0.3 } else { 0.0 },
    });
    assert_eq!(infer(Data::Binary, &matrix, |_| {}).unwrap().graph, truth);
}

#[test]
fn a_gene_with_no_effects_does_not_stand_in_for_a_program_that_others_share() {
    // The first three have 30 effects in common and 30 each of their own. The last shows hardly any.
    let matrix =
        drawn(4, 400, |row, column| if column < 9 && (row < 30 || row / 30 == column / 3 + 1) { 0.85 } else { 0.02 });
    let found = infer(Data::Binary, &matrix, |_| {}).unwrap();
    assert!(found.graph.edge_count() == 0 && found.modules[0].genes == [0, 1, 2]);
}

#[test]
fn the_order_of_columns_and_columns_of_missing_values_change_nothing() {
    let matrix = simulation(14, 70, 7).effects;
    let names = matrix.columns().iter().rev().map(String::as_str).chain(["S03", "unmeasured"]);
    let mut other = Measurements::new(names);
    for (effect, row) in matrix.rows() {
        other.push(effect, &row.iter().rev().copied().chain([f64::NAN; 2]).collect::<Vec<_>>()).unwrap();
    }
    let [before, after] = [&matrix, &other].map(|matrix| infer(Data::Binary, matrix, |_| {}).unwrap());
    let renumbered = Graph::from_edges(14, after.graph.edges().map(|(a, b)| (13 - a, 13 - b))).unwrap();
    assert!(before.graph.edge_count() > 20 && before.graph == renumbered);
    assert_eq!((before.log_posterior, before.beta), (after.log_posterior, after.beta));
}

#[test]
fn the_score_of_a_fits_graph_is_the_fits_score() {
    let matrix = simulation(7, 100, 8).effects;
    for (method, (data, matrix)) in
        iproduct!(METHODS, [(Data::Binary, &matrix), (Data::LogOdds, &converted(&matrix, log_odds))])
    {
        let (effects, runtime) = (Effects::new(data, matrix).unwrap(), Runtime::default());
        let fit = nem(&effects, &options(|options| options.method = method), &runtime).unwrap();
        let scored = score(&effects, &fit.graph, &Options::default(), &runtime).unwrap();
        assert_eq!(
            (scored.log_posterior, scored.log_likelihood, scored.beta),
            (fit.log_posterior, fit.log_likelihood, fit.beta)
        );
        let empty = score(&effects, &Graph::from_edges(7, []).unwrap(), &Options::default(), &runtime).unwrap();
        assert!(empty.log_posterior < fit.log_posterior, "{method} on {data}");
    }
}

#[test]
fn rates_from_controls_draw_the_estimates_towards_them() {
    let matrix = simulation(4, 30, 9).effects;
    let beta = |prior| infer(Data::Binary, &matrix, |options| options.prior_beta = prior).unwrap().beta.unwrap();
    assert!(beta(Some(0.05)) < beta(None) - 0.02 && beta(None) + 0.02 < beta(Some(0.4)));
}
